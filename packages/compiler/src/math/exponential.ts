import { flipSign, mulAdd, nearest } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { type Binary, oddSeries, polynomial, type Real, type Unary } from "./real.ts";

/** `x * 2 ** k` for an `x` near 1 and any whole real `k`. Where `k` is far out of range, `x` may be anything. */
export function farScaling(real: Real): Binary {
  return helper(
    (x: number, k: number): number => {
      const half = Math.floor(k * 0.5);
      const scaled = x * real.powerOfTwo(half) * real.powerOfTwo(k - half);
      const beyond = k < 0 ? 0 : k * Infinity;
      return Math.abs(k) < 1.5 * real.bias ? scaled : beyond;
    },
    () => [real],
  );
}

export function exponentials(real: Real): Record<"exp" | "expm1" | "sinh" | "cosh" | "tanh", Unary> {
  const scaleFar = farScaling(real);
  const expm1Tail = polynomial(real.polynomials.expm1);
  const sinhNearZero = oddSeries(real.polynomials.sinh);
  const coshTail = polynomial(real.polynomials.cosh);

  /** `x` is `k·ln 2 + r`. */
  const reduce = helper(
    (x: number): { k: number; r: number } => {
      const k = nearest(x * Math.LOG2E);
      return { k, r: mulAdd(k, -real.longLn2.low, mulAdd(k, -real.longLn2.high, x)) };
    },
    () => [real, mulAdd, nearest],
  );

  /** `e ** x` is `(1 + excess)·2^k`, and `scale` is that power of two where it is normal. */
  const factorise = helper(
    (x: number): { excess: number; k: number; scale: number } => {
      const { k, r } = reduce(x);
      return { excess: mulAdd(expm1Tail(r), r * r, r), k, scale: real.powerOfTwo(k) };
    },
    () => [real, reduce, expm1Tail, mulAdd],
  );

  /** `e ** x - less`. */
  const expMinus = helper(
    (x: number, less: number): number => {
      const { excess, k, scale } = factorise(x);
      let y = mulAdd(scale, excess, scale - less);
      // Nearer the end of the range the product may be subnormal, which a WebGPU driver may flush to zero.
      if (!(Math.abs(k) < real.bias - real.precision)) y = scaleFar(1 + excess, k) - less;
      return y;
    },
    () => [real, factorise, scaleFar, mulAdd],
  );

  const exp = helper(
    (x: number): number => expMinus(x, 0),
    () => [expMinus],
  );

  const expm1 = helper(
    (x: number): number => {
      const y = expMinus(x, 1);
      return x === 0 ? x : y;
    },
    () => [expMinus],
  );

  /** The cosh of `size` when `sign` is 1 and its sinh when it is -1, by the addition formulas: no division. */
  const hyperbolic = helper(
    (size: number, sign: number): number => {
      const { k, r } = reduce(size);
      const odd = sinhNearZero(r);
      const even = coshTail(r * r) * (r * r);
      const rising = real.powerOfTwo(k - 1);
      const falling = sign * real.powerOfTwo(-1 - k);
      const base = rising + falling;
      let y = base + mulAdd(rising - falling, odd, base * even);
      if (!(k < real.bias - 1)) y = scaleFar(1 + (odd + even), k - 1);
      return y;
    },
    () => [real, reduce, sinhNearZero, coshTail, scaleFar, mulAdd],
  );

  const sinh = helper(
    (x: number): number => flipSign(hyperbolic(Math.abs(x), -1), x),
    () => [hyperbolic, flipSign],
  );

  const cosh = helper(
    (x: number): number => hyperbolic(Math.abs(x), 1),
    () => [hyperbolic],
  );

  const tanh = helper(
    (x: number): number => {
      const size = Math.abs(x);
      const { excess, scale } = factorise(size + size);
      const y = mulAdd(scale, excess, scale - 1);
      const ratio = y / (y + 2);
      // From 20 on, the result rounds to 1 in both types.
      return flipSign(size > 20 ? 1 : ratio, x);
    },
    () => [factorise, mulAdd, flipSign],
  );

  return { exp, expm1, sinh, cosh, tanh };
}
