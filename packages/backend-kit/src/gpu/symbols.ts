import { listed } from "@offload-ts/core/internal";
import { type Awaitable, type Entry, type Launch, OffloadError, type Plugin, type Span } from "@offload-ts/core/plugin";
import { yieldTurn } from "../poll.ts";
import type { Address } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import { Launcher } from "./launcher.ts";
import type { GpuImage, GpuModule, GpuSignature } from "./module.ts";
import type { GpuEvent, GpuStream } from "./stream.ts";
import { copyIn, copyOut, fill } from "./transfer.ts";

interface Loaded {
  readonly module: GpuModule;
  readonly signature: GpuSignature | undefined;
  /** @internal */
  readonly launchers: WeakMap<Entry, Launcher>;
}

/** The handles of a plugin that has {@link gpuSymbols}. */
export interface GpuHandles<Found = unknown, Device extends GpuDevice = GpuDevice> {
  found: Found;
  device: Device;
  memory: Address;
  module: Loaded;
  stream: GpuStream;
  event: GpuEvent;
}

type Own = "abiVersion" | "manifest" | "scan" | "describe" | "start" | "canRun" | "compile" | "prepare";

/** The plugin ABI over a {@link GpuDevice}, but for finding and starting devices, compiling and managed memory. */
export const gpuSymbols: Required<Omit<Plugin<GpuHandles>, Own | "allocManaged" | "poolBytes">> = {
  interrupt: (device) => device.interrupt(),
  stop: (device) => device.stop(),

  load,
  unload: (_device, { module }) => module.runStructors("fini").finally(() => module.unload()),
  global,
  launch,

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

async function load(device: GpuDevice, image: GpuImage): Promise<Loaded> {
  const module = await device.load(image);
  try {
    await module.runStructors("init");
  } catch (error) {
    module.unload();
    throw error;
  }
  // A load and a first launch may each take a good part of a turn.
  await yieldTurn();
  return { module, signature: image.signature, launchers: new WeakMap() };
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
    const launcher = loaded.launchers.get(given.entry) ?? addLauncher(device, loaded, given.entry);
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

function addLauncher(device: GpuDevice, { module, signature, launchers }: Loaded, entry: Entry): Launcher {
  const launcher = new Launcher(device, module, signature, entry);
  launchers.set(entry, launcher);
  return launcher;
}
