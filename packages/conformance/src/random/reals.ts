import { type RealType, ulp } from "../harness/ulps.ts";

/**
 * Every value that a device may hold for a real: those from `low` to `high`, where -0 is below 0. Both ends are NaN
 * for NaN. Most are one point: only a fused product or a `Math` function makes a wider one.
 */
export class Real {
  readonly low: number;
  readonly high: number;
  /** For a product that was rounded: bounds on the exact one, which a following addition may use instead. */
  readonly unrounded: Real | undefined;

  constructor(low: number, high = low, unrounded?: Real) {
    this.low = low;
    this.high = high;
    this.unrounded = unrounded;
  }

  get isPoint(): boolean {
    return this !== ANYTHING && Object.is(this.low, this.high);
  }

  get isFinite(): boolean {
    return Number.isFinite(this.low) && Number.isFinite(this.high);
  }

  allows(value: number): boolean {
    if (this === ANYTHING) return true;
    if (Number.isNaN(value) || Number.isNaN(this.low)) return Object.is(value, this.low);
    return Object.is(Math.max(this.low, value), value) && Object.is(Math.min(this.high, value), value);
  }

  toString(): string {
    const end = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));
    return this.isPoint ? end(this.low) : `from ${end(this.low)} to ${end(this.high)}`;
  }
}

/** Any value at all, NaN included. */
export const ANYTHING: Real = new Real(-Infinity, Infinity);

/** The contract allows the program more than one course, so it proves nothing. */
export class Undecided extends Error {}

export function hull(...values: number[]): Real {
  return new Real(Math.min(...values), Math.max(...values));
}

export function rounder(type: RealType): (value: number) => number {
  return type === "f32" ? Math.fround : (value) => value;
}

/** Products of two numbers of 26 significant bits, far from the ends of the range, are exact in f64. */
function isShort(value: number): boolean {
  const spread = value * (2 ** 27 + 1);
  return value === 0 || (spread - (spread - value) === value && Math.abs(Math.log2(Math.abs(value))) < 400);
}

/** Interval arithmetic in one real type. Rounding is monotonic, so the ends of a result come from the operands' ends. */
export class RealArithmetic {
  readonly type: RealType;
  /** Whether an operand or a result was below the normal range of f32. */
  metSubnormal = false;

  constructor(type: RealType) {
    this.type = type;
  }

  round(value: number): number {
    const rounded = this.type === "f32" ? Math.fround(value) : value;
    this.note(rounded);
    return rounded;
  }

  note(value: number): void {
    if (value !== 0 && Math.abs(value) < 2 ** -126) this.metSubnormal = true;
  }

  /** For an operation that is monotonic in each operand. */
  corners(a: Real, b: Real, operation: (a: number, b: number) => number): Real {
    if (a.isPoint && b.isPoint) return new Real(this.round(operation(a.low, b.low)));
    if (!a.isFinite || !b.isFinite) return ANYTHING;
    const ends = [a.low, a.high].flatMap((left) => [b.low, b.high].map((right) => this.round(operation(left, right))));
    return ends.some(Number.isNaN) ? ANYTHING : hull(...ends);
  }

  monotonic(a: Real, operation: (a: number) => number): Real {
    return this.corners(a, new Real(0), operation);
  }

  add(a: Real, b: Real): Real {
    return this.corners(a.unrounded ?? a, b.unrounded ?? b, (left, right) => left + right);
  }

  negate(a: Real): Real {
    return a === ANYTHING ? a : new Real(-a.high, -a.low, a.unrounded && this.negate(a.unrounded));
  }

  multiply(a: Real, b: Real): Real {
    const product = this.corners(a, b, (left, right) => left * right);
    if (!a.isFinite || !b.isFinite) return product;
    const exact = this.type === "f32" ? product.low === a.low * b.low : isShort(a.low) && isShort(b.low);
    if (exact && a.isPoint && b.isPoint) return product;
    return new Real(product.low, product.high, this.widen(product, 1));
  }

  divide(a: Real, b: Real): Real {
    if (!b.isPoint && b.low <= 0 && b.high >= 0) return ANYTHING;
    return this.corners(a, b, (left, right) => left / right);
  }

  absolute(a: Real): Real {
    const ends = this.monotonic(a, Math.abs);
    return ends !== ANYTHING && a.low < 0 && a.high > 0 ? new Real(0, ends.high) : ends;
  }

  remainder(a: Real, b: Real): Real {
    return a.isPoint && b.isPoint ? new Real(a.low % b.low) : ANYTHING;
  }

  /** A `Math` function: within 4 units in the last place, and one more for the engine's own error. */
  approximate(operation: (...operands: number[]) => number, ...operands: Real[]): Real {
    if (!operands.every((operand) => operand.isPoint)) return ANYTHING;
    const result = new Real(this.round(operation(...operands.map((operand) => operand.low))));
    return Number.isNaN(result.low) ? result : this.widen(result, 5);
  }

  private widen(a: Real, ulps: number): Real {
    if (!a.isFinite) return ANYTHING;
    return new Real(a.low - ulps * ulp(a.low, this.type), a.high + ulps * ulp(a.high, this.type));
  }
}

/** The result of a monotonic step function, such as a truncation, if it is the same for every value of `a`. */
export function decide<T>(a: Real, step: (value: number) => T): T {
  if (a.isPoint) return step(a.low);
  if (a === ANYTHING || step(a.low) !== step(a.high)) throw new Undecided();
  return step(a.low);
}

/** -1, 0 or 1 as `a` is below, at or above `b`; NaN if they have no order. */
export function order(a: Real, b: Real): number {
  if (Number.isNaN(a.low) || Number.isNaN(b.low)) return NaN;
  if (a === ANYTHING || b === ANYTHING) throw new Undecided();
  if (a.high < b.low) return -1;
  if (a.low > b.high) return 1;
  if (a.low === b.high && a.high === b.low) return 0;
  throw new Undecided();
}
