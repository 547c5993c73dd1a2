import {
  bitsOf,
  clearBits,
  fromBits,
  fromWords,
  highWord,
  lowWord,
  mulAdd,
  shiftBits,
} from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { F32, F64 } from "./coefficients.ts";

export type Unary = (x: number) => number;
export type Binary = (x: number, y: number) => number;

/** A constant as a sum, where `high` is short enough for certain products to be exact. */
interface Pair {
  readonly high: number;
  readonly low: number;
}

/** What the fitting script derives for a type. */
interface Constants {
  /** The bits of the significand, with the hidden one. */
  readonly precision: number;
  readonly exponentBits: number;
  /** The bits that `head` keeps. The product of two heads is exact, and so is that of a head and what one left. */
  readonly headBits: number;
  /** In these, `high` is a head. */
  readonly ln2: Pair;
  readonly twoThirdsLog2E: Pair;
  readonly halfPi: Pair;
  /** In these, `high` times any exponent is exact. */
  readonly longLn2: Pair;
  readonly log10Of2: Pair;
  /** `high` times 3 is exact. */
  readonly longPi: Pair;
  /** All but the last have exact products with a whole number of `quadrantBits` bits. */
  readonly halfPiParts: readonly [number, number, number, number];
  readonly quadrantBits: number;
  /** The digits of 2/π after the point, in base `2 ** digitBits`. */
  readonly twoOverPiDigits: readonly number[];
  readonly digitBits: number;
  readonly polynomials: Readonly<
    Record<keyof typeof F32.polynomials & keyof typeof F64.polynomials, readonly number[]>
  >;
}

/**
 * All that differs between f32 and f64, so that each algorithm is written once. The functions are in the kernel
 * language. A real's top word is the int32 that holds its sign, its exponent and the start of its fraction.
 */
export interface Real extends Constants {
  readonly bias: number;
  /** Where the exponent starts in the top word. */
  readonly exponentShift: number;
  readonly top: Unary;
  /** The real that has this top word, and no other bits. */
  readonly fromTop: Unary;
  /** `x` with its top word replaced. */
  readonly withTop: Binary;
  /** The leading `headBits` of `x`. Heads give extra precision whether or not `mulAdd` is fused. */
  readonly head: Unary;
  /** Adding this to a small whole real moves it to the lowest bits, which costs less than a conversion. */
  readonly toLowBits: number;
  /** `2 ** k` for a whole real, where that is a normal number. */
  readonly powerOfTwo: Unary;
  /** `Math.log1p` between `√½ - 1` and `√2 - 1`. */
  readonly log1pNearZero: Unary;
}

/** Horner's rule as a kernel function with no loop and no table. Coefficients come lowest power first. */
export function polynomial(coefficients: readonly number[]): Unary {
  const [lowest = 0, ...higher] = coefficients;
  if (higher.length === 0) {
    return helper(
      (): number => lowest,
      () => [lowest],
    );
  }
  const rest = polynomial(higher);
  return helper(
    (x: number): number => mulAdd(rest(x), x, lowest),
    () => [mulAdd, rest, lowest],
  );
}

/** `x + x³·P(x²)`. */
export function oddSeries(coefficients: readonly number[]): Unary {
  const tail = polynomial(coefficients);
  return helper(
    (x: number): number => mulAdd(tail(x * x), x * x * x, x),
    () => [mulAdd, tail],
  );
}

const log1pTail = polynomial(F32.polynomials.log1p);
const atanhTail = polynomial(F64.polynomials.atanh);

/** What follows from a type's constants. */
function derive(constants: Constants): Omit<Real, "top" | "fromTop" | "withTop" | "log1pNearZero"> {
  const fractionBits = constants.precision - 1;
  const tailBits = constants.precision - constants.headBits;
  const bias = 2 ** (constants.exponentBits - 1) - 1;
  const toLowBits = 1.5 * 2 ** fractionBits;
  return {
    ...constants,
    bias,
    exponentShift: 31 - constants.exponentBits,
    toLowBits,
    head: helper(
      (x: number): number => clearBits(x, tailBits),
      () => [clearBits, tailBits],
    ),
    powerOfTwo: helper(
      (k: number): number => shiftBits(k + (toLowBits + bias), fractionBits),
      () => [shiftBits, toLowBits, bias, fractionBits],
    ),
  };
}

export const SINGLE: Real = {
  ...derive(F32),
  top: bitsOf,
  fromTop: fromBits,
  withTop: helper(
    (_x: number, top: number): number => fromBits(top),
    () => [fromBits],
  ),
  log1pNearZero: helper(
    (f: number): number => mulAdd(log1pTail(f), f * f, f),
    () => [mulAdd, log1pTail],
  ),
};

export const DOUBLE: Real = {
  ...derive(F64),
  top: highWord,
  fromTop: helper(
    (top: number): number => fromWords(top, 0),
    () => [fromWords],
  ),
  withTop: helper(
    (x: number, top: number): number => fromWords(top, lowWord(x)),
    () => [fromWords, lowWord],
  ),
  // A direct polynomial would need 20 terms. This is 2·atanh(s), where 2s is f - s·f.
  log1pNearZero: helper(
    (f: number): number => {
      const s = f / (2 + f);
      return mulAdd(-s, mulAdd(atanhTail(s * s), -2 * (s * s), f), f);
    },
    () => [mulAdd, atanhTail],
  ),
};
