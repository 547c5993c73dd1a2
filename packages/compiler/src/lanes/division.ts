import type { LaneBuilder } from "./builder.ts";
import type { LaneValue } from "./types.ts";

/**
 * A reciprocal made larger by this never gives a product below a whole quotient, nor one that reaches the next whole
 * number: a quotient of 32-bit integers that is not whole is at least 2^-32 of itself away from that.
 */
const JUST_ABOVE_ONE = 1 + 2 ** -40;

/** Integer `div` or `rem`. No processor has them on vectors, but doubles divide 32-bit integers exactly. */
export function divide(b: LaneBuilder, op: "div" | "rem", dividend: LaneValue, divisor: LaneValue): LaneValue {
  const { type } = dividend;
  if (dividend.lanes === 1 && divisor.lanes === 1) return b.compute(op, type, [dividend, divisor]);
  if (type === "i64") return b.laneByLane(op, type, [dividend, divisor]);
  const shift = divisor.kind === "constant" && type === "u32" ? Math.log2(divisor.value) : Number.NaN;
  if (Number.isInteger(shift))
    return op === "div" ? b.op("shr", dividend, shift) : b.op("and", dividend, 2 ** shift - 1);
  const [x, y] = [b.convert(dividend, "f64"), b.convert(divisor, "f64")];
  const real = divisor.lanes === 1 ? b.op("mul", x, b.op("div", JUST_ABOVE_ONE, y)) : b.op("div", x, y);
  const quotient = b.convert(real, type);
  return op === "div" ? quotient : b.op("sub", dividend, b.op("mul", quotient, divisor));
}
