/** A pointer, in the one address space of the host and its GPUs. It is below 2^53. */
export type Address = number;

/** Something that work in a stream uses, and that is given back once. */
export interface Resource {
  release(): void;
}

/** Host memory that the GPU reaches at `address`. `release` must not hold `buffer`, and may be called after `stop`. */
export interface PinnedAllocation extends Resource {
  readonly address: Address;
  readonly buffer: ArrayBufferLike;
}

/** Pinned memory from a pool, aligned to 256, with any contents. */
export interface Block extends Resource {
  readonly address: Address;
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly view: DataView;
}

const SMALLEST_BLOCK = 256;
const SLAB_BYTES = 256 * 1024;
const MAX_POOL_BYTES = 64 * 2 ** 20;

/** A slab allocator with a free list for each size class, since pinning is slow. Slabs are kept until `close`. */
export class BlockPool {
  readonly #allocate: (bytes: number) => PinnedAllocation;
  readonly #freeLists = new Map<number, Block[]>();
  readonly #slabs: PinnedAllocation[] = [];
  #totalBytes = 0;

  constructor(allocate: (bytes: number) => PinnedAllocation) {
    this.#allocate = allocate;
  }

  /** @internal False when `take` would grow the pool past its cap: a stream should first get its own blocks back. */
  hasRoom(bytes: number): boolean {
    const size = sizeClass(bytes);
    return this.#freeList(size).length > 0 || this.#totalBytes + Math.max(size, SLAB_BYTES) <= MAX_POOL_BYTES;
  }

  /** A block of at least that many bytes. */
  take(bytes: number): Block {
    const size = sizeClass(bytes);
    const free = this.#freeList(size);
    if (free.length === 0) this.#grow(free, size);
    return free.pop()!;
  }

  close(): void {
    this.#freeLists.clear();
    for (const slab of this.#slabs.splice(0)) slab.release();
  }

  #freeList(size: number): Block[] {
    return this.#freeLists.get(size) ?? this.#freeLists.set(size, []).get(size)!;
  }

  #grow(free: Block[], size: number): void {
    const slabBytes = Math.max(size, SLAB_BYTES);
    const slab = this.#allocate(slabBytes);
    this.#slabs.push(slab);
    this.#totalBytes += slabBytes;
    for (let offset = 0; offset < slabBytes; offset += size) {
      const block: Block = {
        address: slab.address + offset,
        bytes: new Uint8Array(slab.buffer, offset, size),
        words: new Uint32Array(slab.buffer, offset, size / 4),
        view: new DataView(slab.buffer, offset, size),
        release: () => void free.push(block),
      };
      free.push(block);
    }
  }
}

/** @internal */
export function sizeClass(bytes: number): number {
  let size = SMALLEST_BLOCK;
  while (size < bytes) size *= 4;
  return size;
}
