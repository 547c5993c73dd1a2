/** Strength reduction of whole division by a constant, for the kernel IR and the lane IR alike. */
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { TYPES } from "../ir/scalar-types.ts";
import type { Type, Value } from "../ir/types.ts";

interface Arithmetic<V> {
  op(op: "add" | "mul" | "and" | "shr", ...operands: (V | number)[]): V;
}

/** The exponent of a power of two, up to the last whose predecessor a constant can hold. */
export function placesOf(divisor: number): number | undefined {
  const places = Math.round(Math.log2(divisor));
  return divisor > 0 && places <= 53 && 2 ** places === divisor ? places : undefined;
}

/**
 * The quotient, if it needs no product of double width: the divisor is a power of two, or the dividend is small. A finite
 * `bound` says that the dividend is from 0 to that.
 */
export function narrowQuotient<V extends { readonly type: Type }>(
  b: Arithmetic<V>,
  dividend: V,
  divisor: number,
  bound = Number.POSITIVE_INFINITY,
): V | undefined {
  const [{ kind, bits }, places] = [TYPES[dividend.type], placesOf(divisor)];
  if (places !== undefined) {
    // A shift rounds down, so a negative dividend is first raised.
    const mayBeNegative = kind === "signed" && !Number.isFinite(bound);
    const bias = mayBeNegative ? b.op("and", b.op("shr", dividend, bits - 1), divisor - 1) : 0;
    return b.op("shr", b.op("add", dividend, bias), places);
  }
  for (let shift = 0; shift < 31 && divisor > 0; shift++) {
    const multiplier = Math.ceil(2 ** shift / divisor);
    const isExact = (multiplier * divisor - 2 ** shift) * bound < 2 ** shift;
    if (isExact && multiplier * bound < 2 ** 31) return b.op("shr", b.op("mul", dividend, multiplier), shift);
  }
  return undefined;
}

/** The low bits of a number that may be too long for one constant. */
function lowBits(b: Builder, type: Type, value: bigint): Value {
  const low = Number(BigInt.asUintN(32, value));
  if (TYPES[type].bits === 32) return b.convert(constant("u32", low), type);
  return b.op("or", b.op("shl", constant(type, Number(BigInt.asIntN(32, value >> 32n))), 32), low);
}

/** Granlund and Montgomery's method, for a target with `mulHigh`. `narrowQuotient` has refused the divisor, which is not -1. */
export function reciprocalQuotient(b: Builder, dividend: Value, divisor: number): Value {
  const { kind, bits } = TYPES[dividend.type];
  const magnitude = BigInt(Math.abs(divisor));
  const places = (magnitude - 1n).toString(2).length;
  const timesReciprocal = (scale: number): Value =>
    b.op("mulHigh", dividend, lowBits(b, dividend.type, (1n << BigInt(bits + scale)) / magnitude + 1n));
  if (kind === "unsigned") {
    const high = timesReciprocal(places);
    return b.op("shr", b.op("add", b.op("shr", b.op("sub", dividend, high), 1), high), places - 1);
  }
  const floor = b.op("shr", b.op("add", timesReciprocal(places - 1), dividend), places - 1);
  const sign = b.op("shr", dividend, bits - 1);
  return divisor > 0 ? b.op("sub", floor, sign) : b.op("sub", sign, floor);
}
