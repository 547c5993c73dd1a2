/** The agents and memory pools of a system. */
import { type Handle, POOL_ACCESS, STATUS } from "@offload-ts/backend-gcn/driver";
import type { DeviceFacts, PoolFacts, SystemFacts } from "../description.ts";
import { FAMILIES } from "../isa/families.ts";
import { Handles } from "./handles.ts";

export const MAX_THREADS = 1024;
export const WAVES_PER_COMPUTE_UNIT = 32;
export const QUEUES = { most: 128, fewestPackets: 64, mostPackets: 131072 } as const;
export const GRANULE = 4096;

export class Agent {
  handle: Handle = 0;
  isa: Handle = 0;
  readonly pools: Pool[] = [];
  readonly node: number;
  /** Undefined for the CPU. */
  readonly gpu: DeviceFacts | undefined;
  /** Its position among all GPUs of the machine. */
  readonly ordinal: number;

  constructor(node: number, gpu: DeviceFacts | undefined, ordinal: number) {
    this.node = node;
    this.gpu = gpu;
    this.ordinal = ordinal;
  }
}

export interface Pool {
  handle: Handle;
  readonly owner: Agent;
  /** "group" stands for a GPU's team memory. */
  readonly kind: PoolFacts["kind"] | "group";
  readonly bytes: number;
  readonly allocatable: boolean;
  used: number;
}

/** Here no GPU reaches another's memory, and the CPU reaches none. */
export function poolAccess(agent: Agent, pool: Pool): number {
  if (agent === pool.owner) return POOL_ACCESS.ALLOWED_BY_DEFAULT;
  // Cards reach one another's memory over their bus; an APU has no part in that.
  const arePeers = agent.gpu?.integrated === false && pool.owner.gpu?.integrated === false;
  return pool.owner.gpu === undefined || arePeers ? POOL_ACCESS.DISALLOWED_BY_DEFAULT : POOL_ACCESS.NEVER_ALLOWED;
}

export class Topology {
  readonly agents = new Handles<Agent>("agent", STATUS.INVALID_AGENT);
  readonly pools = new Handles<Pool>("memory pool", STATUS.INVALID_MEMORY_POOL);
  readonly isas = new Handles<DeviceFacts>("ISA", STATUS.INVALID_ISA);

  constructor({ devices, hostPools }: SystemFacts, firstOrdinal: number) {
    this.add(new Agent(0, undefined, -1), hostPools);
    devices.forEach((facts, index) => {
      const agent = new Agent(index + 1, facts, firstOrdinal + index);
      agent.isa = this.isas.add(facts);
      this.add(agent, [
        ...facts.pools,
        { kind: "group", bytes: FAMILIES[facts.target.processor].teamMemoryBytes, allocatable: false },
      ]);
    });
  }

  private add(agent: Agent, pools: readonly Pick<Pool, "kind" | "bytes" | "allocatable">[]): void {
    agent.handle = this.agents.add(agent);
    for (const facts of pools) {
      const pool = { ...facts, handle: 0, owner: agent, used: 0 };
      pool.handle = this.pools.add(pool);
      agent.pools.push(pool);
    }
  }
}
