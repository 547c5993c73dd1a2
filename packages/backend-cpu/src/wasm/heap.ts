/// <reference lib="dom" />
import { OffloadError } from "@offload-ts/core/plugin";

const PAGE = 65536;
const ALIGNMENT = 256;
const MAX_PAGES = 65536;
/** The smallest address space that is worth having. */
const MIN_PAGES = 1024;
/** Never allocated at either end of the memory, so that a vector may straddle the end of an array. */
const MARGIN = 4096;
const ZEROS = new Uint8Array(2048);

/** A run of the memory. Addresses go up to 2^32, so they must not pass through a signed bit operator. */
export interface Block {
  readonly address: number;
  readonly bytes: number;
}

/** Phones and containers refuse to reserve 4 GiB, so this settles for the most that they grant. */
function reserve(shared: boolean, pages: number): { memory: WebAssembly.Memory; pages: number } {
  try {
    return { memory: new WebAssembly.Memory({ initial: 1, maximum: pages, shared }), pages };
  } catch (cause) {
    if (pages > MIN_PAGES) return reserve(shared, pages / 2);
    const message = `cpu:wasm could not reserve address space for its memory (${cause}). Raise the process's limit.`;
    throw new OffloadError("OUT_OF_MEMORY", message, { cause });
  }
}

/** One WebAssembly memory and its allocator. Only the thread that made it allocates. */
export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly shared: boolean;
  /** Views of the whole memory. Growth replaces them, so do not keep one across an allocation. */
  bytes: Uint8Array;
  words: Int32Array;
  doubles: Float64Array;
  liveBytes = 0;

  readonly #maxPages: number;
  /** Free blocks below `#top`, in order of address; no two touch. */
  readonly #holes: { address: number; bytes: number }[] = [];
  #top = MARGIN;

  constructor(shared: boolean, maxPages = MAX_PAGES) {
    const { memory, pages } = reserve(shared, maxPages);
    this.memory = memory;
    this.shared = shared;
    this.#maxPages = pages;
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.doubles = new Float64Array(memory.buffer);
  }

  /** A block with any contents, aligned to 256 bytes. */
  alloc(bytes: number): Block {
    const block = this.tryAlloc(bytes);
    if (!block) throw this.#full(bytes);
    return block;
  }

  tryAlloc(wanted: number): Block | undefined {
    const bytes = Math.ceil(wanted / ALIGNMENT) * ALIGNMENT;
    const address = this.#takeHole(bytes) ?? this.#takeTop(bytes);
    if (address === undefined) return undefined;
    this.liveBytes += bytes;
    return { address, bytes };
  }

  free(block: Block): void {
    const holes = this.#holes;
    let { address, bytes } = block;
    this.liveBytes -= bytes;
    let position = this.#firstHoleAbove(address);
    if (holes[position]?.address === address + bytes) bytes += holes.splice(position, 1)[0]!.bytes;
    const before = position > 0 ? holes[position - 1] : undefined;
    if (before && before.address + before.bytes === address) {
      address = before.address;
      bytes += before.bytes;
      holes.splice(--position, 1);
    }
    if (address + bytes === this.#top) this.#top = address;
    else holes.splice(position, 0, { address, bytes });
  }

  /** Whole words. It copies what it can, because a typed array's own `fill` is slow on shared memory. */
  zero(address: number, bytes: number): void {
    const { words } = this;
    const end = address + bytes;
    for (; address + ZEROS.length <= end; address += ZEROS.length) this.bytes.set(ZEROS, address);
    for (; address < end; address += 4) words[address >>> 2] = 0;
  }

  #firstHoleAbove(address: number): number {
    let low = 0;
    let high = this.#holes.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#holes[middle]!.address < address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #takeHole(bytes: number): number | undefined {
    const position = this.#holes.findIndex((hole) => hole.bytes >= bytes);
    if (position < 0) return undefined;
    const hole = this.#holes[position]!;
    hole.address += bytes;
    hole.bytes -= bytes;
    if (hole.bytes === 0) this.#holes.splice(position, 1);
    return hole.address - bytes;
  }

  #takeTop(bytes: number): number | undefined {
    const address = this.#top;
    const needed = Math.ceil((address + bytes + MARGIN) / PAGE);
    const pages = this.bytes.length / PAGE;
    if (needed > pages) {
      // Growing interrupts every worker, and may copy a memory that is not shared, so it is done in large steps.
      const ample = Math.min(Math.max(needed, pages + Math.min(pages, 1024)), this.#maxPages);
      const grown = needed <= this.#maxPages && (this.#growTo(ample) || this.#growTo(needed));
      if (!grown) return undefined;
    }
    this.#top = address + bytes;
    return address;
  }

  #growTo(pages: number): boolean {
    try {
      this.memory.grow(pages - this.bytes.length / PAGE);
    } catch {
      return false;
    }
    this.bytes = new Uint8Array(this.memory.buffer);
    this.words = new Int32Array(this.memory.buffer);
    this.doubles = new Float64Array(this.memory.buffer);
    return true;
  }

  #full(bytes: number): OffloadError {
    return new OffloadError(
      "OUT_OF_MEMORY",
      `cpu:wasm cannot allocate ${bytes} bytes: its memory holds at most ${this.#maxPages * PAGE} bytes, and ` +
        `${this.liveBytes} are in use. Free device arrays, or work in smaller pieces.`,
    );
  }
}
