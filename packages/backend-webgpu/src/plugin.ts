import type { Signature, WgslKernel } from "@offload-ts/codegen/wgsl";
import { ABI_VERSION, type Image, type Launch, OffloadError, type Plugin, type Program } from "@offload-ts/core/plugin";
import type { Device, ErrorScope } from "./device.ts";
import { describe, type Found, MANIFEST } from "./discovery.ts";
import type { ForeignModule } from "./launch/foreign.ts";
import type { GeneratedModule } from "./launch/generated.ts";
import type { Graph } from "./launch/graph.ts";
import type { Memory } from "./memory/memory.ts";
import type { Stream } from "./stream.ts";
import type { Timing } from "./timestamps.ts";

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
  event: { readonly timing: Timing | undefined; readonly done: ErrorScope };
  graph: Graph;
}

/** The whole plugin ABI over one adapter or device. */
export function createPlugin(find: () => Promise<Found>): Plugin {
  let lazy: typeof import("./lazy.ts");
  let builtins: typeof import("./launch/builtins.ts") | undefined;
  const plugin: Plugin<Handles> = {
    abiVersion: ABI_VERSION,
    manifest: MANIFEST,
    // The symbol is internal, so the published type lacks it.
    ...{ schedules: "grid" },
    scan: async () => {
      const found = await find();
      lazy = await import("./lazy.ts");
      return [found];
    },
    describe,
    start: (found, host) => new lazy.Device(found, host.loopGrid),
    stop: (device) => device.stop(),

    async compile(device, program, signal): Promise<CompiledImage> {
      const { text, signature } = await generate(device, program, signal);
      return { format: "wgsl", data: text, signature };
    },
    load: (device, image) => device.whenReady(() => load(device, image)),
    prepare: (_device, module, launch) => ("prepare" in module ? module.prepare(launch) : undefined),
    unload: (_device, module) => module.unload(),
    launch: (device, module, launch, stream) => {
      stream.timer?.start();
      return device.isReady ? module.launch(launch, stream) : launchWhenReady(device, module, launch, stream);
    },
    async launchInto(device, module, launch, totals, stream) {
      builtins ??= await import("./launch/builtins.ts");
      stream.timer?.start();
      await device.whenReady(() => builtins!.launchInto(generate, module as GeneratedModule, launch, totals, stream));
    },
    createGraph: (device, nodes) =>
      device.whenReady(async () => (await import("./launch/graph.ts")).Graph.create(device, generate, nodes)),
    replay: (device, graph, times, signal, stream) => device.whenReady(() => graph.replay(times, signal, stream)),
    destroyGraph: (_device, graph) => graph.destroy(),
    interrupt: (device) => device.interrupt(),

    alloc: (device, bytes) => new lazy.Memory(device, bytes),
    free: (_device, memory) => memory.free(),
    copyIn: (device, to, from, stream) => device.whenReady(() => lazy.copyIn(stream, to, from)),
    copyOut: (device, to, from, stream) => device.whenReady(() => lazy.copyOut(stream, to, from)),
    copy: (device, to, from, stream) => device.whenReady(() => lazy.copyWithin(stream, to, from)),
    fill: (device, to, pattern, stream) => device.whenReady(() => lazy.fill(stream, to, pattern)),

    createStream: (device) => new lazy.Stream(device),
    destroyStream: (_device, stream) => stream.destroy(),
    recover: (_device, stream) => stream.status.recover(),
    record: (_device, stream, timed) => ({ timing: timed ? stream.stopTimer() : undefined, done: stream.record() }),
    wait: async (_device, { done }) => {
      const error = await done;
      if (error !== undefined) throw error;
    },
    // A recorded event has been submitted, and the device has one queue.
    streamWait: () => {},
    releaseEvent: () => {},
    elapsed: (_device, _from, { timing }) => {
      if (timing?.milliseconds !== undefined) return timing.milliseconds;
      throw new OffloadError("UNSUPPORTED", 'WebGPU times only launches, and needs the feature "timestamp-query".');
    },
  };
  return plugin as unknown as Plugin;
}

/** It is apart so that `launch` captures nothing, and so allocates no closure context. */
function launchWhenReady(device: Device, module: Handles["module"], launch: Launch<Memory>, stream: Stream) {
  return device.whenReady(() => module.launch(launch, stream));
}

/** The emitter and the launchers are imported at need, since most programs that scan for WebGPU run elsewhere. */
async function generate({ found, loopGrid }: Device, program: Program, signal?: AbortSignal): Promise<WgslKernel> {
  const { info, limits, subgroups } = found;
  const { generateWgsl } = await import("@offload-ts/codegen/wgsl");
  return generateWgsl(signal, program, {
    teamMemoryBytes: limits.maxComputeWorkgroupStorageSize,
    maxThreads: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
    loopGrid,
    shuffleWidth: subgroups ? info.subgroupMinSize : undefined,
  });
}

async function load(device: Device, { data, signature }: CompiledImage): Promise<Handles["module"]> {
  const text = data as string;
  if (signature === undefined) return (await import("./launch/foreign.ts")).ForeignModule.load(device, text);
  return new (await import("./launch/generated.ts")).GeneratedModule(device, { text, signature });
}
