/** The host's side of stopping a generated kernel: words of pinned memory that its threads poll. */

interface Pinned {
  readonly words: Uint32Array;
}

export interface StopFlag<Block extends Pinned> {
  /** Its first word is 0, or `id` once the flag is raised. */
  readonly block: Block;
  /** Never 0. It tells a stream's stop word for this flag from one that an earlier flag left. */
  readonly id: number;
  isRaised(): boolean;
  /** Called once for each `hold`, when that launch is complete. */
  release(): void;
}

interface Held<Block extends Pinned> extends StopFlag<Block> {
  users: number;
}

/** One flag for each signal that has a launch in flight on a device, and one for all of its other launches. */
export class StopFlags<Block extends Pinned> {
  readonly #pool: { take(bytes: number): Block; give(block: Block): void };
  readonly #flags = new Map<AbortSignal | undefined, Held<Block>>();
  #common: StopFlag<Block> | undefined;
  #lastId = 0;
  #interrupted = false;

  constructor(pool: { take(bytes: number): Block; give(block: Block): void }) {
    this.#pool = pool;
  }

  /** Whether a launch with this signal is to do nothing more. */
  isRaised(signal: AbortSignal | undefined): boolean {
    return this.#interrupted || signal?.aborted === true;
  }

  /** For launches without a signal. It lasts as long as the pool, and need not be released. */
  get common(): StopFlag<Block> {
    this.#common ??= this.#create(undefined);
    return this.#common;
  }

  hold(signal: AbortSignal | undefined): StopFlag<Block> {
    if (signal === undefined) return this.common;
    const flag = this.#flags.get(signal) ?? this.#create(signal);
    flag.users++;
    return flag;
  }

  raiseAll(): void {
    this.#interrupted = true;
    for (const { block, id } of this.#flags.values()) block.words[0] = id;
  }

  #create(signal: AbortSignal | undefined): Held<Block> {
    this.#lastId = (this.#lastId % (2 ** 32 - 1)) + 1;
    const [block, id] = [this.#pool.take(4), this.#lastId];
    const raise = (): void => {
      block.words[0] = id;
    };
    const release = (): void => {
      if (signal === undefined || --flag.users > 0) return;
      signal.removeEventListener("abort", raise);
      this.#flags.delete(signal);
      this.#pool.give(block);
    };
    const flag: Held<Block> = { block, id, users: 0, isRaised: () => block.words[0] !== 0, release };
    block.words[0] = this.isRaised(signal) ? id : 0;
    signal?.addEventListener("abort", raise);
    this.#flags.set(signal, flag);
    return flag;
  }
}
