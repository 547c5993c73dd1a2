/**
 * Chooses the program for a launch. Range analysis runs on the launch's own sizes, so a check is gone whenever it could
 * have been tested before the launch; launches that lead to the same decisions share one program.
 */
import { type LaunchFacts, MAX_EXTENT } from "@offload-ts/core/internal";
import type { Param, Program } from "@offload-ts/core/plugin";
import { pitchesOf } from "./analysis/pitches.ts";
import { PITCH_MULTIPLE } from "./ir/types.ts";
import { forFamily, forPlan } from "./pipeline.ts";
import { makeProgram } from "./program.ts";
import type { Box } from "./ranges/analyse.ts";
import { type Interval, interval, meet, RANGE_OF, WHOLE } from "./ranges/interval.ts";
import type { Narrowed } from "./ranges/narrow.ts";
import { type Plan, plan } from "./ranges/plan.ts";

/** Past this many programs, launches share more general ones rather than wait for the compiler again. */
const MAX_EXACT_PROGRAMS = 8;
const MAX_REMEMBERED = 16;
/** How far a range is stretched when a value is seen to change. */
const STRETCH = 64;

interface Made {
  /** Its plan's. */
  readonly key: string;
  readonly finished: Narrowed;
  readonly program: Program;
}

/** A program, and a box of the launches that it serves. */
export interface Remembered extends Made {
  readonly box: Box;
}

export function covers(ranges: readonly Interval[], values: readonly number[]): boolean {
  for (let at = 0; at < values.length; at++) {
    // Written so that a real scalar's NaN passes.
    if (values[at]! < ranges[at]!.lo || values[at]! > ranges[at]!.hi) return false;
  }
  return true;
}

export function limitsOf({ array, type }: Param): Interval {
  return array ? interval(0, WHOLE.hi) : RANGE_OF[type === "u64" ? "i64" : type];
}

function boxOf(params: readonly Param[], { range, values }: LaunchFacts): Box {
  const matters = ({ array, type }: Param): boolean => array || type === "i32" || type === "u32";
  return {
    range: range.map((extent) => interval(extent)),
    values: params.map((param, at) => (matters(param) ? interval(values[at]!) : limitsOf(param))),
  };
}

/** A box around both, with room to spare in each direction in which they differ. */
function stretch(params: readonly Param[], old: Box, next: Box): Box {
  const grow = (a: Interval, b: Interval, limits: Interval): Interval => {
    const lo = b.lo >= a.lo ? a.lo : b.lo >= 0 ? Math.min(b.lo, 1) : b.lo * STRETCH;
    const hi = b.hi <= a.hi ? a.hi : Math.max(b.hi, 1) * STRETCH;
    return meet(interval(lo, hi), limits)!;
  };
  return {
    range: old.range.map((each, at) => grow(each, next.range[at]!, interval(0, MAX_EXTENT))),
    values: old.values.map((each, at) => grow(each, next.values[at]!, limitsOf(params[at]!))),
  };
}

/** The programs for launches of one rank, aliasing and alignment. */
class Family {
  private readonly wide: Narrowed;
  private readonly checked: boolean;
  private readonly programs = new Map<string, Made>();
  /** The newest first. */
  private readonly remembered: Remembered[] = [];

  constructor(wide: Narrowed, checked: boolean) {
    this.wide = wide;
    this.checked = checked;
  }

  choose(facts: LaunchFacts): Remembered {
    for (const each of this.remembered) {
      if (covers(each.box.range, facts.range) && covers(each.box.values, facts.values)) return each;
    }
    const [box, chosen] = this.planFor(boxOf(this.wide.ir.params, facts));
    if (!this.programs.has(chosen.key)) {
      const finished = forPlan(this.wide, chosen);
      this.programs.set(chosen.key, { key: chosen.key, finished, program: makeProgram(finished) });
    }
    if (this.remembered.unshift({ ...this.programs.get(chosen.key)!, box }) > MAX_REMEMBERED) this.remembered.pop();
    return this.remembered[0]!;
  }

  /** A stretched box spares later launches the analysis, as when a scalar counts time steps; it must cost nothing. */
  private planFor(exact: Box): [Box, Plan] {
    const { ir } = this.wide;
    const own = plan(ir, exact, this.checked);
    const previous = this.remembered[0];
    if (!previous) return [exact, own];
    const wider = stretch(ir.params, previous.box, exact);
    const general = plan(ir, wider, this.checked);
    const tooMany = this.programs.size >= MAX_EXACT_PROGRAMS && !this.programs.has(own.key);
    const isFree = general.cost <= own.cost && (this.programs.has(general.key) || this.remembered.length > 2);
    return tooMany || isFree ? [wider, general] : [exact, own];
  }
}

export function hasAlignedRows({ aligned, values }: LaunchFacts, pitches: readonly number[]): boolean {
  for (const param of pitches) if (values[param]! % PITCH_MULTIPLE !== 0) return false;
  return aligned;
}

export function specialiser(wide: Narrowed, checked: boolean): (facts: LaunchFacts) => Remembered {
  const families = new Map<string | number, Family>();
  const pitches = pitchesOf(wide.ir);
  return (facts) => {
    const rowsAligned = hasAlignedRows(facts, pitches);
    const shape = facts.rank * 4 + Number(facts.aligned) + Number(rowsAligned);
    const key = facts.aliases ? `${shape} ${facts.aliases}` : shape;
    let family = families.get(key);
    if (!family) {
      const { rank, aliases, aligned } = facts;
      family = new Family(
        forFamily(wide, { rank, aliases, aligned, multiples: rowsAligned ? pitches : [] }, checked),
        checked,
      );
      families.set(key, family);
    }
    return family.choose(facts);
  };
}
