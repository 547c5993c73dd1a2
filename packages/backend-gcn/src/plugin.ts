import { type GpuHandles, type GpuImage, gpuSymbols } from "@offload-ts/backend-kit/gpu";
import { generateAmd } from "@offload-ts/codegen/amd";
import {
  ABI_VERSION,
  type Awaitable,
  type Host,
  type Image,
  type ManifestInput,
  OffloadError,
  type Plugin,
  type Program,
} from "@offload-ts/core/plugin";
import { AMD_PROCESSORS } from "@offload-ts/formats";
import { buildCodeObject } from "#clang";
import { codeTargetOf } from "./code-target.ts";
import { Device, type DeviceOptions } from "./device.ts";
import { describeDevice, type FoundDevice, findDevices } from "./discovery.ts";
import type { HsaRuntime } from "./driver/api.ts";
import { formatTargetId, parseTargetId, targetFit } from "./images/target.ts";
import { allocManaged } from "./memory.ts";
import { System } from "./system.ts";

export interface PluginOptions extends DeviceOptions {
  /** The plugin's short name, as selectors spell it. */
  readonly name: string;
  readonly simulated?: boolean;
  /** Called for each scan; a real machine has one runtime. What it throws is the reason that the plugin is skipped. */
  readonly open: (host: Host) => Awaitable<readonly HsaRuntime[]>;
}

/** The plugin ABI over HSA runtimes, real or simulated. */
export function createPlugin(options: PluginOptions): Plugin<GpuHandles<FoundDevice, Device>> {
  const { name, simulated = false, open } = options;
  return {
    ...gpuSymbols,
    abiVersion: ABI_VERSION,
    manifest: manifestOf(name, simulated),
    // The symbol is internal, so the published type lacks it.
    ...{ schedules: "grid" },
    async scan(host) {
      const found: FoundDevice[] = [];
      for (const hsa of await open(host)) found.push(...findDevices(await System.start(hsa), name, host));
      return found;
    },
    describe: describeDevice,
    start: (found, host) => new Device(found, host, options),
    canRun,
    compile,
    allocManaged(device, bytes) {
      device.aliasesHost = true;
      return allocManaged(device.found, bytes);
    },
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

async function compile({ found, runtime }: Device, program: Program, signal?: AbortSignal): Promise<GpuImage> {
  const { processor } = found.target;
  if (!Object.values(AMD_PROCESSORS).includes(processor)) {
    throw new OffloadError(
      "UNSUPPORTED",
      `This release of offload-ts does not know the processor ${processor}. Upgrade it.`,
    );
  }
  const { text, flags, signature } = await generateAmd(signal, program, {
    ...codeTargetOf(found.target),
    loopGrid: runtime.loopGrid,
  });
  const target = formatTargetId(found.target);
  return { format: "hsaco", target, data: await buildCodeObject(runtime, text, flags, target, signal), signature };
}
