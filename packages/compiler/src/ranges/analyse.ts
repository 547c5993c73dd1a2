/**
 * Range analysis, by abstract interpretation over intervals: the range of every integer in a kernel, for all launches in a
 * box. What loops carry is found by widening to a fixed point, and then improved by narrowing.
 */

import { terminates } from "../ir/effects.ts";
import { keyOfValue, TRUE } from "../ir/fold.ts";
import { ELEMENTS, isReal } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, ConstantArray, Input, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import type { Box } from "./box.ts";
import { exchangedRange, isWholeSum } from "./collectives.ts";
import { type Definition, RangeEnvironment } from "./environment.ts";
import { hull, type Interval, interval, meet, RANGE_OF, rangeOfType, WHOLE, within } from "./interval.ts";
import { rangeOfConstant, realRange } from "./reals.ts";
import { carriedRanges, hullOf, type VariableSummary } from "./recurrences.ts";

export interface Ranges {
  /** By temp or variable id. The induction variable of a loop that makes no trip has none. */
  readonly of: readonly Interval[];
  /**
   * The ranges of a statement's operands where it stands. Statements that cannot be reached are absent.
   * After those of a `bounds` comes the range of its outcome.
   */
  readonly operands: ReadonlyMap<Statement, readonly Interval[]>;
}

export interface Options {
  /** Bounds checks are made, so an index that was used is in range. */
  readonly checked: boolean;
  /** Reals get ranges too. Those ignore NaN and rounding, so they may choose a type but must not remove a check. */
  readonly reals?: boolean;
}

/** After this many passes, what still grows around a loop is taken to be unbounded; after twice as many, all that it carries. */
const MAX_WIDENINGS = 10;
const NARROWINGS = 2;

export function lengthIn(box: Box, array: ArrayRef): Interval {
  return array.space === "global" ? box.values[array.param]! : interval(array.length);
}

/** The most work items in a launch. */
export function itemsIn(ir: KernelIR, box: Box): number {
  return [...box.range.map(({ hi }) => hi), ...(ir.threads ?? [])].reduce((a, b) => a * b);
}

/** A longer part of a table stands for all of it, so that many loads from a long table are not slow to analyse. */
const MAX_PART_LENGTH = 512;

/** At least the elements that an index in this range reaches. */
export function partOfTable({ data }: ConstantArray, { lo, hi }: Interval): readonly number[] {
  const [from, to] = [Math.max(lo, 0), Math.min(Math.max(hi + 1, 0), data.length)];
  return to - from > MAX_PART_LENGTH ? data : data.slice(from, to);
}

const tableRanges = new WeakMap<readonly number[], Interval>();

function rangeOfTable(data: readonly number[]): Interval {
  if (!tableRanges.has(data)) tableRanges.set(data, data.map(rangeOfConstant).reduce(hull, rangeOfConstant(data[0]!)));
  return tableRanges.get(data)!;
}

function elementRange(array: ArrayRef, index: Interval, reals: boolean | undefined): Interval {
  const row = ELEMENTS[array.element];
  if (row.type === "i64") return RANGE_OF.b64;
  if (array.space !== "constant" || (row.kind === "real" && !reals)) return rangeOfType(row);
  return rangeOfTable(reals ? partOfTable(array, index) : array.data);
}

function inputRange(ir: KernelIR, box: Box, input: Input): Interval {
  if ("param" in input) return box.values[input.param]!;
  if (input.what === "thread") return interval(0, ir.threads![input.axis] - 1);
  const extent = box.range[input.axis]!;
  return input.what === "extent" ? extent : interval(0, Math.max(extent.hi - 1, 0));
}

/**
 * `a && b` and its like reach the IR as a variable set on both sides of an `if`, which is a select in all but name.
 * So does `k` in `a && k++ < n`, whose range then follows from the outcome of the whole.
 * It counts only if the variable is set nowhere else.
 */
function selectsAfter(statement: StatementOf<"if">, into: Map<number, Definition>): void {
  const noValues = new Map(
    statement.no.flatMap((each) => (each.kind === "set" ? [[each.variable.id, each.args[0]]] : [])),
  );
  for (const yes of statement.yes) {
    if (yes.kind !== "set" || (yes.variable.type !== "bool" && yes.variable.type !== "i64")) continue;
    const no = noValues.get(yes.variable.id);
    if (no) into.set(yes.variable.id, { op: "select", args: [statement.args[0], yes.args[0], no] });
  }
}

function keyOfComparison(op: string, args: readonly Value[]): string {
  return `${op} ${args.map(keyOfValue)}`;
}

interface Pass {
  readonly known: RangeEnvironment;
  readonly variables: ReadonlyMap<number, VariableSummary>;
  readonly operands: Ranges["operands"];
  /** The most trips of each counted loop. */
  readonly trips: ReadonlyMap<Statement, number>;
}

/** One walk. `carried` is the assumption of what comes around each loop, by variable id. */
function pass(
  ir: KernelIR,
  box: Box,
  { checked, reals }: Options,
  known: RangeEnvironment,
  carried: (id: number) => Interval | undefined,
): Pass {
  const variables = new Map<number, VariableSummary>();
  const operands = new Map<Statement, readonly Interval[]>();
  const selects = new Map<number, Definition>();
  const exited = new Set<number>();
  const trips = new Map<Statement, number>();
  const comparisons = new Map<string, Value>();

  function summaryOf(id: number): VariableSummary {
    if (!variables.has(id)) variables.set(id, { initial: [], late: [], gets: [], loop: undefined });
    return variables.get(id)!;
  }

  function side(body: Body, condition: Value, truth: boolean): { reached: boolean; goesOn: boolean } {
    const mark = known.mark();
    const reached = known.assume(condition, truth);
    const goesOn = reached && visit(body, undefined);
    known.undo(mark);
    return { reached, goesOn };
  }

  function branch(statement: StatementOf<"if">): boolean {
    const [condition] = statement.args;
    const [yes, no] = [side(statement.yes, condition, true), side(statement.no, condition, false)];
    operands.set(statement, [interval(Number(!no.reached), Number(yes.reached || !no.reached))]);
    if (yes.goesOn !== no.goesOn) known.assume(condition, yes.goesOn);
    if (yes.goesOn && no.goesOn) selectsAfter(statement, selects);
    return yes.goesOn || no.goesOn;
  }

  /** A trip that reaches its end may show the induction variable to be short of its bound, as a checked index does. */
  function counted(
    loop: StatementOf<"for">,
    [start, end, { lo: step }]: readonly [Interval, Interval, Interval],
  ): void {
    const [induction] = loop.results;
    const [lo, hi] = step > 0 ? [start.lo, end.hi - 1] : [end.lo + 1, start.hi];
    trips.set(loop, 0);
    if (lo > hi) return;
    const mark = known.mark();
    known.defineInduction(induction, interval(lo, hi), start.lo === start.hi ? { start: start.lo, step } : undefined);
    if (step > 0) comparisons.set(keyOfComparison("lt", [induction, loop.args[1]]), TRUE);
    const goesOn = visit(loop.body, loop);
    const last = known.rangeOf(induction);
    const distance = step > 0 ? last.hi - start.lo : start.hi - last.lo;
    trips.set(loop, goesOn ? Math.floor(distance / Math.abs(step)) + 1 : 1);
    known.undo(mark);
  }

  function assumeInside(index: Value, length: Interval): void {
    const mark = known.mark();
    if (checked && !known.restrict(index, interval(0, length.hi - 1))) known.undo(mark);
  }

  /** Intervals cannot tell that `k < n` for every `n`, so a loop's bound or an earlier comparison may have to. */
  function isBelow(index: Value, length: Value): boolean {
    const outcome = (op: string, a: Value, b: Value): Interval | undefined => {
      const test = comparisons.get(keyOfComparison(op, [a, b]));
      return test && known.rangeOf(test);
    };
    return outcome("lt", index, length)?.lo === 1 || outcome("le", length, index)?.hi === 0;
  }

  function bounds(statement: StatementOf<"bounds">, [index, length]: readonly [Interval, Interval]): void {
    const isInside = index.lo >= 0 && (index.hi < length.lo || isBelow(...statement.args));
    operands.set(statement, [index, length, interval(Number(isInside), 1)]);
    assumeInside(statement.args[0], length);
  }

  function step(statement: Statement, loop: Statement | undefined): boolean {
    const args = statement.args.map((arg) => known.rangeOf(arg));
    const [result] = statement.results;
    operands.set(statement, args);
    if (statement.kind === "if") return branch(statement);
    if (statement.kind === "for") {
      counted(statement, args as [Interval, Interval, Interval]);
      return true;
    }
    if ("body" in statement) {
      const mark = known.mark();
      const goesOn = visit(statement.body, statement.kind === "loop" ? statement : undefined);
      known.undo(mark);
      // A loop is taken to end even before a pass shows how, or each loop in a row would need a pass of its own.
      return goesOn || statement.kind === "loop" || exited.has(statement.label);
    }
    if (statement.kind === "exit") exited.add(statement.label);
    if (statement.kind === "bounds") bounds(statement, args as [Interval, Interval]);
    if (statement.kind === "compute") {
      const { op, args: compared } = statement;
      if ((op === "lt" || op === "le") && compared[0]!.type === "i64")
        comparisons.set(keyOfComparison(op, compared), result!);
      known.define(result!, known.result(statement, result!.type, args), statement);
    } else if (statement.kind === "math") {
      if (reals) known.define(result!, realRange(statement.fn, statement.args, args, known.definitions));
    } else if (statement.kind === "field") {
      known.define(result!, args.reduce(hull, args[0] ?? interval(0, Math.min(itemsIn(ir, box), WHOLE.hi))));
    } else if (statement.kind === "random") {
      if (reals) known.define(result!, interval(0, 1));
    } else if (statement.kind === "input") {
      known.define(result!, result!.type === "b64" ? RANGE_OF.b64 : inputRange(ir, box, statement.input));
    } else if (statement.kind === "collective" || statement.kind === "shuffle") {
      const range = exchangedRange(ir, statement, args[0]!);
      known.define(result!, isWholeSum(statement) ? (meet(range, WHOLE) ?? WHOLE) : range);
    } else if ("array" in statement) {
      assumeInside(statement.args[0], lengthIn(box, statement.array));
      if (result) known.define(result, elementRange(statement.array, args[0]!, reals));
    } else if (statement.kind === "set") {
      const summary = summaryOf(statement.variable.id);
      (summary.gets.length > 0 ? summary.late : summary.initial).push({ value: statement.args[0], range: args[0]! });
    } else if (statement.kind === "get") {
      const { id } = statement.variable;
      const summary = summaryOf(id);
      const range = hull(hullOf(summary.initial) ?? interval(0), carried(id));
      if (summary.gets.push(result!.id) === 1) summary.loop = loop;
      known.define(result!, range, summary.initial.length === 2 ? selects.get(id) : undefined);
    }
    return !terminates(statement);
  }

  function visit(body: Body, loop: Statement | undefined): boolean {
    return body.every((statement) => step(statement, loop));
  }

  visit(ir.body, undefined);
  return { known, variables, operands, trips };
}

/** Widening with thresholds: jumps ahead to the next range at which the choice of a type would change. */
function widen(old: Interval, next: Interval): Interval {
  const { i32 } = RANGE_OF;
  const lo = next.lo >= old.lo ? old.lo : ([0, i32.lo].find((bound) => bound <= next.lo) ?? WHOLE.lo);
  const hi = next.hi <= old.hi ? old.hi : ([1, i32.hi].find((bound) => bound >= next.hi) ?? WHOLE.hi);
  return interval(lo, hi);
}

function widenReal(old: Interval, next: Interval): Interval {
  return interval(next.lo >= old.lo ? old.lo : next.lo >= 0 ? 0 : -Infinity, next.hi <= old.hi ? old.hi : Infinity);
}

export function analyse(ir: KernelIR, box: Box, options: Options): Ranges {
  const carried = new Map<number, Interval>();
  const run = (): Pass => pass(ir, box, options, new RangeEnvironment(options.reals === true), (id) => carried.get(id));
  let last = run();

  // Widening: the assumptions grow until they cover what they lead to.
  for (let round = 0, grown = true; grown; round++) {
    grown = false;
    for (const [id, { initial, late }] of last.variables) {
      const type = late[0]?.value.type;
      if (!type || (isReal(type) && !options.reals)) continue;
      const [assumed, found] = [hull(hullOf(initial) ?? interval(0), carried.get(id)), hullOf(late)!];
      if (within(found, assumed) && round !== 2 * MAX_WIDENINGS) continue;
      const unbounded = type === "i64" ? WHOLE : RANGE_OF[type];
      const widens = round < MAX_WIDENINGS && type !== "b64";
      carried.set(id, widens ? (isReal(type) ? widenReal : widen)(assumed, found) : unbounded);
      grown = true;
    }
    if (grown) last = run();
  }

  // Narrowing: each pass from here on is sound, so the next may assume what it found.
  for (let round = 0; round < NARROWINGS && carried.size > 0; round++) {
    const bound = carriedRanges(last.variables.values(), last.known, last.trips);
    for (const [id, summary] of last.variables) {
      const range = bound(summary);
      if (range) carried.set(id, range);
    }
    last = run();
  }

  const of = last.known.ranges;
  for (const [id, { initial, gets }] of last.variables)
    of[id] = gets.map((get) => of[get]!).reduce(hull, hullOf(initial) ?? interval(0));
  return { of, operands: last.operands };
}
