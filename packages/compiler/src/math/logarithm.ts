import { flipSign, mulAdd } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import type { Real, Unary } from "./real.ts";

/** The number `fraction * 2 ** exponent`, with the fraction between √½ and √2. */
interface Split {
  exponent: number;
  fraction: number;
}

/** For positive normal numbers. Any other gives some finite result. */
function normalSplitting(real: Real): (x: number) => Split {
  const rootHalf = real.top(Math.SQRT1_2);
  return helper(
    (x: number): Split => {
      const above = (real.top(x) - rootHalf) | 0;
      const rest = above & ((1 << real.exponentShift) - 1);
      return { exponent: above >> real.exponentShift, fraction: real.withTop(x, rest + rootHalf) };
    },
    () => [real, rootHalf],
  );
}

/** For any number. Where the logarithm is not finite, that is the exponent, so callers need no further cases. */
export function splitting(real: Real): (x: number) => Split {
  const splitNormal = normalSplitting(real);
  const leastNormal = 2 ** (1 - real.bias);
  const lift = 2 ** real.precision;
  return helper(
    (x: number): Split => {
      let { exponent, fraction } = splitNormal(x);
      if (!(x >= leastNormal && x < Infinity)) {
        const lifted = splitNormal(x * lift);
        const special = x === 0 ? -Infinity : x < 0 ? NaN : x;
        exponent = x > 0 && x < Infinity ? lifted.exponent - real.precision : special;
        fraction = lifted.fraction;
      }
      return { exponent, fraction };
    },
    () => [real, splitNormal, leastNormal, lift],
  );
}

export function logarithms(
  real: Real,
): Record<"log" | "log2" | "log10" | "log1p" | "asinh" | "acosh" | "atanh", Unary> {
  const split = splitting(real);
  const splitNormal = normalSplitting(real);
  /** From here on, adding 1 changes nothing. */
  const huge = 2 ** (real.precision + 2);

  /** `exponent·ln 2 + ln(1 + f)`. */
  const combine = helper(
    (exponent: number, f: number): number =>
      mulAdd(exponent, real.longLn2.high, mulAdd(exponent, real.longLn2.low, real.log1pNearZero(f))),
    () => [real, mulAdd],
  );

  const log = helper(
    (x: number): number => {
      const { exponent, fraction } = split(x);
      return combine(exponent, fraction - 1);
    },
    () => [split, combine],
  );

  const log2 = helper(
    (x: number): number => {
      const { exponent, fraction } = split(x);
      return mulAdd(real.log1pNearZero(fraction - 1), Math.LOG2E, exponent);
    },
    () => [real, split, mulAdd],
  );

  const log10 = helper(
    (x: number): number => {
      const { exponent, fraction } = split(x);
      const small = mulAdd(real.log1pNearZero(fraction - 1), Math.LOG10E, exponent * real.log10Of2.low);
      return mulAdd(exponent, real.log10Of2.high, small);
    },
    () => [real, split, mulAdd],
  );

  /** `ln(1 + x) + doublings·ln 2`, for a finite `x` above -1. */
  const log1pFinite = helper(
    (x: number, doublings: number): number => {
      const sum = 1 + x;
      const { exponent, fraction } = splitNormal(sum);
      // What the sum lost goes back in, scaled like the fraction. The 2 keeps the largest exponent in range.
      const twiceScale = real.fromTop((real.bias + 1 - exponent) << real.exponentShift);
      const f = mulAdd(x - (sum - 1), 0.5 * twiceScale, fraction - 1);
      return combine(exponent + doublings, f);
    },
    () => [real, splitNormal, combine, mulAdd],
  );

  const log1p = helper(
    (x: number): number => {
      let y = log1pFinite(x, 0);
      if (!(x > -1 && x < Infinity)) y = x === -1 ? -Infinity : x < 0 ? NaN : x;
      return x === 0 ? x : y;
    },
    () => [log1pFinite],
  );

  const asinh = helper(
    (x: number): number => {
      const size = Math.abs(x);
      const excess = size + (size * size) / (1 + Math.sqrt(mulAdd(size, size, 1)));
      const y = log1pFinite(size < huge ? excess : size, size < huge ? 0 : 1);
      return flipSign(size < Infinity ? y : size, x);
    },
    () => [log1pFinite, huge, mulAdd, flipSign],
  );

  const acosh = helper(
    (x: number): number => {
      const above = x - 1;
      const excess = above + Math.sqrt(mulAdd(above, above, above + above));
      const y = log1pFinite(x < huge ? excess : x, x < huge ? 0 : 1);
      return x < 1 ? NaN : x < Infinity ? y : x;
    },
    () => [log1pFinite, huge, mulAdd],
  );

  const atanh = helper(
    (x: number): number => {
      const size = Math.abs(x);
      const twice = size + size;
      const y = 0.5 * log1pFinite(mulAdd(twice, size / (1 - size), twice), 0);
      return flipSign(size < 1 ? y : size === 1 ? Infinity : NaN, x);
    },
    () => [log1pFinite, mulAdd, flipSign],
  );

  return { log, log2, log10, log1p, asinh, acosh, atanh };
}
