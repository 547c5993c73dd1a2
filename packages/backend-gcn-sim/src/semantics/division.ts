/** The steps that compilers put around a reciprocal to divide exactly, and the one that reduces a large angle. */
import { F32, F64, type Format, fused, fusedF64, powerOfTwo, roundScaled } from "@offload-ts/sim/float";
import { type Compute, flagged, type Operation, operations } from "./operation.ts";
import { exponentOf, fusedF32, mantissaOf, scaleBy, signsDiffer, withSign } from "./reals.ts";

/** The exponent as it is stored: 0 for zeros and subnormal numbers, all ones for infinities and NaN. */
function exponentField(value: number, format: Format): number {
  if (!Number.isFinite(value)) return 3 - 2 * format.minExponent;
  return Math.abs(value) < format.smallestNormal ? 0 : exponentOf(value) - format.minExponent;
}

/**
 * Scales `value`, which is one of the other two, so that no step of the division leaves the normal range. The flag
 * says that only one of the two is scaled, which `v_div_fmas` then undoes.
 */
function scale(format: Format, shift: number, widestGap: number, tinyField: number): Compute {
  const [up, down] = [powerOfTwo(shift), powerOfTwo(-shift)];
  return (value, denominator, numerator) => {
    if (numerator === 0 || denominator === 0) return flagged(Number.NaN, false);
    const numeratorField = exponentField(numerator, format);
    const denominatorField = exponentField(denominator, format);
    if (numeratorField - denominatorField >= widestGap)
      return flagged(value === denominator ? value * up : value, true);
    if (denominatorField === 0) return flagged(value * up, false);
    const tinyReciprocal = Math.abs(1 / denominator) < format.smallestNormal;
    const tinyQuotient = Math.abs(numerator / denominator) < format.smallestNormal;
    if (tinyReciprocal && tinyQuotient) return flagged(value === denominator ? value * down : value, true);
    if (tinyReciprocal) return flagged(value * down, false);
    if (tinyQuotient) return flagged(value === numerator ? value * up : value, true);
    return flagged(numeratorField <= tinyField ? value * up : value, false);
  };
}

/** `(a * b + c) * 2 ** shift` in doubles, rounded once even where the result is subnormal. */
function scaledFusedF64(a: number, b: number, c: number, shift: number): number {
  const rounded = fusedF64(a, b, c);
  const scaled = rounded * powerOfTwo(shift);
  if (rounded === 0 || !(Math.abs(scaled) <= F64.smallestNormal)) return scaled;
  const whole = (value: number): bigint => BigInt(mantissaOf(value) * powerOfTwo(53));
  const productExponent = exponentOf(a) + exponentOf(b) - 106;
  const addendExponent = exponentOf(c) - 53;
  const exponent = Math.min(productExponent, addendExponent);
  const sum =
    ((whole(a) * whole(b)) << BigInt(productExponent - exponent)) + (whole(c) << BigInt(addendExponent - exponent));
  return roundScaled(sum, exponent + shift, F64, "nearest");
}

/** Gives the special cases their IEEE results, and the computed quotient its sign. */
function fixUp(format: Format | undefined): Compute {
  return (quotient, denominator, numerator) => {
    const ordinary = numerator !== 0 && denominator !== 0 && Number.isFinite(numerator) && Number.isFinite(denominator);
    if (!ordinary) return numerator / denominator;
    const negative = signsDiffer(numerator, denominator);
    if (format !== undefined) {
      const gap = exponentField(numerator, format) - exponentField(denominator, format);
      if (gap < format.minExponent - format.precision) return withSign(0, negative);
    }
    return withSign(Number.isFinite(quotient) ? quotient : Number.POSITIVE_INFINITY, negative);
  };
}

const TWO_OVER_PI_BITS = 1201n;
let twoOverPi: bigint | undefined;

/** The first bits of 2/π after the point, by Machin's formula. */
function computeTwoOverPi(): bigint {
  const one = 1n << (TWO_OVER_PI_BITS + 64n);
  function arctangentOfInverse(n: bigint): bigint {
    let sum = 0n;
    for (let power = one / n, odd = 1n; power !== 0n; power /= -n * n, odd += 2n) sum += power / odd;
    return sum;
  }
  const pi = 16n * arctangentOfInverse(5n) - 4n * arctangentOfInverse(239n);
  return ((2n * one) << TWO_OVER_PI_BITS) / pi;
}

/** 53 bits of 2/π, from far enough along to matter to the fraction of `angle` times that. */
function segmentOfTwoOverPi(angle: number, segment: number): number {
  twoOverPi ??= computeTwoOverPi();
  const field = exponentField(angle, F64);
  const skipped = (segment & 31) * 53 + Math.max(field - 1077, 0);
  const digits = BigInt.asUintN(53, (twoOverPi << BigInt(skipped)) >> (TWO_OVER_PI_BITS - 53n));
  return scaleBy(Number(digits), -53 - skipped + (field >= 1968 ? 128 : 0));
}

export const DIVISION_OPERATIONS: readonly Operation[] = [
  ...operations("f32 f32 f32 -> f32 flag", { v_div_scale_f32: scale(F32, 64, 96, 23) }),
  ...operations("f64 f64 f64 -> f64 flag", { v_div_scale_f64: scale(F64, 128, 768, 53) }),
  // The size of the estimate `c` tells which way the quotient was scaled.
  ...operations("f32 f32 f32 bit -> f32", {
    v_div_fmas_f32(a, b, c, scaled) {
      if (!scaled) return fusedF32(a, b, c);
      const factor = powerOfTwo(Math.abs(c) >= 2 ? 64 : -64);
      return fused(a * factor, b, c * factor, F32, "nearest");
    },
  }),
  ...operations("f64 f64 f64 bit -> f64", {
    v_div_fmas_f64: (a, b, c, scaled) =>
      scaled ? scaledFusedF64(a, b, c, Math.abs(c) >= 2 ? 128 : -128) : fusedF64(a, b, c),
  }),
  ...operations("f16 f16 f16 -> f16", { v_div_fixup_f16: fixUp(undefined) }),
  ...operations("f32 f32 f32 -> f32", { v_div_fixup_f32: fixUp(F32) }),
  ...operations("f64 f64 f64 -> f64", { v_div_fixup_f64: fixUp(F64) }),
  ...operations("f64 i32 -> f64", { v_trig_preop_f64: segmentOfTwoOverPi }),
];
