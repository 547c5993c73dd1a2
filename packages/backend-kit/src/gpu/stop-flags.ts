/** The host's side of cancellation: words of pinned memory that a generated kernel's threads poll. */
import type { Block, BlockPool, Resource } from "./block-pool.ts";

/** It is released once for each `acquire` with a signal. */
export interface StopFlag extends Resource {
  /** Its first word is 0, or `id` once the flag is raised. */
  readonly block: Block;
  /** Never 0. It tells a stream's stop word for this flag from one that an earlier flag left. */
  readonly id: number;
  users: number;
}

/** One flag for each signal that has a launch in flight on a device, and one for all of its other launches. */
export class StopFlags {
  readonly #pool: BlockPool;
  readonly #flags = new Map<AbortSignal | undefined, StopFlag>();
  #common: StopFlag | undefined;
  #lastId = 0;
  #interrupted = false;

  constructor(pool: BlockPool) {
    this.#pool = pool;
  }

  /** Whether a launch with this signal is to do nothing more. */
  isRaised(signal: AbortSignal | undefined): boolean {
    return this.#interrupted || signal?.aborted === true;
  }

  /** For launches without a signal. It lasts as long as the pool. */
  get common(): StopFlag {
    this.#common ??= this.#create(undefined);
    return this.#common;
  }

  acquire(signal: AbortSignal): StopFlag {
    const flag = this.#flags.get(signal) ?? this.#create(signal);
    flag.users++;
    return flag;
  }

  raiseAll(): void {
    this.#interrupted = true;
    for (const { block, id } of this.#flags.values()) block.words[0] = id;
  }

  #create(signal: AbortSignal | undefined): StopFlag {
    this.#lastId = (this.#lastId % (2 ** 32 - 1)) + 1;
    const [block, id] = [this.#pool.take(4), this.#lastId];
    const raise = (): void => {
      block.words[0] = id;
    };
    const release = (): void => {
      if (--flag.users > 0) return;
      signal?.removeEventListener("abort", raise);
      this.#flags.delete(signal);
      block.release();
    };
    const flag: StopFlag = { block, id, users: 0, release };
    block.words[0] = 0;
    signal?.addEventListener("abort", raise);
    this.#flags.set(signal, flag);
    return flag;
  }
}
