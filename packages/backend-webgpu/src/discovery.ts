import type { ManifestInput, ManifestRefinement } from "@offload-ts/core/plugin";
import { roundDown } from "./constants.ts";

/** The limits that are worth having at the adapter's best, in place of WebGPU's defaults. */
const RAISED = [
  "maxBindGroups",
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxUniformBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
  "maxComputeWorkgroupsPerDimension",
] as const;

/** `shader-f16` is for shaders that were written elsewhere. */
const WANTED_FEATURES: readonly GPUFeatureName[] = ["subgroups", "shader-f16", "timestamp-query"];

/** Shaders index with 32 bits. */
const MAX_BINDING_BYTES = 2 ** 32 - 256;

export type Limits = Readonly<Record<(typeof RAISED)[number], number>>;

/** An adapter, or a device that the program already has. */
export interface Found {
  readonly info: GPUAdapterInfo;
  readonly limits: Limits;
  readonly isSoftware: boolean;
  /** Generated reductions may use them. */
  readonly subgroups: boolean;
  /** The program's own device is the program's to destroy. */
  readonly isBorrowed: boolean;
  open(): Promise<GPUDevice>;
}

function factsOf(source: GPUAdapter | GPUDevice, info: GPUAdapterInfo, gpu?: GPU): Omit<Found, "isBorrowed" | "open"> {
  const limits = Object.fromEntries(RAISED.map((name) => [name, source.limits[name]])) as Limits;
  const binding = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, MAX_BINDING_BYTES);
  const names = [info.architecture, info.device, info.description].join(" ");
  return {
    info,
    limits: { ...limits, maxStorageBufferBindingSize: roundDown(binding, 16) },
    isSoftware: info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic render/i.test(names),
    subgroups: source.features.has("subgroups") && gpu?.wgslLanguageFeatures.has("subgroup_id") === true,
  };
}

export async function findAdapter(gpu: GPU): Promise<Found> {
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (adapter === null)
    throw new Error("WebGPU has no adapter here: the GPU or its driver is not one that it accepts.");
  const facts = factsOf(adapter, adapter.info, gpu);
  const requiredFeatures = WANTED_FEATURES.filter((name) => adapter.features.has(name));
  const open = (): Promise<GPUDevice> => adapter.requestDevice({ requiredFeatures, requiredLimits: facts.limits });
  return { ...facts, isBorrowed: false, open };
}

export function borrowDevice(device: GPUDevice): Found {
  const { gpu } = (globalThis as { navigator?: { gpu?: GPU } }).navigator ?? {};
  return { ...factsOf(device, device.adapterInfo, gpu), isBorrowed: true, open: async () => device };
}

/** What every WebGPU device has. */
export const MANIFEST: ManifestInput = {
  name: "webgpu",
  kind: "gpu",
  architecture: "unknown",
  imageFormats: ["ir", "wgsl"],
  numberTypes: ["f32"],
  subgroupWidth: 32,
  limits: {
    threadsPerTeam: 256,
    teamSize: [256, 256, 64],
    teams: [2 ** 31 - 1, 65535, 65535],
    teamMemoryBytes: 16384,
    arrayBytes: 2 ** 27,
  },
  memory: { integrated: false, pageableAccess: false, managed: false, pinned: false },
};

export function describe({ info, limits, isSoftware }: Found): ManifestRefinement {
  return {
    // A browser may withhold any of these.
    architecture: info.architecture || info.vendor || MANIFEST.architecture,
    description: [info.device || info.vendor, info.description].filter(Boolean).join(", "),
    simulated: isSoftware,
    subgroupWidth: info.subgroupMinSize || MANIFEST.subgroupWidth,
    limits: {
      threadsPerTeam: limits.maxComputeInvocationsPerWorkgroup,
      teamSize: [limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY, limits.maxComputeWorkgroupSizeZ],
      teamMemoryBytes: limits.maxComputeWorkgroupStorageSize,
      arrayBytes: limits.maxStorageBufferBindingSize,
    },
  };
}
