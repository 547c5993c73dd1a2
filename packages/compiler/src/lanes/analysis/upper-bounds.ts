/** Value range analysis for small integers that are never negative, such as sums of pixels. It holds in active lanes. */
import { ELEMENTS, isInteger } from "../../ir/scalar-types.ts";
import { walk } from "../../ir/tree.ts";
import type { Body, Statement, Value } from "../../ir/types.ts";
import type { LaneBody, LaneStatement } from "../ir/types.ts";

/** `Infinity` unless the value is from 0 to some number below 2^31. */
export type UpperBound = (value: Value) => number;

const UNKNOWN = Number.POSITIVE_INFINITY;

function boundOfResult(statement: Statement | LaneStatement, boundOf: UpperBound): number {
  if (statement.kind === "load" || statement.kind === "loadInterleaved") {
    const { element } = statement.array;
    return ELEMENTS[element].kind === "unsigned" ? 2 ** ELEMENTS[element].bits - 1 : UNKNOWN;
  }
  if (statement.kind !== "compute") return UNKNOWN;
  const [a, b, c] = statement.args.map(boundOf) as [number, number, number];
  const constant = statement.args[1]?.kind === "constant" ? b : UNKNOWN;
  switch (statement.op) {
    case "add":
      return a + b;
    case "mul":
      return a * b;
    case "shl":
      return a * 2 ** b;
    case "shr":
      return constant < 32 ? Math.floor(a / 2 ** constant) : UNKNOWN;
    case "div":
      return constant < UNKNOWN ? Math.floor(a / constant) : UNKNOWN;
    case "and":
      return Math.min(a, b);
    case "convert":
      return a;
    case "select":
      return Math.max(b, c);
    default:
      return UNKNOWN;
  }
}

export function upperBoundsIn(body: Body | LaneBody): UpperBound {
  const known = new Map<number, number>();
  const boundOf: UpperBound = (value) => {
    if (value.kind === "temp") return known.get(value.id) ?? UNKNOWN;
    return isInteger(value.type) && value.value >= 0 ? value.value : UNKNOWN;
  };
  walk<Statement | LaneStatement>(body, (statement) => {
    const [result] = statement.results;
    const bound = result && isInteger(result.type) ? boundOfResult(statement, boundOf) : UNKNOWN;
    if (bound < 2 ** 31) for (const { id } of statement.results) known.set(id, bound);
  });
  return boundOf;
}
