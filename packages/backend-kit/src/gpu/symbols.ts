import { listed } from "@offload-ts/core/internal";
import { type Awaitable, type Launch, OffloadError, type Plugin, type Span, type Total } from "@offload-ts/core/plugin";
import { type Builtins, finisherFor, finishingLaunch } from "../builtins/index.ts";
import type { Address } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import { Graph } from "./graph.ts";
import { builtinsOf, type Compiler, FINISHER, type Loaded, launcherOf, load, unloadBuiltins } from "./loaded.ts";
import type { GpuEvent, GpuStream } from "./stream.ts";
import { copyIn, copyOut, fill } from "./transfer.ts";

/** The handles of a plugin that has {@link gpuSymbols}. */
export interface GpuHandles<Found = unknown, Device extends GpuDevice = GpuDevice> {
  found: Found;
  device: Device;
  memory: Address;
  module: Loaded;
  stream: GpuStream;
  event: GpuEvent;
  graph: unknown;
}

type Own = "abiVersion" | "manifest" | "scan" | "describe" | "start" | "canRun" | "compile" | "prepare";

/** The plugin ABI over a {@link GpuDevice}, but for finding and starting devices, compiling and managed memory. */
export const gpuSymbols: Required<Omit<Plugin<GpuHandles>, Own | "allocManaged" | "poolBytes">> = {
  interrupt: (device) => device.interrupt(),
  stop(device) {
    try {
      unloadBuiltins(device);
    } catch {
      // The driver's own state must end all the same, and takes the modules with it.
    }
    return device.stop();
  },

  load,
  unload: (_device, { module }) => module.runStructors("fini").finally(() => module.unload()),
  global,
  launch,
  launchInto(device, module, given, totals, stream) {
    return launchInto(builtinsOf(device, this as Compiler), module, given, totals, stream);
  },
  createGraph(device, nodes) {
    return Graph.create(device, builtinsOf(device, this as Compiler), nodes);
  },
  replay: (_device, graph, times, signal, stream) => (graph as Graph).replay(times, signal, stream),
  destroyGraph: (_device, graph) => (graph as Graph).destroy(),

  alloc: (device, bytes) => device.alloc(bytes),
  free: (device, memory) => device.free(memory),
  allocPinned(device, bytes) {
    const { buffer, byteOffset, release } = device.share(bytes, () => device.allocPinned(bytes));
    return { buffer, byteOffset, release };
  },
  copyIn: (_device, to, from, stream) => stream.throttle(copyIn(stream, addressOf(to), from)),
  copyOut: (_device, to, from, stream) => stream.throttle(copyOut(stream, to, addressOf(from))),
  copy: (_device, to, from, stream) => stream.throttle(stream.copy(addressOf(to), addressOf(from), to.bytes)),
  copyPeer: (_device, to, peer, from, stream) => stream.throttle(stream.copyPeer(to, peer, from)),
  fill: (_device, to, pattern, stream) => stream.throttle(fill(stream, addressOf(to), pattern, to.bytes)),

  createStream: (device) => device.createStream(),
  destroyStream: (_device, stream) => stream.destroy(),
  recover: (_device, stream) => stream.recover(),
  record: (_device, stream, timed) => stream.record(timed),
  wait: (_device, event) => event.stream.wait(event),
  streamWait: (_device, stream, event) => stream.waitFor(event),
  releaseEvent: (_device, event) => event.stream.release(event),
  elapsed: (_device, from, to) => to.stream.elapsed(from.native!, to.native!),
};

function addressOf({ memory, offset }: Span<Address>): Address {
  return memory + offset;
}

function global(_device: GpuDevice, { module }: Loaded, name: string): Span<Address> {
  const span = module.variable(name);
  if (span !== undefined) return span;
  const present = listed(module.contents.variables);
  throw new OffloadError("IMAGE", `The image has no variable "${name}". Its variables: ${present}.`);
}

function launch(device: GpuDevice, loaded: Loaded, given: Launch<Address>, stream: GpuStream): Awaitable<void> {
  let obstacle = device.gate;
  if (obstacle === undefined) {
    const launcher = launcherOf(device, loaded, given.entry);
    if (launcher.hasRoom(given.range) || !stream.isBusy) return stream.throttle(launcher.launch(given, stream));
    obstacle = stream.drain();
  }
  return launchAfter(obstacle, device, loaded, given, stream);
}

/** It is apart so that `launch` captures nothing, and so allocates no closure context. */
async function launchAfter(obstacle: Promise<void>, ...args: Parameters<typeof launch>): Promise<void> {
  await obstacle;
  return launch(...args);
}

/** The kernel leaves its partial results in device memory, and a built-in kernel for each total folds them. */
function launchInto(
  builtins: Builtins<Loaded>,
  loaded: Loaded,
  given: Launch<Address>,
  totals: readonly Total<Address>[],
  stream: GpuStream,
): Awaitable<void> {
  const { device } = stream;
  const reductions = loaded.signature?.reductions;
  if (reductions === undefined) throw new OffloadError("UNSUPPORTED", "its partial results have no known layout");
  const launcher = launcherOf(device, loaded, given.entry);
  const count = launcher.partialCount(given.range);
  const finishers = totals.map((total) => finisherFor(total, { types: reductions, count }, FINISHER));
  const isFull = loaded.signature!.logLineWords > 0 && !launcher.hasRoom(given.range) && stream.isBusy;
  const obstacle = builtins.load(finishers) ?? device.gate ?? (isFull ? stream.drain() : undefined);
  if (obstacle !== undefined) return obstacle.then(() => launchInto(builtins, loaded, given, totals, stream));

  const { address, bytes } = stream.reports.partialsOnDevice(8 * count * reductions.length, (old) => stream.hold(old));
  launcher.launch(given, stream, address);
  for (const [at, total] of totals.entries()) {
    const finisher = finishers[at]!;
    const finishing = finishingLaunch(finisher, total, { memory: address, offset: 0, bytes }, 0, count);
    launcherOf(device, builtins.moduleOf(finisher), finisher.entry).launch(finishing, stream);
  }
  return stream.throttle(undefined, 1 + totals.length);
}
