import { flipSign, mulAdd } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { type Binary, oddSeries, polynomial, type Real, type Unary } from "./real.ts";

/** The inverse trigonometric functions. */
export function arcs(real: Real): Record<"asin" | "acos" | "atan", Unary> & { atan2: Binary } {
  const asinTail = polynomial(real.polynomials.asin);
  const atanNearZero = oddSeries(real.polynomials.atan);
  const sumOverflows = 2 ** real.bias;

  /** `share·π + rest`, for a share that is a number of quarters. */
  const plusShareOfPi = helper(
    (share: number, rest: number): number => mulAdd(share, real.longPi.high, mulAdd(share, real.longPi.low, rest)),
    () => [real, mulAdd],
  );

  /** Up to ½, the arcsine of `size`; beyond, its arccosine, by the half-angle formula. */
  const smallArc = helper(
    (size: number): number => {
      const far = size > 0.5;
      const square = far ? mulAdd(size, -0.5, 0.5) : size * size;
      const root = Math.sqrt(square);
      const s = far ? root + root : size;
      return mulAdd(asinTail(square), square * s, s);
    },
    () => [asinTail, mulAdd],
  );

  const asin = helper(
    (x: number): number => {
      const arc = smallArc(Math.abs(x));
      return flipSign(Math.abs(x) > 0.5 ? plusShareOfPi(0.5, -arc) : arc, x);
    },
    () => [smallArc, plusShareOfPi, flipSign],
  );

  const acos = helper(
    (x: number): number => {
      const arc = flipSign(smallArc(Math.abs(x)), x);
      const far = Math.abs(x) > 0.5;
      return plusShareOfPi(far ? (x < 0 ? 1 : 0) : 0.5, far ? arc : -arc);
    },
    () => [smallArc, plusShareOfPi, flipSign],
  );

  /** The angle of a point with no negative coordinate, mirrored if `left`. It takes one division. */
  const angle = helper(
    (x: number, y: number, left: boolean): number => {
      const steep = y > x;
      const short = steep ? x : y;
      const long = steep ? y : x;
      // Near the diagonal, measure from it. The difference is exact there.
      const diagonal = short + short > long;
      const small = atanNearZero((diagonal ? short - long : short) / (diagonal ? short + long : long));
      const share = diagonal ? 0.25 : steep ? 0.5 : 0;
      return plusShareOfPi(left ? 1 - share : share, steep === left ? small : -small);
    },
    () => [atanNearZero, plusShareOfPi],
  );

  const atan = helper(
    (x: number): number => flipSign(angle(1, Math.abs(x), false), x),
    () => [angle, flipSign],
  );

  const atan2 = helper(
    (y: number, x: number): number => {
      let across = Math.abs(x);
      let up = Math.abs(y);
      const both = across + up;
      if (both === 0 || both >= sumOverflows) {
        // Move to a point with the same angle, where neither the sum nor the quotient goes wrong.
        const corner = across === up;
        across = corner ? 1 : across * 0.25;
        up = corner && both > 0 ? 1 : up * 0.25;
      }
      return flipSign(angle(across, up, real.top(x) < 0), y);
    },
    () => [real, angle, sumOverflows, flipSign],
  );

  return { asin, acos, atan, atan2 };
}
