/**
 * The abstract environment: the range of each integer at one point of a kernel. A branch's condition refines it, by
 * backward propagation to the values that the condition is made of; a trail undoes that at the branch's end.
 */
import { isReal } from "../ir/scalar-types.ts";
import type { Operator, Temp, Type, Value } from "../ir/types.ts";
import {
  add,
  exactRange,
  type Interval,
  interval,
  meet,
  negate,
  RANGE_OF,
  WHOLE,
  within,
  wrappingRange,
} from "./interval.ts";
import { limitFrom } from "./real-bounds.ts";
import { rangeOfConstant, realRange, truncated } from "./reals.ts";

export interface Definition {
  readonly op: Operator;
  readonly args: readonly Value[];
}

/** How far a fact is followed from a value to those that it is made from, or into. */
const MAX_DEPTH = 5;
/** The same for conditions made of conditions. */
const MAX_LOGIC_DEPTH = 64;

/** Every value of an induction variable is `start` plus a multiple of `step`. */
interface Stride {
  readonly start: number;
  readonly step: number;
}

/** The part of a range that such values span: one that goes from 0 by 16 while below 2048 stops at 2032. */
function onStride(range: Interval | undefined, stride: Stride | undefined): Interval | undefined {
  if (range === undefined || stride === undefined) return range;
  const [{ start }, step] = [stride, Math.abs(stride.step)];
  // Arithmetic on bounds is exact only well below 2^53.
  const snap = (bound: number, round: (steps: number) => number): number =>
    Math.abs(bound) + Math.abs(start) + step < 2 ** 50 ? start + step * round((bound - start) / step) : bound;
  const [lo, hi] = [snap(range.lo, Math.ceil), snap(range.hi, Math.floor)];
  return lo <= hi ? interval(lo, hi) : undefined;
}

/** Whether the operation is one of whole numbers that can pass 2^53. */
export function canOverflow(op: Operator, type: Type): boolean {
  return type === "i64" && (op === "add" || op === "sub" || op === "mul");
}

export class RangeEnvironment {
  /** By temp id: what holds wherever the temp is used. */
  readonly ranges: Interval[] = [];
  readonly definitions: (Definition | undefined)[] = [];
  private readonly refined = new Map<number, Interval>();
  private readonly trail: { readonly id: number; readonly old: Interval | undefined }[] = [];
  /** Counts refinements, so that a range is worked out again only if something was learnt since its definition. */
  private epoch = 0;
  private readonly epochs: number[] = [];
  private readonly strides = new Map<number, Stride | undefined>();
  private readonly reals: boolean;

  /** With `reals`, those get ranges too. */
  constructor(reals: boolean) {
    this.reals = reals;
  }

  define(temp: Temp, range: Interval, definition?: Definition): void {
    this.ranges[temp.id] = range;
    this.definitions[temp.id] = definition;
    this.epochs[temp.id] = this.epoch;
  }

  defineInduction(temp: Temp, range: Interval, stride: Stride | undefined): void {
    this.strides.set(temp.id, stride);
    this.define(temp, onStride(range, stride)!);
  }

  /** The result's range for operands in these ranges. A whole number that overflows never reaches its users. */
  result({ op, args }: Definition, type: Type, operands: readonly Interval[]): Interval {
    if (isReal(type) || args.some((arg) => isReal(arg.type))) {
      const limits = op === "convert" && type === "i64" ? WHOLE : RANGE_OF[type];
      const range = this.reals && type !== "bool" ? realRange(op, args, operands, this.definitions) : limits;
      return isReal(type) ? range : truncated(range, limits);
    }
    if (type === "b64") return wrappingRange(op, operands);
    // A BigInt becomes a whole number only where it is one.
    if (type === "i64" && args[0]!.type === "b64") return meet(operands[0]!, WHOLE) ?? WHOLE;
    const exact = exactRange(op, type, operands);
    if (canOverflow(op, type)) return meet(exact, WHOLE) ?? WHOLE;
    return within(exact, RANGE_OF[type]) ? exact : RANGE_OF[type];
  }

  rangeOf(value: Value, depth = MAX_DEPTH): Interval {
    if (isReal(value.type) && !this.reals) return RANGE_OF[value.type];
    if (value.kind === "constant") return rangeOfConstant(value.value);
    const own = this.refined.get(value.id) ?? this.ranges[value.id] ?? RANGE_OF[value.type];
    const definition = this.definitions[value.id];
    if (
      !definition ||
      depth === 0 ||
      value.type === "bool" ||
      isReal(value.type) ||
      this.epochs[value.id] === this.epoch
    )
      return own;
    const operands = definition.args.map((arg) => this.rangeOf(arg, depth - 1));
    return meet(own, this.result(definition, value.type, operands)) ?? own;
  }

  mark(): number {
    return this.trail.length;
  }

  /** Forgets what was assumed since the mark. */
  undo(mark: number): void {
    for (const { id, old } of this.trail.splice(mark).reverse()) {
      if (old) this.refined.set(id, old);
      else this.refined.delete(id);
    }
  }

  /** Assumes that the value lies in the range. False if it cannot. */
  restrict(value: Value, range: Interval, depth = MAX_DEPTH): boolean {
    // Its bounds may be rough, so nothing is worked out from them.
    if (value.type === "b64") return true;
    const before = this.rangeOf(value);
    const after = onStride(meet(before, range), value.kind === "temp" ? this.strides.get(value.id) : undefined);
    if (!after) return false;
    if (value.kind === "constant" || within(before, after)) return true;
    this.trail.push({ id: value.id, old: this.refined.get(value.id) });
    this.refined.set(value.id, after);
    this.epoch++;
    const definition = this.definitions[value.id];
    if (!definition) return true;
    if (definition.args.some((arg) => isReal(arg.type))) return after.lo !== 1 || this.impliedByReals(definition);
    if (value.type === "bool") return depth === 0 || this.implied(definition, after.lo === 1, depth - 1);
    return depth === 0 || this.restrictOperands(definition, value.type, after, depth - 1);
  }

  assume(condition: Value, truth: boolean, depth = MAX_LOGIC_DEPTH): boolean {
    return this.restrict(condition, interval(Number(truth)), depth);
  }

  private restrictOperands({ op, args }: Definition, type: Type, result: Interval, depth: number): boolean {
    const [a, b] = args as [Value, Value];
    const [x, y] = args.map((arg) => this.rangeOf(arg)) as [Interval, Interval];
    // Sums of bounds are exact only well below 2^53.
    const safe = ({ lo, hi }: Interval): Interval =>
      interval(lo < -(2 ** 52) ? -(2 ** 63) : Math.min(lo, 2 ** 52), hi > 2 ** 52 ? 2 ** 63 : Math.max(hi, -(2 ** 52)));
    const back = (value: Value, range: Interval): boolean => this.restrict(value, safe(range), depth);
    if (op === "convert") return !within(x, RANGE_OF[type]) || back(a, result);
    if (op === "select") return x.lo !== x.hi || back(args[2 - x.lo]!, result);
    if (type !== "i64") return true;
    if (op === "add") return back(a, add(result, negate(y))) && back(b, add(result, negate(x)));
    if (op === "sub") return back(a, add(result, y)) && back(b, add(x, negate(result)));
    if (op === "mul" && a.kind === "temp" && b.kind === "temp" && a.id === b.id) {
      const root = Math.floor(Math.sqrt(result.hi));
      return result.hi >= 0 && back(a, interval(-root, root));
    }
    if (op === "div" && x.lo >= 0 && y.lo > 0) return back(a, interval(result.lo * y.lo, (result.hi + 1) * y.hi - 1));
    return true;
  }

  private implied({ op, args }: Definition, truth: boolean, depth: number): boolean {
    const [a, b, c] = args as [Value, Value, Value];
    const both = (first: Value, firstTruth: boolean, second: Value): boolean =>
      this.assume(first, firstTruth, depth) && this.assume(second, truth, depth);
    switch (op) {
      case "not":
        return this.assume(a, !truth, depth);
      case "and":
      case "or":
        return truth !== (op === "and") || both(a, truth, b);
      case "select": {
        const cannotGive = (value: Value, wanted: boolean): boolean =>
          !meet(this.rangeOf(value), interval(Number(wanted)));
        if (cannotGive(a, false) || cannotGive(c, truth)) return both(a, true, b);
        return !(cannotGive(a, true) || cannotGive(b, truth)) || both(a, false, c);
      }
      case "lt":
        return truth ? this.order(a, b, 1) : this.order(b, a, 0);
      case "le":
        return truth ? this.order(a, b, 0) : this.order(b, a, 1);
      case "eq":
      case "ne":
        return truth === (op === "eq")
          ? this.order(a, b, 0) && this.order(b, a, 0)
          : this.differ(a, b) && this.differ(b, a);
      default:
        return true;
    }
  }

  /** Only a comparison that holds says anything, since one that fails may have met NaN. */
  private impliedByReals({ op, args }: Definition): boolean {
    const limit = op === "lt" || op === "le" ? limitFrom(args[0]!, args[1]!, this) : undefined;
    return !limit || this.restrict(limit.whole, interval(WHOLE.lo, limit.most));
  }

  /** `a + gap <= b` */
  private order(a: Value, b: Value, gap: number): boolean {
    const [x, y] = [this.rangeOf(a), this.rangeOf(b)];
    return this.restrict(a, interval(x.lo, y.hi - gap)) && this.restrict(b, interval(x.lo + gap, y.hi));
  }

  private differ(a: Value, b: Value): boolean {
    const [x, y] = [this.rangeOf(a), this.rangeOf(b)];
    return y.lo !== y.hi || this.restrict(a, interval(x.lo + Number(x.lo === y.lo), x.hi - Number(x.hi === y.lo)));
  }
}
