import { flipSign, mulAdd, nearest, shiftBits } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { oddSeries, polynomial, type Real, type Unary } from "./real.ts";

/** The angle `quadrant·π/2 + r`. The quadrant is a whole real, right modulo 4. */
interface Angle {
  quadrant: number;
  r: number;
}

/**
 * Reduces a large positive angle, by Payne and Hanek's method: a long multiplication by just those digits of 2/π that
 * reach the product's last two whole bits and its fraction. Digits are small enough for a column's sum to be exact.
 */
function farReduction(real: Real): (x: number) => Angle {
  const { precision, digitBits } = real;
  const base = 2 ** digitBits;
  // The fraction may start with some 8 more zeros than a real has bits, and a column spills over a whole real.
  const columns = Math.ceil((3 * precision + 8) / digitBits);
  // Leading zeros serve the angles that have a fraction themselves.
  const padding = 3;
  const digits = new Int32Array([...Array(padding).fill(0), ...real.twoOverPiDigits]);
  const firstField = real.bias + precision - 1 - (padding - 1) * digitBits;

  return helper(
    (x: number): Angle => {
      // x is (upper·base² + middle·base + lower)·base^(place + 1 - padding), so digits[place] gives lower's units.
      const field = (real.top(x) >> real.exponentShift) & (2 * real.bias + 1);
      const place = ((field - firstField) / digitBits) | 0;
      const whole = x * real.fromTop((real.bias - (place + 1 - padding) * digitBits) << real.exponentShift);
      const upper = Math.floor(whole * (1 / base / base));
      const rest = mulAdd(upper, -base * base, whole);
      const middle = Math.floor(rest * (1 / base));
      const lower = mulAdd(middle, -base, rest);

      // Each digit of the product is taken between ±base/2, so the fraction suffers no cancellation.
      let column = 0;
      let high = 0;
      let low = 0;
      let second = 0;
      let third = 0;
      for (let n = columns + 1; n >= 0; n--) {
        const carry = nearest(column * (1 / base));
        const digit = mulAdd(column, 1 / base, -carry);
        const earlier = high * (1 / base);
        high = digit + earlier;
        low = mulAdd(low, 1 / base, digit - high + earlier);

        const first = digits[place + n]!;
        column = mulAdd(upper, third, mulAdd(middle, second, mulAdd(lower, first, carry)));
        third = second;
        second = first;
      }

      const head = real.head(high);
      const r = mulAdd(head, real.halfPi.high, mulAdd(head, real.halfPi.low, (high - head + low) * (Math.PI / 2)));
      return { quadrant: mulAdd(Math.floor(column * 0.25), -4, column), r };
    },
    () => [real, digitBits, base, columns, padding, digits, firstField, mulAdd, nearest],
  );
}

export function trigonometry(real: Real): Record<"sin" | "cos" | "tan", Unary> {
  const reduceFar = farReduction(real);
  const sinNearZero = oddSeries(real.polynomials.sin);
  const cosTail = polynomial(real.polynomials.cos);
  const tanNearZero = oddSeries(real.polynomials.tan);
  const [part1, part2, part3, part4] = real.halfPiParts;
  const far = 1.5 * 2 ** real.quadrantBits;

  /** Reduces `|x|`, by Cody and Waite's method. `careful` saves one rounding, for two more operations. */
  const reduce = helper(
    (x: number, careful: boolean): Angle => {
      const size = Math.abs(x);
      let quadrant = nearest(size * (2 / Math.PI));
      const exact = mulAdd(quadrant, -part2, mulAdd(quadrant, -part1, size));
      const rounded = mulAdd(quadrant, -part3, exact);
      let r = careful
        ? rounded + mulAdd(quadrant, -part4, mulAdd(quadrant, -part3, exact - rounded))
        : mulAdd(quadrant, -part4, rounded);
      if (size > far) {
        const angle = reduceFar(size);
        quadrant = angle.quadrant;
        r = angle.r;
      }
      return { quadrant, r };
    },
    () => [part1, part2, part3, part4, far, reduceFar, mulAdd, nearest],
  );

  /** The last two bits of `quadrant + ahead` as the first two of a real: 0, 2, -0 or -2. */
  const marksOf = helper(
    (quadrant: number, ahead: number): number =>
      shiftBits(quadrant + (real.toLowBits + ahead), real.precision + real.exponentBits - 2),
    () => [real, shiftBits],
  );

  /** The sine of `|x|` and `ahead` right angles. */
  const sine = helper(
    (x: number, ahead: number): number => {
      const { quadrant, r } = reduce(x, false);
      const marks = marksOf(quadrant, ahead);
      const even = sinNearZero(r);
      const odd = mulAdd(cosTail(r * r), r * r, 1);
      return flipSign(marks === 0 ? even : odd, marks);
    },
    () => [reduce, marksOf, sinNearZero, cosTail, flipSign, mulAdd],
  );

  const sin = helper(
    (x: number): number => flipSign(sine(x, 0), x),
    () => [sine, flipSign],
  );

  const cos = helper(
    (x: number): number => sine(x, 1),
    () => [sine],
  );

  const tan = helper(
    (x: number): number => {
      const { quadrant, r } = reduce(x, true);
      const y = tanNearZero(r);
      const turned = -1 / y;
      return flipSign(marksOf(quadrant, 0) === 0 ? y : turned, x);
    },
    () => [reduce, marksOf, tanNearZero, flipSign],
  );

  return { sin, cos, tan };
}
