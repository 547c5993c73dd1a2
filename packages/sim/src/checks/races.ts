import type { Site } from "../site.ts";
import { join, type Order, type ThreadState } from "./order.ts";
import { CELL_WORDS, FIRST_READER, LAST_READER, PAGE_MASK, RECORD_WORDS, type Shadow, WRITER } from "./shadow.ts";

/** The earlier of two accesses that nothing orders. */
export interface Conflict {
  readonly threadId: number;
  readonly site: Site;
  readonly wrote: boolean;
  readonly offset: number;
}

function record(cells: Int32Array, at: number, thread: ThreadState, time: number, site: Site): void {
  cells[at] = thread.id;
  cells[at + 1] = time;
  cells[at + 2] = site.id;
}

/** Finds unordered accesses within one launch. It compares each with the last write and with two reads since. */
export class RaceDetector {
  private readonly order: Order;
  private readonly sites: readonly Site[];

  constructor(order: Order, sites: readonly Site[]) {
    this.order = order;
    this.sites = sites;
  }

  read(thread: ThreadState, shadow: Shadow, offset: number, site: Site): Conflict | undefined {
    const { order } = this;
    const cellBytes = site.unusedElements === 0 ? site.bytes : site.elementBytes;
    const { shift, cells } = shadow.page(offset, 31 - Math.clz32(cellBytes));
    if (site.atomic && shadow.released !== undefined)
      thread.acquired = join(thread.acquired, shadow.released.get(offset));
    let conflict: Conflict | undefined;
    let cell = ((offset & PAGE_MASK) >> shift) * CELL_WORDS;
    for (let byte = 0; byte < site.bytes; byte += 1 << shift, cell += CELL_WORDS) {
      if (site.unusedElements !== 0 && (site.unusedElements >> Math.floor(byte / site.elementBytes)) & 1) continue;
      if (cells[cell + WRITER + 1] !== 0) conflict ??= this.conflict(cells, cell, WRITER, thread, site, offset + byte);
      // A read replaces the first reader only if it follows it, so that two unordered readers are both kept.
      const first = cell + FIRST_READER;
      const replaces = cells[first + 1] === 0 || order.precedesInTeam(cells[first]! >>> 0, cells[first + 1]!, thread);
      record(cells, replaces ? first : cell + LAST_READER, thread, order.now, site);
    }
    return conflict;
  }

  /** A conflict with a read is returned before one with a write. */
  write(thread: ThreadState, shadow: Shadow, offset: number, site: Site): Conflict | undefined {
    const { shift, cells } = shadow.page(offset, 31 - Math.clz32(site.bytes));
    let conflict: Conflict | undefined;
    let cell = ((offset & PAGE_MASK) >> shift) * CELL_WORDS;
    for (let byte = 0; byte < site.bytes; byte += 1 << shift, cell += CELL_WORDS) {
      for (let role = LAST_READER; role >= WRITER; role -= RECORD_WORDS) {
        if (cells[cell + role + 1] === 0) continue;
        if (conflict === undefined || (conflict.wrote && role !== WRITER)) {
          conflict = this.conflict(cells, cell, role, thread, site, offset + byte) ?? conflict;
        }
      }
      for (let role = FIRST_READER; role <= LAST_READER; role += RECORD_WORDS) {
        // An atomic write need not follow an atomic read, which a later plain write must still be compared with.
        // The read of a read-modify-write is different: the write stands for it, and the next one observes that.
        if (!site.atomic || cells[cell + role + 2] === site.id) cells[cell + role + 1] = 0;
      }
      record(cells, cell + WRITER, thread, this.order.now, site);
    }
    // So a read's time tells whether it observed this write.
    if (site.atomic) this.order.now++;
    if (site.atomic && thread.released !== undefined) {
      shadow.released ??= new Map();
      shadow.released.set(offset, join(shadow.released.get(offset), thread.released));
    }
    return conflict;
  }

  private conflict(
    cells: Int32Array,
    cell: number,
    role: number,
    thread: ThreadState,
    site: Site,
    offset: number,
  ): Conflict | undefined {
    const threadId = cells[cell + role]! >>> 0;
    if (threadId === thread.id) return undefined;
    const other = this.sites[cells[cell + role + 2]!]!;
    if (site.atomic && other.atomic) return undefined;
    if (this.order.precedes(threadId, cells[cell + role + 1]!, thread)) return undefined;
    if (role === WRITER && other.atomic && this.followsObserver(cells, cell, thread)) return undefined;
    return { threadId, site: other, wrote: role === WRITER, offset };
  }

  /** Observation order: an atomic write is before all that follows an atomic read of its value, even with no fence. */
  private followsObserver(cells: Int32Array, cell: number, thread: ThreadState): boolean {
    return [cell + FIRST_READER, cell + LAST_READER].some((reader) => {
      const time = cells[reader + 1]!;
      const observed = time > cells[cell + WRITER + 1]! && this.sites[cells[reader + 2]!]!.atomic;
      return observed && this.order.precedes(cells[reader]! >>> 0, time, thread);
    });
  }
}
