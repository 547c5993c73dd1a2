import type { Span } from "../abi/plugin.ts";
import type { Driver } from "../driver/driver.ts";
import type { ByteRange } from "../range-set.ts";
import { type Executor, Operation, Resource } from "../scheduler/operation.ts";
import { ALIGNMENT, type Block, type Pool } from "./pool.ts";

/** The device that memory is on. */
export interface Home {
  readonly driver: Driver;
  readonly pool: Pool;
  /** The queue that gives new arrays their contents. Any queue may be the first to use one. */
  readonly internalQueue: Executor;
}

/**
 * Device memory that stands for a range of bytes: a mapped range of a host buffer, or a `DeviceArray`. Its owner and
 * each operation that uses it keep it, so it is never freed under work in flight.
 */
export class Storage extends Resource {
  readonly device: Home;
  /** It is the host's memory itself, and serves only to order the work on a mapping. */
  readonly inPlace: boolean;
  /** It may hold what the host's array does not. */
  diverged = false;
  /** The program has freed a `DeviceArray` of it, so plans that use it are stale. */
  wasFreed = false;
  /** The byte that its memory begins with. A subarray keeps its offset from the last aligned byte before it. */
  readonly #origin: number;
  readonly #start: number;
  readonly #end: number;
  readonly #borrowed: Span | undefined;
  #block: Block | undefined;
  #references = 0;

  /** With a span, it stands for memory that is not core's to free. */
  constructor(device: Home, { start, end }: ByteRange, place?: Span | "in place") {
    super();
    this.device = device;
    this.inPlace = place === "in place";
    this.#borrowed = place === "in place" ? undefined : place;
    this.#origin = start - (this.#borrowed?.offset ?? start % ALIGNMENT);
    this.#start = start;
    this.#end = end;
  }

  /** False for a module's variable, which is aligned as its module likes. */
  get aligned(): boolean {
    return this.#borrowed === undefined;
  }

  /** Whether writing this range would make its lazy initialisation needless. */
  isOverwrittenBy({ start, end }: ByteRange): boolean {
    return this.initialiser !== undefined && start === this.#start && end === this.#end;
  }

  allocate(): void {
    this.#block ??= this.device.pool.take(this.#end - this.#origin);
  }

  span(start: number, end: number): Span {
    return { memory: (this.#block ?? this.#borrowed)!.memory, offset: start - this.#origin, bytes: end - start };
  }

  initialise(): Operation {
    const queue = this.device.internalQueue;
    this.provider = new Operation(queue, this.initialiser!);
    this.provider.provides = true;
    return queue.enqueue(this.provider);
  }

  retain(): void {
    this.#references++;
  }

  release(): void {
    if (--this.#references > 0 || this.#block === undefined) return;
    const block = this.#block;
    this.#block = this.initialiser = undefined;
    this.device.pool.giveBack(block, this.#end - this.#origin);
  }
}
