import { flipSign, mulAdd, nearest } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import type { Binary, Real } from "./real.ts";

/** JavaScript's `%` on reals, which is exact: a long division whose digits are heads. */
export function remainder(real: Real): Binary {
  const base = 2 ** real.headBits;

  /** `a % b` for positive numbers whose quotient is below `base`. It does not need a correctly rounded division. */
  const step = helper(
    (a: number, b: number): number => {
      // One divisor is held back, so that the product cannot overflow.
      const fewer = nearest(a / b) - 1;
      const head = real.head(b);
      const rest = mulAdd(fewer + 1, head - b, mulAdd(fewer, -head, a) - head);
      return a < b ? a : rest < 0 ? rest + b : rest;
    },
    () => [real, mulAdd, nearest],
  );

  return helper(
    (x: number, y: number): number => {
      let rest = Math.abs(x);
      const divisor = Math.abs(y);
      if (rest >= divisor * base && rest < Infinity && divisor > 0) {
        let multiple = divisor;
        while (rest >= multiple * base) multiple *= base;
        for (; multiple > divisor; multiple *= 1 / base) rest = step(rest, multiple);
      }
      return flipSign(step(rest, divisor), x);
    },
    () => [step, base, flipSign],
  );
}
