import type { Value } from "../../ir/types.ts";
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

/** Division by an invariant: a multiplier and a shift that divide every number up to `bound` without overflow, if there are any. */
function smallMagic(divisor: number, bound: number): { multiplier: number; shift: number } | undefined {
  for (let shift = 0; shift < 31; shift++) {
    const multiplier = Math.ceil(2 ** shift / divisor);
    const isExact = (multiplier * divisor - 2 ** shift) * bound < 2 ** shift;
    if (isExact && multiplier * bound < 2 ** 31) return { multiplier, shift };
  }
  return undefined;
}

/** The exponent of a divisor that is a constant power of two, with a mask that a constant can hold. */
export function placesOf(divisor: Value): number | undefined {
  if (divisor.kind !== "constant" || !(divisor.value > 0 && divisor.value <= 2 ** 53)) return undefined;
  const places = Math.round(Math.log2(divisor.value));
  return 2 ** places === divisor.value ? places : undefined;
}

function quotientOf(b: LaneBuilder, dividend: LaneValue, divisor: LaneValue, bound: number): LaneValue {
  const magic = divisor.kind === "constant" && divisor.value > 0 && smallMagic(divisor.value, bound);
  if (magic) return b.op("shr", b.op("mul", dividend, magic.multiplier), magic.shift);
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
  const places = placesOf(divisor);
  if (places !== undefined) {
    // A shift rounds down, so a negative dividend is first raised.
    const isSigned = type !== "u32" && !Number.isFinite(bound);
    const bias = isSigned ? b.op("and", b.op("shr", dividend, type === "i64" ? 63 : 31), 2 ** places - 1) : 0;
    const quotient = b.op("shr", b.op("add", dividend, bias), places);
    return op === "div" ? quotient : b.op("sub", dividend, b.op("shl", quotient, places));
  }
  if (dividend.lanes === 1 && divisor.lanes === 1) return b.compute(op, type, [dividend, divisor]);
  const quotient = type === "i64" ? wideQuotientOf(b, dividend, divisor) : quotientOf(b, dividend, divisor, bound);
  return op === "div" ? quotient : b.op("sub", dividend, b.op("mul", quotient, divisor));
}
