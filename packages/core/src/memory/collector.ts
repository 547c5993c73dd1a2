/** Gives back the device memory of arrays that the program has dropped, which the garbage collector cannot see. */
import { messageOf } from "../messages.ts";

/** How much may be allocated before the garbage collector is told, and the most that it is told at once. */
const MIN_BALLAST = 64 * 2 ** 20;
const MAX_BALLAST = 2 ** 30;
/** A length that is valid, but more than any process has address space for. */
const IMPOSSIBLE_BYTES = 2 ** 52;

export interface Watch {
  readonly target: WeakRef<object>;
  readonly release: () => void;
  readonly among: Set<Watch>;
}

const finalizers = new FinalizationRegistry(finalize);

function finalize(watch: Watch): void {
  try {
    if (unwatch(watch)) watch.release();
  } catch (error) {
    console.warn(`offload-ts: the memory of a forgotten array could not be freed: ${messageOf(error)}`);
  }
}

/** False if it had ended already. */
export function unwatch(watch: Watch): boolean {
  finalizers.unregister(watch);
  return watch.among.delete(watch);
}

export class Collector {
  readonly #watches = new Set<Watch>();
  /** Bytes that were allocated, less those that were freed by the program or weighed. */
  #unweighed = 0;

  /** Calls `release`, which must not hold `target`, once that is unreachable. */
  watch(target: object, release: () => void): Watch {
    const watch = { target: new WeakRef(target), release, among: this.#watches };
    this.#watches.add(watch);
    finalizers.register(target, watch, watch);
    return watch;
  }

  /**
   * External memory pressure: now and then, an untouched buffer as large as the growth since the last one, for a new
   * array to hold. It takes no pages, but makes collections as frequent as the device's memory warrants.
   */
  weigh(bytes: number): ArrayBuffer | undefined {
    this.#unweighed += bytes;
    if (bytes <= 0 || this.#unweighed < MIN_BALLAST) return undefined;
    const weight = Math.min(this.#unweighed, MAX_BALLAST);
    this.#unweighed = 0;
    return tryBuffer(weight);
  }

  /** The last resort of a full device: a collection now, without waiting for finalizers. True if it released anything. */
  collect(): boolean {
    const before = this.#watches.size;
    // No program can ask for a collection, but an engine makes a full one before it reports a failed allocation.
    if (before > 0) tryBuffer(IMPOSSIBLE_BYTES);
    for (const watch of this.#watches) if (watch.target.deref() === undefined) finalize(watch);
    return this.#watches.size < before;
  }
}

function tryBuffer(bytes: number): ArrayBuffer | undefined {
  try {
    return new ArrayBuffer(bytes);
  } catch {
    return undefined;
  }
}
