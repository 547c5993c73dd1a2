/** Spreading a work item over threads or over lanes: when that is legal, and how their results are combined. */
import { LoopReductions } from "../analysis/loop-reductions.ts";
import { countMentions } from "../analysis/variables.ts";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { isReal, TYPES } from "../ir/scalar-types.ts";
import type { Body, LoopReduction, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";

export type SpreadLoop = StatementOf<"for"> & { readonly reductions: readonly LoopReduction[] };

export function isSpread(statement: Statement): statement is SpreadLoop {
  return statement.kind === "for" && statement.reductions !== undefined;
}

/**
 * Not if the running value of a 64-bit sum is checked, or narrowed. Either holds for that value alone: a partial sum could
 * pass a check that the whole would fail, or leave its range.
 */
export function canSpread(body: Body): boolean {
  const mentions = countMentions(body);
  const watchesSum = (loop: Statement): boolean => {
    if (!isSpread(loop)) return false;
    const sums = loop.reductions.filter(({ variable, mayOverflow }) => mayOverflow && variable.type === "i64");
    const plain = sums.length > 0 ? new LoopReductions(loop, mentions).accumulations : [];
    return sums.some((sum) => !plain.some(({ variable }) => variable.id === sum.variable.id));
  };
  return contains(body, isSpread) && !contains(body, watchesSum);
}

export interface Sharers {
  /** Gives each the combination of all their values. */
  reduce(op: LoopReduction["op"], value: Value): Value;
}

/** The value of the one that `has` it. */
export function broadcast(b: Builder, group: Sharers, has: Value, value: Value): Value {
  const { type } = value;
  if (type === "bool") return b.op("ne", group.reduce("or", b.select(b.op("and", has, value), 1, 0)), 0);
  const [bits, recast] = [TYPES[type].bits === 64 ? "i64" : "i32", isReal(type) ? b.bitcast : b.convert] as const;
  return recast.call(b, group.reduce("or", b.select(has, recast.call(b, value, bits), 0)), type);
}

/** A number that no trip has. */
export function noTrip(type: Type): Value {
  return constant(type, type === "u32" ? 2 ** 32 - 1 : 2 ** 53);
}

/** Each has its own first `best`, and the trip `when` it found that. Tells which `has` the earliest of the best of them. */
export function earliestBest(
  b: Builder,
  group: Sharers,
  op: LoopReduction["op"],
  best: Value,
  when: Value,
): { isFound: Value; has: Value } {
  const never = noTrip(when.type);
  const first = group.reduce("min", b.select(b.op("eq", best, group.reduce(op, best)), when, never));
  const isFound = b.op("ne", first, never);
  return { isFound, has: b.op("and", isFound, b.op("eq", when, first)) };
}
