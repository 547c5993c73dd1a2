/** A scan's kernels for a GPU. Each subgroup takes a stretch of the tile, and its lanes take neighbouring runs of that. */
import { kernel } from "@offload-ts/compiler";
import type { Tiles } from "../strategy.ts";
import { unrolled } from "../words.ts";
import { lookBackFor, takeTicket } from "./look-back.ts";
import type { Monoid } from "./monoid.ts";
import { type Pass, type PassKernel, paramsOf, resultsOf, runningTotals } from "./pass.ts";
import { scanLanes, scanSubgroups } from "./team.ts";

export function tileKernel(monoid: Monoid, pass: Pass, shape: Tiles, unchecked: boolean): PassKernel {
  const { role, accumulator, exclusive } = pass;
  const { threads, run, rounds } = shape;
  const [reduces, isGiven, looksBack] = [role === "reduce", role === "given", role === "look-back"];
  const settings = { accumulator, exclusive, threads, run, rounds, reduces, isGiven, looksBack };
  const lookBack = lookBackFor(monoid, accumulator, threads);
  return kernel(
    paramsOf(pass),
    ({ out, input, carries }, item) => {
      const { accumulator, exclusive, threads, run, rounds, reduces, isGiven, looksBack } = settings;
      const { identity, lift, combine } = monoid;
      const status = carries as unknown as BigUint64Array;
      const tile = looksBack
        ? takeTicket(item, () => Number(item.atomicAdd(status, 0, 1n) & 0xffffffffn))
        : item.team.x;
      const first = ((tile * threads + (item.thread.x & ~31)) * rounds + item.subgroup.lane) * run;
      const placeOf = (round: number, step: number): number => first + round * 32 * run + step;
      // A whole tile has no test between its accesses, so each run is one wide access.
      const isWhole = (tile + 1) * threads * rounds * run <= input.length;

      const load = (whole: boolean): number[][] =>
        unrolled(rounds, (round) =>
          unrolled(run, (step) => {
            const at = placeOf(round, step);
            return whole || at < input.length ? lift(input[at]!) : identity();
          }),
        );
      const values = isWhole ? load(true) : load(false);

      let stretch = identity();
      const runs = unrolled(rounds, (round) => {
        const totals = runningTotals(monoid, values[round]!);
        const lanes = scanLanes(monoid, item, totals[run - 1]!);
        const before = combine(stretch, lanes.before);
        stretch = combine(stretch, lanes.total);
        return { before, totals };
      });
      const stretches = scanSubgroups(monoid, item, item.shared(accumulator as "f32", threads / 32), stretch);
      if (reduces) {
        if (item.thread.x === 0) out[tile] = stretches.total;
        return;
      }

      const carry = looksBack ? lookBack(item, status, tile, stretches.total) : isGiven ? carries[tile]! : identity();
      const store = (whole: boolean): void => {
        runs.forEach(({ before, totals }, round) => {
          const start = combine(carry, combine(stretches.before, before));
          resultsOf(monoid, start, totals, exclusive).forEach((result, step) => {
            const at = placeOf(round, step);
            if (whole || at < input.length) out[at] = result;
          });
        });
      };
      if (isWhole) store(true);
      else store(false);
    },
    {
      name: `scan (${role})`,
      threads: [threads],
      unchecked,
      uses: () => [
        settings,
        monoid,
        lookBack,
        takeTicket,
        unrolled,
        runningTotals,
        resultsOf,
        scanLanes,
        scanSubgroups,
      ],
    },
  );
}
