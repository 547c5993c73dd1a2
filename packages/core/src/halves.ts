/** The reals of 16 bits, IEEE 754's binary16 and bfloat16, as the host converts them. */

export type HalfType = "f16" | "bf16";

/** The bits of the fraction, and the bias of the exponent, which has the other bits but the sign. */
export const HALF_FORMATS = {
  f16: { fraction: 10, bias: 15 },
  bf16: { fraction: 7, bias: 127 },
} as const;

const SIGN = 0x8000;

export function isHalf(type: string): type is HalfType {
  return type === "f16" || type === "bf16";
}

/** The bits of the nearest number of that type, ties to even. */
export function toHalfBits(type: HalfType, value: number): number {
  const { fraction, bias } = HALF_FORMATS[type];
  const infinity = (2 * bias + 1) << fraction;
  if (Number.isNaN(value)) return infinity | (1 << (fraction - 1));
  const sign = value < 0 || Object.is(value, -0) ? SIGN : 0;
  const size = Math.abs(value);
  if (size >= 2 ** (bias + 1)) return sign | infinity;
  // The logarithm is wrong only right beside a power of two, which is then the result with either exponent.
  const exponent = Math.max(Math.floor(Math.log2(size)), 1 - bias);
  // Doubles near 2^52 are whole, so the sum rounds to even. A carry out of the fraction goes on into the exponent.
  const digits = size * 2 ** (fraction - exponent) + 2 ** 52 - 2 ** 52;
  return sign | (((exponent + bias - 1) << fraction) + digits);
}

/** The number that the low 16 bits stand for. */
export function fromHalfBits(type: HalfType, bits: number): number {
  const { fraction, bias } = HALF_FORMATS[type];
  const [exponent, digits] = [(bits & (SIGN - 1)) >> fraction, bits & ((1 << fraction) - 1)];
  const sign = bits & SIGN ? -1 : 1;
  if (exponent > 2 * bias) return digits === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  const significand = exponent === 0 ? 2 * digits : digits + 2 ** fraction;
  return sign * significand * 2 ** (exponent - bias - fraction);
}

export function roundToHalf(type: HalfType, value: number): number {
  return fromHalfBits(type, toHalfBits(type, value));
}
