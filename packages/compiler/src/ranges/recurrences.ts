/**
 * Recurrence analysis: bounds a variable that a loop adds to, from the size of a step and the trip count. Narrowing alone
 * cannot, since no test in the loop limits a sum.
 */
import { isReal } from "../ir/scalar-types.ts";
import type { Statement, Value } from "../ir/types.ts";
import { MultiMap } from "../multimap.ts";
import type { RangeEnvironment } from "./environment.ts";
import { add, hull, type Interval, interval, meet, multiply, negate, RANGE_OF } from "./interval.ts";
import { rangeOfConstant } from "./reals.ts";

export interface Assignment {
  readonly value: Value;
  readonly range: Interval;
}

/** What one pass over a kernel saw of a variable. */
export interface VariableSummary {
  /** Sets before the first get. */
  readonly initial: Assignment[];
  /** Sets after it, which reach it only around a loop. */
  readonly late: Assignment[];
  /** The ids of the gets' results. */
  readonly gets: number[];
  /** The loop whose own list holds the first get. Any others come after that loop. */
  loop: Statement | undefined;
}

const MAX_DEPTH = 200;
/** At a trip in each cycle, this many would take days. So a plain counter cannot overflow. */
const MAX_TRIPS = 2 ** 50;
const ZERO = interval(0);

export function hullOf(assignments: readonly Assignment[]): Interval | undefined {
  return assignments.reduce<Interval | undefined>((all, { range }) => hull(range, all), undefined);
}

/** Gives, for a variable, a range for what its loop carries around; it holds if the pass's own ranges do. */
export function carriedRanges(
  summaries: Iterable<VariableSummary>,
  known: RangeEnvironment,
  trips: ReadonlyMap<Statement, number>,
): (summary: VariableSummary) => Interval | undefined {
  const byGet = new Map<number, VariableSummary>();
  const byLoop = new MultiMap<Statement, VariableSummary>();
  for (const summary of summaries) {
    for (const id of summary.gets) byGet.set(id, summary);
    if (isCarried(summary)) byLoop.add(summary.loop!, summary);
  }
  const steps = new Map<VariableSummary, Interval | undefined>();
  const tripsByLoop = new Map<Statement, number>();

  function isCarried({ loop, initial, late }: VariableSummary): boolean {
    return (
      loop !== undefined &&
      initial.length === 1 &&
      late.length === 1 &&
      (late[0]!.value.type === "i64" || isReal(late[0]!.value.type))
    );
  }

  function rangeOf(value: Value): Interval {
    return value.kind === "constant" ? rangeOfConstant(value.value) : (known.ranges[value.id] ?? RANGE_OF[value.type]);
  }

  /** What one trip adds to the variable. */
  function stepOf(summary: VariableSummary): Interval | undefined {
    const seen = new Map<number, Interval | undefined>([[summary.gets[0]!, ZERO]]);
    const plus = (a: Interval | undefined, b: Interval | undefined): Interval | undefined => a && b && add(a, b);

    function fromStart(value: Value, depth: number): Interval | undefined {
      if (value.kind === "constant" || depth > MAX_DEPTH) return undefined;
      if (seen.has(value.id)) return seen.get(value.id);
      seen.set(value.id, undefined);
      const [definition, source] = [known.definitions[value.id], byGet.get(value.id)];
      const of = (operand: Value): Interval | undefined => fromStart(operand, depth + 1);
      let offset: Interval | undefined;
      if (definition?.op === "add" || definition?.op === "sub") {
        const [a, b] = definition.args as [Value, Value];
        offset =
          definition.op === "sub"
            ? plus(of(a), negate(rangeOf(b)))
            : (plus(of(a), rangeOf(b)) ?? plus(of(b), rangeOf(a)));
      } else if (source && source.initial.length > 0 && (source.late.length === 0 || source.loop !== summary.loop)) {
        const start = source.initial
          .map((each) => of(each.value))
          .reduce((all, each) => all && each && hull(all, each));
        offset = start && source.late.length > 0 ? plus(start, driftOf(source)) : start;
      }
      seen.set(value.id, offset);
      return offset;
    }

    if (!steps.has(summary)) {
      steps.set(summary, undefined);
      if (isCarried(summary)) steps.set(summary, fromStart(summary.late[0]!.value, 0));
    }
    return steps.get(summary);
  }

  /** The most times that the loop can go round: a variable that always moves one way can only go so far. */
  function tripsOf(loop: Statement): number {
    if (tripsByLoop.has(loop)) return tripsByLoop.get(loop)!;
    let most = trips.get(loop) ?? Number.POSITIVE_INFINITY;
    tripsByLoop.set(loop, most);
    for (const summary of byLoop.all(loop)) {
      if (isReal(summary.late[0]!.value.type)) continue;
      const [step, start, end] = [stepOf(summary), summary.initial[0]!.range, summary.late[0]!.range];
      if (step && step.lo > 0) most = Math.min(most, Math.max(Math.floor((end.hi - start.lo) / step.lo), 1));
      if (step && step.hi < 0) most = Math.min(most, Math.max(Math.floor((start.hi - end.lo) / -step.hi), 1));
    }
    tripsByLoop.set(loop, most);
    return most;
  }

  /** How far the variable can get from where it entered its loop. */
  function driftOf(summary: VariableSummary): Interval | undefined {
    const step = stepOf(summary);
    return step && multiply(hull(step, ZERO), interval(Math.min(tripsOf(summary.loop!), MAX_TRIPS)));
  }

  return (summary) => {
    const [late, drift] = [hullOf(summary.late), summary.late.length === 1 ? driftOf(summary) : undefined];
    return late && drift ? (meet(late, add(summary.initial[0]!.range, drift)) ?? late) : late;
  };
}
