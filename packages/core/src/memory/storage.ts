import type { Span } from "../abi/plugin.ts";
import type { DeviceState } from "../device/state.ts";
import type { Operation } from "../queue/operation.ts";
import { ALIGNMENT, type Block } from "./pool.ts";
import type { ByteRange } from "./range-set.ts";

/**
 * Device memory that stands for a range of bytes: a mapped range of a host buffer, or a `DeviceArray`. Its owner and
 * each operation that uses it keep it, so it is never freed under work in flight.
 */
export class Storage {
  readonly device: DeviceState;
  /** The operation that gives it its first contents, until that has succeeded. */
  initialiser: Operation | undefined;
  /** The byte that its memory begins with. A subarray keeps its offset from the last aligned byte before it. */
  readonly #origin: number;
  readonly #bytes: number;
  #block: Block | undefined;
  #borrowed: Span | undefined;
  #keepers = 0;

  /** With `borrowed`, it stands for memory that is not core's to free. */
  constructor(device: DeviceState, { start, end }: ByteRange, borrowed?: Span) {
    this.device = device;
    this.#origin = borrowed === undefined ? start - (start % ALIGNMENT) : start - borrowed.offset;
    this.#bytes = end - this.#origin;
    this.#borrowed = borrowed;
  }

  /** False for a module's variable, which is aligned as its module likes. */
  get aligned(): boolean {
    return this.#borrowed === undefined;
  }

  allocate(): void {
    this.#block ??= this.device.pool.take(this.#bytes);
  }

  span(start: number, end: number): Span {
    return { memory: (this.#block ?? this.#borrowed)!.memory, offset: start - this.#origin, bytes: end - start };
  }

  retain(): void {
    this.#keepers++;
  }

  release(): void {
    const { initialiser } = this;
    if (initialiser?.state === "settled" && initialiser.failure === undefined) this.initialiser = undefined;
    if (--this.#keepers > 0 || this.#block === undefined) return;
    const block = this.#block;
    this.#block = undefined;
    this.device.pool.giveBack(block, this.#bytes);
  }
}
