import type { Device } from "../device.ts";
import { Memory } from "./memory.ts";

const SMALLEST = 256;
const KEPT_BYTES = 64 * 2 ** 20;

/** Buffers that the host can map. They are slow to make, so they are reused. */
export class StagingPool {
  readonly #usage: number;
  readonly #spare = new Map<number, Memory[]>();
  #spareBytes = 0;

  constructor(usage: number) {
    this.#usage = usage;
  }

  take(device: Device, bytes: number): Memory {
    const size = Math.max(SMALLEST, 2 ** (32 - Math.clz32(bytes - 1)));
    const memory = this.#spare.get(size)?.pop();
    if (memory === undefined) return new Memory(device, size, this.#usage);
    this.#spareBytes -= size;
    return memory;
  }

  give(memory: Memory): void {
    if (this.#spareBytes + memory.bytes > KEPT_BYTES) {
      memory.free();
      return;
    }
    const spare = this.#spare.get(memory.bytes) ?? [];
    spare.push(memory);
    this.#spare.set(memory.bytes, spare);
    this.#spareBytes += memory.bytes;
  }

  clear(): void {
    for (const memory of [...this.#spare.values()].flat()) memory.free();
    this.#spare.clear();
    this.#spareBytes = 0;
  }
}
