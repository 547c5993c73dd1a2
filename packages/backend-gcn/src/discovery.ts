/** Finds a system's GPUs and their facts. */
import { RESERVED_TEAM_BYTES } from "@offload-ts/codegen/amd";
import { type Dim3, type Host, type ManifestRefinement, OffloadError } from "@offload-ts/core/plugin";
import type { Handle } from "./driver/api.ts";
import {
  AGENT_FEATURE,
  AGENT_INFO,
  AMD_AGENT_INFO,
  AMD_SYSTEM_INFO,
  DEVICE_TYPE,
  ISA_INFO,
  MEMORY_PROPERTY,
  POOL_FLAG,
  QUEUE_TYPE,
  SEGMENT,
  SYSTEM_INFO,
} from "./driver/constants.ts";
import { formatTargetId, generationOf, parseTargetId, type TargetId } from "./images/target.ts";
import { MAX_DISPATCH_THREADS } from "./packets.ts";
import { describePool, findPool, linkHasAtomics, type Pool, poolsOf } from "./pools.ts";
import type { Info, System } from "./system.ts";

/** What all GPUs of one system share. */
export interface HostFacts {
  readonly system: System;
  /** Every one, usable or not: host memory is opened to them all. */
  readonly gpus: readonly Handle[];
  readonly kernargPool: Pool;
  readonly finePool: Pool;
  readonly svm: boolean;
  readonly accessibleByDefault: boolean;
  readonly ticksPerSecond: number;
}

export interface FoundDevice {
  readonly host: HostFacts;
  readonly agent: Handle;
  readonly name: string;
  readonly target: TargetId;
  readonly profile: number;
  readonly integrated: boolean;
  readonly pool: Pool;
  readonly waveSize: number;
  readonly computeUnits: number;
  readonly wavesPerUnit: number;
  readonly threadsPerTeam: number;
  readonly teamSize: Dim3;
  readonly teamMemoryBytes: number;
  /** Whether its link to the host carries atomics, which some slots, bridges and virtual machines do not. */
  readonly hasHostAtomics: boolean;
  readonly maxQueues: number;
  readonly queuePackets: readonly [least: number, most: number];
}

interface Agent {
  readonly handle: Handle;
  readonly info: Info;
  readonly type: number;
  readonly pools: readonly Pool[];
}

function agentsOf(system: System, debug: Host["debug"]): Agent[] {
  return system
    .list("hsa_iterate_agents", (hsa, visit) => hsa.hsa_iterate_agents(visit))
    .map((handle, position) => {
      const info = system.info("hsa_agent_get_info", (hsa, ...rest) => hsa.hsa_agent_get_info(handle, ...rest));
      const [type, pools] = [info.number(AGENT_INFO.DEVICE), poolsOf(system, handle)];
      debug?.(
        `hsa: agent ${position} is ${Object.keys(DEVICE_TYPE)[type] ?? "of another kind"}, ${info.text(AGENT_INFO.NAME)}`,
      );
      for (const pool of pools) debug?.(`hsa: agent ${position} has a pool: ${describePool(pool)}`);
      return { handle, info, type, pools };
    });
}

function hostFacts(system: System, agents: readonly Agent[]): HostFacts {
  const pools = agents.filter(({ type }) => type === DEVICE_TYPE.CPU).flatMap((agent) => agent.pools);
  const kernargPool = findPool(pools, POOL_FLAG.KERNARG_INIT | POOL_FLAG.FINE_GRAINED);
  if (!kernargPool)
    throw new OffloadError("NO_DEVICE", "The HSA runtime has no usable fine-grained pool for kernel arguments.");
  const info = system.info("hsa_system_get_info", (hsa, ...rest) => hsa.hsa_system_get_info(...rest));
  return {
    system,
    gpus: agents.filter(({ type }) => type === DEVICE_TYPE.GPU).map(({ handle }) => handle),
    kernargPool,
    finePool: findPool(pools, POOL_FLAG.FINE_GRAINED, POOL_FLAG.KERNARG_INIT) ?? kernargPool,
    svm: info.number(AMD_SYSTEM_INFO.SVM_SUPPORTED, true) !== 0,
    accessibleByDefault: info.number(AMD_SYSTEM_INFO.SVM_ACCESSIBLE_BY_DEFAULT, true) !== 0,
    ticksPerSecond: info.number(SYSTEM_INFO.TIMESTAMP_FREQUENCY),
  };
}

/** An agent lists its own instruction set first, and any generic one after it. */
function isaOf(system: System, agent: Handle): string {
  const [isa] = system.list("hsa_agent_iterate_isas", (hsa, visit) => hsa.hsa_agent_iterate_isas(agent, visit));
  if (isa === undefined) return "none";
  const info = system.info("hsa_isa_get_info_alt", (hsa, ...rest) => hsa.hsa_isa_get_info_alt(isa, ...rest));
  return info.text(ISA_INFO.NAME, info.number(ISA_INFO.NAME_LENGTH) + 1);
}

/** The device, or why it cannot be used. */
function deviceOf(host: HostFacts, { handle, info, pools }: Agent): FoundDevice | string {
  if (!(info.number(AGENT_INFO.FEATURE) & AGENT_FEATURE.KERNEL_DISPATCH)) return "It takes no kernel dispatches.";
  if (info.number(AGENT_INFO.QUEUE_TYPE) !== QUEUE_TYPE.MULTI) return "It has no multi-producer queues.";
  const isa = isaOf(host.system, handle);
  const [target, pool] = [parseTargetId(isa), findPool(pools, POOL_FLAG.COARSE_GRAINED)];
  if (!target) return `Its instruction set, ${JSON.stringify(isa)}, is not an AMD GPU's.`;
  if (!pool) return "It has no usable coarse-grained memory pool.";
  const integrated = (info.number(AMD_AGENT_INFO.MEMORY_PROPERTIES, true) & (1 << MEMORY_PROPERTY.AGENT_IS_APU)) !== 0;
  return {
    host,
    agent: handle,
    name: info.text(AMD_AGENT_INFO.PRODUCT_NAME).trim(),
    target,
    profile: info.number(AGENT_INFO.PROFILE),
    integrated,
    pool,
    waveSize: info.number(AGENT_INFO.WAVEFRONT_SIZE),
    computeUnits: info.number(AMD_AGENT_INFO.COMPUTE_UNIT_COUNT),
    wavesPerUnit: info.number(AMD_AGENT_INFO.MAX_WAVES_PER_CU),
    threadsPerTeam: info.number(AGENT_INFO.WORKGROUP_MAX_SIZE),
    teamSize: info.triple(AGENT_INFO.WORKGROUP_MAX_DIM),
    teamMemoryBytes: pools.find(({ segment }) => segment === SEGMENT.GROUP)?.bytes ?? 0,
    hasHostAtomics: integrated || linkHasAtomics(host.system, handle, host.finePool),
    maxQueues: info.number(AGENT_INFO.QUEUES_MAX),
    queuePackets: [info.number(AGENT_INFO.QUEUE_MIN_SIZE), info.number(AGENT_INFO.QUEUE_MAX_SIZE)],
  };
}

/** Initialises the runtime, and shuts it down again if it has nothing to offer. */
export function findDevices(system: System, plugin: string, { debug, skip }: Host): FoundDevice[] {
  const found: FoundDevice[] = [];
  try {
    const agents = agentsOf(system, debug);
    const gpus = agents.filter(({ type }) => type === DEVICE_TYPE.GPU);
    const host = gpus.length > 0 ? hostFacts(system, agents) : undefined;
    const devices = gpus.map((gpu) => deviceOf(host!, gpu));
    for (const [at, device] of devices.entries()) {
      if (typeof device === "string") skip(`${plugin}:${gpus[at]!.info.text(AGENT_INFO.NAME)}`, device);
      else found.push(device);
    }
    return found;
  } finally {
    if (found.length === 0) system.shutDown();
  }
}

/**
 * `GRID_MAX_DIM` is no guide: it has meant threads, and since ROCm 7 means teams. From GFX12 on, a team's second and
 * third numbers share one register.
 */
function maxTeams(target: TargetId): [number, number, number] {
  const later = generationOf(target) >= 12 ? 65535 : MAX_DISPATCH_THREADS;
  return [MAX_DISPATCH_THREADS, later, later];
}

export function describeDevice({ host, target, integrated, ...device }: FoundDevice): ManifestRefinement {
  const retriesFaults = target.xnack === true;
  return {
    architecture: formatTargetId(target),
    description: device.name,
    subgroupWidth: device.waveSize,
    limits: {
      threadsPerTeam: device.threadsPerTeam,
      teamSize: [...device.teamSize],
      teams: maxTeams(target),
      teamMemoryBytes: Math.max(device.teamMemoryBytes - RESERVED_TEAM_BYTES, 0),
      arrayBytes: device.pool.bytes,
    },
    memory: {
      integrated,
      pageableAccess: host.accessibleByDefault && (integrated || retriesFaults),
      managed: host.svm && retriesFaults && !integrated,
    },
  };
}
