/** Bounds a variable that a loop steps, from the size of a step and the number of rounds. */
import { isReal } from "../ir/scalar-types.ts";
import type { Statement, Value } from "../ir/types.ts";
import type { RangeEnvironment } from "./environment.ts";
import { add, hull, type Interval, interval, meet, multiply, negate, RANGE_OF } from "./interval.ts";
import { rangeOfConstant } from "./reals.ts";

export interface Assignment {
  readonly value: Value;
  readonly range: Interval;
}

/** What one pass over a kernel saw of a variable. */
export interface History {
  /** Sets before the first get. */
  readonly early: Assignment[];
  /** Sets after it, which reach it only around a loop. */
  readonly late: Assignment[];
  /** The ids of the gets' results. */
  readonly gets: number[];
  /** The loop whose own list holds the first get. Any others come after that loop. */
  loop: Statement | undefined;
}

const MAX_DEPTH = 200;
/** At a round in each cycle, this many would take days. So a plain counter cannot overflow. */
const MAX_ROUNDS = 2 ** 50;
const ZERO = interval(0);

export function hullOf(assignments: readonly Assignment[]): Interval | undefined {
  return assignments.reduce<Interval | undefined>((all, { range }) => hull(range, all), undefined);
}

/** Gives, for a variable, a range for what its loop carries around; it holds if the pass's own ranges do. */
export function loopBounds(
  histories: Iterable<History>,
  known: RangeEnvironment,
  trips: ReadonlyMap<Statement, number>,
): (history: History) => Interval | undefined {
  const byGet = new Map<number, History>();
  const byLoop = new Map<Statement, History[]>();
  for (const history of histories) {
    for (const id of history.gets) byGet.set(id, history);
    if (!isCarried(history)) continue;
    if (!byLoop.has(history.loop!)) byLoop.set(history.loop!, []);
    byLoop.get(history.loop!)!.push(history);
  }
  const steps = new Map<History, Interval | undefined>();
  const roundsByLoop = new Map<Statement, number>();

  function isCarried({ loop, early, late }: History): boolean {
    return (
      loop !== undefined &&
      early.length === 1 &&
      late.length === 1 &&
      (late[0]!.value.type === "i64" || isReal(late[0]!.value.type))
    );
  }

  function rangeOf(value: Value): Interval {
    return value.kind === "constant" ? rangeOfConstant(value.value) : (known.ranges[value.id] ?? RANGE_OF[value.type]);
  }

  /** What one round adds to the variable. */
  function stepOf(history: History): Interval | undefined {
    const seen = new Map<number, Interval | undefined>([[history.gets[0]!, ZERO]]);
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
      } else if (source && source.early.length > 0 && (source.late.length === 0 || source.loop !== history.loop)) {
        const start = source.early.map((each) => of(each.value)).reduce((all, each) => all && each && hull(all, each));
        offset = start && source.late.length > 0 ? plus(start, driftOf(source)) : start;
      }
      seen.set(value.id, offset);
      return offset;
    }

    if (!steps.has(history)) {
      steps.set(history, undefined);
      if (isCarried(history)) steps.set(history, fromStart(history.late[0]!.value, 0));
    }
    return steps.get(history);
  }

  /** The most times that the loop can go round: a variable that always moves one way can only go so far. */
  function roundsOf(loop: Statement): number {
    if (roundsByLoop.has(loop)) return roundsByLoop.get(loop)!;
    let rounds = trips.get(loop) ?? Number.POSITIVE_INFINITY;
    roundsByLoop.set(loop, rounds);
    for (const history of byLoop.get(loop)!) {
      if (isReal(history.late[0]!.value.type)) continue;
      const [step, start, end] = [stepOf(history), history.early[0]!.range, history.late[0]!.range];
      if (step && step.lo > 0) rounds = Math.min(rounds, Math.max(Math.floor((end.hi - start.lo) / step.lo), 1));
      if (step && step.hi < 0) rounds = Math.min(rounds, Math.max(Math.floor((start.hi - end.lo) / -step.hi), 1));
    }
    roundsByLoop.set(loop, rounds);
    return rounds;
  }

  /** How far the variable can get from where it entered its loop. */
  function driftOf(history: History): Interval | undefined {
    const step = stepOf(history);
    return step && multiply(hull(step, ZERO), interval(Math.min(roundsOf(history.loop!), MAX_ROUNDS)));
  }

  return (history) => {
    const [late, drift] = [hullOf(history.late), history.late.length === 1 ? driftOf(history) : undefined];
    return late && drift ? (meet(late, add(history.early[0]!.range, drift)) ?? late) : late;
  };
}
