/**
 * Arithmetic on BigInts, in 64 bits. Sums, products, left shifts and bitwise operators get the low bits right whatever the
 * size, so they check nothing: the sign, and whether the value has passed 64 bits, travel beside the bits as `bool`s. What
 * needs the whole value checks those. Behind a mask or a store nothing does, and dead-code elimination removes them.
 */
import type { Builder } from "../ir/builder.ts";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import type { Type, Value } from "../ir/types.ts";
import { bySquaring } from "../math/strength.ts";
import {
  BOUNDS_OF,
  type Bounds,
  bitLength,
  clamped,
  HELD,
  hullOf,
  INT64,
  isWithin,
  ONE,
  powerOfTwo,
  saturated,
  signedBounds,
  UINT64,
  UNBOUNDED,
  ZERO,
} from "./bigint-bounds.ts";
import type { Context } from "./context.ts";
import type { Big } from "./values.ts";

type Part = "bits" | "negative" | "overflow";

interface Flags {
  readonly negative: Value;
  /** An operand's, if that counts. */
  readonly overflow: Value;
  /** The operation's own result lies outside -2^64 to 2^64 - 1. */
  readonly carries?: Value;
}

const SIGN_BIT = -(2 ** 63);

const OVERFLOW =
  "a BigInt passed 64 bits, and all of it was needed. Wrap it first, with BigInt.asUintN(64, …), BigInt.asIntN(64, …) " +
  "or a mask, or store it in an array.";

const any = (b: Builder, ...conditions: Value[]): Value => conditions.reduce((x, y) => b.op("or", x, y));
const all = (b: Builder, ...conditions: Value[]): Value => conditions.reduce((x, y) => b.op("and", x, y));
const oneIf = (b: Builder, condition: Value, type: Type): Value => b.select(condition, constant(type, 1), 0);

function isBelowUnsigned(b: Builder, x: Value, y: Value): Value {
  return b.op("lt", b.op("xor", x, SIGN_BIT), b.op("xor", y, SIGN_BIT));
}

/** The count is below 64. */
function shiftRightUnsigned(b: Builder, x: Value, count: Value): Value {
  const kept =
    count.kind === "constant"
      ? bitsOfConstant(b, UINT64.hi >> BigInt(count.value))
      : b.op("not", b.op("shl", -2, b.op("sub", 63, count)));
  return b.op("and", b.op("shr", x, count), kept);
}

/** A constant of the IR is a double, so it may take two. */
function bitsOfConstant(b: Builder, value: bigint): Value {
  const bits = BigInt.asIntN(64, value);
  const low = BigInt(Number(bits)) === bits ? ZERO : BigInt.asUintN(32, bits);
  return b.op("or", constant("b64", Number(bits - low)), Number(low));
}

/** A BigInt with these low bits. `flags` is called only if the bounds leave them open. */
export function newBig({ b }: Context, bits: Value, given: Bounds, flags?: () => Flags): Big {
  const bounds = saturated(given);
  const big = { kind: "bigint", bits, ...bounds } as const;
  if (isWithin(bounds, UINT64)) return { ...big, negative: FALSE, overflow: FALSE };
  if (isWithin(bounds, INT64)) return { ...big, negative: b.op("lt", bits, 0), overflow: FALSE };
  const { negative: sign, overflow, carries = FALSE } = flags!();
  const negative = bounds.lo >= ZERO ? FALSE : sign;
  if (isWithin(bounds, HELD)) return { ...big, negative, overflow };
  return { ...big, negative, overflow: any(b, overflow, carries, all(b, negative, b.op("le", 0, bits))) };
}

export function bigOfConstant(cx: Context, value: bigint): Big {
  const bounds = { lo: value, hi: value };
  const flags = { negative: value < ZERO ? TRUE : FALSE, overflow: isWithin(bounds, HELD) ? FALSE : TRUE };
  return { kind: "bigint", bits: bitsOfConstant(cx.b, value), ...saturated(bounds), ...flags };
}

/** The types of the values that carry a BigInt with these bounds through a join. */
export function typesOfBig(bounds: Bounds): Type[] {
  return isWithin(bounds, UINT64) || isWithin(bounds, INT64) ? ["b64"] : ["b64", "bool", "bool"];
}

export function flattenBig({ bits, negative, overflow }: Big, bounds: Bounds): Value[] {
  return [bits, negative, overflow].slice(0, typesOfBig(bounds).length);
}

export function rebuildBig(cx: Context, bounds: Bounds, next: () => Value): Big {
  return newBig(cx, next(), bounds, () => ({ negative: next(), overflow: next() }));
}

/** The BigInt where all of its value is needed: it faults if that has passed 64 bits. */
export function held(cx: Context, x: Big): Big {
  cx.check(x.overflow, { code: "OVERFLOW", parts: [OVERFLOW] });
  return { ...x, ...clamped(x, HELD), overflow: FALSE };
}

/** As an addition of 128 bits would, whose upper half must be the sign's. */
export function addOrSubtract(cx: Context, op: "add" | "sub", x: Big, y: Big): Big {
  const { b } = cx;
  const bits = b.op(op, x.bits, y.bits);
  return newBig(cx, bits, BOUNDS_OF[op](x, y), () => {
    const carry = op === "add" ? isBelowUnsigned(b, bits, x.bits) : isBelowUnsigned(b, x.bits, y.bits);
    const upper = ({ negative }: Big): Value => b.select(negative, -1, 0);
    const high = b.op(op, b.op(op, upper(x), upper(y)), oneIf(b, carry, "i32"));
    const carries = any(b, b.op("lt", 0, high), b.op("lt", high, -1));
    return { negative: b.op("lt", high, 0), overflow: any(b, x.overflow, y.overflow), carries };
  });
}

function magnitude(b: Builder, { bits, negative }: Big): Value {
  return b.select(negative, b.op("neg", bits), bits);
}

/** Of a product or a quotient with these bits. */
function isNegativeProduct(b: Builder, x: Big, y: Big, bits: Value): Value {
  return all(b, b.op("xor", x.negative, y.negative), b.op("ne", bits, 0));
}

export function multiply(cx: Context, x: Big, y: Big): Big {
  const { b } = cx;
  const bits = b.op("mul", x.bits, y.bits);
  return newBig(cx, bits, BOUNDS_OF.mul(x, y), () => {
    const high = (value: Value): Value => shiftRightUnsigned(b, value, constant("b64", 32));
    const low = (value: Value): Value => b.op("and", value, 2 ** 32 - 1);
    const [p, q] = [magnitude(b, x), magnitude(b, y)];
    // Unless both have an upper word, the middle column of the long multiplication cannot wrap.
    const bothLong = all(b, b.op("ne", high(p), 0), b.op("ne", high(q), 0));
    const crossed = b.op("add", b.op("mul", high(p), low(q)), b.op("mul", low(p), high(q)));
    const middle = b.op("add", crossed, high(b.op("mul", low(p), low(q))));
    const carries = any(b, bothLong, b.op("ne", high(middle), 0));
    return { negative: isNegativeProduct(b, x, y, bits), overflow: any(b, x.overflow, y.overflow), carries };
  });
}

export function bitwise(cx: Context, op: "and" | "or" | "xor", x: Big, y: Big): Big {
  const { b } = cx;
  return newBig(cx, b.op(op, x.bits, y.bits), BOUNDS_OF[op](x, y), () => {
    const lost = any(b, x.overflow, y.overflow);
    const isNoMask = ({ negative, overflow }: Big): Value => any(b, negative, overflow);
    const overflow = op === "and" ? all(b, lost, isNoMask(x), isNoMask(y)) : lost;
    return { negative: b.op(op, x.negative, y.negative), overflow };
  });
}

/** A count that is not negative, as one below 64 and whether it was longer. */
function countOf(b: Builder, { bits, lo, hi }: Big): { places: Value; isLong: Value } {
  if (lo > 63) return { places: constant("b64", 63), isLong: TRUE };
  if (hi <= 63) return { places: bits, isLong: FALSE };
  const isLong = b.op("ne", b.op("and", bits, -64), 0);
  return { places: b.select(isLong, 63, b.op("and", bits, 63)), isLong };
}

function shiftedRight(b: Builder, x: Big, count: Big): Value {
  const { places, isLong } = countOf(b, count);
  const signed = b.op("shr", x.bits, places);
  if (isWithin(x, INT64)) return signed;
  return b.select(x.negative, signed, b.select(isLong, 0, shiftRightUnsigned(b, x.bits, places)));
}

/** The count is held, and not negative. */
function shiftOneWay(cx: Context, op: "shl" | "shr", x: Big, count: Big): Big {
  const { b } = cx;
  if (op === "shr") return newBig(cx, shiftedRight(b, x, count), BOUNDS_OF.shr(x, count), () => x);
  const { places, isLong } = countOf(b, count);
  const bits = b.select(isLong, 0, b.op("shl", x.bits, places));
  return newBig(cx, bits, BOUNDS_OF.shl(x, count), () => {
    const back = shiftedRight(b, { ...x, ...HELD, bits }, count);
    return { negative: x.negative, overflow: x.overflow, carries: b.op("ne", back, x.bits) };
  });
}

/** A negative count shifts the other way. */
export function shift(cx: Context, op: "shl" | "shr", x: Big, given: Big): Big {
  const { b } = cx;
  const count = held(cx, given);
  const along = (way: typeof op, bits: Value, bounds: Bounds, isTaken: Value): Big => {
    const operand = way === "shl" ? x : held(cx, { ...x, overflow: all(b, isTaken, x.overflow) });
    return shiftOneWay(cx, way, operand, newBig(cx, bits, clamped(bounds, UINT64)));
  };
  const forwards = (): Big => along(op, count.bits, count, b.op("not", count.negative));
  const backwards = (): Big =>
    along(op === "shl" ? "shr" : "shl", b.op("neg", count.bits), { lo: -count.hi, hi: -count.lo }, count.negative);
  if (count.lo >= ZERO) return forwards();
  if (count.hi < ZERO) return backwards();
  const [yes, no] = [backwards(), forwards()];
  const chosen = (part: Part): Value => b.select(count.negative, yes[part], no[part]);
  return newBig(cx, chosen("bits"), hullOf(yes, no), () => ({
    negative: chosen("negative"),
    overflow: chosen("overflow"),
  }));
}

/** By a signed division of half the dividend, which leaves the quotient at most 1 short. */
function divideUnsigned(b: Builder, top: Value, bottom: Value): Value {
  const half = b.op("div", shiftRightUnsigned(b, top, constant("b64", 1)), bottom);
  const rough = b.select(b.op("lt", bottom, 0), 0, b.op("shl", half, 1));
  const rest = b.op("sub", top, b.op("mul", rough, bottom));
  return b.op("add", rough, oneIf(b, b.op("not", isBelowUnsigned(b, rest, bottom)), "b64"));
}

function quotientBits(b: Builder, x: Big, y: Big): Value {
  if (isWithin(x, INT64) && isWithin(y, INT64)) {
    // The opposite of the least integer does not fit a signed division.
    const mayNotFit = x.lo === INT64.lo && y.lo < ZERO ? b.op("eq", y.bits, -1) : FALSE;
    return b.select(mayNotFit, b.op("neg", x.bits), b.op("div", x.bits, y.bits));
  }
  const size = divideUnsigned(b, magnitude(b, x), magnitude(b, y));
  return b.select(b.op("xor", x.negative, y.negative), b.op("neg", size), size);
}

/** The exponent of a constant power of two. */
function exponentOf({ lo, hi }: Big): number | undefined {
  return lo === hi && lo > ZERO && (lo & (lo - ONE)) === ZERO ? bitLength(lo) - 1 : undefined;
}

export function divide(cx: Context, op: "div" | "rem", dividend: Big, divisor: Big): Big {
  const { b } = cx;
  const places = dividend.lo >= ZERO ? exponentOf(divisor) : undefined;
  // So `x % 2n ** 64n` wraps as a mask does.
  if (places !== undefined)
    return op === "rem"
      ? wrap(cx, "unsigned", places, dividend)
      : shift(cx, "shr", dividend, bigOfConstant(cx, BigInt(places)));
  const [x, y] = [held(cx, dividend), held(cx, divisor)];
  const isZero = y.lo > ZERO || y.hi < ZERO ? FALSE : b.op("eq", y.bits, 0);
  cx.check(isZero, { code: "OVERFLOW", parts: ["a BigInt was divided by 0n. Test the divisor first."] });
  const quotient = quotientBits(b, x, y);
  const bits = op === "div" ? quotient : b.op("sub", x.bits, b.op("mul", quotient, y.bits));
  return newBig(cx, bits, BOUNDS_OF[op](x, y), () => ({
    negative: op === "div" ? isNegativeProduct(b, x, y, bits) : all(b, x.negative, b.op("ne", bits, 0)),
    overflow: FALSE,
  }));
}

/** Square and multiply. A square that overflows counts only if it is used. */
function powerInLoop(cx: Context, base: Big, exponent: Value): Big {
  const { b } = cx;
  const bounds = base.lo >= ZERO ? { ...UNBOUNDED, lo: ZERO } : UNBOUNDED;
  const variableOf = (first: Big): { get(): Big; set(value: Big): void } => {
    const parts = typesOfBig(bounds).map((type) => b.variable(type));
    const set = (value: Big): void => {
      for (const [at, part] of flattenBig(value, bounds).entries()) b.set(parts[at]!, part);
    };
    const get = (): Big => {
      const values = parts.map((part) => b.get(part));
      return rebuildBig(cx, bounds, () => values.shift()!);
    };
    set(first);
    return { get, set };
  };
  const [product, square, rest] = [variableOf(bigOfConstant(cx, ONE)), variableOf(base), b.variable("b64")];
  b.set(rest, exponent);
  b.loop((done) => {
    const [sofar, factor, left] = [product.get(), square.get(), b.get(rest)];
    b.if(b.op("eq", left, 0), () => b.exit(done));
    const [isUsed, next] = [b.op("ne", b.op("and", left, 1), 0), multiply(cx, sofar, factor)];
    const chosen = (part: Part): Value => b.select(isUsed, next[part], sofar[part]);
    product.set({ ...next, bits: chosen("bits"), negative: chosen("negative"), overflow: chosen("overflow") });
    square.set(multiply(cx, factor, factor));
    b.set(rest, shiftRightUnsigned(b, left, constant("b64", 1)));
  });
  return product.get();
}

const MAX_UNROLLED_EXPONENT = 64;

export function power(cx: Context, base: Big, given: Big): Big {
  const exponent = held(cx, given);
  const message = "a BigInt was raised to a negative power, which has no whole result. Test the exponent first.";
  cx.check(exponent.negative, { code: "OVERFLOW", parts: [message] });
  const one = bigOfConstant(cx, ONE);
  if (exponentOf(base) === 1) return shiftOneWay(cx, "shl", one, { ...exponent, ...clamped(exponent, UINT64) });
  const { lo, hi } = exponent;
  if (lo !== hi || lo > MAX_UNROLLED_EXPONENT) return powerInLoop(cx, base, exponent.bits);
  return lo > ZERO ? bySquaring(base, Number(lo), (x, y) => multiply(cx, x, y)) : one;
}

/** Any wider mask does the same to a value that is held. */
const MAX_WIDTH = 256;

/** `BigInt.asIntN` and `BigInt.asUintN`. */
export function wrap(cx: Context, kind: "signed" | "unsigned", width: number, x: Big): Big {
  const { b } = cx;
  if (kind === "unsigned" || width === 0)
    return bitwise(cx, "and", x, bigOfConstant(cx, powerOfTwo(Math.min(width, MAX_WIDTH)) - ONE));
  const bounds = signedBounds(Math.min(width, MAX_WIDTH));
  if (isWithin(x, bounds)) return x;
  const spare = Math.max(64 - width, 0);
  return newBig(cx, b.op("shr", b.op("shl", x.bits, spare), spare), bounds, () => x);
}

export type Comparison = "eq" | "lt" | "le";

function outcomeByBounds(op: Comparison, x: Big, y: Big): Value | undefined {
  if (op === "eq") return x.hi < y.lo || y.hi < x.lo ? FALSE : undefined;
  if (x.hi < y.lo) return TRUE;
  return y.hi < x.lo ? FALSE : undefined;
}

export function compare(cx: Context, op: Comparison, left: Big, right: Big): Value {
  const { b } = cx;
  const early = outcomeByBounds(op, left, right);
  if (early) return early;
  // A constant past 64 bits is no fault, since the bounds of what is held then decide.
  const isBeyond = ({ lo, hi }: Big): boolean => lo > HELD.hi || hi < HELD.lo;
  const x = isBeyond(left) && !isBeyond(right) ? left : held(cx, left);
  const y = isBeyond(right) ? right : held(cx, right);
  const late = outcomeByBounds(op, x, y);
  if (late) return late;
  if (isWithin(x, INT64) && isWithin(y, INT64)) return b.op(op, x.bits, y.bits);
  const signsDiffer = b.op("xor", x.negative, y.negative);
  if (op === "eq") return all(b, b.op("eq", x.bits, y.bits), b.op("not", signsDiffer));
  return b.select(signsDiffer, x.negative, b.op(op, b.op("xor", x.bits, SIGN_BIT), b.op("xor", y.bits, SIGN_BIT)));
}
