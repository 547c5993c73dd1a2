import { Decimal } from "decimal.js";
import type { MathFunction } from "../../src/ir/types.ts";

export type RealType = "f32" | "f64";
export type Reals = Float32Array | Float64Array;

export const TYPES = {
  f32: { Array: Float32Array, round: Math.fround, precision: 24, bias: 127 },
  f64: { Array: Float64Array, round: (x: number): number => x, precision: 53, bias: 1023 },
} as const;

/** Marsaglia's xorshift, as numbers in [0, 1) with all 53 bits. */
function seeded(seed: number): () => number {
  let state = seed;
  const word = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  };
  return () => ((word() >>> 11) * 2 ** 32 + word()) / 2 ** 53;
}

type Draw = () => number | [number, number];

/** For each function, ways to draw arguments: over every exponent, where it is mostly used, and where it is hard. */
function draws(type: RealType, random: () => number): Record<MathFunction, Draw[]> {
  const { precision, bias, round } = TYPES[type];
  const least = 2 - bias - precision;
  const between = (from: number, to: number): number => from + (to - from) * random();
  const signed = (x: number): number => (random() < 0.5 ? -x : x);
  const binades = (from: number, to: number): number => round(between(1, 2) * 2 ** Math.floor(between(from, to)));
  const positive = (): number => binades(least, bias + 1);
  const any = (): number => signed(positive());
  const near = (x: number): number => round(x * (1 + signed(binades(-precision - 1, -2))));
  const within = (limit: number) => (): number => between(-limit, limit);
  const moderate = (): number => signed(binades(-precision, precision + 4));

  const angles = [any, moderate, within(8), within(20_000), () => Math.floor(binades(0, 26)) * (Math.PI / 2)];
  const unit = [() => signed(binades(least, 0)), within(1), () => signed(near(1)), () => signed(near(0.5))];
  const growth = [any, moderate, within(2), within(20), within(-least * Math.LN2 + 2)];
  const logs = [positive, () => between(0, 4), () => near(1), () => near(Math.SQRT1_2), () => near(Math.SQRT2)];
  const wide = [any, moderate, within(1), within(4)];
  const pair =
    (draw: () => number): Draw =>
    () => [draw(), draw()];
  const related =
    (ratio: () => number): Draw =>
    () => {
      const x = any();
      return [x, x * ratio()];
    };
  const plane = [pair(any), pair(within(4)), related(within(3)), related(moderate)];
  /** An exponent that puts the result anywhere from underflow to overflow. */
  const raised =
    (base: () => number): Draw =>
    () => {
      const x = round(base());
      return [x, between(least - 2, bias + 2) / Math.log2(x)];
    };

  return {
    sin: angles,
    cos: angles,
    tan: angles,
    asin: unit,
    acos: unit,
    atanh: unit,
    atan: wide,
    asinh: wide,
    cbrt: wide,
    exp: growth,
    expm1: growth,
    sinh: growth,
    cosh: growth,
    tanh: growth,
    log: logs,
    log2: logs,
    log10: logs,
    log1p: [...wide, () => near(-1)],
    acosh: [...logs.slice(0, 3), () => binades(0, precision + 4)],
    atan2: plane,
    hypot: plane,
    fmod: [...plane, related(() => 1 / Math.floor(binades(0, precision)))],
    pow: [...logs.map(raised), pair(any), pair(within(10)), () => [between(-10, 10), Math.round(between(-40, 40))]],
  };
}

/** Seeded arguments for a function; `y` is zero where it takes only one. */
export function samples(name: MathFunction, type: RealType, count: number, seed = 0x2545f491): { x: Reals; y: Reals } {
  const ways = draws(type, seeded(seed))[name];
  const x = new TYPES[type].Array(count);
  const y = new TYPES[type].Array(count);
  for (let n = 0; n < count; n++) {
    const drawn = ways[n % ways.length]!();
    [x[n], y[n]] = typeof drawn === "number" ? [drawn, 0] : drawn;
  }
  return { x, y };
}

/** For each exponent, the reals that come closest to a multiple of π/2, from the continued fraction of its unit. */
export function nearQuadrantEdges(type: RealType): Reals {
  const { precision, bias } = TYPES[type];
  const Huge = Decimal.clone({ precision: 450 });
  const point = 1400n;
  const twoOverPi = BigInt(
    Huge.pow(2, Number(point) + 1)
      .div(Huge.acos(-1))
      .floor()
      .toFixed(),
  );
  const found: number[] = [];
  for (let exponent = 1 - precision; exponent <= bias + 1 - precision; exponent++) {
    // Euclid's algorithm on the leading bits of the fraction of 2^exponent · 2/π.
    let [a, b] = [1n << 200n, BigInt.asUintN(200, twoOverPi >> (point - 200n - BigInt(exponent)))];
    let [earlier, best] = [0n, 1n];
    while (earlier + (a / b) * best < 1n << BigInt(precision)) {
      [earlier, best, a, b] = [best, earlier + (a / b) * best, b, a % b];
    }
    found.push(Number(best) * 2 ** exponent);
  }
  return new TYPES[type].Array(found);
}
