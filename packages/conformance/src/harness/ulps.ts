export type RealType = "f32" | "f64";

const FORMATS = { f32: { digits: 24, leastExponent: -149 }, f64: { digits: 53, leastExponent: -1074 } };

/** The gap between a finite value and its neighbour away from zero, or at most twice that just below a power of 2. */
export function ulp(value: number, type: RealType): number {
  const { digits, leastExponent } = FORMATS[type];
  return 2 ** Math.max(Math.floor(Math.log2(Math.abs(value))) - digits + 1, leastExponent);
}

/** NaN, the infinities and the sign of zero must be exact. */
export function withinUlps(actual: number, expected: number, ulps: number, type: RealType): boolean {
  if (Object.is(actual, expected)) return true;
  if (!Number.isFinite(expected) || actual === expected) return false;
  return Math.abs(actual - expected) <= ulps * ulp(expected, type);
}
