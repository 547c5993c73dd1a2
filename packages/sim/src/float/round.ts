/** Rounding, once, to any format and in any direction. */
import { exponentOf, hasEvenSignificand, isNegative, neighbour } from "./bits.ts";
import { F64, type Format, powerOfTwo, type Rounding } from "./formats.ts";

/** Rounds to a whole number, and keeps the sign. */
export function roundToWhole(value: number, rounding: Rounding): number {
  switch (rounding) {
    case "zero":
      return Math.trunc(value);
    case "down":
      return Math.floor(value);
    case "up":
      return Math.ceil(value);
    case "away":
      return value < 0 ? -Math.round(-value) : Math.round(value);
    case "nearest": {
      const rounded = Math.round(value);
      return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
    }
  }
}

function overflow(negative: boolean, format: Format, rounding: Rounding): number {
  const stops = rounding === "zero" || rounding === (negative ? "up" : "down");
  return (negative ? -1 : 1) * (stops ? format.largest : Infinity);
}

/** Rounds a double to a narrower format. */
export function narrow(value: number, format: Format, rounding: Rounding): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const unit = powerOfTwo(Math.max(exponentOf(value), format.minExponent) - format.precision + 1);
  const rounded = roundToWhole(value / unit, rounding) * unit;
  return Math.abs(rounded) > format.largest ? overflow(value < 0, format, rounding) : rounded;
}

/** Rounds `significand * 2 ** exponent`. */
export function roundScaled(significand: bigint, exponent: number, format: Format, rounding: Rounding): number {
  if (significand === 0n) return 0;
  const negative = significand < 0n;
  const size = negative ? -significand : significand;
  const top = size.toString(2).length - 1 + exponent;
  if (top > 1 - format.minExponent) return overflow(negative, format, rounding);
  const unit = Math.max(top, format.minExponent) - format.precision + 1;
  const dropped = BigInt(unit - exponent);
  const kept = size >> dropped;
  const twiceRest = (size - (kept << dropped)) * 2n;
  let grows = false;
  if (twiceRest > 0n) {
    const step = 1n << dropped;
    if (rounding === "nearest") grows = twiceRest > step || (twiceRest === step && (kept & 1n) === 1n);
    else if (rounding === "away") grows = twiceRest >= step;
    else grows = rounding === (negative ? "down" : "up");
  }
  const rounded = (Number(kept) + (grows ? 1 : 0)) * powerOfTwo(unit);
  if (rounded > format.largest) return overflow(negative, format, rounding);
  return negative ? -rounded : rounded;
}

/** A finite double as `significand * 2 ** exponent`. */
export function decompose(value: number): [significand: bigint, exponent: number] {
  const exponent = Math.max(exponentOf(value), F64.minExponent) - 52;
  return [BigInt(value / powerOfTwo(exponent)), exponent];
}

/** The sum, with its last bit set if it is inexact. Narrowing that by two bits or more rounds only once. */
export function sumToOdd(a: number, b: number): number {
  const sum = a + b;
  const fromB = sum - a;
  const error = a - (sum - fromB) + (b - fromB);
  return error !== 0 && Number.isFinite(sum) && hasEvenSignificand(sum) ? neighbour(sum, error) : sum;
}

/** A subnormal number of the format becomes a zero of its sign. */
export function flush(value: number, format: Format): number {
  if (!(Math.abs(value) < format.smallestNormal)) return value;
  return isNegative(value) ? -0 : 0;
}
