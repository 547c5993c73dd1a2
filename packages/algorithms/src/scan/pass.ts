/** What the kernels of a scan have in common, whether they take chunks or tiles. */
import { helper } from "@offload-ts/compiler";
import type { ElementType, Kernel, LoopRange, TeamRange } from "@offload-ts/core";
import { unrolled } from "../words.ts";
import type { Accumulator, Monoid } from "./monoid.ts";

export interface Pass {
  /**
   * `reduce` stores each part's total in `out`. The others store running totals, and differ in how a part learns the
   * total before it: it is `alone`, it is `given` that in `carries`, or it finds it by a `look-back` through those.
   */
  readonly role: "reduce" | "alone" | "given" | "look-back";
  readonly input: ElementType;
  readonly out: ElementType;
  readonly accumulator: Accumulator;
  readonly exclusive: boolean;
}

/** Kernels are typed as if every array were of `f32`. */
type PassParams = { readonly out: "f32[]"; readonly input: "f32[]"; readonly carries: "f32[]" };

export type PassKernel = Kernel<PassParams, TeamRange | LoopRange>;

export function paramsOf({ role, input, out, accumulator }: Pass): PassParams {
  const carries = role === "look-back" ? "u64" : accumulator;
  return { out: `${out}[]`, input: `${input}[]`, carries: `${carries}[]` } as PassParams;
}

/** The running totals of a few values in registers. */
export const runningTotals = helper(
  ({ combine }: Monoid, values: readonly number[]): number[] => {
    let total = values[0]!;
    return unrolled(values.length, (at) => {
      if (at > 0) total = combine(total, values[at]!);
      return total;
    });
  },
  () => [unrolled],
);

/** What is stored for a run with those totals, given the total before it. */
export const resultsOf = helper(
  ({ combine }: Monoid, before: number, totals: readonly number[], exclusive: boolean): number[] =>
    unrolled(totals.length, (at) => {
      if (!exclusive) return combine(before, totals[at]!);
      return at === 0 ? before : combine(before, totals[at - 1]!);
    }),
  () => [unrolled],
);
