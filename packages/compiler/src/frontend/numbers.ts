/** JavaScript's conversions between kinds of value, as IR. */
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import type { Context, RealType } from "./context.ts";
import { pick } from "./flow.ts";
import { picks } from "./shapes.ts";
import {
  describe,
  isKnownNumber,
  isNullish,
  isNumeric,
  isString,
  known,
  type Numeric,
  type Quotient,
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
  const nan = constant(cx.real, Number.NaN);
  if (number.kind === "quotient")
    return { kind: "quotient", top: cx.b.select(when, 0, number.top), bottom: cx.b.select(when, 0, number.bottom) };
  if (rankOf(number) !== WHOLE) return real(cx.b.select(when, nan, toReal(cx, number)));
  const message = "a whole number was used while it was undefined. Give it a value on every path.";
  return { kind: "whole", value: toWhole(cx, number), unless: { when, real: nan, code: "UNINITIALIZED", message } };
}

/** JavaScript's ToNumber, for what a kernel may use as a number. */
export function numeric(cx: Context, val: Val): Numeric {
  if (isNumeric(val)) return val;
  if (val.kind === "bool") return whole(cx, cx.b.select(val.value, constant("i32", 1), 0));
  if (val.kind === "known" && typeof val.value === "boolean") return known(Number(val.value));
  if (val.kind === "union") return unionToNumber(cx, val);
  if (isString(val)) cx.fail("A kernel has no strings as values; they may only be printed or thrown. Use a number.");
  const [field] = val.kind === "struct" && !val.tuple ? val.fields.keys() : [];
  const isArray = val.kind === "memory" || val.kind === "struct";
  const advice = field
    ? ` Use one of its fields: write \`.${field}\`, or destructure \`{ ${field} }\`.`
    : isArray
      ? " Use one of its elements."
      : "";
  return cx.fail(`A number is needed here, but this is ${describe(val)}.${advice}`);
}

/** The `i64` of a number whose rank is whole. It faults where the number has an exception. */
export function toWhole(cx: Context, number: Numeric): Value {
  if (isKnownNumber(number)) return constant("i64", number.value);
  const { value, unless } = number as Whole;
  if (unless) cx.check(unless.when, { code: unless.code, parts: [unless.message] });
  return value;
}

export function toReal(cx: Context, val: Val, type: RealType = cx.real): Value {
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return constant(type, number.value);
    case "real":
      return cx.b.convert(number.value, type);
    case "quotient": {
      const wider = type === "f64" ? type : cx.real;
      if (number.real?.type === wider) return cx.b.convert(number.real, type);
      return cx.b.convert(cx.b.op("div", cx.b.convert(number.top, wider), cx.b.convert(number.bottom, wider)), type);
    }
    case "whole": {
      const { value, unless } = number;
      const converted = cx.b.convert(value, type);
      return unless ? cx.b.select(unless.when, cx.b.convert(unless.real, type), converted) : converted;
    }
  }
}

function realToInt32({ b }: Context, x: Value): Value {
  const wrapped = (): Value => {
    // Both steps are exact. They leave NaN for NaN and the infinities, and those become 0.
    const rest = b.op("sub", x, b.op("mul", b.op("trunc", b.op("mul", x, 2 ** -32)), 2 ** 32));
    const size = b.op("trunc", b.op("abs", rest));
    const low = b.convert(b.select(b.op("lt", size, 2 ** 31), size, b.op("sub", size, 2 ** 32)), "i32");
    return b.select(b.op("eq", rest, rest), b.select(b.op("lt", rest, 0), b.op("neg", low), low), 0);
  };
  return b.choose(b.op("lt", b.op("abs", x), 2 ** 31), "i32", () => b.convert(x, "i32"), wrapped);
}

/** JavaScript's ToInt32. */
export function toInt32(cx: Context, val: Val): Value {
  const number = numeric(cx, val);
  switch (number.kind) {
    case "known":
      return constant("i32", number.value | 0);
    case "real":
      return realToInt32(cx, number.value);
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
  const fromReal = (x: Value): Value =>
    b.convert(b.op("nearest", b.select(b.op("lt", 0, x), b.select(b.op("lt", x, 255), x, 255), 0)), "i32");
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
    case "quotient":
      return b.op("ne", val.top, 0);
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

export type Rounding = "trunc" | "floor" | "ceil" | "round" | "nearest";

/** A division of whole numbers, or its remainder. For a divisor of zero, JavaScript's value is `top * byZero`. */
export function divide(
  cx: Context,
  { top, bottom }: Quotient,
  result: (divisor: Value) => Value,
  byZero: Value,
): Whole {
  const when = cx.b.op("eq", bottom, 0);
  const value = result(cx.b.select(when, 1, bottom));
  if (when.kind === "constant" && !when.value) return { kind: "whole", value };
  const message = "a whole number was divided by zero, which has no whole result. Test the divisor first.";
  return {
    kind: "whole",
    value,
    unless: { when, real: cx.b.op("mul", cx.b.convert(top, cx.real), byZero), code: "OVERFLOW", message },
  };
}

export function roundQuotient(cx: Context, quotient: Quotient, rounding: Rounding): Whole {
  const { b } = cx;
  const one = (condition: Value): Value => b.select(condition, constant("i64", 1), 0);
  const round = (divisor: Value): Value => {
    const truncated = b.op("div", quotient.top, divisor);
    if (rounding === "trunc") return truncated;
    // What truncation dropped is `rest / size`.
    const remainder = b.op("rem", quotient.top, divisor);
    const rest = b.select(b.op("lt", divisor, 0), b.op("neg", remainder), remainder);
    if (rounding === "ceil") return b.op("add", truncated, one(b.op("lt", 0, rest)));
    const below = b.op("lt", rest, 0);
    const floor = b.op("sub", truncated, one(below));
    if (rounding === "floor") return floor;
    const size = b.op("abs", divisor);
    const down = b.op("add", rest, b.select(below, size, 0));
    const up = b.op("sub", size, down);
    const tieGoesUp = rounding === "round" ? TRUE : b.op("ne", b.op("and", b.convert(floor, "i32"), 1), 0);
    return b.op("add", floor, one(b.select(tieGoesUp, b.op("le", up, down), b.op("lt", up, down))));
  };
  return divide(cx, quotient, round, constant(cx.real, Number.POSITIVE_INFINITY));
}
