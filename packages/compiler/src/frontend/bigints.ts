/** BigInts as values of the language: their conversions, JavaScript's operators on them, and the global `BigInt`. */
import type { BinaryOperator } from "acorn";
import { FALSE, TRUE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { MAX_WHOLE } from "../limits.ts";
import { bySquaring } from "../math/strength.ts";
import { wordsOf } from "../sites.ts";
import {
  addOrSubtract,
  bigOfConstant,
  bitwise,
  type Comparison,
  compare,
  divide,
  held,
  multiply,
  newBig,
  power,
  shift,
  wrap,
} from "./bigint-arithmetic.ts";
import { bitLength, INT64, isWithin, ONE, SAFE, UINT64, UNBOUNDED, ZERO } from "./bigint-bounds.ts";
import type { Context } from "./context.ts";
import { dispatch, pick } from "./flow.ts";
import { picks } from "./join-types.ts";
import { numeric, someOption, toOwnReal, toWhole, whole } from "./numbers.ts";
import {
  type Big,
  type BigIntVal,
  type Builtin,
  bool,
  DOUBLE,
  describe,
  holdsBigInt,
  isBigInt,
  isBoolean,
  isKnownNumber,
  isNullish,
  isNumeric,
  known,
  type Numeric,
  rankOf,
  real,
  UNDEFINED,
  type Val,
  WHOLE,
} from "./values.ts";

/** The BigInt that a value must be. One that may be undefined faults where it is. */
export function bigIntIn(cx: Context, val: Val): BigIntVal {
  if (isBigInt(val)) return val;
  if (val.kind !== "union" || !val.options.every((option) => isBigInt(option) || isNullish(option))) {
    const advice =
      isNumeric(val) || val.kind === "union"
        ? " JavaScript does not mix the two: write `1n` for `1`, or convert with `BigInt(x)` or `Number(x)`."
        : "";
    return cx.fail(`A BigInt is needed here, but this is ${describe(val)}.${advice}`);
  }
  const isMissing = someOption(cx, val, (option) => (isNullish(option) ? TRUE : FALSE));
  const message = "a BigInt was used while it was undefined. Give it a value on every path.";
  cx.check(isMissing, { code: "UNINITIALIZED", parts: [message] });
  const options = val.options.map((option) => (isNullish(option) ? known(ZERO) : option));
  return pick(cx, options, (at) => picks(cx, val.selector, at)) as BigIntVal;
}

export function toBig(cx: Context, val: BigIntVal): Big {
  return val.kind === "known" ? bigOfConstant(cx, val.value) : val;
}

/** JavaScript's ToBigInt, which a store applies: it takes booleans, but no number. */
export function storedBigInt(cx: Context, val: Val): Big {
  return toBig(cx, isBoolean(val) ? fromNumber(cx, numeric(cx, val)) : bigIntIn(cx, val));
}

/** What an element or a scalar of that type stands for. */
export function bigIntOfBits(cx: Context, bits: Value, type: "i64" | "u64"): Big {
  return newBig(cx, bits, type === "i64" ? INT64 : UINT64);
}

/** The `b64` that has these two words. */
export function joinWords({ b }: Context, low: Value, high: Value): Value {
  return b.op("or", b.convert(b.convert(low, "u32"), "b64"), b.op("shl", b.convert(high, "b64"), 32));
}

/** The real has no fraction. If it is not finite, that counts as an overflow. */
function fromWholeReal(cx: Context, x: Value): Big {
  const { b } = cx;
  const wordOf = (number: Value): Value => b.compute("toInt32", "i32", [number]);
  const bits = joinWords(cx, wordOf(x), wordOf(b.op("floor", b.op("mul", x, 2 ** -32))));
  const fits = b.op("and", b.op("le", -(2 ** 63), x), b.op("lt", x, 2 ** 64));
  return newBig(cx, bits, UNBOUNDED, () => ({ negative: b.op("lt", x, 0), overflow: b.op("not", fits) }));
}

function fromNumber(cx: Context, number: Numeric): BigIntVal {
  const { b } = cx;
  if (isKnownNumber(number) && Number.isInteger(number.value)) return known(BigInt(number.value));
  if (rankOf(number) === WHOLE) return newBig(cx, b.convert(toWhole(cx, number).value, "b64"), SAFE);
  const x = toOwnReal(cx, number);
  const isWhole = b.op("and", b.op("eq", b.op("floor", x), x), b.op("lt", b.op("abs", x), Number.POSITIVE_INFINITY));
  const parts = ["`BigInt` was given ", { value: x.type as "f32" }, ", which is not a whole number. Round it first."];
  cx.check(b.op("not", isWhole), { code: "OVERFLOW", parts }, () => wordsOf(b, x));
  return fromWholeReal(cx, x);
}

/** `Number(b)`. Past 2^53 it rounds, so it is a whole number only where its bounds show that it cannot. */
export function numberOfBigInt(cx: Context, val: BigIntVal): Numeric {
  const { b } = cx;
  if (val.kind === "known") return known(Number(val.value));
  const x = held(cx, val);
  if (isWithin(x, SAFE)) return whole(cx, x.bits);
  const upper = b.op("shr", x.bits, 32);
  const wordOf = (bits: Value, type: "i32" | "u32"): Value => b.convert(b.convert(bits, type), "i64");
  const high = b.select(isWithin(x, INT64) ? TRUE : x.negative, wordOf(upper, "i32"), wordOf(upper, "u32"));
  // The product is exact, so only the sum rounds.
  const sum = b.op("add", b.op("mul", b.convert(high, "f64"), 2 ** 32), b.convert(wordOf(x.bits, "u32"), "f64"));
  return { ...real(sum, DOUBLE), bigint: x };
}

/** An index that is a BigInt, or was made from one, as an integer. Its exception is to be past 2^53. */
export function indexOfBigInt(cx: Context, val: Val): Val {
  const { b } = cx;
  const number = isBigInt(val) ? numberOfBigInt(cx, val) : val;
  if (number.kind !== "real" || !number.bigint) return number;
  const { bigint } = number;
  const isBelow = (x: Big, y: Big): Value => compare(cx, "lt", x, y);
  const when = b.op("or", isBelow(bigint, bigOfConstant(cx, SAFE.lo)), isBelow(bigOfConstant(cx, SAFE.hi), bigint));
  const value = b.convert(b.select(when, MAX_WHOLE, bigint.bits), "i64");
  // It is only ever shown, in the message of the fault.
  const rough = b.convert(bigint.bits, cx.real);
  const shown = b.select(b.op("xor", bigint.negative, b.op("lt", bigint.bits, 0)), b.op("add", rough, 2 ** 64), rough);
  return { kind: "whole", value, unless: { when, real: shown, code: "BOUNDS", message: "an index passed 2^53." } };
}

/** Exact, as JavaScript's is: the real is rounded in the direction that keeps the outcome, and compared as a BigInt. */
function compareWithReal(cx: Context, op: Comparison, big: Big, x: Value, isRealFirst: boolean): Value {
  const { b } = cx;
  const rounded = b.op((op === "lt") === isRealFirst ? "floor" : "ceil", x);
  const { overflow: isBeyond, ...rest } = fromWholeReal(cx, rounded);
  const [own, other] = [held(cx, big), { ...rest, overflow: FALSE }];
  const inRange = isRealFirst ? compare(cx, op, other, own) : compare(cx, op, own, other);
  if (op === "eq") return b.select(isBeyond, FALSE, b.op("and", inRange, b.op("eq", rounded, x)));
  return b.select(isBeyond, isRealFirst ? b.op("lt", x, 0) : b.op("lt", 0, x), inRange);
}

/** One side is a BigInt, and the other that or what converts to a number. */
function order(cx: Context, op: Comparison, left: Val, right: Val): Value {
  const [x, y] = [left, right].map((val) => {
    if (isBigInt(val)) return val;
    const number = numeric(
      cx,
      val.kind === "known" && val.value === undefined ? known(Number.NaN) : isNullish(val) ? known(0) : val,
    );
    const isInteger = isKnownNumber(number)
      ? Number.isInteger(number.value)
      : number.kind === "whole" && !number.unless;
    return isInteger ? fromNumber(cx, number) : number;
  }) as [BigIntVal | Numeric, BigIntVal | Numeric];
  if (x.kind === "known" && y.kind === "known") {
    const holds = op === "eq" ? x.value === y.value : op === "lt" ? x.value < y.value : x.value <= y.value;
    return holds ? TRUE : FALSE;
  }
  if (!isBigInt(x)) return compareWithReal(cx, op, toBig(cx, y as BigIntVal), toOwnReal(cx, x), true);
  if (!isBigInt(y)) return compareWithReal(cx, op, toBig(cx, x), toOwnReal(cx, y), false);
  return compare(cx, op, toBig(cx, x), toBig(cx, y));
}

/** One side is a BigInt, and neither is a union. */
export function equalsBigInt(cx: Context, left: Val, right: Val, loose: boolean): Value {
  const counts = (val: Val): boolean => isBigInt(val) || (loose && (isNumeric(val) || isBoolean(val)));
  return counts(left) && counts(right) ? order(cx, "eq", left, right) : FALSE;
}

export function isNonZero(cx: Context, x: Big): Value {
  return cx.b.op("not", compare(cx, "eq", x, bigOfConstant(cx, ZERO)));
}

/** A constant may be of any size up to this, as a mask or a modulus often passes 64 bits. */
const MAX_FOLDED_BITS = 4096;

function foldShift(value: bigint, left: bigint): bigint | undefined {
  return left > MAX_FOLDED_BITS ? undefined : value << left;
}

function foldPower(base: bigint, exponent: bigint): bigint | undefined {
  if (exponent < ZERO || bitLength(base) * Number(exponent) > MAX_FOLDED_BITS) return undefined;
  return exponent === ZERO ? ONE : bySquaring(base, Number(exponent), (a, b) => a * b);
}

interface OperatorRow {
  /** Undefined where JavaScript would throw, or the result would be very long. */
  fold(a: bigint, b: bigint): bigint | undefined;
  lower(cx: Context, x: Big, y: Big): Big;
}

const OPERATORS: Partial<Record<BinaryOperator, OperatorRow>> = {
  "+": { fold: (a, b) => a + b, lower: (cx, x, y) => addOrSubtract(cx, "add", x, y) },
  "-": { fold: (a, b) => a - b, lower: (cx, x, y) => addOrSubtract(cx, "sub", x, y) },
  "*": { fold: (a, b) => a * b, lower: multiply },
  "/": { fold: (a, b) => (b ? a / b : undefined), lower: (cx, x, y) => divide(cx, "div", x, y) },
  "%": { fold: (a, b) => (b ? a % b : undefined), lower: (cx, x, y) => divide(cx, "rem", x, y) },
  "**": { fold: foldPower, lower: power },
  "&": { fold: (a, b) => a & b, lower: (cx, x, y) => bitwise(cx, "and", x, y) },
  "|": { fold: (a, b) => a | b, lower: (cx, x, y) => bitwise(cx, "or", x, y) },
  "^": { fold: (a, b) => a ^ b, lower: (cx, x, y) => bitwise(cx, "xor", x, y) },
  "<<": { fold: foldShift, lower: (cx, x, y) => shift(cx, "shl", x, y) },
  ">>": { fold: (a, b) => foldShift(a, -b), lower: (cx, x, y) => shift(cx, "shr", x, y) },
};

/** An operator of which an operand may be a BigInt. Undefined for those that treat all kinds of value alike. */
export function bigIntOperator(cx: Context, op: BinaryOperator, left: Val, right: Val): Val | undefined {
  if (op === "<" || op === "<=") {
    const each = (val: Val, use: (option: Val) => Val): Val => (holdsBigInt(val) ? dispatch(cx, val, use) : use(val));
    return each(left, (x) => each(right, (y) => bool(order(cx, op === "<" ? "lt" : "le", x, y))));
  }
  if (op === ">>>") cx.fail("BigInts have no `>>>`. Write `BigInt.asUintN(64, x) >> n`.");
  const row = OPERATORS[op];
  if (!row) return undefined;
  const [x, y] = [bigIntIn(cx, left), bigIntIn(cx, right)];
  const folded = x.kind === "known" && y.kind === "known" ? row.fold(x.value, y.value) : undefined;
  if (folded !== undefined && bitLength(folded) <= MAX_FOLDED_BITS) return known(folded);
  return row.lower(cx, toBig(cx, x), toBig(cx, y));
}

function convertToBigInt(cx: Context, val: Val): Val {
  if (isBigInt(val)) return val;
  if (isNullish(val)) return bigIntIn(cx, val);
  if (val.kind !== "known" || typeof val.value !== "string") return fromNumber(cx, numeric(cx, val));
  try {
    return known(BigInt(val.value));
  } catch {
    return cx.fail(`\`BigInt\` cannot convert ${JSON.stringify(val.value)}, which is not a whole number.`);
  }
}

function wrapping(name: "asIntN" | "asUintN"): Builtin {
  const key = `BigInt.${name}`;
  const call = (cx: Context, [width = UNDEFINED, val = UNDEFINED]: readonly Val[]): Val => {
    if (!isKnownNumber(width) || !Number.isSafeInteger(width.value) || width.value < 0)
      cx.fail(
        `\`${key}\` takes a constant number of bits, and a BigInt. For any other, write a mask: \`x & ((1n << n) - 1n)\`.`,
      );
    const x = holdsBigInt(val) ? bigIntIn(cx, val) : storedBigInt(cx, val);
    if (x.kind === "known" && width.value <= MAX_FOLDED_BITS) return known(BigInt[name](width.value, x.value));
    return wrap(cx, name === "asIntN" ? "signed" : "unsigned", width.value, toBig(cx, x));
  };
  return { kind: "builtin", key, call };
}

/** These built-ins, by the JavaScript function that each stands for. */
export function bigIntBuiltins(): [unknown, Builtin][] {
  const statics = new Map([wrapping("asIntN"), wrapping("asUintN")].map((each) => [each.key, each]));
  const call = (cx: Context, [arg = UNDEFINED]: readonly Val[]): Val =>
    holdsBigInt(arg) ? dispatch(cx, arg, (option) => convertToBigInt(cx, option)) : convertToBigInt(cx, arg);
  return [
    [BigInt, { kind: "builtin", key: "BigInt", call, member: (_cx, name) => statics.get(`BigInt.${name}`) }],
    [BigInt.asIntN, statics.get("BigInt.asIntN")!],
    [BigInt.asUintN, statics.get("BigInt.asUintN")!],
  ];
}
