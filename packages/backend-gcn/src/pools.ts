import type { Handle } from "./driver/api.ts";
import { AGENT_POOL_INFO, POOL_FLAG, POOL_INFO, SEGMENT } from "./driver/constants.ts";
import { LINK, LINK_BYTES } from "./driver/layouts.ts";
import type { Info, System } from "./system.ts";

export interface Pool {
  readonly handle: Handle;
  readonly owner: Handle;
  readonly segment: number;
  /** Bits of `POOL_FLAG`. */
  readonly flags: number;
  readonly bytes: number;
  readonly allocatable: boolean;
}

export function poolsOf(system: System, owner: Handle): Pool[] {
  const handles = system.list("hsa_amd_agent_iterate_memory_pools", (hsa, visit) =>
    hsa.hsa_amd_agent_iterate_memory_pools(owner, visit),
  );
  return handles.map((handle) => {
    const info = system.info("hsa_amd_memory_pool_get_info", (hsa, ...rest) =>
      hsa.hsa_amd_memory_pool_get_info(handle, ...rest),
    );
    const segment = info.number(POOL_INFO.SEGMENT);
    return {
      handle,
      owner,
      segment,
      flags: segment === SEGMENT.GLOBAL ? info.number(POOL_INFO.GLOBAL_FLAGS) : 0,
      bytes: info.number(POOL_INFO.SIZE),
      allocatable: info.number(POOL_INFO.RUNTIME_ALLOC_ALLOWED) !== 0,
    };
  });
}

/** A machine with several processors lists pools of no size for those that have no memory of their own. */
function isUsable({ allocatable, bytes }: Pool): boolean {
  return allocatable && bytes > 0;
}

/** The first usable pool that has all of `flags`, and none of `without`. */
export function findPool(pools: readonly Pool[], flags: number, without = 0): Pool | undefined {
  return pools.find((pool) => isUsable(pool) && (pool.flags & (flags | without)) === flags);
}

/** A reader of how an agent reaches a pool. */
export function accessOf(system: System, agent: Handle, pool: Pool): Info {
  return system.info("hsa_amd_agent_memory_pool_get_info", (hsa, ...rest) =>
    hsa.hsa_amd_agent_memory_pool_get_info(agent, pool.handle, ...rest),
  );
}

export function linkHasAtomics(system: System, agent: Handle, pool: Pool): boolean {
  const info = accessOf(system, agent, pool);
  const hops = info.number(AGENT_POOL_INFO.NUM_LINK_HOPS);
  if (hops === 0) return true;
  const links = info.bytes(AGENT_POOL_INFO.LINK_INFO, hops * LINK_BYTES);
  return Array.from({ length: hops }, (_, hop) => links[hop * LINK_BYTES + LINK.atomic_support_64bit]).every(Boolean);
}

export function describePool(pool: Pool): string {
  const segment = Object.entries(SEGMENT).find(([, value]) => value === pool.segment)?.[0];
  const flags = Object.entries(POOL_FLAG).flatMap(([name, bit]) => (pool.flags & bit ? [name] : []));
  return `${[segment, ...flags].join(" ").toLowerCase()}, ${pool.bytes} bytes${isUsable(pool) ? "" : ", unusable"}`;
}
