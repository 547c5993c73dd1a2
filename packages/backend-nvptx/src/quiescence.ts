import type { GpuStream } from "@offload-ts/backend-kit/gpu";

/** With this many releases put off, a GPU that is never idle is made so. */
const MAX_DEFERRED = 256;

/**
 * Deferred reclamation. NVIDIA's driver loads, unloads and frees only once every kernel on the GPU has ended, and blocks
 * until then. From the event loop that could be for ever, since an abort would never arrive. So such calls wait here for
 * a quiescent state, in which no kernel runs. There is one for each GPU, which all of this thread's runtimes share.
 */
export class Quiescence {
  /** While it is set, no kernel may be launched. It never rejects. */
  gate: Promise<void> | undefined;
  readonly streams = new Set<GpuStream>();
  readonly #blocks: boolean;
  readonly #deferred: (() => void)[] = [];

  /** `blocks` is false for a driver that never waits. */
  constructor(blocks: boolean) {
    this.#blocks = blocks;
  }

  /** Runs `release` now if that would not block, and otherwise later, when nobody can receive its error. */
  defer(release: () => void): void {
    if (this.#isQuiescent() && this.#deferred.length === 0) release();
    else if (this.#deferred.push(release) === MAX_DEFERRED) this.exclusively(() => {}).catch(() => {});
  }

  reclaimIfQuiescent(): void {
    if (this.#deferred.length > 0 && this.#isQuiescent()) this.reclaim();
  }

  /** It blocks unless the GPU is idle. Says whether there was anything to release. */
  reclaim(): boolean {
    const releases = this.#deferred.splice(0);
    for (const release of releases) {
      try {
        release();
      } catch {
        // An error that concerns the device comes up again at its next call.
      }
    }
    return releases.length > 0;
  }

  /** Runs `work` while no kernel does. Launches go on until the present ones have ended, in case those never do. */
  async exclusively<T>(work: () => T | Promise<T>): Promise<T> {
    await this.#drain();
    while (this.gate !== undefined) await this.gate;
    let open!: () => void;
    this.gate = new Promise((resolve) => {
      open = resolve;
    });
    try {
      await this.#drain();
      this.reclaim();
      return await work();
    } finally {
      this.gate = undefined;
      open();
      this.reclaimIfQuiescent();
    }
  }

  #isQuiescent(): boolean {
    for (const stream of this.streams) if (this.#blocks && stream.mayRunKernel) return false;
    return this.gate === undefined;
  }

  #drain(): Promise<unknown> {
    return Promise.all([...this.streams].flatMap((stream) => (stream.mayRunKernel ? stream.drain() : [])));
  }
}
