/** Moves between real numbers and their encodings. */
import { BF16, F16, type Format, powerOfTwo } from "./formats.ts";

const scratch = new DataView(new ArrayBuffer(8));

export function f32FromBits(bits: number): number {
  scratch.setInt32(0, bits);
  return scratch.getFloat32(0);
}

export function f32Bits(value: number): number {
  scratch.setFloat32(0, value);
  return scratch.getInt32(0);
}

export function f64FromBits(bits: bigint): number {
  scratch.setBigUint64(0, bits);
  return scratch.getFloat64(0);
}

export function f64Bits(value: number): bigint {
  scratch.setFloat64(0, value);
  return scratch.getBigUint64(0);
}

/** The exponent of a normal double; -1023 for the others that are finite. */
export function exponentOf(value: number): number {
  scratch.setFloat64(0, value);
  return ((scratch.getInt32(0) >>> 20) & 0x7ff) - 1023;
}

export function hasEvenSignificand(value: number): boolean {
  scratch.setFloat64(0, value);
  return (scratch.getInt32(4) & 1) === 0;
}

/** The double next to a finite, nonzero one, on the side that the sign of `direction` gives. */
export function neighbour(value: number, direction: number): number {
  const step = value > 0 === direction > 0 ? 1 : -1;
  scratch.setFloat64(0, value);
  const low = scratch.getUint32(4) + step;
  scratch.setUint32(4, low);
  scratch.setInt32(0, scratch.getInt32(0) + Math.floor(low / 2 ** 32));
  return scratch.getFloat64(0);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

function decode16(bits: number, format: Format): number {
  const one = 1 << (format.precision - 1);
  const field = (bits & 0x7fff) >>> (format.precision - 1);
  const fraction = bits & (one - 1);
  const sign = bits & 0x8000 ? -1 : 1;
  if (field === 3 - 2 * format.minExponent) return fraction === 0 ? sign * Infinity : NaN;
  const unit = powerOfTwo(Math.max(field - 1, 0) + format.minExponent - format.precision + 1);
  return sign * (field === 0 ? fraction : one + fraction) * unit;
}

function encode16(value: number, format: Format): number {
  if (Number.isNaN(value)) return 0x7fff;
  const sign = isNegative(value) ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size === Infinity) return sign | ((3 - 2 * format.minExponent) << (format.precision - 1));
  const exponent = Math.max(exponentOf(size), format.minExponent);
  // The leading one of a normal number carries into the exponent's field.
  const significand = size / powerOfTwo(exponent - format.precision + 1);
  return sign | (((exponent - format.minExponent) << (format.precision - 1)) + significand);
}

export function f16FromBits(bits: number): number {
  return decode16(bits, F16);
}

/** `value` is already rounded to the format. Every NaN becomes 0x7fff. */
export function f16Bits(value: number): number {
  return encode16(value, F16);
}

export function bf16FromBits(bits: number): number {
  return decode16(bits, BF16);
}

/** `value` is already rounded to the format. Every NaN becomes 0x7fff. */
export function bf16Bits(value: number): number {
  return encode16(value, BF16);
}
