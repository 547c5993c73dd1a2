/** A system's allocations, and which agent may touch what. */
import { POOL_ACCESS, SEGMENT_FLAG, STATUS, SVM_ATTRIB } from "@offload-ts/backend-gcn/driver";
import type { Machine, Place, Region } from "@offload-ts/sim";
import type { SystemFacts } from "../description.ts";
import type { Reach } from "../execute/kernel-memory.ts";
import { GARBAGE_BYTE } from "../execute/wave.ts";
import type { LoadedObject } from "../loader/loaded-object.ts";
import { type Agent, GRANULE, type Pool, poolAccess } from "./agents.ts";
import { fail, hex } from "./statuses.ts";

interface Allocation {
  /** Undefined for the runtime's own memory. */
  readonly pool: Pool | undefined;
  readonly bytes: number;
  agents: readonly Agent[];
  /** Set where it holds a code object. */
  code?: LoadedObject;
}

/** Part of an ordinary host buffer that some agents reach. */
interface Opening {
  readonly start: number;
  readonly end: number;
  readonly agents: readonly Agent[];
  readonly by: "lock" | "svm";
}

/** Garbage goes only this far, so that a large allocation stays as cheap as untouched pages. */
const MAX_GARBAGE_BYTES = 2 ** 20;

export class Memory {
  readonly allocations = new Map<Region, Allocation>();
  private readonly openings = new WeakMap<Region, Opening[]>();
  /** By the address that each was made with. They keep their regions, but not the program's buffers. */
  readonly locks = new Map<number, Region[]>();
  private readonly machine: Machine;
  private readonly facts: SystemFacts;

  constructor(machine: Machine, facts: SystemFacts) {
    this.machine = machine;
    this.facts = facts;
  }

  allocate(pool: Pool, bytes: number): Region {
    if (!Number.isSafeInteger(bytes) || bytes <= 0)
      fail(STATUS.INVALID_ARGUMENT, `${bytes} is no size for an allocation`);
    if (!pool.allocatable) fail(STATUS.INVALID_ALLOCATION, "the pool does not allow allocation");
    if (bytes > pool.bytes) fail(STATUS.INVALID_ALLOCATION, `the pool has only ${pool.bytes} bytes in all`);
    const taken = Math.ceil(bytes / GRANULE) * GRANULE;
    if (pool.used + taken > pool.bytes)
      fail(STATUS.OUT_OF_RESOURCES, `the pool has ${pool.bytes - pool.used} bytes left`);
    const onHost = pool.owner.gpu === undefined;
    const name = pool.kind === "kernarg" ? "kernel arguments" : onHost ? "pinned memory" : "device memory";
    const region = this.place(onHost ? "pinned" : "device", name, bytes, { pool, bytes: taken, agents: [pool.owner] });
    region.slice(0, Math.min(bytes, MAX_GARBAGE_BYTES)).fill(GARBAGE_BYTE);
    pool.used += taken;
    return region;
  }

  /** Zeroed memory that the runtime keeps for one agent. */
  allocateOwn(kind: "pinned" | "constant" | "variable", name: string, bytes: number, agent: Agent): Region {
    return this.place(kind, name, bytes, { pool: undefined, bytes, agents: [agent] });
  }

  /** The allocation that starts at `address`. */
  regionAt(address: number): Region {
    const { region, offset } = this.machine.space.locate(address);
    if (offset === 0 && this.allocations.has(region)) return region;
    return fail(STATUS.INVALID_ARGUMENT, `${hex(address)} is not the start of a live allocation`);
  }

  poolOf(region: Region): Pool {
    return this.allocations.get(region)?.pool ?? fail(STATUS.INVALID_ARGUMENT, `${region.name} is from no pool`);
  }

  free(region: Region): void {
    const { pool, bytes } = this.allocations.get(region)!;
    if (pool !== undefined) pool.used -= bytes;
    this.allocations.delete(region);
    this.machine.free(region);
  }

  freeAll(): void {
    for (const region of this.allocations.keys()) {
      this.machine.reclaim(region);
      this.free(region);
    }
    for (const [address, regions] of [...this.locks])
      for (let left = regions.length; left > 0; left--) this.unlock(address);
  }

  allow(region: Region, agents: readonly Agent[]): void {
    const pool = this.poolOf(region);
    if (agents.length === 0) fail(STATUS.INVALID_ARGUMENT, "the list of agents is empty");
    if (agents.some((agent) => poolAccess(agent, pool) === POOL_ACCESS.NEVER_ALLOWED)) {
      fail(STATUS.INVALID_ARGUMENT, "one of the agents can never reach that pool");
    }
    this.allocations.get(region)!.agents = [pool.owner, ...agents];
  }

  lock(address: number, bytes: number, agents: readonly Agent[]): void {
    const { region, offset } = this.hostPlace(address, bytes);
    this.open(region, { start: offset, end: offset + bytes, agents, by: "lock" });
    this.locks.set(address, [...(this.locks.get(address) ?? []), region]);
  }

  unlock(address: number): void {
    const regions = this.locks.get(address) ?? fail(STATUS.ERROR, `no memory is locked at ${hex(address)}`);
    const region = regions.shift()!;
    if (regions.length === 0) this.locks.delete(address);
    // The call does not say which of several locks at one address ends, so the shortest does.
    const openings = this.openings.get(region)!;
    const [shortest] = openings
      .filter(({ start, by }) => by === "lock" && region.address + start === address)
      .sort((a, b) => a.end - b.end);
    openings.splice(openings.indexOf(shortest!), 1);
  }

  setAttributes(address: number, bytes: number, pairs: readonly (readonly [number, Agent | undefined])[]): void {
    if (!this.facts.svm) fail(STATUS.ERROR, "this system has no shared virtual memory");
    const { region, offset } = this.hostPlace(address, bytes);
    const start = Math.floor(offset / GRANULE) * GRANULE;
    const end = Math.ceil((offset + bytes) / GRANULE) * GRANULE;
    for (const [attribute, agent] of pairs) {
      if (agent === undefined || attribute === SVM_ATTRIB.PREFERRED_LOCATION) continue;
      const stays = (other: Opening): boolean =>
        other.by === "lock" || other.agents[0] !== agent || other.end <= start || other.start >= end;
      this.openings.set(region, this.openings.get(region)?.filter(stays) ?? []);
      if (attribute === SVM_ATTRIB.AGENT_NO_ACCESS) continue;
      this.open(region, { start, end, agents: [agent], by: "svm" });
      // Pages move only for a card that can retry after a fault.
      const migrates = attribute === SVM_ATTRIB.AGENT_ACCESSIBLE && agent.gpu?.target.xnack && !agent.gpu.integrated;
      if (migrates) this.machine.manage(region);
    }
  }

  reach(agent: Agent, region: Region, offset: number, writes: boolean): ReturnType<Reach> {
    const whole = [0, region.bytes] as const;
    const allocation = this.allocations.get(region);
    // What another system has pinned is ordinary memory to this one.
    if (region.kind === "host" || (region.kind === "pinned" && allocation === undefined && !region.freed)) {
      if (this.facts.hostAccessible && (agent.gpu?.integrated || agent.gpu?.target.xnack)) return whole;
      const [widest] = (this.openings.get(region) ?? [])
        .filter(({ start, end, agents }) => offset >= start && offset < end && agents.includes(agent))
        .sort((a, b) => b.end - a.end);
      return widest ? [widest.start, widest.end] : "is in host memory that is neither locked nor opened to this GPU";
    }
    if (!allocation?.agents.includes(agent)) return "is in memory that is not open to this GPU";
    if (allocation.code === undefined || !writes) return whole;
    return allocation.code.segmentAt(offset, SEGMENT_FLAG.WRITE) ?? "is read-only";
  }

  /** Where all of a range is, if it is live and `agent` reaches it; otherwise why not. */
  find(agent: Agent, address: number, bytes: number, writes: boolean): Place | string {
    const range = `the range of ${bytes} bytes at ${hex(address)}`;
    const place = this.machine.space.find(address, bytes);
    if (place === undefined || place.offset + bytes > place.region.buffer!.byteLength) {
      return `${range} is in no live allocation, or runs past its end`;
    }
    for (let at = place.offset; at < place.offset + bytes; ) {
      const reach = this.reach(agent, place.region, at, writes);
      if (typeof reach === "string") return `${range} ${reach}`;
      at = reach[1];
    }
    return place;
  }

  private place(kind: Region["kind"], name: string, bytes: number, allocation: Allocation): Region {
    const region = this.machine.allocate(kind, name, bytes, undefined);
    if (region === undefined) fail(STATUS.OUT_OF_RESOURCES, `the host has no room to simulate ${bytes} bytes`);
    this.allocations.set(region, allocation);
    return region;
  }

  private hostPlace(address: number, bytes: number): Place {
    const place = bytes > 0 ? this.machine.space.find(address, bytes) : undefined;
    if (place?.region.hostVisible) return place;
    return fail(STATUS.INVALID_ARGUMENT, `${bytes} bytes at ${hex(address)} are not host memory`);
  }

  private open(region: Region, opening: Opening): void {
    this.openings.set(region, [...(this.openings.get(region) ?? []), opening]);
  }
}
