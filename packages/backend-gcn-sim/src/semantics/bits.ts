/** Integer arithmetic that scalar and vector instructions share. */
import { extra, wide } from "./operation.ts";

export function countOnes(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function reverse(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

/** The position of the lowest one, or -1. */
export function lowestOne(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** The zeros above the highest one, or -1. */
export function leadingZeros(word: number): number {
  return word === 0 ? -1 : Math.clz32(word);
}

/** For a width below 32. */
export function ones(width: number): number {
  return ~(-1 << width);
}

/** `width` is from 1 to 32. */
export function signExtend(value: number, width: number): number {
  return (value << (32 - width)) >> (32 - width);
}

export function multiplyHigh(a: number, b: number): number {
  const aLow = a & 0xffff;
  const bLow = b & 0xffff;
  const middle = (Math.imul(a >>> 16, bLow) + (Math.imul(aLow, bLow) >>> 16)) | 0;
  const other = (Math.imul(aLow, b >>> 16) + (middle & 0xffff)) | 0;
  return (Math.imul(a >>> 16, b >>> 16) + (middle >>> 16) + (other >>> 16)) | 0;
}

export function multiplyHighSigned(a: number, b: number): number {
  return (multiplyHigh(a, b) - ((a >> 31) & b) - ((b >> 31) & a)) | 0;
}

export function addWide(aLow: number, aHigh: number, bLow: number, bHigh: number): number {
  const low = (aLow + bLow) | 0;
  return wide(low, aHigh + bHigh + +(low >>> 0 < aLow >>> 0));
}

/** The shifts take the low six bits of `count`. */
export function shiftLeftWide(low: number, high: number, count: number): number {
  if (count & 32) return wide(0, low << count);
  return wide(low << count, (high << count) | ((low >>> 1) >>> ~count));
}

export function shiftRightWide(low: number, high: number, count: number): number {
  if (count & 32) return wide((high >>> count) | 0, 0);
  return wide((low >>> count) | ((high << 1) << ~count), high >>> count);
}

export function shiftRightWideSigned(low: number, high: number, count: number): number {
  if (count & 32) return wide(high >> count, high >> 31);
  return wide((low >>> count) | ((high << 1) << ~count), high >> count);
}

export function joinWords(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

export function splitWords(value: bigint): number {
  return wide(Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n)));
}

/** The high word of the last 64-bit result. */
export function highWord(): number {
  return extra[0]!;
}

export function packHalves(low: number, high: number): number {
  return (low & 0xffff) | (high << 16);
}

export function between(value: number, lowest: number, highest: number): number {
  return Math.min(Math.max(value, lowest), highest);
}
