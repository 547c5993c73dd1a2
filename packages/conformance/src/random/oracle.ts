import type { ErrorCode } from "@offload-ts/core";
import type { NumberArray, NumberType } from "@offload-ts/core/internal";
import { arrayOf } from "../harness/data.ts";
import { ATOMICS } from "../harness/plain.ts";
import type { RealType } from "../harness/ulps.ts";
import { ANYTHING, decide, order, Real, RealArithmetic, rounder, Undecided } from "./reals.ts";
import { Sums } from "./sums.ts";

class Quotient {
  readonly dividend: number;
  readonly divisor: number;

  constructor(dividend: number, divisor: number) {
    this.dividend = dividend;
    this.divisor = divisor;
  }
}

/** A whole number or a double is an ordinary number. */
export type Value = number | Real | Quotient;

/** An array as the oracle sees it. Integers lie in real typed arrays, so that views of any type can overlap. */
export class View {
  readonly type: NumberType | "literal";
  readonly cells: NumberArray | Value[];
  readonly offset: number;
  readonly length: number;
  isArgument = false;

  constructor(type: View["type"], cells: View["cells"], offset = 0, length = cells.length) {
    this.type = type;
    this.cells = cells;
    this.offset = offset;
    this.length = length;
  }

  *[Symbol.iterator](): Generator<Value> {
    for (let index = 0; index < this.length; index++) yield this.cells[this.offset + index];
  }
}

/** An operation with this many results is no constant, even in a function that several calls give literals. */
export const VARIED = 4;

/**
 * The `o` of a checked program: the contract's number rules and checks. A failed check is noted and the work item goes
 * on, so `faults` holds whichever of a launch's errors a device finds first.
 */
export class Oracle {
  readonly faults = new Set<ErrorCode>();
  readonly reals: RealArithmetic;
  readonly sums = new Sums(this);
  /** For each whole operation in the text: a few of its results, and a few of those past 2^53. */
  readonly sites: { readonly results: Set<number>; readonly overflows: Set<number> }[] = [];
  private readonly overflowsTo: number | undefined;
  private stepsLeft: number;

  /** A whole number past 2^53 becomes `overflowsTo`, or else keeps the value that JavaScript gave it. */
  constructor(type: RealType, mostSteps: number, overflowsTo?: number) {
    this.stepsLeft = mostSteps;
    this.reals = new RealArithmetic(type);
    this.overflowsTo = overflowsTo;
  }

  step(): void {
    if (--this.stepsLeft < 0) throw new Undecided();
  }

  /** JavaScript may have rounded 2^53 + 1 down to 2^53, and a remainder by zero may be NaN or an error. */
  whole(site: number, value: number): number {
    this.step();
    this.sites[site] ??= { results: new Set(), overflows: new Set() };
    if (this.sites[site].results.size < VARIED) this.sites[site].results.add(value);
    if (this.reals.type === "f64" && !Number.isNaN(value)) return value;
    if (Number.isNaN(value) || Math.abs(value) === 2 ** 53) throw new Undecided();
    if (Math.abs(value) < 2 ** 53) return value;
    this.faults.add("OVERFLOW");
    if (this.sites[site].overflows.size < VARIED) this.sites[site].overflows.add(value);
    return this.overflowsTo ?? value;
  }

  /** JavaScript leaves the last bit of a power that does not fit 53 bits to the engine. */
  power(base: number, exponent: 2 | 3): number {
    const product = exponent === 2 ? base * base : base * base * base;
    if (exponent > 2 && this.reals.type === "f64" && Math.abs(product) > 2 ** 53) throw new Undecided();
    return product;
  }

  decided(rounding: (value: number) => number, value: Real): number {
    const rounded = decide(this.real(value), rounding);
    if (!value.isPoint && rounded === 0) throw new Undecided();
    return rounded;
  }

  quotient(dividend: number, divisor: number): Quotient {
    return new Quotient(dividend, divisor);
  }

  rounded(name: "floor" | "ceil" | "round" | "trunc", { dividend, divisor }: Quotient): number {
    if (divisor === 0) throw new Undecided();
    return Math[name](dividend / divisor);
  }

  /** As an operand of a bit operator. */
  truncated(value: Real | Quotient): number {
    return value instanceof Real ? decide(value, Math.trunc) : value.dividend / value.divisor;
  }

  literal(value: number): Real {
    return new Real(this.reals.round(value));
  }

  real(value: Value): Real {
    if (value instanceof Real) {
      this.reals.note(value.low);
      return value;
    }
    return this.literal(typeof value === "number" ? value : value.dividend / value.divisor);
  }

  binary(operator: "+" | "-" | "*" | "/" | "%" | "min" | "max", left: Value, right: Value): Real {
    this.step();
    const [{ reals }, a, b] = [this, this.real(left), this.real(right)];
    if (operator === "+" || operator === "-") return this.sums.add(a, operator === "+" ? b : reals.negate(b));
    if (operator === "*") return reals.multiply(a, b);
    if (operator === "/") return reals.divide(a, b);
    return operator === "%" ? reals.remainder(a, b) : reals.corners(a, b, Math[operator]);
  }

  /** The `Math` functions that have one right answer. */
  exact(name: "abs" | "sqrt" | "floor" | "ceil" | "round" | "trunc" | "sign" | "fround", value: Value): Real {
    if (name === "fround" && typeof value === "number") return this.real(new Real(Math.fround(value)));
    return name === "abs" ? this.reals.absolute(this.real(value)) : this.reals.monotonic(this.real(value), Math[name]);
  }

  approximate(operation: (...operands: number[]) => number, ...operands: Value[]): Real {
    return this.reals.approximate(operation, ...operands.map((operand) => this.real(operand)));
  }

  /** Compares with 0 as `left` does with `right`. */
  order(left: Value, right: Value): number {
    return order(this.real(left), this.real(right));
  }

  /** A number that `Number.isNaN` and `Number.isFinite` answer as they would for `value`. */
  representative(value: Real): number {
    if (!value.isPoint && !value.isFinite) throw new Undecided();
    return value.low;
  }

  zeros(type: NumberType, length: number): View {
    const isReal = type === "f32" || type === "f64";
    return new View(type, isReal ? Array.from({ length }, () => new Real(0)) : arrayOf(type)(length));
  }

  list(...values: Value[]): View {
    return new View("literal", values);
  }

  private inRange(view: View, index: number): boolean {
    this.step();
    if (index >= 0 && index < view.length) return true;
    this.faults.add("BOUNDS");
    return false;
  }

  load(view: View, index: number): Value {
    return view.cells[view.offset + (this.inRange(view, index) ? index : 0)];
  }

  loadIfInside(view: View, index: number): Value | undefined {
    return index >= 0 && index < view.length ? this.load(view, index) : undefined;
  }

  /** What `subarray` selects, as a plain array. */
  elements({ cells, offset, length }: View, begin = 0, end = length): Value[] {
    const place = (bound: number): number => offset + Math.min(Math.max(bound < 0 ? length + bound : bound, 0), length);
    return Array.from<Value>(cells.slice(place(Math.trunc(begin)), place(Math.trunc(end))));
  }

  store(view: View, index: number, value: Value): void {
    this.sums.stored(view, value);
    if (this.inRange(view, index)) view.cells[view.offset + index] = this.stored(view.type, value);
  }

  update(view: View, index: number, change: (old: Value) => Value): void {
    this.store(view, index, change(this.load(view, index)));
  }

  private stored(type: View["type"], value: Value): Value {
    if (type === "literal") return value;
    if (type === "f32" || type === "f64") {
      const { low, high } = typeof value === "number" ? new Real(value) : this.real(value);
      return low === -Infinity && high === Infinity ? ANYTHING : new Real(rounder(type)(low), rounder(type)(high));
    }
    if (typeof value === "number") return value;
    if (type !== "u8c") return this.truncated(value);
    return value instanceof Real ? decide(value, (end) => Uint8ClampedArray.of(end)[0]) : this.truncated(value);
  }

  atomic(name: keyof typeof ATOMICS, view: View, index: number, value: Value, other = 0): Value {
    const old = this.load(view, index);
    const operator = name === "atomicMin" ? "min" : name === "atomicMax" ? "max" : "+";
    if (old instanceof Real) this.store(view, index, this.binary(operator, old, value));
    else if (this.inRange(view, index))
      ATOMICS[name](view.cells as NumberArray, view.offset + index, Number(value), other);
    return old;
  }
}
