/** The parts of numeric instructions that are too long to write out at each use. */
import { F64, type Format, narrow, type Rounding, roundScaled } from "@offload-ts/sim/float";

/** Eight bytes, through which values change type, and in which 64-bit results are left. */
export const WORDS = new Int32Array(2);
export const SINGLE = new Float32Array(WORDS.buffer);
export const DOUBLE = new Float64Array(WORDS.buffer);
export const BIG = new BigInt64Array(WORDS.buffer);

const WORD = 2 ** 32;

export function toBig(low: number, high: number, signed: boolean): bigint {
  WORDS[0] = low;
  WORDS[1] = high;
  return signed ? BIG[0]! : BigInt.asUintN(64, BIG[0]!);
}

/** Rounded to nearest, and so exact up to 2^53. */
function toDouble(low: number, high: number, signed: boolean): number {
  return (signed ? high : high >>> 0) * WORD + (low >>> 0);
}

function leaveWhole(value: number): void {
  WORDS[0] = value;
  WORDS[1] = Math.floor(value / WORD);
}

/** Leaves the quotient or the remainder in `WORDS`. */
export function divide64(
  aLow: number,
  aHigh: number,
  bLow: number,
  bHigh: number,
  signed: boolean,
  remainder: boolean,
): void {
  const a = toDouble(aLow, aHigh, signed);
  const b = toDouble(bLow, bHigh, signed);
  if (b === 0) leaveWhole(-1);
  else if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) {
    const quotient = Math.trunc(a / b);
    leaveWhole(remainder ? a - quotient * b : quotient);
  } else {
    const [dividend, divisor] = [toBig(aLow, aHigh, signed), toBig(bLow, bHigh, signed)];
    BIG[0] = remainder ? dividend % divisor : dividend / divisor;
  }
}

export function realFrom64(low: number, high: number, signed: boolean, format: Format, rounding: Rounding): number {
  const value = toDouble(low, high, signed);
  if (!Number.isSafeInteger(value)) return roundScaled(toBig(low, high, signed), 0, format, rounding);
  return format === F64 ? value : narrow(value, format, rounding);
}

/** Leaves a whole number in `WORDS`, or the nearest that fits. */
export function wholeTo64(value: number, signed: boolean): void {
  if (Number.isNaN(value)) leaveWhole(2 ** 63);
  else if (value >= (signed ? 2 ** 63 : 2 ** 64)) BIG[0] = signed ? (1n << 63n) - 1n : -1n;
  else leaveWhole(Math.max(value, signed ? -(2 ** 63) : 0));
}

/** The quiet NaN of another format with the same sign and leading bits of payload. */
export function movePayload(
  low: number,
  high: number,
  fromBits: number,
  from: Format,
  toBits: number,
  to: Format,
): bigint {
  const bits = toBig(low, high, false);
  const sign = BigInt.asUintN(1, bits >> BigInt(fromBits - 1)) << BigInt(toBits - 1);
  const payload = BigInt.asUintN(from.precision - 1, bits) << BigInt(to.precision - from.precision);
  return sign | BigInt.asUintN(toBits - 1, -1n << BigInt(to.precision - 2)) | payload;
}

/** To between 0 and 1. NaN becomes 0. */
export function saturate(value: number): number {
  return value > 0 ? Math.min(value, 1) : 0;
}

/** Negative numbers become 0. */
export function rectify(value: number): number {
  return Math.max(value, 0);
}

export function upperWordOnly(value: number): number {
  DOUBLE[0] = value;
  WORDS[0] = 0;
  if (Number.isNaN(DOUBLE[0])) WORDS[1] = 0x7fffffff;
  return DOUBLE[0]!;
}
