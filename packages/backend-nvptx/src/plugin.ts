import { emitPtx } from "@offload-ts/codegen/ptx";
import type { KernelIR } from "@offload-ts/compiler/ir";
import {
  ABI_VERSION,
  type Awaitable,
  type Entry,
  type Host,
  type ManifestInput,
  type Plugin,
} from "@offload-ts/core/plugin";
import { Device } from "./device.ts";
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
import { Stream, type StreamEvent } from "./stream.ts";

export interface PluginOptions {
  /** The plugin's short name, as selectors spell it. */
  readonly name: string;
  readonly simulated?: boolean;
  /** Called for each scan. What it throws is the reason that the plugin is skipped. */
  readonly open: (host: Host) => Awaitable<CudaDriver>;
  /** The most bytes of users' arrays that a device keeps pinned in place. The default is 1 GiB. */
  readonly maxRegisteredBytes?: number;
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
  stream: Stream;
  event: StreamEvent;
}

export type NvptxPlugin = Required<Omit<Plugin<NvptxHandles>, "poolBytes" | "interrupt">>;

/** The whole plugin ABI over a CUDA driver, real or simulated. */
export function createPlugin({ name, simulated, open, maxRegisteredBytes = 2 ** 30 }: PluginOptions): NvptxPlugin {
  return {
    abiVersion: ABI_VERSION,
    manifest: manifestOf(name, simulated ?? false),
    scan: async (host) => findDevices(await open(host), name, host),
    describe: describeDevice,
    start: (found) => new Device(found, maxRegisteredBytes),
    stop: (device) => device.stop(),

    canRun: (found, image) => (image.format === "ir" ? 0 : imageFit(image, found.capability)),
    compile: (device, program) => compile(device.context.found, program.ir as KernelIR),
    load,
    unload,
    global: (_device, { module }, variable) => module.global(variable),
    launch: (_device, loaded, launch, stream) => launcherOf(loaded, launch.entry).launch(launch, stream),

    alloc: (device, bytes) => device.alloc(bytes),
    free: (device, memory) => device.free(memory),
    allocManaged,
    allocPinned,
    copyIn: (_device, to, from, stream) => copyIn(stream, to, from),
    copyOut: (_device, to, from, stream) => copyOut(stream, to, from),
    copy: (_device, to, from, stream) => copyWithin(stream, addressOf(to), addressOf(from), to.bytes),
    copyPeer: (_device, to, peer, from, stream) => copyFromPeer(stream, addressOf(to), peer, addressOf(from), to.bytes),
    fill: (_device, to, pattern, stream) => fill(stream, to, pattern),

    createStream: (device) => new Stream(device),
    destroyStream: (_device, stream) => stream.destroy(),
    recover: (_device, stream) => stream.recover(),
    record: (_device, stream, timed) => stream.record(timed),
    wait: (_device, event) => event.stream.wait(event),
    streamWait: (_device, stream, event) => stream.waitFor(event),
    releaseEvent: (_device, event) => event.stream.release(event),
    elapsed: ({ context }, from, to) =>
      context.get("cuEventElapsedTime", (out) => context.enter().cuEventElapsedTime(out, from.handle, to.handle)),
  };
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

function compile({ capability, attributes }: FoundDevice, ir: KernelIR): CompiledImage {
  const { text, target, signature } = emitPtx(ir, { capability, teamMemoryBytes: teamMemoryLimit(attributes) });
  return { format: "ptx", target, data: text, signature };
}

async function load(device: Device, image: CompiledImage): Promise<Loaded> {
  const module = new Module(device, image);
  try {
    await runStructors(module, "init");
  } catch (error) {
    module.unload();
    throw error;
  }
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
