import { flipSign, mulAdd, toInt } from "../frontend/intrinsics.ts";
import { helper } from "../outer/uses.ts";
import { type Binary, polynomial, type Real, type Unary } from "./real.ts";

/** The binomial series of `((1 - h) ** (-1 / 3) - 1) / h`. */
const cubeRootSeries = polynomial([1 / 3, 2 / 9, 14 / 81, 35 / 243]);

/** Improves a root whose cube falls short of the goal by the share `h`. */
const improve = helper(
  (root: number, h: number): number => mulAdd(root * h, cubeRootSeries(h), root),
  () => [cubeRootSeries, mulAdd],
);

export function roots(real: Real): { cbrt: Unary; hypot: Binary } {
  // Numbers between `small` and `large` leave room for the intermediate results.
  const large = 2 ** (0.75 * (real.bias + 1));
  const small = 1 / large;
  const cubeRootOfLarge = 2 ** (0.25 * (real.bias + 1));
  const cubeRootOfSmall = 1 / cubeRootOfLarge;
  // A top word is nearly a linear function of the logarithm; 0.05 centres the error of treating it as one.
  const inverseOfZeroWord = Math.round((4 / 3) * (real.bias - 0.05) * 2 ** real.exponentShift);

  const cbrt = helper(
    (x: number): number => {
      let size = Math.abs(x);
      let scale = 1;
      if (!(size > small && size < large)) {
        const ordinary = size > 0 && size < Infinity;
        scale = ordinary ? (size < 1 ? cubeRootOfSmall : cubeRootOfLarge) : size;
        size = ordinary ? size * (size < 1 ? large : small) : 1;
      }
      // The inverse root needs no division. The last step starts from a head, whose cube is nearly exact.
      const guess = real.fromTop(toInt(mulAdd(real.top(size), -1 / 3, inverseOfZeroWord)));
      const inverse = improve(guess, mulAdd(-size * guess, guess * guess, 1));
      const root = real.head(size * inverse * inverse);
      return flipSign(scale * improve(root, mulAdd(-root, root * root, size) / size), x);
    },
    () => [real, small, large, cubeRootOfSmall, cubeRootOfLarge, inverseOfZeroWord, improve, mulAdd, toInt, flipSign],
  );

  const hypot = helper(
    (x: number, y: number): number => {
      const sum = mulAdd(x, x, y * y);
      let length = Math.sqrt(sum);
      if (!(sum > small && sum < Infinity)) {
        const scale = sum < 1 ? large : small;
        const scaled = Math.sqrt(mulAdd(x * scale, x * scale, y * scale * (y * scale)));
        const infinite = Math.abs(x) === Infinity || Math.abs(y) === Infinity;
        length = infinite ? Infinity : scaled * (sum < 1 ? small : large);
      }
      return length;
    },
    () => [small, large, mulAdd],
  );

  return { cbrt, hypot };
}
