import { narrowQuotient, placesOf } from "../../passes/constant-division.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";

/**
 * A reciprocal made larger by this never gives a product below a whole quotient, nor one that reaches the next whole
 * number: a quotient of 32-bit integers that is not whole is at least 2^-32 of itself away from that.
 */
const JUST_ABOVE_ONE = 1 + 2 ** -40;

/** Near this double, neighbouring bit patterns are neighbouring whole numbers. */
const BIAS = 1.5 * 2 ** 52;
const BIAS_BITS = 0x4338 * 2 ** 48;

function wordQuotientOf(b: LaneBuilder, dividend: LaneValue, divisor: LaneValue): LaneValue {
  // V8's scalar conversion has a false dependence on its register, which would chain a loop's trips.
  const spread = b.target.jit ? b.splat(divisor, Math.max(dividend.lanes, divisor.lanes)) : divisor;
  const [x, y] = [b.convert(dividend, "f64"), b.convert(spread, "f64")];
  const real = divisor.lanes === 1 ? b.op("mul", x, b.op("div", JUST_ABOVE_ONE, y)) : b.op("div", x, y);
  return b.convert(real, dividend.type);
}

/** Whole numbers nearly always lie within 2^51, where doubles divide them exactly, and convert by an addition. */
function wideQuotientOf(b: LaneBuilder, dividend: LaneValue, divisor: LaneValue): LaneValue {
  const quotient = b.variable("i64", Math.max(dividend.lanes, divisor.lanes));
  const all = literal("bool", 1, quotient.lanes);
  const raised = b.op("or", b.op("add", dividend, 2 ** 51), b.op("add", divisor, 2 ** 51));
  const real = (whole: LaneValue): LaneValue =>
    whole.lanes === 1
      ? b.convert(whole, "f64")
      : b.op("sub", b.compute("bitcast", "f64", [b.op("add", whole, BIAS_BITS)]), BIAS);
  b.rarely(
    b.any(b.op("ne", b.op("and", raised, -(2 ** 52)), 0)),
    () => b.set(quotient, b.each(all, [dividend, divisor], (scalars) => b.compute("div", "i64", scalars))!),
    () => {
      const biased = b.op("add", b.op("trunc", b.op("div", real(dividend), real(divisor))), BIAS);
      b.set(quotient, b.op("sub", b.compute("bitcast", "i64", [biased]), BIAS_BITS));
    },
  );
  return b.get(quotient);
}

/**
 * Integer `div` or `rem`. No processor has them on vectors, but doubles divide 32-bit integers exactly. A finite
 * `bound` says that the dividend is from 0 to that.
 */
export function divide(
  b: LaneBuilder,
  op: "div" | "rem",
  dividend: LaneValue,
  divisor: LaneValue,
  bound = Number.POSITIVE_INFINITY,
): LaneValue {
  const { type } = dividend;
  const reduced = divisor.kind === "constant" ? narrowQuotient(b, dividend, divisor.value, bound) : undefined;
  if (!reduced && dividend.lanes === 1 && divisor.lanes === 1) return b.compute(op, type, [dividend, divisor]);
  const quotient = reduced ?? (type === "i64" ? wideQuotientOf : wordQuotientOf)(b, dividend, divisor);
  if (op === "div") return quotient;
  const places = divisor.kind === "constant" ? placesOf(divisor.value) : undefined;
  return b.op("sub", dividend, places === undefined ? b.op("mul", quotient, divisor) : b.op("shl", quotient, places));
}
