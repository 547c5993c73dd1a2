/** Runs a region for a run of work items: whole steps with no mask, then masked ones for what is left. */
import type { Body } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import { ALONE, Analysis, type Seeds } from "./analysis.ts";
import { type LaneBuilder, literal } from "./builder.ts";
import { costOf, isLong, sizeOf, vectorsInFlight } from "./cost.ts";
import { findCountedLoops } from "./loops.ts";
import type { Region } from "./step.ts";
import type { LaneValue, Target } from "./types.ts";

/** A region, and the lanes in its widest and narrowest steps. */
export interface Sweep extends Region {
  readonly wide: number;
  readonly narrow: number;
}

/** A body longer than this gets only the masked step, which halves the time to compile it. */
const MAX_STATEMENTS_TWICE = 1500;

/** A work item may be waiting for a lock that the next lane holds, and would wait for ever. */
function mayWaitForAnother(body: Body): boolean {
  return contains(
    body,
    (loop) =>
      loop.kind === "loop" &&
      contains(
        loop.body,
        (each) => each.kind === "atomic" && (each.op === "exchange" || each.op === "compareExchange"),
      ),
  );
}

/** Chooses between vectors and scalars for a region of which at most `most` work items lie side by side. */
export function planSweep(body: Body, seeds: Seeds | typeof ALONE, target: Target, most: number): Sweep {
  const loops = findCountedLoops(body);
  const alone = { body, loops, analysis: new Analysis(body, ALONE), wide: 1, narrow: 1 };
  if (!seeds || mayWaitForAnother(body)) return alone;
  const narrow = target.vectorBytes / 4;
  const together = { body, loops, analysis: new Analysis(body, seeds) };
  if (!target.alwaysVectors && costOf(together, narrow)() > costOf(alone, 1)() * Math.min(narrow, most)) return alone;
  let wide = narrow * vectorsInFlight(together, target);
  while (wide > narrow && wide > most) wide /= 2;
  return { ...together, wide, narrow };
}

/** Emits `step` for the work items from `from` up to `to`, both `i64`. It gets the first of them and the mask. */
export function emitSweep(
  b: LaneBuilder,
  sweep: Sweep,
  [from, to]: readonly [LaneValue, LaneValue],
  step: (first: LaneValue, mask: LaneValue) => void,
): void {
  const { wide, narrow } = sweep;
  const count = from.kind === "constant" && to.kind === "constant" ? to.value - from.value : undefined;
  const needsTail = narrow > 1 && (count === undefined || count % wide !== 0);
  const needsMain = !needsTail || ((count ?? wide) >= wide && sizeOf(sweep.body) <= MAX_STATEMENTS_TWICE);
  const isOneStep = count !== undefined && count <= (needsMain ? wide : narrow);
  const polls = isLong(sweep.body, sweep.loops);
  const next = b.variable("i64");
  const steps = (lanes: number, last: LaneValue, maskAt: (first: LaneValue) => LaneValue): void => {
    const once = (first: LaneValue): void => {
      if (polls) b.poll();
      step(first, maskAt(first));
    };
    if (isOneStep) {
      once(from);
      return;
    }
    b.loop((label) => {
      const first = b.get(next);
      b.exitUnless(b.op("le", first, last), label);
      once(first);
      b.set(next, b.op("add", first, lanes));
    });
  };
  b.set(next, from);
  if (needsMain) steps(wide, b.op("sub", to, wide), () => literal("bool", 1, wide));
  if (needsTail) {
    const left = (first: LaneValue): LaneValue => b.convert(b.op("min", b.op("sub", to, first), narrow), "i32");
    steps(narrow, b.op("sub", to, 1), (first) => b.op("lt", b.iota(narrow), left(first)));
  }
}
