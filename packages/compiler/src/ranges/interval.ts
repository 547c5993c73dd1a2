/** Interval arithmetic on integers. Bounds are doubles: past 2^53 they are rough, and only say "too large". */
import { TYPES } from "../ir/scalar-types.ts";
import type { Operator, Type } from "../ir/types.ts";
import { MAX_WHOLE } from "../limits.ts";

export interface Interval {
  readonly lo: number;
  readonly hi: number;
}

export function interval(lo: number, hi = lo): Interval {
  return { lo, hi };
}

export const EVERYTHING = interval(Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY);

export const WHOLE = interval(-MAX_WHOLE, MAX_WHOLE);

/** All that a type or an element can hold. */
export function rangeOfType({ kind, bits }: (typeof TYPES)[Type]): Interval {
  if (kind === "real") return EVERYTHING;
  return kind === "signed" ? interval(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) : interval(0, 2 ** bits - 1);
}

export const RANGE_OF = Object.fromEntries(
  Object.entries(TYPES).map(([type, row]) => [type, rangeOfType(row)]),
) as Readonly<Record<Type, Interval>>;

export function hull(a: Interval, b: Interval | undefined): Interval {
  return b ? interval(Math.min(a.lo, b.lo), Math.max(a.hi, b.hi)) : a;
}

/** Undefined if they do not meet. */
export function meet(a: Interval, b: Interval): Interval | undefined {
  const [lo, hi] = [Math.max(a.lo, b.lo), Math.min(a.hi, b.hi)];
  return lo <= hi ? interval(lo, hi) : undefined;
}

export function within(inner: Interval, outer: Interval): boolean {
  return inner.lo >= outer.lo && inner.hi <= outer.hi;
}

export function add(a: Interval, b: Interval): Interval {
  return interval(a.lo + b.lo, a.hi + b.hi);
}

export function negate(a: Interval): Interval {
  return interval(-a.hi, -a.lo);
}

export function corners(a: Interval, b: Interval, op: (x: number, y: number) => number): Interval {
  const values = [op(a.lo, b.lo), op(a.lo, b.hi), op(a.hi, b.lo), op(a.hi, b.hi)];
  return interval(Math.min(...values), Math.max(...values));
}

export function multiply(a: Interval, b: Interval): Interval {
  return corners(a, b, (x, y) => x * y);
}

export function magnitude(a: Interval): number {
  return Math.max(-a.lo, a.hi);
}

function divide(a: Interval, b: Interval): Interval {
  const sides = [meet(b, interval(1, WHOLE.hi)), meet(b, interval(WHOLE.lo, -1))].filter((side) => side !== undefined);
  const quotients = sides.map((side) => corners(a, side, (x, y) => Math.trunc(x / y)));
  return quotients.reduce(hull, quotients[0] ?? interval(0));
}

function remainder(a: Interval, b: Interval): Interval {
  if (a.lo === a.hi && b.lo === b.hi && b.lo !== 0) return interval(a.lo % b.lo);
  const most = Math.max(magnitude(b) - 1, 0);
  return interval(Math.min(Math.max(a.lo, -most), 0), Math.max(Math.min(a.hi, most), 0));
}

/** The smallest range of the form -2^n to 2^n - 1, or 0 to 2^n - 1, around both. */
function bits(a: Interval, b: Interval): Interval {
  const { lo, hi } = hull(a, b);
  const size = 2 ** (32 - Math.clz32(Math.max(hi, -lo - 1, 0)));
  return interval(lo < 0 ? -size : 0, size - 1);
}

function and(a: Interval, b: Interval): Interval {
  const limits = [a, b].filter(({ lo }) => lo >= 0).map(({ hi }) => hi);
  return limits.length > 0 ? interval(0, Math.min(...limits)) : bits(a, b);
}

function verdict(always: boolean, never: boolean): Interval {
  return interval(Number(always), Number(!never));
}

type Rule = (a: Interval, b: Interval, c: Interval) => Interval;

const LOGIC: Partial<Record<Operator, Rule>> = {
  and: (a, b) => interval(a.lo & b.lo, a.hi & b.hi),
  or: (a, b) => interval(a.lo | b.lo, a.hi | b.hi),
  xor: (a, b) => (a.lo === a.hi && b.lo === b.hi ? interval(a.lo ^ b.lo) : RANGE_OF.bool),
  not: (a) => interval(1 - a.hi, 1 - a.lo),
};

/** For 32 bits only. */
const BITWISE: Partial<Record<Operator, Rule>> = {
  and,
  or: bits,
  xor: bits,
  clz: () => interval(0, 32),
  shl: (a, b) => corners(a, b, (x, y) => x * 2 ** y),
};

const ARITHMETIC: Partial<Record<Operator, Rule>> = {
  add,
  sub: (a, b) => add(a, negate(b)),
  mul: multiply,
  div: divide,
  rem: remainder,
  neg: negate,
  abs: (a) => interval(Math.max(a.lo, -a.hi, 0), magnitude(a)),
  min: (a, b) => corners(a, b, Math.min),
  max: (a, b) => corners(a, b, Math.max),
  shr: (a, b) => corners(a, b, (x, y) => Math.floor(x / 2 ** y)),
  convert: (a) => a,
  select: (condition, yes, no) => (condition.lo === 1 ? yes : condition.hi === 0 ? no : hull(yes, no)),
  lt: (a, b) => verdict(a.hi < b.lo, a.lo >= b.hi),
  le: (a, b) => verdict(a.hi <= b.lo, a.lo > b.hi),
  eq: (a, b) => verdict(a.lo === b.hi && a.hi === b.lo, !meet(a, b)),
  ne: (a, b) => verdict(!meet(a, b), a.lo === b.hi && a.hi === b.lo),
};

/** These rules hold for operands whose bounds are rough. */
const WRAPPING: Partial<Record<Operator, Rule>> = {
  add,
  mul: multiply,
  convert: ARITHMETIC.convert!,
  select: ARITHMETIC.select!,
  shr: (a, b) => (within(b, interval(0, 63)) ? ARITHMETIC.shr!(a, b, b) : EVERYTHING),
  and: (a, b) => (a.lo >= 0 || b.lo >= 0 ? and(a, b) : EVERYTHING),
  rem: (a, b) => (b.lo > 0 ? remainder(a, b) : EVERYTHING),
};

/** The range of a `b64`, which is known only while it is small, as when a mask has made an index of a hash. */
export function wrappingRange(op: Operator, [a, b, c]: readonly Interval[]): Interval {
  const range = WRAPPING[op]?.(a!, b!, c!) ?? EVERYTHING;
  return magnitude(range) < MAX_WHOLE ? range : RANGE_OF.b64;
}

/** The range of an operator's result on integer or `bool` operands, before it wraps or overflows. */
export function exactRange(op: Operator, type: Type, [a, b, c]: readonly Interval[]): Interval {
  const rule = ARITHMETIC[op] ?? (type === "bool" ? LOGIC[op] : type === "i64" ? undefined : BITWISE[op]);
  return rule ? rule(a!, b!, c!) : RANGE_OF[type];
}
