/** The two 8-bit real formats. */
import { F16, type Format, f16Bits, f16FromBits, isNegative, narrow } from "@offload-ts/sim/float";

const NAN = 0x7f;

/** It has no infinities, so its largest exponent holds numbers too. */
const E4M3: Format = { precision: 4, minExponent: -6, smallestNormal: 1 / 64, largest: 448 };
/** The upper byte of an `f16`. */
const E5M2: Format = { ...F16, precision: 3, largest: 57344 };

/** An `e4m3`'s exponent and fraction, put in an `f16`'s fields, give a number that is this much too small. */
const E4M3_SCALE = 256;

function roundFinite(value: number, format: Format): number {
  return narrow(Math.min(Math.max(value, -format.largest), format.largest), format, "nearest");
}

export function e5m2Bits(value: number): number {
  return Number.isNaN(value) ? NAN : f16Bits(roundFinite(value, E5M2)) >> 8;
}

export function e5m2FromBits(bits: number): number {
  return f16FromBits(bits << 8);
}

export function e4m3Bits(value: number): number {
  if (Number.isNaN(value)) return NAN;
  return (isNegative(value) ? 0x80 : 0) | (f16Bits(roundFinite(Math.abs(value), E4M3) / E4M3_SCALE) >> 7);
}

export function e4m3FromBits(bits: number): number {
  return (bits & 0x7f) === NAN ? NaN : f16FromBits(((bits & 0x80) << 8) | ((bits & 0x7f) << 7)) * E4M3_SCALE;
}
