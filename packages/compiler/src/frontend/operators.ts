/** JavaScript's operators, under the rules for whole and real numbers. */
import type { BinaryOperator } from "acorn";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { MAX_WHOLE } from "../limits.ts";
import type { Context } from "./context.ts";
import { divide, numeric, roundQuotient, someOption, toInt32, toReal, toWhole, truth, whole } from "./numbers.ts";
import { shareOrigin } from "./objects.ts";
import {
  bool,
  FROZEN_ORIGINS,
  isBoolean,
  isKnownNumber,
  isNullish,
  isNumeric,
  isString,
  type Known,
  known,
  type Numeric,
  type Quotient,
  rankOf,
  real,
  type Struct,
  type Val,
  WHOLE,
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

function repeatedProduct(cx: Context, base: Value, exponent: number): Value {
  if (exponent <= 1) return exponent === 1 ? base : constant(base.type, 1);
  const half = repeatedProduct(cx, base, Math.floor(exponent / 2));
  const square = cx.b.op("mul", half, half);
  return exponent % 2 === 1 ? cx.b.op("mul", square, base) : square;
}

/** Up to this power, multiplying keeps within the error allowed to `Math.pow`. */
const MAX_MULTIPLIED_POWER = 4;

function power(cx: Context, base: Numeric, exponent: Numeric): Numeric {
  const { b } = cx;
  const n = isKnownNumber(exponent) ? exponent.value : Number.NaN;
  if (n >= 0 && areWhole(base, exponent)) return whole(cx, repeatedProduct(cx, toWhole(cx, base), n));
  const x = toReal(cx, base);
  if (Number.isInteger(n) && n >= 0 && n <= MAX_MULTIPLIED_POWER) return real(repeatedProduct(cx, x, n));
  if (n === -1) return real(b.op("div", 1, x));
  if (Math.abs(n) !== 0.5) return real(b.math("pow", x, toReal(cx, exponent)));
  // Unlike a square root, the power is 0 for -0 and Infinity for -Infinity.
  const root = b.op(
    "sqrt",
    b.select(b.op("eq", x, Number.NEGATIVE_INFINITY), Number.POSITIVE_INFINITY, b.op("add", x, 0)),
  );
  return real(n > 0 ? root : b.op("div", 1, root));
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
  if (isKnownNumber(left) && isKnownNumber(right)) {
    const result = folded(FOLDS[op]!(left.value, right.value), [left, right]);
    const isRatio = op === "/" && areWhole(left, right) && !areWhole(result) && right.value !== 0;
    return isRatio ? { ...result, ratio: [left.value, right.value] } : result;
  }
  if (op === "**") return power(cx, left, right);
  if (!areWhole(left, right)) {
    const [x, y] = [toReal(cx, left), toReal(cx, right)];
    return real(op === "%" ? realRemainder(cx, x, y) : cx.b.op(ARITHMETIC[op], x, y));
  }
  const quotient: Quotient = { kind: "quotient", top: toWhole(cx, left), bottom: toWhole(cx, right) };
  if (op === "/") return quotient;
  if (op !== "%") return whole(cx, cx.b.op(ARITHMETIC[op], quotient.top, quotient.bottom));
  return divide(cx, quotient, (divisor) => cx.b.op("rem", quotient.top, divisor), constant(cx.real, Number.NaN));
}

function order(cx: Context, op: "eq" | "lt" | "le", left: Numeric, right: Numeric): Value {
  const compare = (x: Value, y: Value): Value => cx.b.op(op, x, y);
  if (isKnownNumber(left) && isKnownNumber(right))
    return compare(constant("f64", left.value), constant("f64", right.value));
  // Against a whole number, a quotient can be rounded without changing the outcome, which keeps `i < n / 2` exact.
  const exact = (number: Numeric, other: Numeric, rounding: "floor" | "ceil"): Numeric =>
    op !== "eq" && number.kind === "quotient" && number.bottom.kind === "constant" && areWhole(other)
      ? roundQuotient(cx, number, rounding)
      : number;
  const [x, y] = [
    exact(left, right, op === "lt" ? "floor" : "ceil"),
    exact(right, left, op === "lt" ? "ceil" : "floor"),
  ];
  if (!areWhole(x, y)) return compare(toReal(cx, x), toReal(cx, y));
  const plain = (number: Numeric): Value => (number.kind === "whole" ? number.value : toWhole(cx, number));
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
  if (isBoolean(left) && isBoolean(right)) return cx.b.op("not", cx.b.op("xor", truth(cx, left), truth(cx, right)));
  const counts = (val: Val): boolean => isNumeric(val) || (loose && !isNullish(val));
  if (counts(left) && counts(right) && (isNumeric(left) || isNumeric(right) || isBoolean(left) || isBoolean(right))) {
    return order(cx, "eq", numeric(cx, left), numeric(cx, right));
  }
  if (loose && isNullish(left) && isNullish(right)) return TRUE;
  if (left.kind === "known" && right.kind === "known") return left.value === right.value ? TRUE : FALSE;
  if (left === right && left.kind !== "text") return TRUE;
  const isParameter = (val: Val): boolean => val.kind === "memory" && val.array.space === "global";
  const unknowable =
    (isString(left) && isString(right)) ||
    (isParameter(left) && isParameter(right)) ||
    (left.kind === "struct" && right.kind === "struct" && mayBeSame(left, right));
  return unknowable ? cx.fail("A kernel cannot tell whether these two are the same. Compare numbers instead.") : FALSE;
}

function bitwise(cx: Context, op: "&" | "|" | "^" | "<<" | ">>" | ">>>", left: Val, right: Val): Numeric {
  const { b } = cx;
  const [x, y] = [toInt32(cx, left), toInt32(cx, right)];
  if (op === "&" || op === "|" || op === "^")
    return whole(cx, b.op(op === "&" ? "and" : op === "|" ? "or" : "xor", x, y));
  const type = op === ">>>" ? "u32" : "i32";
  return whole(cx, b.op(op === "<<" ? "shl" : "shr", b.convert(x, type), b.convert(b.op("and", y, 31), type)));
}

export function binary(cx: Context, op: BinaryOperator, left: Val, right: Val): Val {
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
    case "instanceof":
      return cx.fail(`A kernel has no \`${op}\` operator. Pass a number that says which case this is.`);
    default:
      if (op === "+" && (isString(left) || isString(right))) return concatenate([left, right]);
      return arithmetic(cx, op, numeric(cx, left), numeric(cx, right));
  }
}

export function concatenate(vals: readonly Val[]): Val {
  const parts = vals.flatMap((val) => (val.kind === "text" ? val.parts : [val]));
  return parts.every((part) => part.kind === "known")
    ? known(parts.map(({ value }) => String(value)).join(""))
    : { kind: "text", parts };
}

export function negate(cx: Context, val: Val): Numeric {
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return { ...folded(-number.value, [number]), ratio: number.ratio && [-number.ratio[0], number.ratio[1]] };
    case "quotient":
      return { ...number, top: cx.b.op("neg", number.top), real: number.real && cx.b.op("neg", number.real) };
    case "real":
      return real(cx.b.op("neg", number.value));
    case "whole":
      return whole(cx, cx.b.op("neg", toWhole(cx, number)));
  }
}
