/**
 * Interval arithmetic on reals. A range covers a real's finite values: it may be NaN or infinite besides, which every
 * real type holds. The rules ignore rounding.
 */
import { sameValue } from "../ir/fold.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Constant, MathFunction, Operator, Value } from "../ir/types.ts";
import type { Definition } from "./environment.ts";
import {
  add,
  corners,
  EVERYTHING,
  exactRange,
  hull,
  type Interval,
  interval,
  magnitude,
  meet,
  multiply,
  negate,
  within,
} from "./interval.ts";

type Definitions = readonly (Definition | undefined)[];
type Rule = (a: Interval, b: Interval) => Interval;

const rising =
  (fn: (x: number) => number): Rule =>
  (a) =>
    interval(fn(a.lo), fn(a.hi));
const fixed =
  (most: number): Rule =>
  () =>
    interval(-most, most);

function sizeOf(a: Interval): Interval {
  return exactRange("abs", "f64", [a]);
}

const RULES: Partial<Record<Operator | MathFunction, Rule>> = {
  fence: (a) => a,
  toInt32: (a) => a,
  toOddF32: (a) => a,
  convert: (a) => a,
  add,
  sub: (a, b) => add(a, negate(b)),
  neg: negate,
  abs: sizeOf,
  floor: rising(Math.floor),
  ceil: rising(Math.ceil),
  trunc: rising(Math.trunc),
  nearest: (a) => interval(Math.floor(a.lo), Math.ceil(a.hi)),
  sqrt: rising((x) => Math.sqrt(Math.max(x, 0))),
  pow: (a, b) => {
    const { hi } = corners(sizeOf(a), b, Math.pow);
    return interval(a.lo < 0 ? -hi : 0, hi);
  },
  hypot: (a, b) => interval(0, Math.hypot(magnitude(a), magnitude(b))),
  sin: fixed(1),
  cos: fixed(1),
  tanh: fixed(1),
  atan: fixed(2),
  atan2: fixed(4),
};

const MARGIN = 1 + 2 ** -16;

export function rangeOfConstant(value: number): Interval {
  return interval(Number.isFinite(value) ? value : 0);
}

function definitionOf(value: Value | undefined, definitions: Definitions): Definition | undefined {
  return value?.kind === "temp" ? definitions[value.id] : undefined;
}

/** Whether the real is an integer that was converted, perhaps with a select for -0. */
function isConverted(value: Value, definitions: Definitions): boolean {
  const definition = definitionOf(value, definitions);
  if (definition?.op === "convert") return !isReal(definition.args[0]!.type);
  const [, zero, other] = definition?.op === "select" ? definition.args : [];
  return zero?.kind === "constant" && zero.value === 0 && isConverted(other!, definitions);
}

/** `x < c ? x : y` gives no `x` above the constant, and `c < x ? x : y` none below it. */
function bySelect(
  args: readonly Value[],
  [condition, yes, no]: readonly Interval[],
  definitions: Definitions,
): Interval {
  const comparison = definitionOf(args[0], definitions);
  const [left, right] = comparison?.op === "lt" || comparison?.op === "le" ? comparison.args : [];
  const bound = (side: Value | undefined, other: Value | undefined, none: number): number =>
    side?.kind === "constant" && sameValue(other!, args[1]!) ? side.value : none;
  const chosen = meet(yes!, interval(bound(left, right, -Infinity), bound(right, left, Infinity)));
  return exactRange("select", "f64", [condition!, chosen ?? no!, no!]);
}

export function realRange(
  op: Operator | MathFunction,
  args: readonly Value[],
  operands: readonly Interval[],
  definitions: Definitions,
): Interval {
  const [a, b] = operands as [Interval, Interval];
  const isBounded = (at: number): boolean =>
    args[at]?.kind === "constant" ? Number.isFinite((args[at] as Constant).value) : isConverted(args[at]!, definitions);
  /** The least of the bounds that hold for certain, since an infinite operand leaves the result to the other. */
  const tightest = (x: number, y: number): number =>
    Math.min(isBounded(0) ? x : Math.max(x, y), isBounded(1) ? y : Math.max(x, y));
  const ruled = (): Interval => {
    switch (op) {
      case "select":
        return bySelect(args, operands, definitions);
      case "min":
        return interval(Math.min(a.lo, b.lo), tightest(a.hi, b.hi));
      case "max":
        return interval(-tightest(-a.lo, -b.lo), Math.max(a.hi, b.hi));
      case "mul":
        return sameValue(args[0]!, args[1]!) ? multiply(sizeOf(a), sizeOf(a)) : multiply(a, b);
      case "div":
        if (b.lo > 0 || b.hi < 0) return corners(a, b, (x, y) => x / y);
        // A whole divisor is 0 or at least 1.
        return isConverted(args[1]!, definitions) ? interval(-magnitude(a), magnitude(a)) : EVERYTHING;
      case "fmod": {
        const most = isBounded(1) ? Math.min(magnitude(a), magnitude(b)) : magnitude(a);
        return interval(a.lo < 0 ? -most : 0, most);
      }
      default:
        return RULES[op]?.(a, b) ?? EVERYTHING;
    }
  };
  const range = ruled();
  return range.lo <= range.hi ? range : EVERYTHING;
}

/** What a real in this range becomes in an integer type with these limits, with a margin for its rounding. */
export function truncated({ lo, hi }: Interval, limits: Interval): Interval {
  const range = hull(interval(Math.trunc(lo * MARGIN), Math.trunc(hi * MARGIN)), interval(0));
  return within(range, limits) ? range : limits;
}
