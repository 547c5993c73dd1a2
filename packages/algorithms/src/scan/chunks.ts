/** A scan's kernels for a CPU, where a team is one thread. */
import { kernel } from "@offload-ts/compiler";
import type { Chunks } from "../strategy.ts";
import { unrolled } from "../words.ts";
import type { Monoid } from "./monoid.ts";
import { type Pass, type PassKernel, paramsOf, resultsOf, runningTotals } from "./pass.ts";

/** A run is totalled apart from the others, so only one operation in this many waits for the one before. */
const RUN = 8;

/** A work item for each chunk, and a plain loop, which the compiler puts in the lanes of vectors. */
export function chunkTotalsKernel(monoid: Monoid, pass: Pass, { length }: Chunks, unchecked: boolean): PassKernel {
  return kernel(
    paramsOf(pass),
    ({ out, input }, { i }) => {
      const end = Math.min((i + 1) * length, input.length);
      let total = monoid.identity();
      for (let at = i * length; at < end; at++) total = monoid.combine(total, monoid.lift(input[at]!));
      out[i] = total;
    },
    { name: "scan (reduce)", unchecked, uses: () => [monoid, length] },
  );
}

export function chunkKernel(monoid: Monoid, pass: Pass, { length }: Chunks, unchecked: boolean): PassKernel {
  const { exclusive } = pass;
  const isGiven = pass.role === "given";
  return kernel(
    paramsOf(pass),
    ({ out, input, carries }, { team }) => {
      const { identity, lift, combine } = monoid;
      // Keeping the carry out of the chunk's own total stops a large one from swallowing small reals.
      const carry = isGiven ? carries[team.x]! : identity();
      let total = identity();
      const take = (first: number, count: number): void => {
        const values = unrolled(count, (step) => lift(input[first + step]!));
        const totals = runningTotals(monoid, values);
        resultsOf(monoid, combine(carry, total), totals, exclusive).forEach((result, step) => {
          out[first + step] = result;
        });
        total = combine(total, totals[count - 1]!);
      };
      const start = team.x * length;
      const end = Math.min(start + length, input.length);
      const rest = end - (end % RUN);
      for (let at = start; at < rest; at += RUN) take(at, RUN);
      for (let at = rest; at < end; at++) take(at, 1);
    },
    {
      name: `scan (${pass.role})`,
      threads: [1],
      unchecked,
      uses: () => [monoid, exclusive, isGiven, length, RUN, unrolled, runningTotals, resultsOf],
    },
  );
}
