import type { Context } from "../context.ts";
import type { Address } from "../driver/api.ts";
import { FLAG } from "../driver/constants.ts";

/** Pinned host memory, which both the copy engines and kernels reach at `address`. */
export interface Block {
  readonly address: Address;
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
}

export const PINNED_FLAGS = FLAG.MEMHOSTALLOC_PORTABLE | FLAG.MEMHOSTALLOC_DEVICEMAP;

const SMALLEST_BLOCK = 256;
/** Pinning is slow, so small blocks are cut from slabs of this size. */
const SLAB_BYTES = 256 * 1024;
const MAX_POOL_BYTES = 64 * 2 ** 20;

/** The plugin's own pinned memory: for staged copies, and for what kernels report. */
export class PinnedPool {
  readonly #context: Context;
  readonly #free = new Map<number, Block[]>();
  readonly #slabs: Address[] = [];
  #totalBytes = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** False when `take` would grow the pool past its cap: a stream should first wait to get its own blocks back. */
  hasRoom(bytes: number): boolean {
    const size = blockSize(bytes);
    return this.#list(size).length > 0 || this.#totalBytes + Math.max(size, SLAB_BYTES) <= MAX_POOL_BYTES;
  }

  /** At least that many bytes, with any contents. */
  take(bytes: number): Block {
    const size = blockSize(bytes);
    const list = this.#list(size);
    if (list.length === 0) this.#grow(list, size);
    return list.pop()!;
  }

  give(block: Block): void {
    this.#list(block.bytes.length).push(block);
  }

  close(): void {
    this.#free.clear();
    for (const slab of this.#slabs.splice(0)) this.#context.abandon((driver) => driver.cuMemFreeHost(slab));
  }

  #list(size: number): Block[] {
    if (!this.#free.has(size)) this.#free.set(size, []);
    return this.#free.get(size)!;
  }

  #grow(list: Block[], size: number): void {
    const driver = this.#context.enter();
    const slabBytes = Math.max(size, SLAB_BYTES);
    const slab = this.#context.get(`cuMemHostAlloc of ${slabBytes} bytes`, (out) =>
      driver.cuMemHostAlloc(out, slabBytes, PINNED_FLAGS),
    );
    this.#slabs.push(slab);
    this.#totalBytes += slabBytes;
    const buffer = driver.view(slab, slabBytes);
    for (let offset = 0; offset < slabBytes; offset += size) {
      const bytes = new Uint8Array(buffer, offset, size);
      list.push({ address: slab + offset, bytes, words: new Uint32Array(buffer, offset, size / 4) });
    }
  }
}

function blockSize(bytes: number): number {
  let size = SMALLEST_BLOCK;
  while (size < bytes) size *= 4;
  return size;
}
