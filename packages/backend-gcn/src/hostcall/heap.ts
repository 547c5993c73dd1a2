/** The service behind `malloc`. The allocator runs on the device, and asks the host for slabs and for large blocks. */
import { OffloadError } from "@offload-ts/core/plugin";
import type { Device } from "../device.ts";
import type { Address } from "../driver/api.ts";

/** The allocator's own state, which starts as zeros. */
const STATE_BYTES = 128 * 1024;
/** `free` takes an address on a page boundary for a large block, and finds a small one's slab by rounding down. */
const PAGE_BYTES = 4096;
const SLAB_BYTES = 2 * 2 ** 20;
const DEFAULT_HEAP_BYTES = 256 * 2 ** 20;

function heapBytes(): number {
  const text = (globalThis.process as NodeJS.Process | undefined)?.env.OFFLOAD_HEAP_BYTES;
  if (!text) return DEFAULT_HEAP_BYTES;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new OffloadError(
    "ARGUMENT",
    `OFFLOAD_HEAP_BYTES is ${JSON.stringify(text)}. Set it to a whole number of bytes.`,
  );
}

/** One device's heap, which all its modules share. It takes memory as kernels ask, up to its size. */
export class Heap {
  /** The allocator's state; 0 until `prepare`. */
  address: Address = 0;
  readonly #device: Device;
  /** By the address that the kernel got. */
  readonly #blocks = new Map<Address, { readonly allocation: Address; readonly bytes: number }>();
  #bytesLeft: number | undefined;
  #prepared: Promise<void> | undefined;

  constructor(device: Device) {
    this.#device = device;
  }

  /** Settles when kernels may use `address`. */
  prepare(): Promise<void> {
    this.#prepared ??= this.#zeroState().catch((error: unknown) => {
      this.#prepared = undefined;
      throw error;
    });
    return this.#prepared;
  }

  /** A slot has an address to free, or else 0 and a size. */
  serve(slot: BigUint64Array): void {
    if (slot[0] === 0n) slot[0] = BigInt(this.#allocate(Number(slot[1])));
    else this.#free(Number(slot[0]));
  }

  release(): void {
    for (const address of [...this.#blocks.keys()]) this.#free(address);
    if (this.address !== 0) this.#device.free(this.address);
  }

  async #zeroState(): Promise<void> {
    this.#bytesLeft ??= heapBytes();
    this.address ||= this.#device.alloc(STATE_BYTES);
    const stream = this.#device.createStream();
    try {
      stream.write(this.address, new Uint8Array(STATE_BYTES));
      await stream.drain();
    } finally {
      stream.destroy();
    }
  }

  /** 0 where the heap or the GPU is full. */
  #allocate(wanted: number): Address {
    const bytes = Math.ceil(wanted / PAGE_BYTES) * PAGE_BYTES;
    // Before version 5, a code object has the allocator's state among its variables, and nothing is prepared.
    this.#bytesLeft ??= heapBytes();
    if (bytes === 0 || bytes > this.#bytesLeft) return 0;
    const alignment = bytes === SLAB_BYTES ? SLAB_BYTES : PAGE_BYTES;
    try {
      let allocation = this.#device.alloc(bytes);
      // A pool promises only a page's alignment, though it gives a slab's as a rule.
      if (allocation % alignment !== 0) {
        this.#device.free(allocation);
        allocation = this.#device.alloc(bytes + alignment);
      }
      const address = Math.ceil(allocation / alignment) * alignment;
      this.#blocks.set(address, { allocation, bytes });
      this.#bytesLeft -= bytes;
      return address;
    } catch (error) {
      if (error instanceof OffloadError && error.code === "OUT_OF_MEMORY") return 0;
      throw error;
    }
  }

  #free(address: Address): void {
    const block = this.#blocks.get(address);
    if (block === undefined) throw new Error(`it frees 0x${address.toString(16)}, which is no live block from malloc`);
    this.#blocks.delete(address);
    this.#bytesLeft! += block.bytes;
    this.#device.free(block.allocation);
  }
}
