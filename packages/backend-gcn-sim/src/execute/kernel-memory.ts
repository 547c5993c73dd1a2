import { type AccessChecker, type Execution, type KernelFault, Region, type Site } from "@offload-ts/sim";
import type { Origin } from "./origin.ts";
import { GARBAGE_BYTE, type Wave } from "./wave.ts";

/** The bytes around `offset` that a device may use, or else the reason, as in "is read-only". */
export type Reach = (region: Region, offset: number, writes: boolean) => readonly [start: number, end: number] | string;

export interface MemoryRules {
  readonly reach: Reach;
  /** The kind of memory in which that atomic does nothing, if the region is of it. */
  readonly atomicProblem: (region: Region, name: string) => string | undefined;
}

/** The checkers take aligned pieces. The hardware takes any address, and compilers count on that. */
function pieceBytes(offset: number, bytes: number): number {
  const both = offset | bytes | 4;
  return both & -both;
}

/** The slow side of one dispatch's memory accesses: those outside a region's open window, and all that are checked. */
export class KernelMemory {
  readonly execution: Execution;
  readonly checker: AccessChecker | undefined;
  /** By the high word of an address. */
  readonly regions: readonly Region[];
  /** A store may have changed what other wavefronts read. Whoever asks clears it. */
  changed = false;
  /** It has opened memory that the host can change while it runs. Whoever asks clears it. */
  seesHost = false;
  /** The last global address that was let through or refused. */
  lastAddress: number | undefined = undefined;
  readonly rules: MemoryRules;

  constructor(execution: Execution, regions: readonly Region[], rules: MemoryRules) {
    this.execution = execution;
    this.checker = execution.checker;
    this.regions = regions;
    this.rules = rules;
  }

  noteChange(region: Region): void {
    this.changed ||= !this.execution.reporter.isBookkeeping(region, true);
  }

  /** Lanes run in step, so what a wavefront does next comes after all that any of its lanes has done. */
  beginInstruction(wave: Wave): void {
    if (this.checker === undefined) return;
    wave.laneTimes ??= new Int32Array(wave.width);
    wave.laneTimes.fill(++this.execution.order.now);
  }

  /** Machine code does not say which of its atomics release, so all count as doing so. */
  release(wave: Wave): void {
    if (this.checker === undefined) return;
    wave.id = wave.firstId;
    this.execution.order.fence(wave);
    wave.laneTimes = undefined;
    this.beginInstruction(wave);
  }

  /** Afterwards `region.view` can be read there. */
  read(wave: Wave, lane: number, region: Region, offset: number, bytes: number, origin: Origin): void {
    const site = origin.site(pieceBytes(offset, bytes));
    for (let at = offset; at < offset + bytes; at += site.bytes) {
      this.admit(wave, lane, region, at, site, false);
      if (region.kind !== "private") this.checker?.read(wave, region, at, site);
    }
  }

  /** Stores the first `bytes` of `value`. */
  write(
    wave: Wave,
    lane: number,
    region: Region,
    offset: number,
    bytes: number,
    origin: Origin,
    value: DataView,
  ): void {
    const site = origin.site(pieceBytes(offset, bytes));
    const checker = region.kind === "private" ? undefined : this.checker;
    for (let done = 0; done < bytes; done += site.bytes) {
      this.admit(wave, lane, region, offset + done, site, true);
      checker?.write(wave, region, offset + done, site);
      for (let at = done; at < done + site.bytes; at++) region.view.setUint8(offset + at, value.getUint8(at));
      if (checker?.suspect) checker.confirm();
    }
  }

  /** Returns if the access is aligned and may happen, and otherwise throws a `KernelFault`. */
  admit(wave: Wave, lane: number, region: Region, offset: number, site: Site, writes: boolean): void {
    wave.id = wave.firstId + lane;
    const inside = writes
      ? offset >= region.writeStart && offset + site.bytes <= region.writeEnd
      : offset >= region.readStart && offset + site.bytes <= region.readEnd;
    if (inside && (offset & (site.bytes - 1)) === 0) return;
    this.lastAddress = region.address === 0 ? undefined : region.address + offset;
    this.execution.admit(wave, region, offset, site, writes);
    if (region.kind === "team" || region.kind === "private") return;
    this.seesHost ||= region.hostVisible && !this.execution.reporter.isBookkeeping(region, writes);
    const reach = this.rules.reach(region, offset, writes);
    if (typeof reach === "string") throw this.refuseElement(wave, region, offset, site, writes, reach);
    const [start, end] = reach;
    if (writes)
      [region.writeStart, region.writeEnd] = [Math.max(region.writeStart, start), Math.min(region.writeEnd, end)];
    else [region.readStart, region.readEnd] = [Math.max(region.readStart, start), Math.min(region.readEnd, end)];
  }

  /** For an address in no allocation's slot. */
  refuseAddress(wave: Wave, lane: number, address: number, site: Site, writes: boolean): KernelFault {
    wave.id = wave.firstId + lane;
    this.lastAddress = address;
    return this.execution.refuseAddress(wave, address, site, writes);
  }

  /** The wavefront's private memory, if the lane's part of it has those bytes. */
  privateMemory(wave: Wave, lane: number, offset: number, bytes: number, origin: Origin): Region {
    if (offset + bytes > wave.privateBytes) {
      const { reporter } = this.execution;
      this.lastAddress = undefined;
      throw reporter.fault({
        kind: "out-of-bounds",
        threads: [reporter.witness(wave.firstId + lane, `uses ${bytes} bytes`, origin.site(0))],
        problem: `byte ${offset | 0} of private memory is out of bounds: a thread has ${wave.privateBytes} bytes`,
        advice: "Check the index of a private array, or the depth of a recursion.",
      });
    }
    if (wave.privateMemory === undefined) {
      wave.privateMemory = garbageRegion("private", wave.privateBytes * wave.width);
    }
    return wave.privateMemory;
  }

  private refuseElement(
    wave: Wave,
    region: Region,
    offset: number,
    site: Site,
    writes: boolean,
    why: string,
  ): KernelFault {
    const { reporter } = this.execution;
    const { array, index, text } = reporter.element(region, offset, site);
    return reporter.fault({
      kind: "out-of-bounds",
      array,
      index,
      threads: [reporter.witness(wave.id, `${writes ? "writes" : "reads"} ${site.bytes} bytes`, site)],
      problem: `${text} ${why}`,
      advice: "Give the kernel memory that its device may use.",
    });
  }
}

export function garbageRegion(kind: "team" | "private", bytes: number): Region {
  const region = new Region(kind, `${kind} memory`, new Uint8Array(bytes).fill(GARBAGE_BYTE).buffer);
  region.openTo(bytes);
  return region;
}
