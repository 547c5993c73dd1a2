import type { Device } from "offload-ts";

/** One piece of work, written once and run both ways. */
export interface Sample {
  readonly name: string;
  /** Runs it as an ordinary loop, and keeps the answer. */
  plain(): void;
  run(device: Device): Promise<unknown>;
  /** Runs it from a clean start, and says whether the answer agrees with the one that `plain` kept. */
  check(device: Device): Promise<boolean>;
}

/** In milliseconds. */
export async function bestTime(work: () => unknown, runs: number): Promise<number> {
  let best = Infinity;
  for (let n = 0; n < runs; n++) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}
