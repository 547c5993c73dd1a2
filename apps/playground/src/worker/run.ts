/** One run: draw on the device, list the code, time the device, then time plain JavaScript and compare the pictures. */
import type { Device, Manifest } from "offload-ts";
import * as offload from "offload-ts";
import type { Reply, RunRequest, Timing } from "../messages.ts";
import { forwardConsole } from "./console.ts";
import { runtimeFor } from "./devices.ts";
import { failureOf } from "./failure.ts";
import { listingsOf } from "./listings.ts";
import { plainDevice } from "./plain-device.ts";
import { Recorder } from "./recorder.ts";
import { type Draw, evaluate, type Sketch, translate } from "./sketch.ts";

type Send = (reply: Reply) => void;

/** A drawing is repeated until one of these is reached. */
const TIMING_MILLISECONDS = 500;
const MAX_RUNS = 20;
const REHEARSAL_SIZE = 128;
/** Kernels round to f32 where JavaScript has f64, so channels this close count as equal. */
const CHANNEL_TOLERANCE = 2;

interface Drawing {
  readonly image: ImageData;
  readonly milliseconds: number;
}

async function drawOnce(draw: Draw, device: Device, size: number): Promise<Drawing> {
  const image = new ImageData(size, size);
  for (let alpha = 3; alpha < image.data.length; alpha += 4) image.data[alpha] = 255;
  const start = performance.now();
  await draw(device, image);
  await device.finish();
  return { image, milliseconds: performance.now() - start };
}

async function time(draw: Draw, device: Device, size: number): Promise<Timing & { readonly image: ImageData }> {
  const end = performance.now() + TIMING_MILLISECONDS;
  let bestMilliseconds = Infinity;
  for (let runs = 1; ; runs++) {
    const { image, milliseconds } = await drawOnce(draw, device, size);
    bestMilliseconds = Math.min(bestMilliseconds, milliseconds);
    if (runs === MAX_RUNS || performance.now() > end) return { bestMilliseconds, runs, image };
  }
}

function countDiffering({ data: left }: ImageData, { data: right }: ImageData): number {
  const differs = (at: number): boolean => Math.abs(left[at]! - right[at]!) > CHANNEL_TOLERANCE;
  let count = 0;
  for (let at = 0; at < left.length; at += 4) {
    if (differs(at) || differs(at + 1) || differs(at + 2) || differs(at + 3)) count++;
  }
  return count;
}

async function compare(draw: Draw, { kernels }: Recorder, picture: ImageData, send: Send): Promise<void> {
  if ([...kernels.values()].some(({ options, program }) => options.threads && program)) {
    return send({ type: "note", text: "Plain JavaScript has no teams, so a team kernel is not compared with it." });
  }
  if ([...kernels.values()].some(({ program }) => program?.seeded)) {
    return send({ type: "note", text: "Plain JavaScript has other random numbers, so it is not compared." });
  }
  send({ type: "status", text: "Timing plain JavaScript" });
  try {
    const { image, ...timing } = await time(draw, plainDevice(kernels) as Device, picture.width);
    send({ type: "compared", timing, differingPixels: countDiffering(picture, image) });
  } catch (error) {
    send({ type: "note", text: `It could not be run as plain JavaScript: ${error}` });
  }
}

/**
 * Nothing can stop a shader, and while one runs the browser may draw no page. So a sketch first has to end on the CPU,
 * where ending the worker ends it.
 */
async function rehearse(sketch: Sketch): Promise<void> {
  try {
    const draw = await evaluate(sketch, { ...offload });
    await drawOnce(draw, (await runtimeFor("wasm")).device(), REHEARSAL_SIZE);
  } catch {
    // It ended. If the error is more than a matter of size, the real run reports it.
  }
}

function describe({ name, description, architecture, simulated }: Manifest): string {
  if (name !== "webgpu") return description;
  return [description, architecture, simulated && "a software adapter, not a GPU"].filter(Boolean).join(", ");
}

async function perform(sketch: Sketch, { device: name, size, isEdited }: RunRequest, send: Send): Promise<void> {
  const forwarding = forwardConsole(send);
  if (name === "webgpu" && isEdited) {
    send({ type: "status", text: "Checking on the CPU that it ends" });
    await rehearse(sketch);
    send({ type: "status", text: "Running" });
  }
  forwarding.isOn = true;
  // The recorder looks inside kernels, which needs the compiler that comes with the first runtime.
  const runtime = await runtimeFor(name);
  const recorder = new Recorder();
  const draw = await evaluate(sketch, recorder.library);
  const device = runtime.device();
  const fellBack = new Set<string>();
  runtime.subscribe((event) => {
    if (event.type === "fallback") fellBack.add(`${event.kernel} ran on ${event.to}`);
  });

  let first: Drawing;
  try {
    first = await drawOnce(draw, device, size);
    send({ type: "picture", ...first, device: [describe(device.manifest), ...fellBack].join("; ") });
  } finally {
    send({ type: "listings", listings: listingsOf(recorder.kernels.values()) });
  }
  forwarding.isOn = false;

  if (name === "simulator") {
    send({ type: "note", text: "The simulator checks for races and unset memory. Its time says nothing of a GPU's." });
  } else {
    send({ type: "status", text: "Timing the device" });
    const { bestMilliseconds, runs } = await time(draw, device, size);
    send({ type: "timed", timing: { bestMilliseconds, runs } });
  }
  await compare(draw, recorder, first.image, send);
}

export async function run(request: RunRequest, send: Send): Promise<void> {
  let sketch: Sketch | undefined;
  const fail = (error: unknown): void => send({ type: "failed", failure: failureOf(error, request.source, sketch) });
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  addEventListener("error", (event) => fail(event.error));
  try {
    sketch = translate(request.source);
    await perform(sketch, request, send);
    send({ type: "done" });
  } catch (error) {
    fail(error);
  }
}
