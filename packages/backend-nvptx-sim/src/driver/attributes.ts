import { DEVICE_ATTRIBUTE } from "@offload-ts/backend-nvptx/driver";
import type { DeviceFacts } from "../description.ts";

const KIB = 1024;

export const MAX_THREADS = 1024;
export const MAX_TEAM_SIZE = [1024, 1024, 64] as const;
export const MAX_TEAMS = [2 ** 31 - 1, 65535, 65535] as const;
export const DEFAULT_SHARED_BYTES = 48 * KIB;

const THREADS_PER_MULTIPROCESSOR = 2048;
const TEAMS_PER_MULTIPROCESSOR = 32;

/** 90 for sm_90. */
export function capabilityOf({ architecture }: DeviceFacts): number {
  return Number(architecture.slice(3));
}

/** The most that a kernel can ask for. */
export function sharedLimit(device: DeviceFacts): number {
  const capability = capabilityOf(device);
  if (capability < 80) return (capability === 75 ? 64 : 96) * KIB;
  if (capability === 80 || capability === 87) return 163 * KIB;
  return (capability >= 90 && capability < 120 ? 227 : 99) * KIB;
}

/** Registers never limit it here. */
export function teamsPerMultiprocessor(device: DeviceFacts, threads: number, sharedBytes: number): number {
  const byThreads = THREADS_PER_MULTIPROCESSOR / (32 * Math.ceil(threads / 32));
  return Math.floor(Math.min(TEAMS_PER_MULTIPROCESSOR, byThreads, sharedLimit(device) / sharedBytes));
}

export function attributeOf(device: DeviceFacts, attribute: number): number | undefined {
  const values: Record<keyof typeof DEVICE_ATTRIBUTE, number | boolean> = {
    MAX_THREADS_PER_BLOCK: MAX_THREADS,
    MAX_BLOCK_DIM_X: MAX_TEAM_SIZE[0],
    MAX_BLOCK_DIM_Y: MAX_TEAM_SIZE[1],
    MAX_BLOCK_DIM_Z: MAX_TEAM_SIZE[2],
    MAX_GRID_DIM_X: MAX_TEAMS[0],
    MAX_GRID_DIM_Y: MAX_TEAMS[1],
    MAX_GRID_DIM_Z: MAX_TEAMS[2],
    MAX_SHARED_MEMORY_PER_BLOCK: DEFAULT_SHARED_BYTES,
    MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: sharedLimit(device),
    WARP_SIZE: 32,
    MULTIPROCESSOR_COUNT: device.multiprocessors,
    INTEGRATED: device.integrated,
    CAN_MAP_HOST_MEMORY: true,
    COMPUTE_MODE: 0,
    UNIFIED_ADDRESSING: true,
    COMPUTE_CAPABILITY_MAJOR: Math.floor(capabilityOf(device) / 10),
    COMPUTE_CAPABILITY_MINOR: capabilityOf(device) % 10,
    MANAGED_MEMORY: device.managed,
    CONCURRENT_MANAGED_ACCESS: device.managed,
    PAGEABLE_MEMORY_ACCESS: device.pageableAccess,
    COOPERATIVE_LAUNCH: true,
    HOST_REGISTER_SUPPORTED: true,
    PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES: device.integrated && device.pageableAccess,
  };
  const name = (Object.keys(values) as (keyof typeof values)[]).find((key) => DEVICE_ATTRIBUTE[key] === attribute);
  return name && Number(values[name]);
}
