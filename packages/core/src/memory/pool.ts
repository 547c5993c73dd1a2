import type { Manifest } from "../abi/manifest.ts";
import type { Driver } from "../driver/driver.ts";
import { hasCode } from "../errors.ts";
import { Collector } from "./collector.ts";

/** The most unused device memory that is kept for reuse, unless the plugin says otherwise. */
const POOL_CAP = 512 * 2 ** 20;

/** A large card keeps this share of its memory, so that the scratch arrays of a job that suits it are reused too. */
const GPU_SHARE = 1 / 32;

/** What `alloc` aligns to, and the smallest size class. */
export const ALIGNMENT = 256;

export interface Block {
  readonly memory: unknown;
  readonly capacity: number;
}

/** Rounds up by at most an eighth, so that arrays of about one size share blocks. */
export function sizeClass(bytes: number): number {
  let step = ALIGNMENT;
  while (step * 16 <= bytes) step *= 2;
  return Math.ceil(bytes / step) * step;
}

/** A device's memory. Drivers are slow to allocate, and some stop the device to free, so blocks are reused. */
export class Pool {
  /** The bytes that were asked for and not given back. */
  liveBytes = 0;
  readonly collector = new Collector();
  readonly #driver: Driver;
  readonly #cap: number;
  readonly #live = new Set<Block>();
  /** By capacity, with the class that was used longest ago first. */
  readonly #spare = new Map<number, Block[]>();
  #spareBytes = 0;

  constructor(driver: Driver, { kind, limits }: Manifest) {
    this.#driver = driver;
    this.#cap = driver.plugin.poolBytes ?? Math.max(POOL_CAP, kind === "gpu" ? GPU_SHARE * limits.arrayBytes : 0);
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

  /** Calls `allocate`. While the device is full, it empties the pool, then collects garbage, and calls `retry`. */
  withRoom<T>(allocate: () => T, retry: () => T = allocate): T {
    for (let attempt = 0; ; attempt++) {
      try {
        return attempt === 0 ? allocate() : retry();
      } catch (error) {
        if (!hasCode(error, "OUT_OF_MEMORY") || attempt === 2) throw error;
        const mayFit = attempt === 0 && (this.#spareBytes > 0 || retry !== allocate);
        if (!mayFit && !this.collector.collect()) throw error;
        this.#shrinkTo(0);
      }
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
    const allocate = (size: number): Block => ({ memory: this.#driver.call("alloc", size), capacity: size });
    return this.withRoom(() => allocate(capacity), capacity === bytes ? undefined : () => allocate(bytes));
  }

  #keepOrFree(block: Block): void {
    const { capacity } = block;
    if (capacity > this.#cap || capacity !== sizeClass(capacity)) {
      this.#driver.free(block.memory);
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
      while (this.#spareBytes > bytes && blocks.length > 0) this.#driver.free(this.#reuse(capacity)!.memory);
      if (this.#spareBytes <= bytes) return;
    }
  }

  #count(type: "alloc" | "free", bytes: number): void {
    this.liveBytes += type === "alloc" ? bytes : -bytes;
    const { events, id } = this.#driver;
    if (events.active) events.emit({ type, device: id, bytes });
  }
}
