/**
 * Managed memory, by software. A kernel reaches one WebAssembly memory, and a view of that would show a program, and
 * every thread that it is posted to, all other arrays. So an `allocShared` array has a buffer of its own, and its pages
 * migrate to the heap for each launch.
 *
 * The host and other launches may use those pages meanwhile. This is the multiple-writer protocol of distributed shared
 * memory: a page that a kernel may write has a twin, its contents when both sides last agreed, and only what differs
 * from the twin moves.
 */
import type { Awaitable, Launch } from "@offload-ts/core/plugin";
import { allocate } from "../memory.ts";
import { stepInSlices } from "../time-slice.ts";
import type { Block, Heap } from "./heap.ts";

/** A kernel finds either kind at its `address`. */
export type Memory = Block | ManagedMemory;

const PAGE_BYTES = 32 * 2 ** 10;
/** How many of an array's pages one refresh covers, which bounds what refreshing costs a long launch. */
const REFRESHED_PAGES = 8;

type Units = Uint8Array | Uint16Array | Int32Array;

/** Three-way merge. A kernel may be writing `device` meanwhile, and any thread `host`. */
function merge(host: Units, device: Units, twin: Units): void {
  for (let at = 0; at < twin.length; at++) {
    const agreed = twin[at]!;
    const onDevice = device[at]!;
    if (onDevice !== agreed) {
      host[at] = twin[at] = onDevice;
    } else if (host[at] !== agreed) {
      twin[at] = host[at]!;
      Atomics.compareExchange(device, at, agreed, twin[at]!);
    }
  }
}

/** The half of a merge that is left when no kernel is writing, at twice the speed. */
function applyDiff(host: Units, device: Units, twin: Units): void {
  for (let at = 0, { length } = twin; at < length; at++) {
    const onDevice = device[at]!;
    if (onDevice !== twin[at]) host[at] = onDevice;
  }
}

export class ManagedMemory {
  readonly buffer: SharedArrayBuffer;
  /** Its copy in the heap, while launches use it. They share that, so that their atomics meet. */
  #resident: { readonly heap: Heap; readonly block: Block; launches: number } | undefined;
  /** It takes no pages until a kernel writes. It also tells the collector the array's size, as no shared buffer does. */
  readonly #twin: ArrayBuffer;
  /** For each page, the running launches that may write it. */
  readonly #writers: Uint32Array;
  /** The bytes that are merged as one: no more than an element, or a store could undo one to its neighbour. */
  #unit = 4;

  constructor(bytes: number) {
    this.buffer = allocate(SharedArrayBuffer, bytes);
    this.#twin = allocate(ArrayBuffer, bytes);
    this.#writers = new Uint32Array(Math.ceil(bytes / PAGE_BYTES));
  }

  get address(): number {
    return this.#resident!.block.address;
  }

  /** To be matched by one `release`. */
  retain(heap: Heap, elementBytes: number): void {
    this.#resident ??= { heap, block: heap.alloc(this.buffer.byteLength), launches: 0 };
    this.#resident.launches++;
    this.#unit = Math.min(this.#unit, elementBytes);
  }

  release(): void {
    const resident = this.#resident!;
    if (--resident.launches > 0) return;
    resident.heap.free(resident.block);
    this.#resident = undefined;
  }

  /** Makes both sides of a page agree, and then counts a writer more or less. */
  synchronise(page: number, writers: 1 | 0 | -1): void {
    const start = page * PAGE_BYTES;
    const bytes = Math.min(PAGE_BYTES, this.buffer.byteLength - start);
    const merges = this.#writers[page]! > 0;
    const Class = !merges || this.#unit === 1 ? Uint8Array : this.#unit === 2 ? Uint16Array : Int32Array;
    const view = (buffer: ArrayBufferLike, base = 0): Units =>
      new Class(buffer as ArrayBuffer, base + start, Math.floor(bytes / Class.BYTES_PER_ELEMENT));
    const [host, device] = [view(this.buffer), view(this.#resident!.heap.bytes.buffer, this.address)];
    this.#writers[page]! += writers;
    if (merges) {
      (this.#writers[page] === 0 ? applyDiff : merge)(host, device, view(this.#twin));
    } else {
      device.set(host);
      if (writers > 0) view(this.#twin).set(device);
    }
  }
}

/** The pages of one argument. */
interface PageRange {
  readonly memory: ManagedMemory;
  readonly first: number;
  readonly count: number;
  readonly elementBytes: number;
  readonly writes: boolean;
}

export function usesManagedMemory({ args }: Launch<Memory>): boolean {
  return args.some((arg) => typeof arg === "object" && arg.span?.memory instanceof ManagedMemory);
}

function pageRangesOf({ args, entry }: Launch<Memory>): PageRange[] {
  return args.flatMap((arg, at) => {
    if (typeof arg !== "object" || !(arg.span?.memory instanceof ManagedMemory) || arg.length === 0) return [];
    const { memory, offset, bytes } = arg.span;
    const first = Math.floor(offset / PAGE_BYTES);
    const count = Math.ceil((offset + bytes) / PAGE_BYTES) - first;
    return { memory, first, count, elementBytes: bytes / arg.length, writes: entry.access[at] === "readwrite" };
  });
}

/** One launch's use of managed memory. */
export class Migration {
  readonly #ranges: PageRange[] = [];
  #refreshes = 0;

  /** To be matched by one `moveBack`, after `moveIn`. */
  constructor(heap: Heap, launch: Launch<Memory>) {
    try {
      for (const range of pageRangesOf(launch)) {
        range.memory.retain(heap, range.elementBytes);
        this.#ranges.push(range);
      }
    } catch (error) {
      this.#release();
      throw error;
    }
  }

  moveIn(): Awaitable<void> {
    return synchronise(this.#ranges, 1);
  }

  /** For a running kernel and the host to see each other's stores. Successive calls go round all the pages. */
  refresh(): void {
    const from = REFRESHED_PAGES * this.#refreshes++;
    for (const { memory, first, count } of this.#ranges) {
      for (let k = 0; k < Math.min(count, REFRESHED_PAGES); k++) memory.synchronise(first + ((from + k) % count), 0);
    }
  }

  async moveBack(): Promise<void> {
    const written = this.#ranges.filter(({ writes }) => writes);
    await synchronise(written, -1);
    this.#release();
  }

  #release(): void {
    for (const { memory } of this.#ranges.splice(0)) memory.release();
  }
}

function synchronise(ranges: readonly PageRange[], writers: 1 | -1): Awaitable<void> {
  let [range, page] = [0, 0];
  return stepInSlices(() => {
    if (range === ranges.length) return false;
    const { memory, first, count, writes } = ranges[range]!;
    memory.synchronise(first + page, writes ? writers : 0);
    if (++page === count) [range, page] = [range + 1, 0];
    return range < ranges.length;
  });
}
