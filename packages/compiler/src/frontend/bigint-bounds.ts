/**
 * Static bounds on BigInts, as interval arithmetic. They hold for JavaScript's unlimited value, so they show which results
 * need no check, and which can do without a sign.
 */

export interface Bounds {
  readonly lo: bigint;
  readonly hi: bigint;
}

// Bundlers for older targets refuse BigInt literals, and turn `**` into `Math.pow`.
export const ZERO = BigInt(0);
export const ONE = BigInt(1);

export function powerOfTwo(exponent: number): bigint {
  return ONE << BigInt(exponent);
}

export function signedBounds(width: number): Bounds {
  return { lo: -powerOfTwo(width - 1), hi: powerOfTwo(width - 1) - ONE };
}

export const INT64 = signedBounds(64);
export const UINT64: Bounds = { lo: ZERO, hi: powerOfTwo(64) - ONE };
/** What a kernel can hold. */
export const HELD: Bounds = { lo: INT64.lo, hi: UINT64.hi };
/** What a whole number can be. */
export const SAFE: Bounds = { lo: -powerOfTwo(53), hi: powerOfTwo(53) };

/** Bounds are exact up to here. Past it they stand for an infinity, which no sum with an exact one brings back. */
const EXACT_BITS = 128;
const INFINITE_BITS = 192;
export const UNBOUNDED: Bounds = { lo: -powerOfTwo(INFINITE_BITS), hi: powerOfTwo(INFINITE_BITS) };

const least = (...values: bigint[]): bigint => values.reduce((a, b) => (a - b < ZERO ? a : b));
const greatest = (...values: bigint[]): bigint => values.reduce((a, b) => (a - b > ZERO ? a : b));

export function saturated({ lo, hi }: Bounds): Bounds {
  const most = powerOfTwo(EXACT_BITS);
  return { lo: lo < -most ? UNBOUNDED.lo : least(lo, most), hi: hi > most ? UNBOUNDED.hi : greatest(hi, -most) };
}

export function isWithin(inner: Bounds, outer: Bounds): boolean {
  return inner.lo >= outer.lo && inner.hi <= outer.hi;
}

export function hullOf(a: Bounds, b: Bounds): Bounds {
  return { lo: least(a.lo, b.lo), hi: greatest(a.hi, b.hi) };
}

/** The part within the limits, or the nearer limit if there is none. */
export function clamped({ lo, hi }: Bounds, limits: Bounds): Bounds {
  const clamp = (bound: bigint): bigint => least(greatest(bound, limits.lo), limits.hi);
  return { lo: clamp(lo), hi: clamp(hi) };
}

/** Widening with thresholds, so that what a loop carries settles in a few readings. */
export function widened({ lo, hi }: Bounds): Bounds {
  return {
    lo: [ZERO, INT64.lo].find((bound) => bound <= lo) ?? UNBOUNDED.lo,
    hi: [INT64.hi, UINT64.hi].find((bound) => bound >= hi) ?? UNBOUNDED.hi,
  };
}

export function magnitudeOf({ lo, hi }: Bounds): bigint {
  return greatest(-lo, hi);
}

export function bitLength(value: bigint): number {
  return value === ZERO ? 0 : (value < ZERO ? -value : value).toString(2).length;
}

function corners(a: Bounds, b: Bounds, op: (x: bigint, y: bigint) => bigint): Bounds {
  const values = [op(a.lo, b.lo), op(a.lo, b.hi), op(a.hi, b.lo), op(a.hi, b.hi)];
  return { lo: least(...values), hi: greatest(...values) };
}

/** The smallest range of the form -2^n to 2^n - 1, or 0 to 2^n - 1, around both. */
function allBits(a: Bounds, b: Bounds): Bounds {
  const { lo, hi } = hullOf(a, b);
  const size = powerOfTwo(bitLength(greatest(hi, -lo - ONE, ZERO)));
  return { lo: lo < ZERO ? -size : ZERO, hi: size - ONE };
}

const COUNTS: Bounds = { lo: ZERO, hi: BigInt(INFINITE_BITS) };

/** The count of a shift is not negative, and a divisor is not 0. */
export const BOUNDS_OF = {
  add: (a, b) => corners(a, b, (x, y) => x + y),
  sub: (a, b) => corners(a, b, (x, y) => x - y),
  mul: (a, b) => corners(a, b, (x, y) => x * y),
  div: (a, b) => {
    if (b.lo < ZERO) return { lo: -magnitudeOf(a), hi: magnitudeOf(a) };
    return corners(a, b, (x, y) => x / greatest(y, ONE));
  },
  rem: (a, b) => {
    const most = greatest(magnitudeOf(b) - ONE, ZERO);
    return clamped(hullOf(a, { lo: ZERO, hi: ZERO }), { lo: -most, hi: most });
  },
  and: (a, b) => {
    const masks = [a, b].filter(({ lo }) => lo >= ZERO).map(({ hi }) => hi);
    return masks.length > 0 ? { lo: ZERO, hi: least(...masks) } : allBits(a, b);
  },
  or: allBits,
  xor: allBits,
  shl: (a, b) => corners(a, clamped(b, COUNTS), (x, y) => x << y),
  shr: (a, b) => corners(a, clamped(b, COUNTS), (x, y) => x >> y),
} satisfies Record<string, (a: Bounds, b: Bounds) => Bounds>;
