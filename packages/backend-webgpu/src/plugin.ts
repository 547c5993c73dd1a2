import type { Signature } from "@offload-ts/codegen/wgsl";
import { ABI_VERSION, type Image, OffloadError, type Plugin, type Program } from "@offload-ts/core/plugin";
import type { Device, Verdict } from "./device.ts";
import { describe, type Found, MANIFEST } from "./discovery.ts";
import type { ForeignModule } from "./launch/foreign.ts";
import type { GeneratedModule } from "./launch/generated.ts";
import type { Memory } from "./memory/memory.ts";
import type { Reading } from "./stopwatch.ts";
import type { Stream } from "./stream.ts";

/** What `compile` gives: WGSL, with the way to call it. */
interface CompiledImage extends Image {
  readonly signature?: Signature;
}

interface Handles {
  found: Found;
  device: Device;
  memory: Memory;
  module: GeneratedModule | ForeignModule;
  stream: Stream;
  event: { readonly reading: Reading | undefined; readonly done: Verdict };
}

/** The whole plugin ABI over one adapter or device. */
export function createPlugin(find: () => Promise<Found>): Plugin {
  let parts: typeof import("./parts.ts");
  const plugin: Plugin<Handles> = {
    abiVersion: ABI_VERSION,
    manifest: MANIFEST,
    scan: async () => {
      const found = await find();
      parts = await import("./parts.ts");
      return [found];
    },
    describe,
    start: (found) => new parts.Device(found),
    stop: (device) => device.stop(),

    compile: ({ found }, program, signal) => compile(found, program, signal),
    load: (device, image) => device.whenReady(() => load(device, image)),
    prepare: (_device, module, launch) => ("prepare" in module ? module.prepare(launch) : undefined),
    unload: (_device, module) => module.unload(),
    launch: (device, module, launch, stream) => {
      stream.stopwatch?.start();
      return device.isReady ? module.launch(launch, stream) : device.whenReady(() => module.launch(launch, stream));
    },
    interrupt: (device) => device.interrupt(),

    alloc: (device, bytes) => new parts.Memory(device, bytes),
    free: (_device, memory) => memory.free(),
    copyIn: (device, to, from, stream) => device.whenReady(() => parts.copyIn(stream, to, from)),
    copyOut: (device, to, from, stream) => device.whenReady(() => parts.copyOut(stream, to, from)),
    copy: (device, to, from, stream) => device.whenReady(() => parts.copyWithin(stream, to, from)),
    fill: (device, to, pattern, stream) => device.whenReady(() => parts.fill(stream, to, pattern)),

    createStream: (device) => new parts.Stream(device),
    destroyStream: (_device, stream) => stream.destroy(),
    recover: (_device, stream) => stream.status.recover(),
    record: (_device, stream, timed) => ({ reading: timed ? stream.lap() : undefined, done: stream.record() }),
    wait: async (_device, { done }) => {
      const error = await done;
      if (error !== undefined) throw error;
    },
    // A recorded event has been submitted, and the device has one queue.
    streamWait: () => {},
    releaseEvent: () => {},
    elapsed: (_device, _from, { reading }) => {
      if (reading?.milliseconds !== undefined) return reading.milliseconds;
      throw new OffloadError("UNSUPPORTED", 'WebGPU times only launches, and needs the feature "timestamp-query".');
    },
  };
  return plugin as unknown as Plugin;
}

/** The emitter and the launchers are imported at need, since most programs that scan for WebGPU run elsewhere. */
async function compile({ limits, subgroups }: Found, program: Program, signal?: AbortSignal): Promise<CompiledImage> {
  const { generateWgsl } = await import("@offload-ts/codegen/wgsl");
  const { text, signature } = await generateWgsl(signal, program, {
    teamMemoryBytes: limits.maxComputeWorkgroupStorageSize,
    subgroups,
  });
  return { format: "wgsl", data: text, signature };
}

async function load(device: Device, { data, signature }: CompiledImage): Promise<Handles["module"]> {
  const text = data as string;
  if (signature === undefined) return (await import("./launch/foreign.ts")).ForeignModule.load(device, text);
  return new (await import("./launch/generated.ts")).GeneratedModule(device, { text, signature });
}
