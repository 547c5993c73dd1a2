/** What the `get_info` calls answer, as the bytes of each attribute's C value. */
import {
  AGENT_FEATURE,
  AGENT_INFO,
  AGENT_POOL_INFO,
  AMD_AGENT_INFO,
  AMD_SYSTEM_INFO,
  DEVICE_TYPE,
  formatTargetId,
  ISA_INFO,
  LINK,
  LINK_BYTES,
  MEMORY_PROPERTY,
  POOL_FLAG,
  POOL_INFO,
  PROFILE,
  QUEUE_TYPE,
  SEGMENT,
  STATUS,
  SYMBOL_INFO,
  SYMBOL_KIND,
  SYSTEM_INFO,
} from "@offload-ts/backend-gcn/driver";
import type { DeviceFacts, SystemFacts } from "../description.ts";
import type { Descriptor } from "../execute/descriptor.ts";
import { FAMILIES } from "../isa/families.ts";
import { type Agent, GRANULE, MAX_THREADS, type Pool, poolAccess, QUEUES, WAVES_PER_COMPUTE_UNIT } from "./agents.ts";
import { fail, hex } from "./statuses.ts";

export type Attributes = Readonly<Record<number, ArrayBufferView>>;

const TICKS_PER_SECOND = 1e9;
export const ARGUMENT_ALIGNMENT = 16;
const NAME_BYTES = 64;
/** As ROCm 7 has it. Packets with more work items run all the same. */
const MAX_GRID = [2 ** 31 - 1, 65535, 65535] as const;

const bool = (value: boolean): Uint8Array => Uint8Array.of(+value);
const u16 = (...values: number[]): Uint16Array => Uint16Array.from(values);
const u32 = (...values: number[]): Uint32Array => Uint32Array.from(values);
const u64 = (value: number): BigUint64Array => BigUint64Array.of(BigInt(value));

function text(value: string, bytes = NAME_BYTES): Uint8Array {
  const field = new Uint8Array(bytes);
  new TextEncoder().encodeInto(value, field.subarray(0, -1));
  return field;
}

export function ticks(): number {
  return Math.floor((performance.now() * TICKS_PER_SECOND) / 1000);
}

/** Where C would write past the end of `value`, this refuses. */
export function answer(attributes: Attributes, attribute: number, value: Uint8Array): void {
  const known = attributes[attribute] ?? fail(STATUS.INVALID_ARGUMENT, `there is no attribute ${hex(attribute)} here`);
  if (value.length < known.byteLength) {
    fail(
      STATUS.INVALID_ARGUMENT,
      `attribute ${hex(attribute)} takes ${known.byteLength} bytes, and got ${value.length}`,
    );
  }
  value.set(new Uint8Array(known.buffer));
}

export function systemAttributes({ svm, hostAccessible }: SystemFacts): Attributes {
  return {
    [SYSTEM_INFO.VERSION_MAJOR]: u16(1),
    [SYSTEM_INFO.VERSION_MINOR]: u16(1),
    [SYSTEM_INFO.TIMESTAMP]: u64(ticks()),
    [SYSTEM_INFO.TIMESTAMP_FREQUENCY]: u64(TICKS_PER_SECOND),
    [AMD_SYSTEM_INFO.SVM_SUPPORTED]: bool(svm),
    [AMD_SYSTEM_INFO.SVM_ACCESSIBLE_BY_DEFAULT]: bool(hostAccessible),
  };
}

export function agentAttributes({ gpu, node }: Agent): Attributes {
  const ofGpu = (value: number): number => (gpu === undefined ? 0 : value);
  const threads = ofGpu(MAX_THREADS);
  return {
    [AGENT_INFO.NAME]: text(gpu?.target.processor ?? "Simulated CPU"),
    [AGENT_INFO.VENDOR_NAME]: text(gpu === undefined ? "CPU" : "AMD"),
    [AGENT_INFO.FEATURE]: u32(ofGpu(gpu?.queues === "none" ? 0 : AGENT_FEATURE.KERNEL_DISPATCH)),
    [AGENT_INFO.PROFILE]: u32(gpu === undefined ? PROFILE.FULL : PROFILE.BASE),
    [AGENT_INFO.WAVEFRONT_SIZE]: u32(gpu === undefined ? 0 : FAMILIES[gpu.target.processor].generation === 9 ? 64 : 32),
    [AGENT_INFO.WORKGROUP_MAX_DIM]: u16(threads, threads, threads),
    [AGENT_INFO.WORKGROUP_MAX_SIZE]: u32(threads),
    [AGENT_INFO.GRID_MAX_DIM]: u32(...MAX_GRID.map(ofGpu)),
    [AGENT_INFO.GRID_MAX_SIZE]: u32(ofGpu(MAX_GRID[0])),
    [AGENT_INFO.QUEUES_MAX]: u32(ofGpu(QUEUES.most)),
    [AGENT_INFO.QUEUE_MIN_SIZE]: u32(ofGpu(QUEUES.fewestPackets)),
    [AGENT_INFO.QUEUE_MAX_SIZE]: u32(ofGpu(QUEUES.mostPackets)),
    [AGENT_INFO.QUEUE_TYPE]: u32(gpu?.queues === "single" ? QUEUE_TYPE.SINGLE : QUEUE_TYPE.MULTI),
    [AGENT_INFO.NODE]: u32(node),
    [AGENT_INFO.DEVICE]: u32(gpu === undefined ? DEVICE_TYPE.CPU : DEVICE_TYPE.GPU),
    [AMD_AGENT_INFO.COMPUTE_UNIT_COUNT]: u32(gpu?.computeUnits ?? 1),
    [AMD_AGENT_INFO.PRODUCT_NAME]: text(gpu?.name ?? "Simulated CPU"),
    [AMD_AGENT_INFO.MAX_WAVES_PER_CU]: u32(ofGpu(WAVES_PER_COMPUTE_UNIT)),
    [AMD_AGENT_INFO.SVM_DIRECT_HOST_ACCESS]: bool(gpu?.integrated ?? true),
    [AMD_AGENT_INFO.MEMORY_PROPERTIES]: u64(gpu?.integrated ? 1 << MEMORY_PROPERTY.AGENT_IS_APU : 0),
  };
}

export function isaAttributes({ target }: DeviceFacts): Attributes {
  const name = `amdgcn-amd-amdhsa--${formatTargetId(target)}`;
  // AMD's runtime counts the closing zero.
  return { [ISA_INFO.NAME_LENGTH]: u32(name.length + 1), [ISA_INFO.NAME]: text(name, name.length + 1) };
}

export function poolAttributes({ kind, bytes, allocatable, owner }: Pool): Attributes {
  const flags = {
    group: 0,
    coarse: POOL_FLAG.COARSE_GRAINED,
    fine: POOL_FLAG.FINE_GRAINED,
    kernarg: POOL_FLAG.FINE_GRAINED | POOL_FLAG.KERNARG_INIT,
  };
  return {
    [POOL_INFO.SEGMENT]: u32(kind === "group" ? SEGMENT.GROUP : SEGMENT.GLOBAL),
    [POOL_INFO.GLOBAL_FLAGS]: u32(flags[kind]),
    [POOL_INFO.SIZE]: u64(bytes),
    [POOL_INFO.RUNTIME_ALLOC_ALLOWED]: bool(allocatable),
    [POOL_INFO.RUNTIME_ALLOC_GRANULE]: u64(allocatable ? GRANULE : 0),
    [POOL_INFO.RUNTIME_ALLOC_ALIGNMENT]: u64(allocatable ? GRANULE : 0),
    [POOL_INFO.ACCESSIBLE_BY_ALL]: bool(owner.gpu === undefined),
    [POOL_INFO.ALLOC_MAX_SIZE]: u64(allocatable ? Math.min(bytes, 2 ** 32) : 0),
  };
}

export function accessAttributes(agent: Agent, pool: Pool): Attributes {
  const hops = agent === pool.owner ? 0 : 1;
  const link = new Uint8Array(LINK_BYTES);
  link[LINK.atomic_support_32bit] = link[LINK.atomic_support_64bit] = +(agent.gpu?.hostAtomics ?? true);
  return {
    [AGENT_POOL_INFO.ACCESS]: u32(poolAccess(agent, pool)),
    [AGENT_POOL_INFO.NUM_LINK_HOPS]: u32(hops),
    [AGENT_POOL_INFO.LINK_INFO]: link.slice(0, hops * LINK_BYTES),
  };
}

/** `descriptor` is undefined for a variable. */
export function symbolAttributes(address: number, bytes: number, descriptor: Descriptor | undefined): Attributes {
  if (descriptor === undefined) {
    return {
      [SYMBOL_INFO.TYPE]: u32(SYMBOL_KIND.VARIABLE),
      [SYMBOL_INFO.VARIABLE_ADDRESS]: u64(address),
      [SYMBOL_INFO.VARIABLE_SIZE]: u32(bytes),
    };
  }
  return {
    [SYMBOL_INFO.TYPE]: u32(SYMBOL_KIND.KERNEL),
    [SYMBOL_INFO.KERNEL_OBJECT]: u64(address),
    [SYMBOL_INFO.KERNEL_KERNARG_SEGMENT_SIZE]: u32(descriptor.argumentBytes),
    [SYMBOL_INFO.KERNEL_KERNARG_SEGMENT_ALIGNMENT]: u32(ARGUMENT_ALIGNMENT),
    [SYMBOL_INFO.KERNEL_GROUP_SEGMENT_SIZE]: u32(descriptor.teamBytes),
    [SYMBOL_INFO.KERNEL_PRIVATE_SEGMENT_SIZE]: u32(descriptor.privateBytes),
    [SYMBOL_INFO.KERNEL_DYNAMIC_CALLSTACK]: bool(descriptor.usesDynamicStack),
  };
}
