import { flipSign, mulAdd, nearest } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { farScaling } from "./exponential.ts";
import { splitting } from "./logarithm.ts";
import { type Binary, polynomial, type Real } from "./real.ts";

/** A number with extra precision, as a sum. */
interface Wide {
  high: number;
  low: number;
}

/** `Math.pow`, as `2 ** (y·log₂ x)`. The exponent magnifies the logarithm's error, so that has a dozen extra bits. */
export function power(real: Real): Binary {
  const split = splitting(real);
  const scaleFar = farScaling(real);
  const atanhTail = polynomial(real.polynomials.atanhTail);
  const exp2Tail = polynomial(real.polynomials.exp2);

  /** `a + b + c` with a head for `high`, where the terms get smaller and the first two are exact. */
  const sum = helper(
    (a: number, b: number, c: number): Wide => {
      const high = real.head(a + b + c);
      return { high, low: a - high + b + c };
    },
    () => [real],
  );

  /** `1.5·ln(m)`, which is `3s + s³ + …` for `s = (m - 1) / (m + 1)`: the two large terms have exact products. */
  const scaledLog = helper(
    (m: number): Wide => {
      const f = m - 1;
      const inverse = 1 / (m + 1);
      const rough = f * inverse;
      const high = real.head(rough);
      const fHigh = real.head(f);
      const low = inverse * mulAdd(-high, f - fHigh, mulAdd(-high, fHigh, mulAdd(high, -2, f)));
      const s = high + low;

      const square = high * high;
      const squareHigh = real.head(square);
      const fromLow = low * mulAdd(s, s + high, square + 3);
      const z = s * s;
      const tail = mulAdd(atanhTail(z), z * z * s, mulAdd(square - squareHigh, high, fromLow));
      return sum(3 * high, squareHigh * high, tail);
    },
    () => [real, sum, atanhTail, mulAdd],
  );

  /** `2 ** (high + low)` up to ±½, good to half a unit before its last rounding, so that exact powers are exact. */
  const exp2NearZero = helper(
    (high: number, low: number): number => {
      const r = high + low;
      const rHigh = real.head(r);
      const linear = rHigh * real.ln2.high;
      const small = mulAdd(high - rHigh + low, Math.LN2, rHigh * real.ln2.low);
      const rough = 1 + linear;
      return rough + mulAdd(exp2Tail(r), r * r, 1 - rough + linear + small);
    },
    () => [real, exp2Tail, mulAdd],
  );

  /** `x ** y`, given `|x| ** y`. */
  const withSign = helper(
    (size: number, x: number, y: number): number => {
      const whole = Math.floor(y) === y;
      const odd = whole && Math.floor(y * 0.5) !== y * 0.5;
      const complex = !whole && x < 0 && x > -Infinity;
      return complex ? NaN : odd ? flipSign(size, x) : size;
    },
    () => [flipSign],
  );

  return helper(
    (x: number, y: number): number => {
      const { exponent, fraction } = split(Math.abs(x));
      const scaled = scaledLog(fraction);
      const unit = real.twoThirdsLog2E;
      const logHigh = scaled.high * unit.high;
      const log = sum(exponent, logHigh, mulAdd(scaled.low, unit.high + unit.low, scaled.high * unit.low));

      const yHigh = real.head(y);
      const high = yHigh * log.high;
      const low = mulAdd(y - yHigh, log.high, y * log.low);
      const k = nearest(high + low);
      const near = exp2NearZero(high - k, low);

      let result = near * real.powerOfTwo(k);
      if (!(Math.abs(k) < real.bias && x > 0)) {
        // Infinities turn the split sums into NaN; this plain product has JavaScript's rules for them.
        const rough = y * (exponent + logHigh);
        const size = scaleFar(near, Math.abs(rough) < 1.5 * real.bias ? k : rough);
        result = y === 0 ? 1 : withSign(size, x, y);
      }
      return result;
    },
    () => [real, split, scaledLog, sum, exp2NearZero, scaleFar, withSign, mulAdd, nearest],
  );
}
