import { generateAmd } from "@offload-ts/codegen/amd";
import {
  ABI_VERSION,
  type Awaitable,
  type Host,
  type Image,
  type ManifestInput,
  type Plugin,
  type Program,
} from "@offload-ts/core/plugin";
import { buildCodeObject } from "#clang";
import { Device, type DeviceOptions } from "./device.ts";
import { describeDevice, type FoundDevice, findDevices } from "./discovery.ts";
import type { Address, HsaRuntime } from "./driver/api.ts";
import { formatTargetId, parseTargetId, targetFit } from "./image/target-id.ts";
import { launchForeign } from "./launch/foreign.ts";
import { launchGenerated } from "./launch/generated.ts";
import { allocDevice, allocManaged, allocPinned } from "./memory/host.ts";
import { copyFromPeer } from "./memory/peer.ts";
import { addressOf, copyIn, copyOut, fill } from "./memory/transfer.ts";
import { type CompiledImage, Module } from "./module.ts";
import { Stream, type StreamEvent } from "./stream.ts";
import { System } from "./system.ts";

export interface PluginOptions extends DeviceOptions {
  /** The plugin's short name, as selectors spell it. */
  readonly name: string;
  readonly simulated?: boolean;
  /** Called for each scan; a real machine has one runtime. What it throws is the reason that the plugin is skipped. */
  readonly open: (host: Host) => Awaitable<readonly HsaRuntime[]>;
}

export interface GcnHandles {
  found: FoundDevice;
  device: Device;
  memory: Address;
  module: Module;
  stream: Stream;
  event: StreamEvent;
}

export type GcnPlugin = Plugin<GcnHandles>;

/** The plugin ABI over HSA runtimes, real or simulated. */
export function createPlugin(options: PluginOptions): GcnPlugin {
  const { name, simulated = false, open } = options;
  return {
    abiVersion: ABI_VERSION,
    manifest: manifestOf(name, simulated),
    async scan(host) {
      const found: FoundDevice[] = [];
      for (const hsa of await open(host)) found.push(...findDevices(await System.start(hsa), name, host));
      return found;
    },
    describe: describeDevice,
    start: (found, host) => new Device(found, host, options),
    interrupt: (device) => device.interrupt(),
    stop: (device) => device.stop(),

    canRun,
    compile: (device, program) => compile(device, program),
    load,
    unload: (_device, module) => module.runAll("fini").finally(() => module.unload()),
    global: (_device, module, variable) => module.global(variable),
    launch(_device, module, launch, stream) {
      const kernel = module.kernelFor(launch.entry);
      return module.signature
        ? launchGenerated(kernel, module.signature, launch, stream)
        : launchForeign(kernel, launch, stream);
    },

    alloc(device, bytes) {
      device.checkAlive();
      return allocDevice(device.found, bytes);
    },
    free: ({ system }, memory) => system.check(system.hsa.hsa_amd_memory_pool_free(memory), "hsa_amd_memory_pool_free"),
    allocManaged(device, bytes) {
      device.mayWriteHost = true;
      return allocManaged(device.found, bytes);
    },
    allocPinned: ({ found }, bytes) => allocPinned(found, bytes),
    copyIn: (_device, to, from, stream) => copyIn(stream, to, from),
    copyOut: (_device, to, from, stream) => copyOut(stream, to, from),
    copy: (_device, to, from, stream) => stream.copy("within", addressOf(to), addressOf(from), to.bytes),
    copyPeer: (_device, to, peer, from, stream) => copyFromPeer(stream, to, peer.found, from),
    fill: (_device, to, pattern, stream) => fill(stream, to, pattern),

    createStream: (device) => new Stream(device),
    destroyStream: (_device, stream) => stream.destroy(),
    recover: (_device, stream) => stream.recover(),
    record: (_device, stream, timed) => stream.record(timed),
    wait: (_device, event) => event.stream.wait(event),
    streamWait: (_device, stream, event) => stream.waitFor(event.signal),
    releaseEvent: (device, event) => device.signals.give(event.signal),
    elapsed: (device, from, to) =>
      (Number(ticksAt(device, to) - ticksAt(device, from)) / device.found.host.ticksPerSecond) * 1000,
  };
}

/** What holds for every GPU that the plugin takes. */
function manifestOf(name: string, simulated: boolean): ManifestInput {
  return {
    name,
    kind: "gpu",
    architecture: "amdgcn",
    simulated,
    imageFormats: ["ir", "hsaco"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 64,
    limits: {
      threadsPerTeam: 256,
      teamSize: [256, 256, 256],
      teams: [65535, 65535, 65535],
      teamMemoryBytes: 32768,
      arrayBytes: 2 ** 28,
    },
    memory: { integrated: false, pageableAccess: false, managed: false, pinned: true, unifiedAddress: true },
  };
}

function canRun(found: FoundDevice, image: Image): number | undefined {
  if (image.format === "ir") return 0;
  const target = parseTargetId(image.target ?? "");
  return target && targetFit(target, found.target);
}

async function compile({ found, runtime, interruption }: Device, program: Program): Promise<CompiledImage> {
  const { text, flags, signature } = await generateAmd(interruption.signal, program, { waveSize: found.waveSize });
  const target = formatTargetId(found.target);
  return {
    format: "hsaco",
    target,
    data: await buildCodeObject(runtime, text, flags, target, interruption.signal),
    signature,
  };
}

async function load(device: Device, image: CompiledImage): Promise<Module> {
  device.checkAlive();
  const module = new Module(device, image);
  try {
    await module.runAll("init");
  } catch (error) {
    module.unload();
    throw error;
  }
  return module;
}

/** When a timed event's barrier packet ended. */
function ticksAt({ system, found }: Device, { signal }: StreamEvent): bigint {
  const times = new BigUint64Array(2);
  system.check(
    system.hsa.hsa_amd_profiling_get_dispatch_time(found.agent, signal.handle, times),
    "hsa_amd_profiling_get_dispatch_time",
  );
  return times[1]!;
}
