import { type GpuHandles, type GpuImage, type GpuOptions, gpuSymbols } from "@offload-ts/backend-kit/gpu";
import { generatePtx } from "@offload-ts/codegen/ptx";
import {
  ABI_VERSION,
  type Awaitable,
  type Host,
  type ManifestInput,
  type Plugin,
  type Program,
} from "@offload-ts/core/plugin";
import { Device } from "./device.ts";
import { describeDevice, type FoundDevice, findDevices, teamMemoryLimit } from "./discovery.ts";
import type { CudaDriver } from "./driver/api.ts";
import { imageFit } from "./images/target.ts";
import { allocManaged } from "./memory.ts";
import { Quiescence } from "./quiescence.ts";

export interface PluginOptions extends GpuOptions {
  /** The plugin's short name, as selectors spell it. */
  readonly name: string;
  readonly simulated?: boolean;
  /** Called for each scan. What it throws is the reason that the plugin is skipped. */
  readonly open: (host: Host) => Awaitable<CudaDriver>;
}

/** The plugin ABI over a CUDA driver, real or simulated. */
export function createPlugin(options: PluginOptions): Plugin<GpuHandles<FoundDevice, Device>> {
  const { name, simulated = false, open } = options;
  const quiescences: Quiescence[] = [];
  return {
    ...gpuSymbols,
    abiVersion: ABI_VERSION,
    manifest: manifestOf(name, simulated),
    // The symbol is internal, so the published type lacks it.
    ...{ schedules: "matrices" },
    scan: async (host) => findDevices(await open(host), name, host),
    describe: describeDevice,
    start(found, { loopGrid }) {
      quiescences[found.id] ??= new Quiescence(found.driver.background !== undefined);
      return new Device(found, quiescences[found.id]!, options, loopGrid);
    },
    canRun: (found, image) => (image.format === "ir" ? 0 : imageFit(image, found.capability)),
    compile,
    allocManaged: (device, bytes) => device.share(bytes, () => allocManaged(device.context, device.quiescence, bytes)),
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

async function compile({ context, loopGrid }: Device, program: Program, signal?: AbortSignal): Promise<GpuImage> {
  const { capability, attributes } = context.found;
  const teamMemoryBytes = teamMemoryLimit(attributes);
  const { text, target, signature } = await generatePtx(signal, program, { capability, teamMemoryBytes, loopGrid });
  return { format: "ptx", target, data: text, signature };
}
