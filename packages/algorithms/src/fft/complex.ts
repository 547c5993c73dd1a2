/** Complex arithmetic, roots of unity and the butterflies, in the kernel language. */
import { helper } from "@offload-ts/compiler";
import { memoised } from "../memoised.ts";

export type Real = "f32" | "f64";

export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** The most points of a butterfly. A plain array of up to so many is unrolled, and so stays in registers. */
export const MAX_RADIX = 16;

function plus(a: Complex, b: Complex): Complex {
  return { re: a.re + b.re, im: a.im + b.im };
}

function minus(a: Complex, b: Complex): Complex {
  return { re: a.re - b.re, im: a.im - b.im };
}

export function times(a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

/** Times -i. */
function turned({ re, im }: Complex): Complex {
  return { re: im, im: -re };
}

/** The Taylor coefficients of the powers `first`, `first + 2` and so on in a sine or a cosine, the highest first. */
function taylor(first: number, count: number): readonly number[] {
  const factorial = (n: number): number => (n <= 1 ? 1 : n * factorial(n - 1));
  const term = (power: number): number => (-1) ** (power >> 1) / factorial(power);
  return Object.freeze(Array.from({ length: count }, (_, at) => term(first + 2 * at)).reverse());
}

function horner(coefficients: readonly number[], x: number): number {
  return coefficients.reduce((sum, coefficient) => sum * x + coefficient);
}

/**
 * Gives exp(-2πi m / n) for a whole m from 0 to n. The angle is reduced to an eighth of a turn in integers, which is
 * exact, so the error is about a unit in the last place for any n. That takes less time than a table's loads would.
 */
export const rootOfUnityIn = /* @__PURE__ */ memoised((real: Real) => {
  const isSingle = real === "f32";
  const [sines, cosines] = isSingle ? [taylor(3, 4), taylor(2, 5)] : [taylor(3, 8), taylor(2, 8)];
  return helper(
    (m: number, n: number): Complex => {
      const quarters = Math.floor((8 * m + n) / (2 * n));
      const rest = 4 * m - quarters * n;
      const angle = (isSingle ? Math.fround(rest) : rest) * (Math.PI / (2 * n));
      const square = angle * angle;
      const sine = angle + angle * square * horner(sines, square);
      const cosine = 1 + square * horner(cosines, square);
      const isOdd = (quarters & 1) !== 0;
      const re = isOdd ? sine : cosine;
      const im = isOdd ? cosine : sine;
      return { re: (quarters + 1) & 2 ? -re : re, im: quarters & 2 ? im : -im };
    },
    () => [isSingle, sines, cosines, horner],
  );
});

/**
 * Multiplies point r by the root of unity `first + r * step` of order n. Each twiddle is a product of two roots, which
 * saves most of them, and unlike a recurrence adds only one rounding.
 */
export const twiddlerIn = /* @__PURE__ */ memoised((real: Real) => {
  const root = rootOfUnityIn(real);
  return helper(
    (points: readonly Complex[], first: number | undefined, step: number, n: number): Complex[] => {
      const fine = Array.from({ length: Math.min(4, points.length) }, (_, r) => root((first ?? 0) + r * step, n));
      const coarse = Array.from({ length: (points.length + 3) >> 2 }, (_, r) => root(4 * r * step, n));
      return points.map((point, r) => {
        const hasFine = first !== undefined || r % 4 > 0;
        if (r < 4) return hasFine ? times(point, fine[r]!) : point;
        return times(point, hasFine ? times(fine[r % 4]!, coarse[r >> 2]!) : coarse[r >> 2]!);
      });
    },
    () => [root, times],
  );
});

/** Gives the discrete Fourier transform of up to {@link MAX_RADIX} points, as straight code. */
export const butterfly = /* @__PURE__ */ memoised(() => {
  const root = rootOfUnityIn("f64");
  const rootsOfOrder = (n: number): readonly Complex[] =>
    Object.freeze(Array.from({ length: n }, (_, m) => Object.freeze(root(m, n))));
  const roots = Object.freeze(Array.from({ length: MAX_RADIX + 1 }, (_, n) => rootsOfOrder(n)));

  const rotated = helper(
    (point: Complex, m: number, n: number): Complex => {
      if (m === 0) return point;
      return 4 * m === n ? turned(point) : times(point, roots[n]![m]!);
    },
    () => [roots, times, turned],
  );

  /** Points m and n - m have conjugate roots, so their sum meets only cosines, and their difference only sines. */
  const ofOddPrime = helper(
    (points: readonly Complex[]): Complex[] => {
      const n = points.length;
      const sums = Array.from({ length: n >> 1 }, (_, at) => plus(points[at + 1]!, points[n - 1 - at]!));
      const differences = sums.map((_, at) => turned(minus(points[n - 1 - at]!, points[at + 1]!)));
      const parts = sums.map((_, below) => {
        const rootAt = (at: number): Complex => roots[n]![((at + 1) * (below + 1)) % n]!;
        const even = sums.map(({ re, im }, at) => ({ re: re * rootAt(at).re, im: im * rootAt(at).re }));
        const odd = differences.map(({ re, im }, at) => ({ re: re * rootAt(at).im, im: im * rootAt(at).im }));
        return { even: even.reduce(plus, points[0]!), odd: odd.reduce(plus) };
      });
      return points.map((first, m) => {
        if (m === 0) return sums.reduce(plus, first);
        const { even, odd } = parts[Math.min(m, n - m) - 1]!;
        return 2 * m < n ? plus(even, odd) : minus(even, odd);
      });
    },
    () => [roots, plus, minus, turned],
  );

  /** Cooley and Tukey's split, down to primes. */
  const transform: (points: readonly Complex[]) => readonly Complex[] = helper(
    (points: readonly Complex[]): readonly Complex[] => {
      const n = points.length;
      if (n === 1) return points;
      if (n === 2) return [plus(points[0]!, points[1]!), minus(points[0]!, points[1]!)];
      const ways = n === 16 ? 4 : n % 2 === 0 ? 2 : n % 3 === 0 ? 3 : n;
      if (ways === n) return ofOddPrime(points);
      const length = n / ways;
      const parts = Array.from({ length: ways }, (_, way) =>
        transform(Array.from({ length }, (_, at) => points[way + at * ways]!)),
      );
      const joined = Array.from({ length }, (_, m) =>
        transform(parts.map((part, way) => rotated(part[m]!, way * m, n))),
      );
      return points.map((_, m) => joined[m % length]![Math.floor(m / length)]!);
    },
    () => [transform, ofOddPrime, rotated, plus, minus],
  );
  return transform;
});
