/**
 * Arithmetic on whole numbers, as integers. An integer has no -0, so the sign of a zero travels beside it as a `bool`,
 * which dead-code elimination removes unless the number goes on to become a real.
 */
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import type { Context } from "./context.ts";
import type { Numeric, Quotient, Whole } from "./values.ts";

/** Whether the number, if it is 0, is -0. Undefined where it never is. */
export function negativeZeroOf(number: Numeric): Value | undefined {
  if (number.kind === "known") return Object.is(number.value, -0) ? TRUE : undefined;
  return number.kind === "whole" ? number.negativeZero : undefined;
}

function signed(cx: Context, value: Value, negativeZero: () => Value): Whole {
  const sign = cx.state.rules.library ? FALSE : negativeZero();
  return { kind: "whole", value, negativeZero: sign.kind === "constant" && !sign.value ? undefined : sign };
}

export function isNegativeZero({ b }: Context, { value, negativeZero }: Whole): Value {
  return negativeZero ? b.op("and", negativeZero, b.op("eq", value, 0)) : FALSE;
}

function signBit(cx: Context, x: Whole): Value {
  return cx.b.op("or", cx.b.op("lt", x.value, 0), isNegativeZero(cx, x));
}

function signsDiffer(cx: Context, x: Whole, y: Whole): Value {
  return x.value === y.value ? FALSE : cx.b.op("xor", signBit(cx, x), signBit(cx, y));
}

function isPositiveConstant({ value }: Whole): boolean {
  return value.kind === "constant" && value.value > 0;
}

/** Given that the result is 0, whether it is -0. */
const ZERO_SIGNS = {
  add: (cx, x, y) => (y.negativeZero ? cx.b.op("and", isNegativeZero(cx, x), y.negativeZero) : FALSE),
  sub: (cx, x, y) => cx.b.op("and", isNegativeZero(cx, x), cx.b.op("not", y.negativeZero ?? FALSE)),
  mul: (cx, x, y) => {
    const other = isPositiveConstant(x) ? y : isPositiveConstant(y) ? x : undefined;
    return other ? (other.negativeZero ?? FALSE) : signsDiffer(cx, x, y);
  },
  min: (cx, x, y) => cx.b.op("or", isNegativeZero(cx, x), isNegativeZero(cx, y)),
  max: (cx, x, y) => (x.negativeZero || y.negativeZero ? cx.b.op("and", signBit(cx, x), signBit(cx, y)) : FALSE),
} satisfies Record<string, (cx: Context, x: Whole, y: Whole) => Value>;

export function combine(cx: Context, op: keyof typeof ZERO_SIGNS, x: Whole, y: Whole): Whole {
  return signed(cx, cx.b.op(op, x.value, y.value), () => ZERO_SIGNS[op](cx, x, y));
}

export function opposite(cx: Context, { value, negativeZero = FALSE, outer }: Whole): Whole {
  return { ...signed(cx, cx.b.op("neg", value), () => cx.b.op("not", negativeZero)), outer };
}

export function absolute(cx: Context, { value }: Whole): Whole {
  return { kind: "whole", value: cx.b.op("abs", value) };
}

/** A division or its remainder. For a divisor of zero, JavaScript's value is what `byZero` gives. */
function divide(cx: Context, bottom: Value, result: (divisor: Value) => Whole, byZero: () => Value): Whole {
  const when = cx.b.op("eq", bottom, 0);
  const whole = result(cx.b.select(when, 1, bottom));
  if (when.kind === "constant" && !when.value) return whole;
  const message = "a whole number was divided by zero, which has no whole result. Test the divisor first.";
  return { ...whole, unless: { when, real: byZero(), code: "OVERFLOW", message } };
}

export function remainder(cx: Context, top: Whole, bottom: Whole): Whole {
  const result = (divisor: Value): Whole => signed(cx, cx.b.op("rem", top.value, divisor), () => signBit(cx, top));
  return divide(cx, bottom.value, result, () => constant(cx.real, Number.NaN));
}

export type Rounding = "trunc" | "floor" | "ceil" | "round" | "nearest";

/** From this dividend on, JavaScript's division may round onto a half, and so decide a tie that is none. */
const TIES_FROM = 2 ** 52;

function roundedDivision({ b }: Context, top: Value, divisor: Value, rounding: Rounding): Value {
  const one = (condition: Value): Value => b.select(condition, constant("i64", 1), 0);
  const truncated = b.op("div", top, divisor);
  if (rounding === "trunc") return truncated;
  // What truncation dropped is `rest / size`.
  const remainder = b.op("rem", top, divisor);
  const rest = b.select(b.op("lt", divisor, 0), b.op("neg", remainder), remainder);
  if (rounding === "ceil") return b.op("add", truncated, one(b.op("lt", 0, rest)));
  const below = b.op("lt", rest, 0);
  const floor = b.op("sub", truncated, one(below));
  if (rounding === "floor") return floor;
  const size = b.op("abs", divisor);
  const down = b.op("add", rest, b.select(below, size, 0));
  const up = b.op("sub", size, down);
  const tieGoesUp = rounding === "round" ? TRUE : b.op("ne", b.op("and", b.convert(floor, "i32"), 1), 0);
  const goesUp = b.choose(
    b.op("lt", b.op("abs", top), TIES_FROM),
    "bool",
    () => b.select(tieGoesUp, b.op("le", up, down), b.op("lt", up, down)),
    () => {
      const [dividend, by, lower] = [top, divisor, floor].map((each) => b.convert(each, "f64"));
      const excess = b.op("sub", b.op("div", dividend!, by!), lower!);
      return b.select(tieGoesUp, b.op("le", 0.5, excess), b.op("lt", 0.5, excess));
    },
  );
  return b.op("add", floor, one(goesUp));
}

export function roundQuotient(cx: Context, { top, bottom }: Quotient, rounding: Rounding): Whole {
  const { b } = cx;
  const result = (divisor: Value): Whole =>
    signed(cx, roundedDivision(cx, top.value, divisor, rounding), () =>
      rounding === "floor" && isPositiveConstant(bottom) ? isNegativeZero(cx, top) : signsDiffer(cx, top, bottom),
    );
  return divide(cx, bottom.value, result, () => {
    const infinity = b.select(bottom.negativeZero ?? FALSE, constant(cx.real, -Infinity), Infinity);
    return b.op("mul", b.convert(top.value, cx.real), infinity);
  });
}
