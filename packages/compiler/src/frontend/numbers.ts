/** JavaScript's conversions between kinds of value, as IR. */
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import type { RealType, Value } from "../ir/types.ts";
import { isNonZero } from "./bigints.ts";
import type { Context } from "./context.ts";
import { pick } from "./flow.ts";
import { isNegativeZero, negativeZeroOf, roundQuotient } from "./integer-arithmetic.ts";
import { picks } from "./join-types.ts";
import { toInteger } from "./speculation.ts";
import {
  DOUBLE,
  describe,
  highestRank,
  isBigInt,
  isKnownNumber,
  isNullish,
  isNumeric,
  isString,
  known,
  type Numeric,
  type Rank,
  type Real,
  rankOf,
  real,
  type Union,
  type Val,
  WHOLE,
  type Whole,
} from "./values.ts";

/** Any integer of the IR as a whole number. */
export function whole(cx: Context, value: Value): Numeric {
  return value.kind === "constant" ? known(value.value) : { kind: "whole", value: cx.b.convert(value, "i64") };
}

function unionToNumber(cx: Context, union: Union): Numeric {
  const { selector, options } = union;
  const numbers = options.map((option) => (isNullish(option) ? known(0) : numeric(cx, option)));
  const number = pick(cx, numbers, (at) => picks(cx, selector, at)) as Numeric;
  const isUndefined = (option: Val): boolean => option.kind === "known" && option.value === undefined;
  if (!options.some(isUndefined)) return number;
  const when = someOption(cx, union, (option) => (isUndefined(option) ? TRUE : FALSE));
  const rank = rankOf(number);
  if (rank !== WHOLE) return real(cx.b.select(when, Number.NaN, toReal(cx, number, cx.typeOf(rank))), rank);
  const message = "a whole number was used while it was undefined. Give it a value on every path.";
  return {
    ...toWhole(cx, number),
    unless: { when, real: constant(cx.real, Number.NaN), code: "UNINITIALIZED", message },
  };
}

/** JavaScript's ToNumber, for what a kernel may use as a number. */
export function numeric(cx: Context, val: Val): Numeric {
  if (isNumeric(val)) return val;
  if (val.kind === "bool") return whole(cx, cx.b.select(val.value, constant("i32", 1), 0));
  if (val.kind === "known" && typeof val.value === "boolean") return known(Number(val.value));
  if (val.kind === "union") return unionToNumber(cx, val);
  if (isString(val)) cx.fail("A kernel has no strings as values; they may only be printed or thrown. Use a number.");
  if (isBigInt(val)) {
    cx.fail(
      "A number is needed here, but this is a BigInt. JavaScript does not mix the two: convert it with `Number(x)`. " +
        "To choose between BigInts, write `a < b ? a : b`.",
    );
  }
  const [own] = val.kind === "struct" && !val.tuple ? val.fields.keys() : [];
  const field = val.kind === "reference" ? val.layout.fields[0]!.name : own;
  const isArray = val.kind === "memory" || val.kind === "struct";
  const advice = field
    ? ` Use one of its fields: write \`.${field}\`, or destructure \`{ ${field} }\`.`
    : isArray
      ? " Use one of its elements."
      : "";
  return cx.fail(`A number is needed here, but this is ${describe(val)}.${advice}`);
}

/** A number whose rank is whole, with no exception left: it faults where it has one. */
export function toWhole(cx: Context, number: Numeric): Whole {
  if (isKnownNumber(number))
    return { kind: "whole", value: constant("i64", number.value), negativeZero: negativeZeroOf(number), outer: true };
  const whole = number as Whole;
  if (!whole.unless) return whole;
  const { unless, ...ordinary } = whole;
  cx.check(unless.when, { code: unless.code, parts: [unless.message] });
  return ordinary;
}

/** The number, rounded once to that type. */
export function toReal(cx: Context, val: Val, type: RealType = cx.real): Value {
  const { b } = cx;
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return constant(type, number.value);
    case "real":
      return b.convert(number.value, type);
    case "quotient": {
      const double = cx.typeOf(DOUBLE);
      return b.convert(b.op("div", toReal(cx, number.top, double), toReal(cx, number.bottom, double)), type);
    }
    case "whole": {
      const { value, unless } = number;
      const converted = b.select(isNegativeZero(cx, number), -0, b.convert(value, type));
      return unless ? b.select(unless.when, b.convert(unless.real, type), converted) : converted;
    }
  }
}

/** An `f32` that rounds to 16 bits as the number itself does. */
export function toHalfOperand(cx: Context, val: Val): Value {
  const x = toOwnReal(cx, numeric(cx, val));
  return x.type === "f32" ? x : cx.b.compute("toOddF32", "f32", [x]);
}

/** Brings numbers to their highest rank, at least `least`, and applies an operation there. */
export function onReals(
  cx: Context,
  numbers: readonly Numeric[],
  least: Rank,
  operation: (...operands: Value[]) => Value,
): Real {
  const rank = highestRank(numbers, least);
  return real(operation(...numbers.map((number) => toReal(cx, number, cx.typeOf(rank)))), rank);
}

/** The number as a real of a type that loses nothing of it. */
export function toOwnReal(cx: Context, number: Numeric): Value {
  return onReals(cx, [number], DOUBLE, (x) => x).value;
}

/** JavaScript's ToInt32. */
export function toInt32(cx: Context, val: Val): Value {
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return constant("i32", number.value | 0);
    case "real":
      return toInteger(cx, number, "i32", (x) => cx.b.compute("toInt32", "i32", [x]));
    case "quotient":
      return toInt32(cx, roundQuotient(cx, number, "trunc"));
    case "whole": {
      const { value, unless } = number;
      return cx.b.convert(unless ? cx.b.select(unless.when, 0, value) : value, "i32");
    }
  }
}

/** What a `Uint8ClampedArray` stores, as an `i32`. */
export function toClampedByte(cx: Context, val: Val): Value {
  const { b } = cx;
  const given = numeric(cx, val);
  const number = given.kind === "quotient" ? roundQuotient(cx, given, "nearest") : given;
  const fromReal = (x: Value): Value => {
    const positive = b.select(b.op("lt", 0, x), x, 0);
    return b.convert(b.op("nearest", b.select(b.op("lt", positive, 255), positive, 255)), "i32");
  };
  if (number.kind === "known") return constant("i32", Uint8ClampedArray.of(number.value)[0]!);
  if (number.kind === "real") return fromReal(number.value);
  const byte = b.convert(b.op("min", b.op("max", number.value, 0), 255), "i32");
  return number.unless ? b.select(number.unless.when, fromReal(number.unless.real), byte) : byte;
}

/** JavaScript's ToBoolean. */
export function truth(cx: Context, val: Val): Value {
  const { b } = cx;
  switch (val.kind) {
    case "known":
      return val.value ? TRUE : FALSE;
    case "bool":
      return val.value;
    case "real":
      return b.op("lt", 0, b.op("abs", val.value));
    case "bigint":
      return isNonZero(cx, val);
    case "quotient":
      return b.op("ne", val.top.value, 0);
    case "whole": {
      const nonZero = b.op("ne", val.value, 0);
      return val.unless ? b.select(val.unless.when, truth(cx, real(val.unless.real)), nonZero) : nonZero;
    }
    case "union":
      return someOption(cx, val, (option) => truth(cx, option));
    default:
      return TRUE;
  }
}

/** Whether `test` holds for the value, or for the option that a union chose. */
export function someOption(cx: Context, val: Val, test: (option: Val) => Value): Value {
  if (val.kind !== "union") return test(val);
  return val.options
    .map((option, at) => cx.b.op("and", picks(cx, val.selector, at), test(option)))
    .reduce((a, b) => cx.b.op("or", a, b));
}
