/** A binary floating-point format. Its numbers are held in JavaScript's doubles. */
export interface Format {
  /** Significant bits, the leading one included. */
  readonly precision: number;
  /** The exponent of the smallest normal number. */
  readonly minExponent: number;
  readonly smallestNormal: number;
  readonly largest: number;
}

/** "nearest" breaks ties to even, and "away" from zero. */
export type Rounding = "nearest" | "away" | "zero" | "down" | "up";

// The language lets `**` be inexact, so the powers are made by doubling.
const POWERS = new Float64Array(2098);
for (let index = 0, power = Number.MIN_VALUE; index < POWERS.length; index++, power *= 2) POWERS[index] = power;

/** For exponents from -1074 to 1023. */
export function powerOfTwo(exponent: number): number {
  return POWERS[exponent + 1074]!;
}

function format(precision: number, minExponent: number): Format {
  const largest = (2 - powerOfTwo(1 - precision)) * powerOfTwo(1 - minExponent);
  return { precision, minExponent, smallestNormal: powerOfTwo(minExponent), largest };
}

export const F16 = format(11, -14);
export const BF16 = format(8, -126);
export const F32 = format(24, -126);
export const F64 = format(53, -1022);
