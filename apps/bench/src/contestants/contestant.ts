import type { Benchmark, NumberArray, Problem } from "../benchmark.ts";
import { type Effort, measure, type Repeat, type Spread } from "../measure.ts";

/** One benchmark on one set of data. */
export interface Heat {
  readonly benchmark: Benchmark;
  readonly problem: Problem;
  readonly effort: Effort;
}

/** A contestant leaves its arrays in the problem's. */
export interface Timed {
  readonly milliseconds: Spread;
  readonly runs: number;
  readonly result?: number | undefined;
  /** Which of its ways it took. */
  readonly note?: string | undefined;
}

export type Contestant = (heat: Heat) => Promise<Timed>;

export async function timeRuns(repeat: Repeat, effort: Effort): Promise<Timed> {
  let runs = 0;
  const milliseconds = await measure((times) => {
    runs += times;
    return repeat(times);
  }, effort);
  return { milliseconds, runs };
}

export function outputsOf({ benchmark, problem }: Heat): NumberArray[] {
  return benchmark.outputs.map((output) => problem.args[output] as NumberArray);
}

export function extentsOf({ range }: Problem): number[] {
  return typeof range === "object" && "teams" in range ? range.teams : [range].flat();
}

/** The name of a peer's function. */
export function twinName({ name, twin = name }: Benchmark): string {
  return twin.replaceAll("-", "_");
}
