/** Exact floating-point arithmetic for simulated instructions. */
export { add, divide, fused, fusedF64, multiply, squareRoot } from "./arithmetic.ts";
export {
  bf16Bits,
  bf16FromBits,
  exponentOf,
  f16Bits,
  f16FromBits,
  f32Bits,
  f32FromBits,
  f64Bits,
  f64FromBits,
  isNegative,
} from "./bits.ts";
export { BF16, F16, F32, F64, type Format, powerOfTwo, type Rounding } from "./formats.ts";
export { flush, narrow, roundScaled, roundToWhole, sumToOdd } from "./round.ts";
