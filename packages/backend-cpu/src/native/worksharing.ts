/** Worksharing: how a launch is divided between the calling thread and the pool. */
import type { Plan } from "@offload-ts/compiler/lanes";
import type { Launch } from "@offload-ts/core/plugin";

export interface Worksharing {
  /** How many threads may work on it, the caller included. */
  readonly width: number;
  /** How long the caller works on it. */
  readonly helpNanoseconds: number;
  /** How long the caller then spins, before it goes back to its event loop. */
  readonly waitNanoseconds: number;
}

/** Less than this is not worth another thread. */
const CYCLES_FOR_A_THREAD = 15_000;
/** The caller can only stop helping between chunks. One whose every access misses the caches takes 100 times its estimate. */
const MAX_HELPED_CHUNK_CYCLES = { cached: 500_000, uncached: 150_000 };
/** An array of this many elements stays in the caches. */
const MAX_CACHED_LENGTH = 2 ** 16;
/** The caller does not help with a launch that is sure to outlast `HELP_NANOSECONDS`. */
const MAX_HELPED_THREAD_CYCLES = 5_000_000;
const HELP_NANOSECONDS = 2_000_000;
/** About twice what it costs to be woken through the event loop. */
const WAIT_NANOSECONDS = 100_000;

export function worksharingOf({ chunks, cycles }: Plan, { args }: Launch, threads: number): Worksharing {
  const width = Math.max(1, Math.min(threads, chunks, Math.floor(cycles / CYCLES_FOR_A_THREAD)));
  const isCached = args.every((arg) => typeof arg !== "object" || arg.length <= MAX_CACHED_LENGTH);
  const mostCycles = isCached ? MAX_HELPED_CHUNK_CYCLES.cached : MAX_HELPED_CHUNK_CYCLES.uncached;
  const helps = cycles / chunks <= mostCycles && cycles / width <= MAX_HELPED_THREAD_CYCLES;
  // A kernel whose length is unknown is often over at once, and one core cannot both wait and work.
  return { width, helpNanoseconds: helps ? HELP_NANOSECONDS : 0, waitNanoseconds: threads > 1 ? WAIT_NANOSECONDS : 0 };
}
