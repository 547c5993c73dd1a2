/**
 * The dependence test: can two distinct points of an iteration space reach one element? Each point's index and guard
 * become linear constraints. What is not linear is a variable with a range, so the answer errs only towards yes.
 */
import { type Dim3, elementBytes, MAX_EXTENT } from "@offload-ts/core/plugin";
import { isInteger } from "../ir/scalar-types.ts";
import type { Element, Input } from "../ir/types.ts";
import { RANGE_OF } from "../ranges/interval.ts";
import { combine, type Linear, maySatisfy } from "./integer-system.ts";
import { conjunctsOf, isInvariant, type Node } from "./value-graph.ts";

/** As much as is known of a launch. */
export interface Setting {
  readonly rank: number;
  readonly threads: Dim3 | undefined;
  readonly range?: Dim3;
  readonly values?: readonly (number | undefined)[];
}

/** An axis of the launch, as in `thread 0`, or the id of a loop's trip. */
export type Coordinate = string | number;

export function coordinateOf({ op, id, input }: Node): Coordinate | undefined {
  if (op === "trip") return id;
  return input && "axis" in input && input.what !== "extent" ? `${input.what} ${input.axis}` : undefined;
}

export function extentOf(coordinate: Coordinate, { rank, threads, range }: Setting): number {
  if (typeof coordinate === "number") return Infinity;
  const axis = Number(coordinate.at(-1));
  if (coordinate.startsWith("thread")) return threads![axis]!;
  return axis >= rank ? 1 : (range?.[axis] ?? MAX_EXTENT);
}

export function valueOfInput(input: Input, { rank, range, values }: Setting): number | undefined {
  return "param" in input ? values?.[input.param] : input.axis >= rank ? 1 : range?.[input.axis];
}

type Range = readonly [lo: number, hi: number];

function constantOf(form: Linear): number | undefined {
  return form.every((each, at) => at === 0 || each === 0) ? form[0] : undefined;
}

function minus(a: Linear, b: Linear): Linear {
  return combine(1, a, -1, b);
}

export class Constraints {
  readonly equalities: Linear[] = [];
  readonly inequalities: Linear[] = [];
  /** What all points share, and the quotients and remainders of each division. */
  readonly shared = new Map<Node | Coordinate, Linear>();
  readonly #ranges: Range[] = [];

  variable([lo, hi]: Range): Linear {
    if (lo === hi) return [lo];
    const form = [...new Array<number>(this.#ranges.push([lo, hi])).fill(0), 1];
    this.inequalities.push(minus(form, [lo]), minus([hi], form));
    return form;
  }

  rangeOf(form: Linear): Range {
    let [lo, hi] = [form[0]!, form[0]!];
    for (let at = 1; at < form.length; at++) {
      if (form[at] === 0) continue;
      const [a, b] = this.#ranges[at - 1]!.map((end) => end * form[at]!) as [number, number];
      [lo, hi] = [lo + Math.min(a, b), hi + Math.max(a, b)];
      if (lo < -Number.MAX_SAFE_INTEGER) lo = -Infinity;
      if (hi > Number.MAX_SAFE_INTEGER) hi = Infinity;
    }
    return [lo <= Number.MAX_SAFE_INTEGER ? lo : -Infinity, hi >= -Number.MAX_SAFE_INTEGER ? hi : Infinity];
  }

  /** Whether the form is a mixed-radix number: each variable's stride is more than the smaller ones can make up. */
  isInjective(form: Linear): boolean {
    const digits = this.#ranges.map(([lo, hi], at) => [Math.abs(form[at + 1] ?? 0), hi - lo] as const);
    let span = 0;
    for (const [stride, most] of digits.filter(([stride]) => stride !== 0).sort(([a], [b]) => a - b)) {
      if (!(stride > span)) return false;
      span += stride * most;
    }
    return true;
  }

  maySatisfy(equalities: readonly Linear[], inequality: Linear): boolean {
    return maySatisfy([...equalities, ...this.equalities], [...this.inequalities, inequality], this.#ranges.length);
  }
}

/**
 * One point of the iteration space. It shares with the others of its system the launch, and the `common` coordinates; and
 * if they are trips of one loop, all that does not change with its `trip`.
 */
export class Point {
  readonly #system: Constraints;
  readonly #setting: Setting;
  readonly #common: readonly Coordinate[];
  readonly #trip: Node | undefined;
  readonly #forms = new Map<Node | Coordinate, Linear>();

  constructor(system: Constraints, setting: Setting, common: readonly Coordinate[] = [], trip?: Node) {
    [this.#system, this.#setting, this.#common, this.#trip] = [system, setting, common, trip];
  }

  coordinate(name: Coordinate): Linear {
    const forms = this.#common.includes(name) ? this.#system.shared : this.#forms;
    if (!forms.has(name)) forms.set(name, this.#system.variable([0, extentOf(name, this.#setting) - 1]));
    return forms.get(name)!;
  }

  formOf(node: Node): Linear {
    const isShared = node.isUniform || (this.#trip !== undefined && isInvariant(node, this.#trip));
    const forms = isShared ? this.#system.shared : this.#forms;
    if (!forms.has(node)) {
      const { lo, hi } = node.range ?? RANGE_OF[node.type];
      const form = this.#linearise(node);
      const range = form && this.#system.rangeOf(form);
      const fits = range && !form.includes(Number.NaN) && (node.type === "i64" || (range[0] >= lo && range[1] <= hi));
      forms.set(node, fits ? form : this.#system.variable([lo, hi]));
    }
    return forms.get(node)!;
  }

  /** Undefined unless the ranges of its variables decide it. */
  truthOf(node: Node): boolean | undefined {
    const value = constantOf(this.formOf(node));
    return value === undefined ? undefined : value === 1;
  }

  assume(guard: Node): void {
    const { equalities, inequalities } = this.#system;
    for (const conjunct of conjunctsOf(guard)) {
      const holds = conjunct.op !== "not";
      const { op, args } = holds ? conjunct : conjunct.args[0]!;
      if (this.truthOf(conjunct) === false) inequalities.push([-1]);
      if (!["lt", "le", "eq", "ne"].includes(op) || !isInteger(args[0]!.type)) continue;
      const gap = minus(this.formOf(args[1]!), this.formOf(args[0]!));
      const [lo, hi] = this.#system.rangeOf(gap);
      const least = Number(op === "lt");
      if (op === "lt" || op === "le") inequalities.push(holds ? minus(gap, [least]) : minus([least - 1], gap));
      else if (holds === (op === "eq")) equalities.push(gap);
      else if (lo === 0 || hi === 0) inequalities.push(lo === 0 ? minus(gap, [1]) : minus([-1], gap));
    }
  }

  #linearise(node: Node): Linear | undefined {
    const system = this.#system;
    const { op, type, args } = node;
    const coordinate = coordinateOf(node);
    if (coordinate !== undefined) return this.coordinate(coordinate);
    if (!args.concat(node).every((each) => each.type === "bool" || isInteger(each.type))) return undefined;
    const value = node.input ? valueOfInput(node.input, this.#setting) : node.value;
    if (value !== undefined) return [value];
    const [a = [], b = [], c] = args.map((arg) => this.formOf(arg));
    const [[aLo, aHi], [bLo, bHi], [gapLo, gapHi]] = [
      system.rangeOf(a),
      system.rangeOf(b),
      system.rangeOf(minus(b, a)),
    ];
    const [x, y] = [constantOf(a), constantOf(b)];
    const truth = (yes: boolean, no: boolean): Linear | undefined => (yes || no ? [Number(yes)] : undefined);
    switch (op) {
      case "convert":
        return a;
      case "add":
        return combine(1, a, 1, b);
      case "sub":
        return minus(a, b);
      case "neg":
        return minus([], a);
      case "mul":
        return x !== undefined ? combine(x, b, 0, []) : y !== undefined ? combine(y, a, 0, []) : undefined;
      case "carried":
        return c && constantOf(c) !== undefined ? combine(c[0]!, a, 1, b) : undefined;
      case "shl":
        return y === undefined ? undefined : combine(2 ** y, a, 0, []);
      case "shr":
        return y === undefined ? undefined : this.#divide(a, 2 ** y, true)[0];
      case "div":
      case "rem":
        return y !== undefined && y > 0 ? this.#divide(a, y, aLo >= 0)[op === "div" ? 0 : 1] : undefined;
      case "min":
        if (gapLo >= 0 || gapHi <= 0) return gapLo >= 0 ? a : b;
        return system.variable([Math.min(aLo, bLo), Math.min(aHi, bHi)]);
      case "max":
        if (gapLo >= 0 || gapHi <= 0) return gapLo >= 0 ? b : a;
        return system.variable([Math.max(aLo, bLo), Math.max(aHi, bHi)]);
      case "select":
        if (x !== undefined) return x ? b : c;
        return system.variable([Math.min(bLo, system.rangeOf(c!)[0]), Math.max(bHi, system.rangeOf(c!)[1])]);
      case "and": {
        if (type === "bool") return truth(x === 1 && y === 1, x === 0 || y === 0);
        const [mask = -1, other] = x === undefined ? [y, a] : [x, b];
        if (mask < 0) return undefined;
        return (mask & (mask + 1)) === 0 ? this.#divide(other, mask + 1, true)[1] : system.variable([0, mask]);
      }
      case "not":
        return minus([type === "bool" ? 1 : -1], a);
      case "lt":
        return truth(gapLo > 0, gapHi <= 0);
      case "le":
        return truth(gapLo >= 0, gapHi < 0);
      case "eq":
        return truth(gapLo === 0 && gapHi === 0, gapLo > 0 || gapHi < 0);
      default:
        return undefined;
    }
  }

  /** The quotient and the remainder. A division that does not floor rounds toward zero. */
  #divide(dividend: Linear, divisor: number, floors: boolean): [Linear, Linear] {
    const system = this.#system;
    const [quotient, remainder] = ["/", "%"].map((op) => `${dividend} ${op} ${divisor} ${floors}`) as [string, string];
    if (!system.shared.has(quotient)) {
      const [lo, hi] = system.rangeOf(dividend).map((end) => (floors ? Math.floor : Math.trunc)(end / divisor));
      const whole = system.variable([lo!, hi!]);
      const left = combine(1, dividend, -divisor, whole);
      const rest = lo === hi ? left : system.variable([floors ? 0 : 1 - divisor, divisor - 1]);
      system.equalities.push(minus(left, rest));
      system.shared.set(quotient, whole).set(remainder, rest);
    }
    return [system.shared.get(quotient)!, system.shared.get(remainder)!];
  }
}

/** The elements from `index` to `index + spread`, of an array that starts `start` bytes into its memory. */
export interface Footprint {
  readonly index: Node;
  readonly spread: number;
  readonly guard: Node;
  readonly element: Element;
  /** Undefined if it could be anywhere. */
  readonly start: number | undefined;
}

/** Two points agree in every `common` coordinate, and differ in at least one that is `distinct`. */
export interface Space {
  readonly distinct: readonly Coordinate[];
  readonly common: readonly Coordinate[];
  /** For the trips of a loop, its own. The points then share whatever is invariant in it. */
  readonly trip?: Node;
}

/** For work items, the launch's axes are distinct. */
export function mayMeet(first: Footprint, second: Footprint, space: Space, setting: Setting): boolean {
  const { distinct, common, trip } = space;
  const system = new Constraints();
  const [p, q] = [new Point(system, setting, common, trip), new Point(system, setting, common, trip)];
  const gaps = distinct.map((name) => minus(p.coordinate(name), q.coordinate(name))).filter(({ length }) => length > 1);
  const unit = Math.min(elementBytes(first.element), elementBytes(second.element));
  const addressOf = (point: Point, { index, spread, guard, element, start }: Footprint): Linear => {
    point.assume(guard);
    const size = elementBytes(element) / unit;
    const offset = system.variable(start === undefined ? [-Infinity, Infinity] : [0, (spread + 1) * size - 1]);
    return combine(size, point.formOf(index), 1, combine(1, offset, 1, [(start ?? 0) / unit]));
  };
  const address = addressOf(p, first);
  if (first === second && first.start !== undefined) {
    // The usual answers need no solver: the coordinates are digits of the address, or nothing at all depends on one.
    const own = gaps.map((gap) => gap.indexOf(1));
    if (own.every((at) => address[at]) && system.isInjective(address)) return false;
    const isFree = (at: number): boolean => !address[at] && first.guard.op === "constant";
    if (system.equalities.length === 0 && own.some(isFree)) return true;
  }
  system.equalities.push(minus(address, addressOf(q, second)));
  // One case for each direction vector: the first coordinate that differs, and which point is ahead in it.
  return gaps.some((gap, at) =>
    (first === second ? [1] : [1, -1]).some((sign) =>
      system.maySatisfy(gaps.slice(0, at), combine(sign, gap, -1, [1])),
    ),
  );
}
