import type { Host, ManifestRefinement } from "@offload-ts/core/plugin";
import type { CudaDriver, Out, Status } from "./driver/api.ts";
import { DEVICE_ATTRIBUTE, FLAG, STATUS } from "./driver/constants.ts";
import { statusError } from "./driver/status.ts";

/** Generated kernels rely on threads of a warp that are scheduled apart, which came with this generation. */
export const OLDEST_CAPABILITY = 70;
/** CUDA 11.8, which brought `cuLaunchKernelEx`. */
const OLDEST_DRIVER = 11_080;

export type Attributes = Readonly<Record<keyof typeof DEVICE_ATTRIBUTE, number>>;

/** A GPU that has not been started. */
export interface FoundDevice {
  readonly driver: CudaDriver;
  /** The `CUdevice`. */
  readonly id: number;
  readonly name: string;
  /** 90 for sm_90. */
  readonly capability: number;
  readonly memoryBytes: number;
  readonly attributes: Attributes;
}

/** Lists the usable GPUs. One that cannot be queried or used is skipped, and the others stay. */
export async function findDevices(driver: CudaDriver, pluginName: string, host: Host): Promise<FoundDevice[]> {
  const status = await (driver.background ?? driver).cuInit(0);
  if (status !== STATUS.SUCCESS) throw statusError(driver, status, "cuInit");
  const version = query(driver, "cuDriverGetVersion", (out) => driver.cuDriverGetVersion(out));
  const count = query(driver, "cuDeviceGetCount", (out) => driver.cuDeviceGetCount(out));

  const devices: FoundDevice[] = [];
  for (let ordinal = 0; ordinal < count; ordinal++) {
    try {
      const found = inspect(driver, ordinal);
      const reason = whyUnusable(found, version);
      if (reason === undefined) devices.push(found);
      else host.skip(`${pluginName} (${found.name})`, reason);
    } catch (error) {
      host.skip(`${pluginName} (GPU ${ordinal})`, (error as Error).message);
    }
  }
  return devices;
}

function query(driver: CudaDriver, call: string, ask: (out: Out) => Status): number {
  const out: Out = [0];
  const status = ask(out);
  if (status !== STATUS.SUCCESS) throw statusError(driver, status, call);
  return out[0];
}

function inspect(driver: CudaDriver, ordinal: number): FoundDevice {
  const id = query(driver, "cuDeviceGet", (out) => driver.cuDeviceGet(out, ordinal));
  const name: Out<string> = [""];
  query(driver, "cuDeviceGetName", () => driver.cuDeviceGetName(name, id));
  const memoryBytes = query(driver, "cuDeviceTotalMem", (out) => driver.cuDeviceTotalMem(out, id));
  const attributes = Object.fromEntries(
    Object.entries(DEVICE_ATTRIBUTE).map(([key, attribute]) => [
      key,
      query(driver, `cuDeviceGetAttribute(${key})`, (out) => driver.cuDeviceGetAttribute(out, attribute, id)),
    ]),
  ) as Attributes;
  const capability = attributes.COMPUTE_CAPABILITY_MAJOR * 10 + attributes.COMPUTE_CAPABILITY_MINOR;
  return { driver, id, name: name[0], capability, memoryBytes, attributes };
}

function named(version: number): string {
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}

function whyUnusable({ capability, attributes }: FoundDevice, version: number): string | undefined {
  if (version < OLDEST_DRIVER)
    return `The driver is for CUDA ${named(version)}; update it to ${named(OLDEST_DRIVER)} or later.`;
  if (capability < OLDEST_CAPABILITY) return `It is sm_${capability}; sm_${OLDEST_CAPABILITY} or later is needed.`;
  if (attributes.COMPUTE_MODE === FLAG.COMPUTEMODE_PROHIBITED) return "Its compute mode is set to prohibited.";
  if (!attributes.UNIFIED_ADDRESSING || !attributes.CAN_MAP_HOST_MEMORY) return "It cannot address pinned host memory.";
  return undefined;
}

export function describeDevice({ name, capability, memoryBytes, attributes }: FoundDevice): ManifestRefinement {
  return {
    architecture: `sm_${capability}`,
    description: name,
    subgroupWidth: attributes.WARP_SIZE,
    cooperativeLaunch: attributes.COOPERATIVE_LAUNCH !== 0,
    limits: {
      threadsPerTeam: attributes.MAX_THREADS_PER_BLOCK,
      teamSize: [attributes.MAX_BLOCK_DIM_X, attributes.MAX_BLOCK_DIM_Y, attributes.MAX_BLOCK_DIM_Z],
      teams: [attributes.MAX_GRID_DIM_X, attributes.MAX_GRID_DIM_Y, attributes.MAX_GRID_DIM_Z],
      teamMemoryBytes: teamMemoryLimit(attributes),
      arrayBytes: memoryBytes,
    },
    memory: {
      integrated: attributes.INTEGRATED !== 0,
      pageableAccess: attributes.PAGEABLE_MEMORY_ACCESS !== 0,
      // Without concurrent access, touching managed memory while any kernel runs kills the process.
      managed: attributes.MANAGED_MEMORY !== 0 && attributes.CONCURRENT_MANAGED_ACCESS !== 0,
      pinned: true,
    },
  };
}

export function teamMemoryLimit(attributes: Attributes): number {
  return Math.max(attributes.MAX_SHARED_MEMORY_PER_BLOCK, attributes.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
}
