/**
 * Inner-loop vectorisation. The lanes share one work item, and the trips of its outermost loops: lane `l` makes trips
 * `l`, `l + lanes` and so on, and the lanes' results are combined as a tree. Everything else is uniform, and so scalar.
 * How a sum is grouped depends on its trips and the lanes alone, never on the checks or types that are left.
 */
import { slicer } from "../../analysis/slices.ts";
import { variablesSetIn } from "../../analysis/variables.ts";
import { Builder } from "../../ir/builder.ts";
import { Cloner } from "../../ir/cloner.ts";
import { constant } from "../../ir/fold.ts";
import { isReal } from "../../ir/scalar-types.ts";
import type { Body, Input, KernelIR, LoopReduction, Statement, StatementOf, Value, Variable } from "../../ir/types.ts";
import { arraysIn, mapBodies, rewrite, usedTemps } from "../../ir/walk.ts";
import {
  broadcast,
  canSpread,
  earliestBest,
  isSpread,
  noTrip,
  type Sharers,
  type SpreadLoop,
} from "../../passes/spreading.ts";
import { inductionAt, tripsOf } from "../../passes/unroll.ts";
import { type Expectation, expectedTrips, expecting } from "../analysis/counted-loops.ts";
import { product } from "../formula.ts";

export const LANE: Input = { what: "thread", axis: 0 };

function lanesOf(b: Builder): Sharers {
  return {
    reduce(op, value) {
      const result = b.temp(value.type);
      b.emit({ kind: "combine", op, args: [value], results: [result], at: b.at });
      return result;
    },
  };
}

function emitInLanes(b: Builder, loop: SpreadLoop, trips: Value, lanes: number, hints: Expectation): void {
  const group = lanesOf(b);
  const lane = b.input(LANE, trips.type);
  // The lanes get variables of their own, so that the item's stay uniform.
  const own = new Map([...variablesSetIn(loop.body)].map(([id, { type }]) => [id, b.variable(type)]));
  const ownOf = (variable: Variable): Variable => own.get(variable.id) ?? variable;
  const ownSums = ({ sums }: StatementOf<"for">) => sums && { sums: { ...sums, variables: sums.variables.map(ownOf) } };
  const adapt = (each: Statement): Statement => {
    if ("variable" in each) return { ...each, variable: ownOf(each.variable) };
    return each.kind === "for" ? { ...each, ...ownSums(each) } : each;
  };
  const membersOf = ({ variable, companions = [] }: LoopReduction): Variable[] =>
    [variable, ...companions].filter(({ id }) => own.has(id));
  const reductions = loop.reductions.filter(({ variable }) => own.has(variable.id));
  const isIdempotent = ({ op }: LoopReduction): boolean => op !== "add" && op !== "xor";
  const found = new Map(reductions.filter((each) => each.companions).map((each) => [each, b.variable(trips.type)]));

  for (const when of found.values()) b.set(when, noTrip(trips.type));
  for (const reduction of reductions) {
    for (const variable of membersOf(reduction)) {
      const identity = constant(variable.type, isReal(variable.type) ? -0 : 0);
      b.set(ownOf(variable), isIdempotent(reduction) ? b.get(variable) : identity);
    }
  }

  function emitTrips(first: Value): void {
    const trip = b.op("add", first, lane);
    const before = [...found.keys()].map(({ variable }) => b.get(ownOf(variable)));
    b.block(() => new Cloner(b, { adapt }).bind(loop.results[0], inductionAt(b, loop, trip)).body(loop.body));
    for (const [at, [{ variable }, when]] of [...found].entries())
      b.set(when, b.select(b.op("ne", before[at]!, b.get(ownOf(variable))), trip, b.get(when)));
  }

  const [rounds, left] = [b.op("shr", trips, Math.log2(lanes)), b.op("and", trips, lanes - 1)];
  const expected = expectedTrips(loop);
  b.for([0, rounds], (round) => emitTrips(b.op("mul", round, lanes)), {
    ...ownSums(loop),
    ...hints,
    ...expecting(expected && product(expected, 1 / lanes)),
  });
  b.if(b.op("ne", left, 0), () => {
    const [condition, yes] = [b.op("lt", lane, left), b.collect(() => emitTrips(b.op("mul", rounds, lanes)))];
    b.emit({ kind: "if", args: [condition], results: [], yes, no: [], unlikely: true });
  });

  for (const reduction of reductions) {
    const { variable, op } = reduction;
    const [partial, when] = [b.get(ownOf(variable)), found.get(reduction)];
    if (!when) {
      const total = group.reduce(op, partial);
      b.set(variable, isIdempotent(reduction) ? total : b.op(op, b.get(variable), total));
      continue;
    }
    const { isFound, has } = earliestBest(b, group, op, partial, b.get(when));
    for (const each of membersOf(reduction))
      b.set(each, b.select(isFound, broadcast(b, group, has, b.get(ownOf(each))), b.get(each)));
  }
}

/** Undefined if no loop can be shared. `lanes` is a power of two. */
export function spreadTrips(ir: KernelIR, lanes: number): KernelIR | undefined {
  if (!canSpread(ir.body)) return undefined;
  const b = new Builder(ir.nextId);
  const sliceOf = slicer(ir.body);
  let hasMetLoop = false;

  /** While earlier loops go over a row that is in the cache, memory is idle. So one that stores asks for the next rows. */
  function rowsToPrefetch(loop: SpreadLoop): number[] {
    const isFirst = !hasMetLoop;
    hasMetLoop = true;
    if (isFirst || !loop.body.some(({ kind }) => kind === "store")) return [];
    return loop.body.flatMap((each) => ("array" in each && sliceOf([each.args[0]])?.axes.size ? each.array.id : []));
  }

  /** A row that does not fill the lanes once is quicker in scalars. For a real sum that is a rule, since it shows. */
  function emitLoop(loop: SpreadLoop): void {
    const [trips, hints] = [tripsOf(b, loop), { prefetched: rowsToPrefetch(loop) }];
    const hasRealSum = loop.reductions.some(({ op, variable }) => op === "add" && isReal(variable.type));
    const { reductions: _, sums: __, ...serial } = loop;
    const inScalars = (): void =>
      emitList(b.collect(() => new Cloner(b).statement({ ...serial, maxTrips: lanes - 1, ...expecting(0) })));
    const inLanes = (): void => emitInLanes(b, loop, trips, lanes, hints);
    if (trips.kind === "constant") (trips.value < lanes ? inScalars : inLanes)();
    else if (hasRealSum || sliceOf(loop.args)?.axes.size !== 0) b.if(b.op("lt", trips, lanes), inScalars, inLanes);
    else inLanes();
  }

  /** Uniform loads and stores are made once anyway. Other effects are left to the first lane. */
  function emitOnce(effect: Statement, used: ReadonlySet<number>): void {
    const [isFirst, [result]] = [b.op("eq", b.input(LANE, "u32"), 0), effect.results];
    if (!result || !used.has(result.id)) {
      b.if(isFirst, () => b.emit(effect));
      return;
    }
    const make = (): Value => {
      const cloner = new Cloner(b);
      cloner.statement(effect);
      return cloner.value(result);
    };
    const given = b.choose(isFirst, result.type, make, () => constant(result.type, 0));
    b.define(result, broadcast(b, lanesOf(b), isFirst, given));
  }

  function emitList(list: Body, used = usedTemps(list)): void {
    for (const statement of list) {
      const { kind } = statement;
      b.at = statement.at;
      if (isSpread(statement)) emitLoop(statement);
      else if (kind === "atomic" || kind === "log" || kind === "contribute") emitOnce(statement, used);
      else b.emit(mapBodies(statement, (inner) => b.collect(() => emitList(inner, used))));
    }
  }

  emitList(ir.body);
  // The item's private arrays belong to all its lanes.
  const body = rewrite(b.list, (each) => [
    "array" in each && each.array.space === "private" ? { ...each, array: { ...each.array, space: "team" } } : each,
  ]);
  return { ...ir, body, arrays: arraysIn(body), nextId: b.nextId };
}
