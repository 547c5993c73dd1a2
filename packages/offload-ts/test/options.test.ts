import { createSimulator as createAmd } from "@offload-ts/backend-gcn-sim";
import { createSimulator as createNvidia } from "@offload-ts/backend-nvptx-sim";
import { afterAll, expect, test } from "vitest";
import * as tiny from "../examples/tiny-plugin.js";
import { createRuntime, kernel, kernelFromImages, loadBundle } from "../src/index.ts";
import { bufferOf, pluginOn } from "../src/webgpu.ts";

const runtime = await createRuntime({ plugins: [tiny] });
const device = runtime.device("tiny");
afterAll(() => runtime.close());

const bump = kernel({ x: "i32[]" }, ({ x }, { i }) => void x[i]++);
const x = new Int32Array(1);
const image = { entry: "main", params: {}, images: [{ format: "wgsl", data: "" }] };
const typo = { sginal: true };
const NONE = "takes no options";

/** Each public call with an unknown option, and what its error says is allowed. */
const CALLS = {
  createRuntime: [() => createRuntime(typo), "plugins, device"],
  "runtime.device": [() => runtime.device("tiny", typo), NONE],
  subscribe: [() => runtime.subscribe(() => {}, typo), NONE],
  close: [() => runtime.close(typo), NONE],
  kernel: [() => kernel({}, () => {}, typo), "uses, reduce"],
  kernelFromImages: [() => kernelFromImages({ ...image, ...typo }), "entry, params"],
  "kernelFromImages, beside its first argument": [() => kernelFromImages(image, typo), NONE],
  "an image": [() => kernelFromImages({ ...image, images: [{ ...image.images[0], ...typo }] }), "format, target"],
  loadBundle: [() => loadBundle(new Uint8Array(1), typo), NONE],
  run: [() => device.run(bump, 1, { x }, typo), "Use signal"],
  data: [() => device.data({ to: [x] }, () => {}, typo), "always, present"],
  enter: [() => device.enter({ to: [x] }, typo), "always, present"],
  exit: [() => device.exit({ from: [x] }, typo), "always, present"],
  update: [() => device.update({ to: [x] }, typo), "always, present"],
  copy: [() => device.copy(x, Int32Array.of(1), typo), NONE],
  fill: [() => device.fill(x, 1, typo), NONE],
  callback: [() => device.callback(() => x[0]++, typo), NONE],
  waitFor: [() => device.waitFor(device.queue(), typo), NONE],
  finish: [() => device.finish(typo), NONE],
  global: [() => device.global(kernelFromImages(image), "g", "i32", typo), NONE],
  queue: [() => device.queue(typo), NONE],
  stats: [() => device.stats(typo), NONE],
  isPresent: [() => device.isPresent(x, typo), NONE],
  alloc: [() => device.alloc("i32", 1, typo), NONE],
  allocShared: [() => device.allocShared("i32", 1, typo), NONE],
  from: [() => device.from(x, typo), NONE],
  read: [() => device.from(x).read(typo), NONE],
  prepare: [() => device.prepare(bump, 1, { x }, typo), NONE],
  free: [() => device.alloc("i32", 1).free(typo), NONE],
  pluginOn: [() => pluginOn({}, typo), NONE],
  bufferOf: [() => bufferOf(device.alloc("i32", 1), typo), NONE],
  "the NVIDIA simulator": [() => createNvidia(typo), "onOutput"],
  "its machine": [() => createNvidia({ machine: { version: 1, devices: [typo] } }), "multiprocessors"],
  "its inject": [() => createNvidia().inject({ kind: "lost-device", ...typo }), "after, times"],
  "the AMD simulator": [() => createAmd(typo), "onFinding"],
};

test.each(Object.keys(CALLS))("%s refuses an unknown option by name, and does nothing", async (name) => {
  const [call, allowed] = CALLS[name];
  const error = await (async () => call())().catch((error) => error);
  expect(error).toMatchObject({ code: "ARGUMENT", message: expect.stringContaining("sginal") });
  expect(error.message).toContain(allowed);
  await device.finish();
  expect([x[0], device.isPresent(x)]).toEqual([0, false]);
});

test("a signal goes in the options, and must be one", async () => {
  const controller = new AbortController();
  await expect(device.run(bump, 1, { x }, controller.signal)).rejects.toThrow("like { signal }");
  await expect(device.run(bump, 1, { x }, { signal: controller })).rejects.toThrow("must be an AbortSignal");
});

test("what map and event targets pass is not taken for options", async () => {
  expect([x].map(device.isPresent, device)).toEqual([false]);
  await device.finish(new Event("click"));
});
