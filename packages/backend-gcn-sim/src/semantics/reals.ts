/** Floating-point arithmetic that several instructions share. */
import { F16, F32, f16Bits, flush, fused, isNegative, narrow, powerOfTwo } from "@offload-ts/sim/float";

const scratch = new DataView(new ArrayBuffer(8));

export function flush32(value: number): number {
  return flush(Math.fround(value), F32);
}

export function roundToHalf(value: number): number {
  return narrow(value, F16, "nearest");
}

/** Rounds to nearest. */
export function halfBits(value: number): number {
  return Number.isNaN(value) ? 0x7e00 : f16Bits(roundToHalf(value));
}

/** Rounding the double's sum again is wrong only when that sum lies just between two floats. */
export function fusedF32(a: number, b: number, c: number): number {
  const sum = a * b + c;
  const nearest = Math.fround(sum);
  const other = sum + (sum - nearest);
  return other !== nearest && Math.fround(other) === other ? fused(a, b, c, F32, "nearest") : nearest;
}

/** A number wins over NaN, and -0 is below 0. */
export function minimum(a: number, b: number): number {
  if (Number.isNaN(a)) return b;
  return Number.isNaN(b) ? a : Math.min(a, b);
}

export function maximum(a: number, b: number): number {
  if (Number.isNaN(a)) return b;
  return Number.isNaN(b) ? a : Math.max(a, b);
}

/** The `e` for which `value` is `m * 2 ** e` with `m` from a half up to one; 0 for zeros, infinities and NaN. */
export function exponentOf(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return 0;
  scratch.setFloat64(0, value);
  const field = (scratch.getInt32(0) >>> 20) & 0x7ff;
  return field === 0 ? exponentOf(value * powerOfTwo(64)) - 64 : field - 1022;
}

export function mantissaOf(value: number): number {
  const exponent = exponentOf(value);
  return value * powerOfTwo(-(exponent >> 1)) * powerOfTwo((exponent >> 1) - exponent);
}

/** `value * 2 ** exponent`, rounded once. */
export function scaleBy(value: number, exponent: number): number {
  if (exponent >= -1022 && exponent <= 1023) return value * powerOfTwo(exponent);
  const total = Math.min(Math.max(exponentOf(value) + exponent, -1100), 1100);
  return mantissaOf(value) * powerOfTwo(total >> 1) * powerOfTwo(total - (total >> 1));
}

export function withSign(size: number, negative: boolean): number {
  return negative ? -Math.abs(size) : Math.abs(size);
}

export function signsDiffer(a: number, b: number): boolean {
  return isNegative(a) !== isNegative(b);
}
