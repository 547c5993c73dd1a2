import { AccessChecker } from "./checks/access-checker.ts";
import { Order, type ThreadState } from "./checks/order.ts";
import { lostResult, type MappedWrite } from "./checks/results.ts";
import type { KernelFault } from "./findings.ts";
import { type LaunchNotes, type LaunchShape, volume } from "./launch.ts";
import type { Machine } from "./machine.ts";
import { type Region, UNMAPPED } from "./memory/region.ts";
import { checksum } from "./memory/residency.ts";
import { Reporter } from "./reporter.ts";
import type { Site } from "./site.ts";

/** The memory side of one launch: what it may touch, and what the checkers learn from it. */
export class Execution {
  readonly reporter: Reporter;
  readonly order: Order;
  /** Undefined when no checker needs to see accesses. */
  readonly checker: AccessChecker | undefined;
  /** The program may abort it, so it is never stuck for good. */
  readonly abortable: boolean;
  /** Set it when the kernel prints. */
  hasOutput = false;
  /** We compiled it. */
  readonly isGenerated: boolean;
  private readonly open = new Set<Region>();
  private readonly reads = new Set<Region>();
  /** Each with its first write. */
  private readonly writes = new Map<Region, { threadId: number; offset: number; site: Site }>();
  private readonly notes: LaunchNotes | undefined;
  private readonly machine: Machine;
  private readonly shape: LaunchShape;

  /** Make it while the launch is being submitted, so that it gets the machine's notes. */
  constructor(machine: Machine, shape: LaunchShape) {
    this.machine = machine;
    this.shape = shape;
    this.notes = machine.notes;
    this.isGenerated = machine.notes?.generated ?? false;
    this.abortable = machine.notes?.abortable ?? false;
    this.reporter = new Reporter(shape, machine.notes, machine.onFinding);
    this.order = new Order(volume(shape.threads), shape.subgroupWidth);
    this.checker = machine.seesAccesses
      ? new AccessChecker(machine, this.reporter, this.order, shape.sites)
      : undefined;
  }

  /**
   * Called for an access outside the region's window, or a misaligned one. It returns with the window around the
   * access, or throws a `KernelFault`. `offset` may be negative.
   */
  admit(thread: ThreadState, region: Region, offset: number, site: Site, writes: boolean): void {
    let [start, end] = this.extent(region);
    const fault = this.refuse(thread, region, offset, site, writes, offset < start || offset + site.bytes > end);
    if (fault !== undefined) throw fault;
    const buffer = region.buffer!;
    if (region.view.buffer !== buffer) region.view = new DataView(buffer);
    if (region.residency !== undefined) {
      let [pageStart, pageEnd] = region.residency.touch(buffer, offset, this.shape.device);
      const [oldStart, oldEnd] = writes ? [region.writeStart, region.writeEnd] : [region.readStart, region.readEnd];
      if (pageStart === oldEnd) pageStart = oldStart;
      if (pageEnd === oldStart) pageEnd = oldEnd;
      [start, end] = [Math.max(start, pageStart), Math.min(end, pageEnd)];
    }
    this.open.add(region);
    if (writes) {
      [region.writeStart, region.writeEnd] = [start, end];
      if (!this.writes.has(region) && !this.reporter.isBookkeeping(region, true))
        this.writes.set(region, { threadId: thread.id, offset, site });
    } else {
      [region.readStart, region.readEnd] = [start, end];
      this.reads.add(region);
    }
  }

  /** Whether the word may hold elements of less than 32 bits. Those of our own team arrays are not known. */
  holdsNarrowElements(region: Region, offset: number): boolean {
    if (offset % 4 !== 0) return false;
    if (region.kind === "team") return this.isGenerated && offset < region.bytes;
    const word = region.address + offset;
    return this.reporter
      .arraysIn(region)
      .some(({ address, bytes, elementBytes }) => elementBytes < 4 && word < address + bytes && address < word + 4);
  }

  /**
   * GPUs update a narrow element by a compare-and-swap of its whole word, which leaves the neighbours as they are. So that
   * is an access of only the bytes that it changes, and those beyond the arrays read as 0. It gives the old word.
   */
  swapNarrow(thread: ThreadState, region: Region, offset: number, site: Site, expected: number, value: number): number {
    const [start, end] = this.extent(region);
    const byte = { ...site, bytes: 1, elementBytes: 1 };
    let old = 0;
    for (let at = Math.max(offset, start); at < Math.min(offset + 4, end); at++) {
      this.admit(thread, region, at, byte, false);
      old |= region.view.getUint8(at) << (8 * (at - offset));
    }
    for (let at = offset; at < offset + 4 && old === (expected | 0); at++) {
      const next = (value >>> (8 * (at - offset))) & 255;
      if (next === ((old >>> (8 * (at - offset))) & 255)) continue;
      this.admit(thread, region, at, byte, true);
      this.checker?.read(thread, region, at, byte);
      this.checker?.write(thread, region, at, byte);
      region.view.setUint8(at, next);
      if (this.checker?.suspect) this.checker.confirm();
    }
    return old;
  }

  /** As `admit`, for an address that is in no allocation's slot. */
  refuseAddress(thread: ThreadState, address: number, site: Site, writes: boolean): KernelFault {
    const { region, offset } = this.machine.space.locate(address);
    return this.refuse(thread, region, offset, site, writes, true)!;
  }

  /** A GPU runs the remaining teams of a stopped kernel, which leave at once, in no time. Here they are not started. */
  get startsNoMoreTeams(): boolean {
    return this.isGenerated && this.notes!.isStopped();
  }

  /** Call it before the host or another launch runs. */
  pause(): void {
    for (const region of this.open) {
      region.residency?.settle(region.view.buffer);
      region.close();
    }
    this.open.clear();
  }

  /** Changes when global memory that the launch has written does. */
  fingerprint(): number {
    let sum = 0;
    for (const region of this.writes.keys()) {
      if (region.buffer !== undefined) sum = checksum(region.slice(0, region.buffer.byteLength), sum);
    }
    return sum;
  }

  finish(): void {
    this.pause();
    this.checker?.finish();
    const { checkers, results } = this.machine;
    if (!checkers.has("stale")) return;
    const mapped: MappedWrite[] = [];
    for (const [region, { threadId, offset, site }] of this.writes) {
      if (!this.reporter.arraysIn(region).some((note) => note.mapped)) continue;
      const { array, index } = this.reporter.element(region, offset, site);
      const writer = [this.reporter.witness(threadId, "writes it", site)];
      mapped.push({ region, finding: () => lostResult(this.reporter.kernel, array, index, writer) });
    }
    results.launched(this.reads, mapped, this.hasOutput || mapped.length < this.writes.size);
  }

  /** Where arguments lie in a region, the kernel has no business outside them. */
  private extent(region: Region): [start: number, end: number] {
    const size = Math.min(region.bytes, region.buffer?.byteLength ?? 0);
    const arrays = this.reporter.arraysIn(region);
    if (arrays.length === 0) return [0, size];
    const start = Math.min(...arrays.map((note) => note.address)) - region.address;
    const end = Math.max(...arrays.map((note) => note.address + note.bytes)) - region.address;
    // As small integers where they fit: translated code compares them with every offset.
    return [start >>> 0, end < size ? end >>> 0 : size];
  }

  private refuse(
    thread: ThreadState,
    region: Region,
    offset: number,
    site: Site,
    writes: boolean,
    outside: boolean,
  ): KernelFault | undefined {
    const { device, reachesHost } = this.shape;
    const foreign = region.kind === "host" ? !reachesHost(region.address) : (region.owner ?? device) !== device;
    const readOnly = writes && (region.kind === "constant" || region.kind === "parameter");
    if (!(outside || foreign || readOnly || offset % site.bytes !== 0)) return undefined;

    const threads = [this.reporter.witness(thread.id, `${writes ? "writes" : "reads"} ${site.bytes} bytes`, site)];
    if (region === UNMAPPED) {
      const problem = `address 0x${offset.toString(16)} is in no allocation`;
      return this.reporter.fault({ kind: "out-of-bounds", threads, problem, advice: "Check the pointer." });
    }
    const { array, index, text, length } = this.reporter.element(region, offset, site);
    const fault = (kind: "out-of-bounds" | "after-free" | "misaligned", problem: string, advice: string): KernelFault =>
      this.reporter.fault({ kind, array, index, threads, problem: `${text} ${problem}`, advice });
    if (region.buffer === undefined)
      return fault("after-free", "is used after it was freed", "Free it after its last use.");
    if (foreign) return fault("out-of-bounds", "is in memory that this device cannot reach", "Copy it to the device.");
    if (outside) return fault("out-of-bounds", `is out of bounds: the length is ${length}`, "Check the index first.");
    if (readOnly) return fault("out-of-bounds", "is read-only", "Write to a copy.");
    const problem = `is misaligned: byte ${offset} is no multiple of the access's ${site.bytes} bytes`;
    return fault("misaligned", problem, "Align the pointer, or use narrower accesses.");
  }
}
