import type { Param } from "@offload-ts/core/plugin";
import { CPU } from "../../costs.ts";
import { constant, fold } from "../../ir/fold.ts";
import { isComparison } from "../../ir/operators.ts";
import { walk } from "../../ir/tree.ts";
import type { AtomicOperator, Operator, Reduction, Type } from "../../ir/types.ts";
import {
  type AccessMode,
  bytesOfElement,
  type LaneArray,
  type LaneBody,
  type LaneConstant,
  type LaneElement,
  type LaneKernel,
  type LaneStatement,
  type LaneTemp,
  type LaneValue,
  type LaneVariable,
  type Target,
  typeOfLaneElement,
} from "./types.ts";

/** A number stands for a constant of the other operands' type. */
type Operand = LaneValue | number;

/** What tells a pure statement from others with the same operands. */
type Head =
  | { kind: "splat" | "iota" | "any" | "bitmask" | "trailingZeros" | "first" }
  | { kind: "shuffle"; mask: number }
  | { kind: "compute"; op: Operator }
  | { kind: "slot"; slot: number };

/** A statement list under construction. */
interface Frame {
  readonly kind: "plain" | "loop" | "rare";
  readonly list: LaneStatement[];
  /** Those of the pure results that the list has so far. */
  readonly keys: string[];
}

export function literal(type: Type, value: number, lanes = 1): LaneConstant {
  return { ...constant(type, value), lanes };
}

export const TRUE = literal("bool", 1);

export function isAll(mask: LaneValue): boolean {
  return mask.kind === "constant" && mask.value === 1;
}

function isTerminator({ kind }: LaneStatement): boolean {
  return kind === "exit" || kind === "fault";
}

function keyOf(value: LaneValue): string {
  if (value.kind === "temp") return `${value.id}`;
  return `${value.type}x${value.lanes}:${Object.is(value.value, -0) ? "-0" : value.value}`;
}

/** The kernel with another body, and the lists of what that mentions. */
export function withBody(
  kernel: Omit<LaneKernel, "body" | "arrays" | "variables" | "logs">,
  body: LaneBody,
): LaneKernel {
  const [arrays, variables] = [new Set<LaneArray>(), new Set<LaneVariable>()];
  let logs = false;
  walk(body, (statement) => {
    if ("array" in statement) arrays.add(statement.array);
    if ("variable" in statement) variables.add(statement.variable);
    logs ||= statement.kind === "log";
  });
  return { ...kernel, body, arrays: [...arrays], variables: [...variables], logs };
}

/**
 * Builds lane IR, and simplifies as it goes: constant folding, of branches too, common subexpressions, and hoisting of
 * loop invariants. Scalars that meet vectors are splatted.
 */
export class LaneBuilder {
  readonly target: Target;
  readonly params: readonly Param[];
  private readonly frames: Frame[] = [{ kind: "plain", list: [], keys: [] }];
  /** The pure results of all open frames. */
  private readonly known = new Map<string, LaneTemp>();
  /** The frame that defines each temp. */
  private readonly depths = new Map<number, number>();
  private readonly spills = new Map<string, LaneArray>();
  private readonly exited = new Set<number>();
  nextId = 0;
  scratchBytes = 0;

  constructor(target: Target, params: readonly Param[] = []) {
    this.target = target;
    this.params = params;
  }

  get body(): LaneBody {
    return this.frames[0]!.list;
  }

  id(): number {
    return this.nextId++;
  }

  variable(type: Type, lanes = 1): LaneVariable {
    return { id: this.id(), type, lanes };
  }

  emit(statement: LaneStatement): void {
    this.frames.at(-1)!.list.push(statement);
  }

  private temp(type: Type, lanes: number, depth = this.frames.length - 1): LaneTemp {
    const id = this.id();
    this.depths.set(id, depth);
    return { kind: "temp", id, type, lanes };
  }

  private collect(kind: Frame["kind"], build: () => void): LaneBody {
    this.frames.push({ kind, list: [], keys: [] });
    build();
    const { list, keys } = this.frames.pop()!;
    for (const key of keys) this.known.delete(key);
    const end = list.findIndex(isTerminator);
    return end < 0 ? list : list.slice(0, end + 1);
  }

  private inline(body: LaneBody): void {
    for (const statement of body) this.emit(statement);
  }

  /** The frame just outside the outermost loop in which the operands do not change. Rare work stays where it is. */
  private homeOf(args: readonly LaneValue[]): number {
    const { frames } = this;
    let lowest = 0;
    for (const arg of args) if (arg.kind === "temp") lowest = Math.max(lowest, this.depths.get(arg.id)!);
    let home = frames.length - 1;
    for (let depth = home; depth > lowest && frames[depth]!.kind !== "rare"; depth--) {
      if (frames[depth]!.kind === "loop") home = depth - 1;
    }
    return home;
  }

  private pure(head: Head, type: Type, lanes: number, args: readonly LaneValue[]): LaneTemp {
    const name = head.kind === "compute" ? head.op : head.kind === "slot" ? head.slot : head.kind;
    let key = `${name}${head.kind === "shuffle" ? head.mask : ""} ${type}x${lanes}`;
    for (const arg of args) key += ` ${keyOf(arg)}`;
    const known = this.known.get(key);
    if (known) return known;
    const depth = this.homeOf(args);
    const result = this.temp(type, lanes, depth);
    this.frames[depth]!.list.push({ ...head, args, results: [result] } as LaneStatement);
    this.frames[depth]!.keys.push(key);
    this.known.set(key, result);
    return result;
  }

  /** An operator whose result's type follows from its operands. */
  op(op: Exclude<Operator, "convert" | "bitcast" | "select">, ...operands: Operand[]): LaneValue {
    const { type } = operands.find((operand) => typeof operand !== "number")!;
    const args = operands.map((operand) => (typeof operand === "number" ? literal(type, operand) : operand));
    return this.compute(op, isComparison(op) ? "bool" : type, args);
  }

  andNot(mask: LaneValue, other: LaneValue): LaneValue {
    return this.op("and", mask, this.op("not", other));
  }

  select(condition: LaneValue, yes: LaneValue, no: LaneValue): LaneValue {
    return this.compute("select", yes.type, [condition, yes, no]);
  }

  convert(value: LaneValue, type: Type): LaneValue {
    return this.compute("convert", type, [value]);
  }

  compute(op: Operator, type: Type, operands: readonly LaneValue[]): LaneValue {
    const lanes = Math.max(...operands.map((operand) => operand.lanes));
    const folded = fold(op, type, operands);
    if (folded?.kind === "constant") return { ...folded, lanes };
    if (folded) return this.splat(folded as LaneTemp, lanes);
    const isShift = op === "shl" || op === "shr";
    const args = operands.map((operand, at) => (isShift && at === 1 ? operand : this.splat(operand, lanes)));
    return this.pure({ kind: "compute", op }, type, lanes, args);
  }

  splat(value: LaneValue, lanes: number): LaneValue {
    if (value.lanes === lanes) return value;
    return value.kind === "constant" ? { ...value, lanes } : this.pure({ kind: "splat" }, value.type, lanes, [value]);
  }

  iota(lanes: number): LaneValue {
    return lanes === 1 ? literal("i32", 0) : this.pure({ kind: "iota" }, "i32", lanes, []);
  }

  any(mask: LaneValue): LaneValue {
    if (mask.kind === "constant") return { ...mask, lanes: 1 };
    return mask.lanes === 1 ? mask : this.pure({ kind: "any" }, "bool", 1, [mask]);
  }

  first(vector: LaneValue): LaneValue {
    if (vector.kind === "constant") return { ...vector, lanes: 1 };
    return vector.lanes === 1 ? vector : this.pure({ kind: "first" }, vector.type, 1, [vector]);
  }

  private shuffle(vector: LaneValue, mask: number): LaneValue {
    if (vector.kind === "constant" || vector.lanes === 1) return vector;
    return this.pure({ kind: "shuffle", mask }, vector.type, vector.lanes, [vector]);
  }

  reverse(vector: LaneValue): LaneValue {
    return this.shuffle(vector, vector.lanes - 1);
  }

  /** Horizontal reduction, as a tree: each half of the lanes with the other, then each quarter, and so on. */
  reduce(op: Reduction["op"], vector: LaneValue): LaneValue {
    if (vector.type === "bool")
      return this.op("ne", this.reduce(op, this.select(vector, literal("i32", 1), literal("i32", 0))), 0);
    let folded = vector;
    for (let mask = vector.lanes >> 1; mask > 0; mask >>= 1) folded = this.op(op, folded, this.shuffle(folded, mask));
    return this.first(folded);
  }

  slot(slot: number, type: Type): LaneValue {
    const value = this.pure({ kind: "slot", slot }, "f64", 1, []);
    return type === "bool" ? this.op("ne", value, 0) : this.convert(value, type);
  }

  get(variable: LaneVariable): LaneTemp {
    const result = this.temp(variable.type, variable.lanes);
    this.emit({ kind: "get", variable, args: [], results: [result] });
    return result;
  }

  set(variable: LaneVariable, value: Operand): void {
    const given = typeof value === "number" ? literal(variable.type, value) : value;
    this.emit({ kind: "set", variable, args: [this.splat(given, variable.lanes)], results: [] });
  }

  /** The mask gives the lanes; without one, the access is scalar. */
  load(array: LaneArray, index: LaneValue, mask: LaneValue = TRUE, mode: AccessMode = {}): LaneTemp {
    const result = this.temp(typeOfLaneElement(array.element), mask.lanes);
    this.emit({ kind: "load", array, ...mode, args: isAll(mask) ? [index] : [index, mask], results: [result] });
    return result;
  }

  loadInterleaved(array: LaneArray, index: LaneValue, fields: number, lanes: number): LaneTemp[] {
    const results = Array.from({ length: fields }, () => this.temp(typeOfLaneElement(array.element), lanes));
    this.emit({ kind: "loadInterleaved", array, args: [index], results });
    return results;
  }

  store(array: LaneArray, index: LaneValue, value: LaneValue, mask: LaneValue = TRUE, mode: AccessMode = {}): void {
    const stored = [index, this.splat(value, mask.lanes)] as const;
    this.emit({ kind: "store", array, ...mode, args: isAll(mask) ? stored : [...stored, mask], results: [] });
  }

  atomic(op: AtomicOperator, array: LaneArray, index: LaneValue, value: LaneValue, ...expected: LaneValue[]): LaneTemp {
    const result = this.temp(value.type, 1);
    this.emit({ kind: "atomic", op, array, args: [index, value, ...expected], results: [result] });
    return result;
  }

  claim(): LaneTemp {
    const result = this.temp("i32", 1);
    this.emit({ kind: "claim", args: [], results: [result] });
    return result;
  }

  poll(): void {
    this.emit({ kind: "poll", args: [], results: [] });
  }

  scratch(element: LaneElement, length: number): LaneArray {
    const offset = this.scratchBytes;
    this.scratchBytes += Math.ceil((length * bytesOfElement(element)) / 64) * 64;
    return { id: this.id(), space: "scratch", element, offset, length };
  }

  /** Memory for the lanes of one vector. No use of it encloses another, so all share it. */
  private spill(role: number | "result", type: Type): LaneArray {
    const key = `${role} ${type}`;
    if (!this.spills.has(key)) this.spills.set(key, this.scratch(type as LaneElement, this.target.vectorBytes));
    return this.spills.get(key)!;
  }

  /**
   * Scalarisation: runs `build` on each active lane of `values`, lowest first, and gives a vector of what it returns.
   * Vectors pass through memory. None may be a mask.
   */
  each(
    mask: LaneValue,
    values: readonly LaneValue[],
    build: (scalars: readonly LaneValue[]) => LaneValue | undefined,
  ): LaneValue | undefined {
    if (mask.lanes === 1) return build(values);
    const [start, all] = [literal("i32", 0), literal("bool", 1, mask.lanes)];
    const inputs = values.map((value, at) => value.lanes > 1 && value.kind === "temp" && this.spill(at, value.type));
    for (const [at, input] of inputs.entries()) if (input) this.store(input, start, values[at]!, all);
    let output: LaneArray | undefined;
    this.overLanes(mask, (lane) => {
      const result = build(inputs.map((input, at) => (input ? this.load(input, lane) : this.first(values[at]!))));
      output = result && this.spill("result", result.type);
      if (output) this.store(output, lane, result!);
    });
    return output && this.load(output, start, all);
  }

  /** A loop over the numbers of a mask's active lanes. If all are, a short body is unrolled. */
  private overLanes(mask: LaneValue, build: (lane: LaneValue) => void): void {
    const left = this.variable(isAll(mask) ? "i32" : "i64");
    this.set(left, isAll(mask) ? 0 : this.pure({ kind: "bitmask" }, "i64", 1, [mask]));
    const trip = (label: number): void => {
      const [state, firstId] = [this.get(left), this.nextId];
      this.exitUnless(this.op("ne", state, isAll(mask) ? mask.lanes : 0), label);
      build(isAll(mask) ? state : this.pure({ kind: "trailingZeros" }, "i32", 1, [state]));
      const isShort = isAll(mask) && this.nextId - firstId <= CPU.scalarising.maxValues;
      const copies = isShort ? Math.min(mask.lanes, CPU.scalarising.unroll) : 1;
      for (let copy = 1; copy < copies; copy++) build(this.op("add", state, copy));
      this.set(left, isAll(mask) ? this.op("add", state, copies) : this.op("and", state, this.op("sub", state, 1)));
    };
    this.loop(trip, mask.lanes);
  }

  if(condition: LaneValue, buildYes: () => void, buildNo: () => void = () => {}, rare = false): void {
    if (condition.kind === "constant") {
      this.inline(this.collect("plain", condition.value ? buildYes : buildNo));
      return;
    }
    const [yes, no] = [this.collect(rare ? "rare" : "plain", buildYes), this.collect("plain", buildNo)];
    this.emit({ kind: "if", args: [condition], results: [], yes, no, rare });
  }

  rarely(condition: LaneValue, buildYes: () => void, buildNo?: () => void): void {
    this.if(condition, buildYes, buildNo, true);
  }

  block(build: (label: number) => void): void {
    const label = this.id();
    const body = this.collect("plain", () => build(label));
    if (this.exited.has(label)) this.emit({ kind: "block", label, body, args: [], results: [] });
    else this.inline(body);
  }

  loop(build: (label: number) => void, maxTrips?: number): void {
    const label = this.id();
    const body = this.collect("loop", () => build(label));
    const repeats = !body.some(isTerminator);
    this.emit({ ...(repeats ? { kind: "loop", maxTrips } : { kind: "block" }), label, body, args: [], results: [] });
  }

  exit(label: number): void {
    this.exited.add(label);
    this.emit({ kind: "exit", label, args: [], results: [] });
  }

  exitUnless(condition: LaneValue, label: number): void {
    this.if(this.op("not", condition), () => this.exit(label));
  }

  /** A scalar loop over `from` up to, but not including, `to`. */
  count(from: LaneValue, to: LaneValue, build: (index: LaneValue) => void, step = 1): void {
    if (from.kind === "constant" && to.kind === "constant" && Math.ceil((to.value - from.value) / step) === 1) {
      build(from);
      return;
    }
    const counter = this.variable(from.type);
    this.set(counter, from);
    this.loop((label) => {
      const index = this.get(counter);
      this.exitUnless(this.op("lt", index, to), label);
      build(index);
      this.set(counter, this.op("add", index, step));
    });
  }
}
