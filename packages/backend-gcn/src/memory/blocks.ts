import type { HostFacts } from "../discovery.ts";
import type { Address } from "../driver/api.ts";
import { allocHost } from "./host.ts";
import type { Pool } from "./pools.ts";

/** Pinned memory, with any contents. */
export interface Block {
  readonly address: Address;
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly fields: DataView;
}

/** Also their alignment, which is enough for any kernel's arguments. */
const LEAST_BYTES = 256;
const SLAB_BYTES = 65536;
const MAX_TAKEN_BYTES = 64 * 2 ** 20;

/** Blocks for kernel arguments, for copies and for what kernels report. They are reused, and freed when the device stops. */
export class Blocks {
  #takenBytes = 0;
  readonly #host: HostFacts;
  readonly #pool: Pool;
  readonly #slabs: Address[] = [];
  /** By size, a power of two. */
  readonly #spare = new Map<number, Block[]>();

  constructor(host: HostFacts, pool: Pool) {
    this.#host = host;
    this.#pool = pool;
  }

  /** False when so much is in use that a stream should first wait to get its own blocks back. */
  get hasRoom(): boolean {
    return this.#takenBytes < MAX_TAKEN_BYTES;
  }

  take(bytes: number): Block {
    const size = 2 ** Math.ceil(Math.log2(Math.max(bytes, LEAST_BYTES)));
    if (!this.#spare.get(size)?.length) this.#spare.set(size, this.#carve(size));
    this.#takenBytes += size;
    return this.#spare.get(size)!.pop()!;
  }

  give(block: Block): void {
    this.#takenBytes -= block.bytes.length;
    this.#spare.get(block.bytes.length)!.push(block);
  }

  freeAll(): void {
    this.#spare.clear();
    for (const slab of this.#slabs.splice(0)) this.#host.system.hsa.hsa_amd_memory_pool_free(slab);
  }

  #carve(size: number): Block[] {
    const slabBytes = Math.max(size, SLAB_BYTES);
    const slab = allocHost(this.#host, this.#pool, slabBytes);
    this.#slabs.push(slab);
    const buffer = this.#host.system.hsa.view(slab, slabBytes);
    return Array.from({ length: slabBytes / size }, (_, at) => ({
      address: slab + at * size,
      bytes: new Uint8Array(buffer, at * size, size),
      words: new Uint32Array(buffer, at * size, size / 4),
      fields: new DataView(buffer, at * size, size),
    }));
  }
}

/** Stores a whole number of up to 64 bits. */
export function setWide(fields: DataView, offset: number, value: number | bigint): void {
  fields.setBigUint64(offset, BigInt(value), true);
}
