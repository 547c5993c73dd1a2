/** The bounds that the methods of arrays take. Unlike an index, any number will do. */
import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { roundQuotient } from "./integer-arithmetic.ts";
import { numeric, toWhole, whole } from "./numbers.ts";
import type { Numeric, Val } from "./values.ts";

/** Beyond every length, and small enough that sums of such bounds are exact. */
const FAR = 2 ** 50;

/** JavaScript's ToIntegerOrInfinity, with `FAR` for an infinity. */
function truncated(cx: Context, number: Numeric): Value {
  const { b } = cx;
  const fromReal = (x: Value): Value =>
    b.convert(b.select(b.op("eq", x, x), b.op("min", b.op("max", x, -FAR), FAR), 0), "i64");
  switch (number.kind) {
    case "known":
      return constant("i64", Math.min(Math.max(Math.trunc(number.value) || 0, -FAR), FAR));
    case "real":
      return fromReal(number.value);
    case "quotient":
      return truncated(cx, roundQuotient(cx, number, "trunc"));
    case "whole":
      return number.unless ? b.select(number.unless.when, fromReal(number.unless.real), number.value) : number.value;
  }
}

/** A negative bound counts from the end. */
export function fromEnd({ b }: Context, bound: Value, length: Value): Value {
  return b.select(b.op("lt", bound, 0), b.op("add", bound, length), bound);
}

/** A bound as an `i64`, which is `byDefault` where it is undefined. */
export function toRelativeIndex(cx: Context, bound: Val, byDefault: Value): Value {
  const convert = (option: Val): Value => {
    if (option.kind !== "known" || option.value !== undefined) return truncated(cx, numeric(cx, option));
    return byDefault;
  };
  if (bound.kind !== "union") return convert(bound);
  return toWhole(cx, dispatch(cx, bound, (option) => whole(cx, convert(option))) as Numeric).value;
}
