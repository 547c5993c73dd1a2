import type { Signature } from "@offload-ts/codegen/wgsl";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { ABI_VERSION, type Image, type Plugin } from "@offload-ts/core/plugin";
import { Device, type Verdict } from "./device.ts";
import { describe, type Found, MANIFEST } from "./discovery.ts";
import type { ForeignModule } from "./launch/foreign.ts";
import type { GeneratedModule } from "./launch/generated.ts";
import { Memory } from "./memory/memory.ts";
import { copyIn, copyOut, copyWithin, fill } from "./memory/transfer.ts";
import { Stream } from "./stream.ts";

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
  /** Wrapped, since it is a promise. */
  event: { readonly done: Verdict };
}

/** The whole plugin ABI over one adapter or device. */
export function createPlugin(find: () => Promise<Found>): Plugin {
  const plugin: Plugin<Handles> = {
    abiVersion: ABI_VERSION,
    manifest: MANIFEST,
    scan: async () => [await find()],
    describe,
    start: (found) => new Device(found),
    stop: (device) => device.stop(),

    compile: ({ found }, program) => compile(found, program.ir as KernelIR),
    load: (device, image) => device.whenReady(() => load(device, image)),
    unload: (_device, module) => module.unload(),
    launch: (device, module, launch, stream) =>
      device.isReady ? module.launch(launch, stream) : device.whenReady(() => module.launch(launch, stream)),

    alloc: (device, bytes) => new Memory(device, bytes),
    free: (_device, memory) => memory.free(),
    copyIn: (device, to, from, stream) => device.whenReady(() => copyIn(stream, to, from)),
    copyOut: (device, to, from, stream) => device.whenReady(() => copyOut(stream, to, from)),
    copy: (device, to, from, stream) => device.whenReady(() => copyWithin(stream, to, from)),
    fill: (device, to, pattern, stream) => device.whenReady(() => fill(stream, to, pattern)),

    createStream: (device) => new Stream(device),
    destroyStream: (_device, stream) => stream.destroy(),
    recover: (_device, stream) => stream.status.recover(),
    record: (_device, stream) => ({ done: stream.record() }),
    wait: async (_device, { done }) => {
      const error = await done;
      if (error !== undefined) throw error;
    },
    // A recorded event has been submitted, and the device has one queue.
    streamWait: () => {},
    releaseEvent: () => {},
  };
  return plugin as unknown as Plugin;
}

/** The emitter and the launchers are imported at need, since most programs that scan for WebGPU run elsewhere. */
async function compile({ limits, subgroups }: Found, ir: KernelIR): Promise<CompiledImage> {
  const { emitWgsl } = await import("@offload-ts/codegen/wgsl");
  const { text, signature } = emitWgsl(ir, { teamMemoryBytes: limits.maxComputeWorkgroupStorageSize, subgroups });
  return { format: "wgsl", data: text, signature };
}

async function load(device: Device, { data, signature }: CompiledImage): Promise<Handles["module"]> {
  const text = data as string;
  if (signature === undefined) return (await import("./launch/foreign.ts")).ForeignModule.load(device, text);
  return new (await import("./launch/generated.ts")).GeneratedModule(device, { text, signature });
}
