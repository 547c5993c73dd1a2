/**
 * Machine operations for the `Math` library. The compiler knows these functions by identity and never reads them;
 * their bodies say what they do, and let the library run as plain JavaScript.
 */
import { roundToEven } from "../ir/operators.ts";

const scratch = new DataView(new ArrayBuffer(8));

/** Rounded once or twice, as suits the target. */
export function mulAdd(a: number, b: number, c: number): number {
  return a * b + c;
}

/** The nearest whole number, ties to even, as a real. */
export function nearest(x: number): number {
  return roundToEven(x);
}

/** Rounds toward zero; any int32 where the result does not fit one. */
export function toInt(x: number): number {
  return x | 0;
}

/** The bits of an f32, as an int32. */
export function bitsOf(x: number): number {
  scratch.setFloat32(0, x);
  return scratch.getInt32(0);
}

export function fromBits(bits: number): number {
  scratch.setInt32(0, bits);
  return scratch.getFloat32(0);
}

/** The sign, the exponent and the first 20 bits of an f64, as an int32. */
export function highWord(x: number): number {
  scratch.setFloat64(0, x);
  return scratch.getInt32(0);
}

/** The last 32 bits of an f64, as an int32. */
export function lowWord(x: number): number {
  scratch.setFloat64(0, x);
  return scratch.getInt32(4);
}

export function fromWords(high: number, low: number): number {
  scratch.setInt32(0, high);
  scratch.setInt32(4, low);
  return scratch.getFloat64(0);
}

// These three work on all the bits of the kernel's real type; their bodies are for f64.

/** `x` with its lowest `count` bits cleared. */
export function clearBits(x: number, count: number): number {
  scratch.setFloat64(0, x);
  scratch.setBigInt64(0, scratch.getBigInt64(0) & (-1n << BigInt(count)));
  return scratch.getFloat64(0);
}

/** The real whose bits are those of `x`, shifted left. */
export function shiftBits(x: number, count: number): number {
  scratch.setFloat64(0, x);
  scratch.setBigInt64(0, scratch.getBigInt64(0) << BigInt(count));
  return scratch.getFloat64(0);
}

/** `x`, negated if the sign bit of `y` is set. */
export function flipSign(x: number, y: number): number {
  return highWord(y) < 0 ? -x : x;
}
