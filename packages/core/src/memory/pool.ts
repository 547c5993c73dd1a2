import type { DeviceState } from "../device/state.ts";
import { hasCode } from "../errors.ts";

/** The most unused device memory that is kept for reuse, unless the plugin says otherwise. */
const POOL_CAP = 512 * 2 ** 20;

/** What `alloc` aligns to, and the smallest size class. */
export const ALIGNMENT = 256;

export interface Block {
  readonly memory: unknown;
  readonly capacity: number;
}

/** Rounds up by at most an eighth, so that arrays of about one size share blocks. */
export function sizeClass(bytes: number): number {
  const step = Math.max(ALIGNMENT, 2 ** (Math.floor(Math.log2(bytes)) - 3));
  return Math.ceil(bytes / step) * step;
}

/** A device's memory. Drivers are slow to allocate, and some stop the device to free, so blocks are reused. */
export class Pool {
  /** The bytes that were asked for and not given back. */
  liveBytes = 0;
  readonly #device: DeviceState;
  readonly #cap: number;
  readonly #live = new Set<Block>();
  /** By capacity, with the class that was used longest ago first. */
  readonly #spare = new Map<number, Block[]>();
  #spareBytes = 0;

  constructor(device: DeviceState) {
    this.#device = device;
    this.#cap = device.driver.plugin.poolBytes ?? POOL_CAP;
  }

  take(bytes: number): Block {
    const capacity = bytes > this.#cap ? bytes : sizeClass(bytes);
    const block = this.#reuse(capacity) ?? this.#allocate(capacity, bytes);
    this.#live.add(block);
    this.#count("alloc", bytes);
    return block;
  }

  /** No work that uses the block is in flight. */
  giveBack(block: Block, bytes: number): void {
    if (!this.#live.delete(block)) return;
    this.#count("free", bytes);
    this.#keepOrFree(block);
  }

  /** Calls `allocate`; if the device is full, empties the pool and calls `retry`. */
  withRoom<T>(allocate: () => T, retry: () => T = allocate): T {
    try {
      return allocate();
    } catch (error) {
      if (!hasCode(error, "OUT_OF_MEMORY") || (this.#spareBytes === 0 && retry === allocate)) throw error;
      this.#shrinkTo(0);
      return retry();
    }
  }

  /** Forgets every block, in use or not, for the caller to free. */
  surrender(): Block[] {
    const blocks = [...this.#live, ...[...this.#spare.values()].flat()];
    this.#live.clear();
    this.#spare.clear();
    this.liveBytes = this.#spareBytes = 0;
    return blocks;
  }

  #reuse(capacity: number): Block | undefined {
    const blocks = this.#spare.get(capacity);
    if (blocks === undefined) return undefined;
    if (blocks.length === 1) this.#spare.delete(capacity);
    this.#spareBytes -= capacity;
    return blocks.pop();
  }

  #allocate(capacity: number, bytes: number): Block {
    const allocate = (size: number): Block => ({ memory: this.#device.driver.alloc(size), capacity: size });
    return this.withRoom(() => allocate(capacity), capacity === bytes ? undefined : () => allocate(bytes));
  }

  #keepOrFree(block: Block): void {
    const { capacity } = block;
    if (capacity > this.#cap || capacity !== sizeClass(capacity)) {
      this.#device.driver.free(block.memory);
      return;
    }
    const blocks = this.#spare.get(capacity) ?? [];
    blocks.push(block);
    this.#spare.delete(capacity);
    this.#spare.set(capacity, blocks);
    this.#spareBytes += capacity;
    if (this.#spareBytes > this.#cap) this.#shrinkTo(this.#cap);
  }

  #shrinkTo(bytes: number): void {
    for (const [capacity, blocks] of this.#spare) {
      while (this.#spareBytes > bytes && blocks.length > 0) this.#device.driver.free(this.#reuse(capacity)!.memory);
      if (this.#spareBytes <= bytes) return;
    }
  }

  #count(type: "alloc" | "free", bytes: number): void {
    this.liveBytes += type === "alloc" ? bytes : -bytes;
    const { events } = this.#device.session;
    if (events.active) events.emit({ type, device: this.#device.id, bytes });
  }
}
