/** How a launch is shared between the calling thread and the pool. */
import type { Plan } from "@offload-ts/compiler/lanes";

export interface Share {
  /** How many threads may work on it, the caller included. */
  readonly width: number;
  /** The nanoseconds for which the caller works on it. */
  readonly helps: number;
  /** The nanoseconds for which the caller then waits, before it goes back to its event loop. */
  readonly waits: number;
}

/** Less than this is not worth another thread. */
const CYCLES_FOR_A_THREAD = 15_000;
/** The caller can only stop helping between chunks, and one whose every access misses the caches takes 100 times its estimate. */
const MAX_HELPED_CHUNK_CYCLES = 150_000;
/** It does not start on what is sure to outlast its help. */
const MAX_HELPED_THREAD_CYCLES = 5_000_000;
const HELP_NANOSECONDS = 2_000_000;
/** About twice what it costs to be woken through the event loop. */
const WAIT_NANOSECONDS = 100_000;

export function shareOf({ chunks, cycles }: Pick<Plan, "chunks" | "cycles">, threads: number): Share {
  const width = Math.max(1, Math.min(threads, chunks, Math.floor(cycles / CYCLES_FOR_A_THREAD)));
  const helps = cycles / chunks <= MAX_HELPED_CHUNK_CYCLES && cycles / width <= MAX_HELPED_THREAD_CYCLES;
  // A kernel whose length is unknown is often over at once, and one core cannot both wait and work.
  return { width, helps: helps ? HELP_NANOSECONDS : 0, waits: threads > 1 ? WAIT_NANOSECONDS : 0 };
}
