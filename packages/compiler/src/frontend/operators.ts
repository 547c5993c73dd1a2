/** JavaScript's operators, under the rules for whole and real numbers. */

import type { BinaryOperator } from "acorn";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import { positionKey, type Value } from "../ir/types.ts";
import { MAX_WHOLE } from "../limits.ts";
import { bySquaring, realPower } from "../math/strength.ts";
import { bigIntIn, bigIntOperator, equalsBigInt } from "./bigints.ts";
import type { Context } from "./context.ts";
import { combine, opposite, remainder, roundQuotient } from "./integer-arithmetic.ts";
import { newTable } from "./memory.ts";
import { numeric, onReals, someOption, toInt32, toReal, toWhole, truth, whole } from "./numbers.ts";
import { shareOrigin } from "./objects.ts";
import { hasProperty, instanceOf } from "./properties.ts";
import { areSame } from "./references.ts";
import { speculate } from "./speculation.ts";
import {
  type BigIntVal,
  bool,
  DOUBLE,
  FROZEN_ORIGINS,
  holdsBigInt,
  isBigInt,
  isBoolean,
  isKnownNumber,
  isNullish,
  isNumeric,
  isString,
  type Known,
  known,
  type Memory,
  type Numeric,
  REAL,
  type Real,
  rankOf,
  real,
  type Struct,
  type Val,
  WHOLE,
  type Whole,
} from "./values.ts";

const FOLDS: Partial<Record<BinaryOperator, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
};

/** The result of folding, which stays real if an operand was made so. */
export function folded(value: number, operands: readonly Known<number>[]): Known<number> {
  return operands.some((operand) => operand.real) ? { kind: "known", value, real: true } : known(value);
}

export function areWhole(...numbers: readonly Numeric[]): boolean {
  return numbers.every((number) => rankOf(number) === WHOLE);
}

/** Whether whole arithmetic here may pass 2^53, and is to round as JavaScript's does. */
function rounds(cx: Context): boolean {
  return cx.state.rules.rounded?.has(positionKey(cx.b.at)) === true;
}

function wholeArithmetic(cx: Context, op: "add" | "sub" | "mul", x: Whole, y: Whole): Whole {
  const outer = x.outer && y.outer;
  if (outer) cx.state.outerArithmetic.add(positionKey(cx.b.at));
  return { ...combine(cx, op, x, y), outer };
}

/** JavaScript rounds each product. In an f64 kernel only a fence tells these from products that may be fused. */
function unfused(cx: Context, number: Real): Real {
  const needsFence = number.rank !== REAL && cx.real === "f64" && !cx.state.rules.library;
  return needsFence ? real(cx.b.op("fence", number.value), number.rank) : number;
}

const MAX_POWERS = 4096;

/**
 * A constant to a whole power, from a table of all that are not 0 or infinite. That is quicker than a logarithm, and
 * has the engine's own last bits, which JavaScript leaves open.
 */
function tabulatedPower(cx: Context, base: Known<number>, exponent: Whole): Numeric | undefined {
  const { b, state } = cx;
  const most = Math.ceil(1076 / Math.abs(Math.log2(base.value)));
  if (rankOf(base) > DOUBLE || exponent.unless || !(most > 0 && 2 * most < MAX_POWERS)) return undefined;
  const name = `${base.value} ** k`;
  const powers = (): number[] => Array.from({ length: 2 * most + 1 }, (_, at) => base.value ** (at - most));
  if (!state.imports.has(name)) state.imports.set(name, newTable(cx, name, "f64", powers()));
  const index = b.op("add", b.op("min", b.op("max", exponent.value, -most), most), most);
  return real(b.load((state.imports.get(name) as Memory).array, index), DOUBLE);
}

function power(cx: Context, base: Numeric, exponent: Numeric): Numeric {
  const n = isKnownNumber(exponent) ? exponent.value : Number.NaN;
  if (n >= 0 && areWhole(base, exponent) && !rounds(cx))
    return n === 0 ? known(1) : bySquaring(toWhole(cx, base), n, (x, y) => wholeArithmetic(cx, "mul", x, y));
  const tabulated = isKnownNumber(base) && exponent.kind === "whole" && tabulatedPower(cx, base, exponent);
  if (tabulated) return tabulated;
  const isReal = cx.state.rules.library || [base, exponent].some((number) => rankOf(number) === REAL);
  const unsigned = exponent.kind === "whole" ? { ...exponent, negativeZero: undefined } : exponent;
  const result = onReals(cx, [base, unsigned], DOUBLE, (x, y) => realPower(cx.b, x, y, isReal));
  return unfused(cx, result);
}

/** Dividing by a power of two rounds nothing, so such a remainder needs no long division. */
function realRemainder({ b }: Context, x: Value, y: Value): Value {
  const size = y.kind === "constant" ? Math.abs(y.value) : 0;
  const isPowerOfTwo = size >= 1 && size <= MAX_WHOLE && 2 ** Math.round(Math.log2(size)) === size;
  if (!isPowerOfTwo) return b.math("fmod", x, y);
  const rest = b.op("sub", x, b.op("mul", b.op("trunc", b.op("mul", x, 1 / size)), size));
  // A zero has the dividend's sign.
  return b.select(b.op("eq", rest, 0), b.op("mul", x, 0), rest);
}

const ARITHMETIC = { "+": "add", "-": "sub", "*": "mul", "/": "div" } as const;

function arithmetic(cx: Context, op: "+" | "-" | "*" | "/" | "%" | "**", left: Numeric, right: Numeric): Numeric {
  if (isKnownNumber(left) && isKnownNumber(right)) return folded(FOLDS[op]!(left.value, right.value), [left, right]);
  if (op === "**") return power(cx, left, right);
  if (!areWhole(left, right) || (op !== "/" && op !== "%" && rounds(cx))) {
    const result = onReals(cx, [left, right], DOUBLE, (x, y) =>
      op === "%" ? realRemainder(cx, x, y) : cx.b.op(ARITHMETIC[op], x, y),
    );
    if (op === "/" || op === "%") return result;
    return speculate(cx, ARITHMETIC[op], [left, right], op === "*" ? unfused(cx, result) : result);
  }
  const [x, y] = [toWhole(cx, left), toWhole(cx, right)];
  if (op === "/") return { kind: "quotient", top: x, bottom: y };
  return op === "%" ? remainder(cx, x, y) : wholeArithmetic(cx, ARITHMETIC[op], x, y);
}

function order(cx: Context, op: "eq" | "lt" | "le", left: Numeric, right: Numeric): Value {
  const compare = (x: Value, y: Value): Value => cx.b.op(op, x, y);
  if (isKnownNumber(left) && isKnownNumber(right))
    return compare(constant("f64", left.value), constant("f64", right.value));
  // Against a whole number, a fraction can be rounded without changing the outcome, which keeps `i < n / 2` in integers.
  const exact = (number: Numeric, other: Numeric, rounding: "floor" | "ceil"): Numeric => {
    if (op === "eq" || !areWhole(other)) return number;
    if (number.kind === "known") return known(Math[rounding](number.value));
    return number.kind === "quotient" && number.bottom.value.kind === "constant"
      ? roundQuotient(cx, number, rounding)
      : number;
  };
  const [x, y] = [
    exact(left, right, op === "lt" ? "floor" : "ceil"),
    exact(right, left, op === "lt" ? "ceil" : "floor"),
  ];
  if (!areWhole(x, y)) return onReals(cx, [x, y], DOUBLE, compare).value;
  const plain = (number: Numeric): Value => (number.kind === "whole" ? number : toWhole(cx, number)).value;
  const whens = [x, y].flatMap((number) => (number.kind === "whole" && number.unless ? [number.unless.when] : []));
  if (whens.length === 0) return compare(plain(x), plain(y));
  const exceptional = whens.reduce((a, b) => cx.b.op("or", a, b));
  return cx.b.select(exceptional, compare(toReal(cx, x), toReal(cx, y)), compare(plain(x), plain(y)));
}

function mayBeSame(a: Struct, b: Struct): boolean {
  const isCopy = (struct: Struct): boolean => !struct.origins.has(struct.key) && struct.origins !== FROZEN_ORIGINS;
  return (isCopy(a) || isCopy(b)) && shareOrigin(a, b);
}

function equal(cx: Context, left: Val, right: Val, loose: boolean): Value {
  if (left.kind === "union") return someOption(cx, left, (option) => equal(cx, option, right, loose));
  if (right.kind === "union") return equal(cx, right, left, loose);
  if (isBigInt(left) || isBigInt(right)) return equalsBigInt(cx, left, right, loose);
  if (isBoolean(left) && isBoolean(right)) return cx.b.op("not", cx.b.op("xor", truth(cx, left), truth(cx, right)));
  const counts = (val: Val): boolean => isNumeric(val) || (loose && !isNullish(val));
  if (counts(left) && counts(right) && (isNumeric(left) || isNumeric(right) || isBoolean(left) || isBoolean(right))) {
    return order(cx, "eq", numeric(cx, left), numeric(cx, right));
  }
  if (loose && isNullish(left) && isNullish(right)) return TRUE;
  if (left.kind === "known" && right.kind === "known") return left.value === right.value ? TRUE : FALSE;
  if (left === right && left.kind !== "text") return TRUE;
  const same = left.kind === "reference" && right.kind === "reference" ? areSame(cx, left, right) : FALSE;
  if (same !== undefined && same !== FALSE) return same;
  const isParameter = (val: Val): boolean =>
    val.kind === "memory" && (val.array.space === "global" || val.view !== undefined);
  const unknowable =
    same === undefined ||
    (isString(left) && isString(right)) ||
    (isParameter(left) && isParameter(right)) ||
    (left.kind === "struct" && right.kind === "struct" && mayBeSame(left, right));
  return unknowable ? cx.fail("A kernel cannot tell whether these two are the same. Compare numbers instead.") : FALSE;
}

function bitwise(cx: Context, op: "&" | "|" | "^" | "<<" | ">>" | ">>>", left: Val, right: Val): Numeric {
  const { b } = cx;
  // `seed | 0` is a common default for an argument that was not given.
  const [x, y] = [left, right].map((val) => toInt32(cx, isNullish(val) ? known(0) : val)) as [Value, Value];
  if (op === "&" || op === "|" || op === "^")
    return whole(cx, b.op(op === "&" ? "and" : op === "|" ? "or" : "xor", x, y));
  const type = op === ">>>" ? "u32" : "i32";
  return whole(cx, b.op(op === "<<" ? "shl" : "shr", b.convert(x, type), b.convert(b.op("and", y, 31), type)));
}

export function binary(cx: Context, op: BinaryOperator, left: Val, right: Val): Val {
  if (op === "+" && (isString(left) || isString(right))) return concatenate([left, right]);
  const ofBigInts = (holdsBigInt(left) || holdsBigInt(right)) && bigIntOperator(cx, op, left, right);
  if (ofBigInts) return ofBigInts;
  switch (op) {
    case "==":
    case "===":
      return bool(equal(cx, left, right, op === "=="));
    case "!=":
    case "!==":
      return bool(cx.b.op("not", equal(cx, left, right, op === "!=")));
    case "<":
    case "<=":
      return bool(order(cx, op === "<" ? "lt" : "le", numeric(cx, left), numeric(cx, right)));
    case ">":
    case ">=":
      return binary(cx, op === ">" ? "<" : "<=", right, left);
    case "&":
    case "|":
    case "^":
    case "<<":
    case ">>":
    case ">>>":
      return bitwise(cx, op, left, right);
    case "in":
      return hasProperty(cx, left, right);
    case "instanceof":
      return instanceOf(cx, left, right);
    default:
      return arithmetic(cx, op, numeric(cx, left), numeric(cx, right));
  }
}

export function concatenate(vals: readonly Val[]): Val {
  const parts = vals.flatMap((val) => (val.kind === "text" ? val.parts : [val]));
  return parts.every((part) => part.kind === "known")
    ? known(parts.map(({ value }) => String(value)).join(""))
    : { kind: "text", parts };
}

/** JavaScript's ToNumeric. */
export function numberOrBigInt(cx: Context, val: Val): Numeric | BigIntVal {
  return holdsBigInt(val) ? bigIntIn(cx, val) : numeric(cx, val);
}

/** The constant as a number, or as a BigInt if the other operand is one. */
export function constantLike(other: Val, value: number): Known {
  return known(holdsBigInt(other) ? BigInt(value) : value);
}

export function negate(cx: Context, val: Val): Val {
  if (holdsBigInt(val)) return binary(cx, "-", constantLike(val, 0), val);
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return folded(-number.value, [number]);
    case "quotient":
      return { ...number, top: opposite(cx, number.top) };
    case "real":
      return real(cx.b.op("neg", number.value), number.rank);
    case "whole":
      return opposite(cx, toWhole(cx, number));
  }
}
