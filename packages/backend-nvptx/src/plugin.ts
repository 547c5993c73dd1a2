import { DEFAULT_POLL_INTERVAL, generatePtx } from "@offload-ts/codegen/ptx";
import { nextTurn } from "@offload-ts/core/internal";
import {
  ABI_VERSION,
  type Awaitable,
  type Entry,
  type Host,
  type Launch,
  type ManifestInput,
  type Plugin,
  type Program,
} from "@offload-ts/core/plugin";
import { Device, type DeviceOptions } from "./device.ts";
import { describeDevice, type FoundDevice, findDevices, teamMemoryLimit } from "./discovery.ts";
import type { Address, CudaDriver } from "./driver/api.ts";
import { runStructors } from "./images/constructors.ts";
import { imageFit } from "./images/fit.ts";
import { ForeignLauncher } from "./launch/foreign.ts";
import { GeneratedLauncher } from "./launch/generated.ts";
import type { Launcher } from "./launch/launcher.ts";
import { copyFromPeer } from "./memory/peer.ts";
import { allocManaged, allocPinned } from "./memory/shared.ts";
import { addressOf, copyIn, copyOut, copyWithin, fill } from "./memory/transfer.ts";
import { type CompiledImage, Module } from "./module.ts";
import { Quiet } from "./quiet.ts";
import { Stream, type StreamEvent } from "./stream.ts";

export interface PluginOptions extends Partial<DeviceOptions> {
  /** The plugin's short name, as selectors spell it. */
  readonly name: string;
  readonly simulated?: boolean;
  /** Called for each scan. What it throws is the reason that the plugin is skipped. */
  readonly open: (host: Host) => Awaitable<CudaDriver>;
}

interface Loaded {
  readonly module: Module;
  readonly launchers: WeakMap<Entry, Launcher>;
}

export interface NvptxHandles {
  found: FoundDevice;
  device: Device;
  memory: Address;
  module: Loaded;
  /** It is made at its first use, by which time the context has often started in the background. */
  stream: { made?: Stream };
  event: StreamEvent;
}

export type NvptxPlugin = Required<Omit<Plugin<NvptxHandles>, "poolBytes" | "prepare">>;

/** The whole plugin ABI over a CUDA driver, real or simulated. */
export function createPlugin(options: PluginOptions): NvptxPlugin {
  const { name, simulated, open, maxRegisteredBytes = 2 ** 30, pollInterval = DEFAULT_POLL_INTERVAL } = options;
  const quiets: Quiet[] = [];
  const quietOf = ({ id }: FoundDevice): Quiet => (quiets[id] ??= new Quiet());
  return {
    abiVersion: ABI_VERSION,
    manifest: manifestOf(name, simulated ?? false),
    scan: async (host) => findDevices(await open(host), name, host),
    describe: describeDevice,
    start: (found) => new Device(found, quietOf(found), { maxRegisteredBytes, pollInterval }),
    interrupt: (device) => device.stopFlags.raiseAll(),
    stop: (device) => device.stop(),

    canRun: (found, image) => (image.format === "ir" ? 0 : imageFit(image, found.capability)),
    compile: (device, program, signal) => compile(device.context.found, program, signal),
    load,
    unload,
    global: (_device, { module }, variable) => module.global(variable),
    launch,

    alloc: (device, bytes) => device.alloc(bytes),
    free: (device, memory) => device.free(memory),
    allocManaged,
    allocPinned,
    copyIn: (device, to, from, stream) => submit(device, stream, (made) => copyIn(made, to, from)),
    copyOut: (device, to, from, stream) => submit(device, stream, (made) => copyOut(made, to, from)),
    copy: (device, to, from, stream) =>
      submit(device, stream, (made) => copyWithin(made, addressOf(to), addressOf(from), to.bytes)),
    copyPeer: (device, to, peer, from, stream) =>
      submit(device, stream, (made) => copyFromPeer(made, addressOf(to), peer, addressOf(from), to.bytes)),
    fill: (device, to, pattern, stream) => submit(device, stream, (made) => fill(made, to, pattern)),

    createStream: () => ({}),
    destroyStream: (_device, { made }) => made?.destroy(),
    recover: (_device, { made }) => made?.recover(),
    record: (device, stream, timed) => streamOf(device, stream).record(timed),
    wait: (_device, event) => event.stream.wait(event),
    streamWait: (device, stream, event) => streamOf(device, stream).waitFor(event),
    releaseEvent: (_device, event) => event.stream.release(event),
    elapsed: ({ context }, from, to) =>
      context.get("cuEventElapsedTime", (out) => context.enter().cuEventElapsedTime(out, from.handle, to.handle)),
  };
}

function streamOf(device: Device, stream: NvptxHandles["stream"]): Stream {
  stream.made ??= new Stream(device);
  return stream.made;
}

function submit(
  device: Device,
  stream: NvptxHandles["stream"],
  work: (made: Stream) => Awaitable<void>,
): Awaitable<void> {
  const made = streamOf(device, stream);
  return made.throttle(work(made));
}

function launch(
  device: Device,
  loaded: Loaded,
  given: Launch<Address>,
  stream: NvptxHandles["stream"],
): Awaitable<void> {
  const { gate } = device.quiet;
  if (gate !== undefined) return gate.then(() => launch(device, loaded, given, stream));
  const made = streamOf(device, stream);
  return made.throttle(launcherOf(loaded, given.entry).launch(given, made));
}

/** What holds for every GPU that the plugin takes. */
function manifestOf(name: string, simulated: boolean): ManifestInput {
  return {
    name,
    kind: "gpu",
    architecture: "sm_70",
    simulated,
    imageFormats: ["ir", "ptx", "cubin"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 32,
    limits: {
      threadsPerTeam: 1024,
      teamSize: [1024, 1024, 64],
      teams: [2 ** 31 - 1, 65535, 65535],
      teamMemoryBytes: 48 * 1024,
      arrayBytes: 2 ** 31,
    },
    memory: { integrated: false, pageableAccess: false, managed: false, pinned: true, unifiedAddress: true },
  };
}

async function compile(
  { capability, attributes }: FoundDevice,
  program: Program,
  signal?: AbortSignal,
): Promise<CompiledImage> {
  const { text, target, signature } = await generatePtx(signal, program, {
    capability,
    teamMemoryBytes: teamMemoryLimit(attributes),
  });
  return { format: "ptx", target, data: text, signature };
}

async function load(device: Device, image: CompiledImage): Promise<Loaded> {
  const module = await Module.load(device, image);
  try {
    await runStructors(module, "init");
  } catch (error) {
    module.unload();
    throw error;
  }
  // A load and a first launch may each take a good part of a turn.
  await new Promise<void>(nextTurn);
  return { module, launchers: new WeakMap() };
}

async function unload(device: Device, { module }: Loaded): Promise<void> {
  try {
    if (!device.context.lost) await runStructors(module, "fini");
  } finally {
    module.unload();
  }
}

function launcherOf({ module, launchers }: Loaded, entry: Entry): Launcher {
  let launcher = launchers.get(entry);
  if (launcher === undefined) {
    launcher =
      module.signature === undefined
        ? new ForeignLauncher(module, module.contents!, entry)
        : new GeneratedLauncher(module, module.signature);
    launchers.set(entry, launcher);
  }
  return launcher;
}
