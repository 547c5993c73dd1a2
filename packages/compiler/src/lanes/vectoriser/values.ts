/** The kernel's values as lane values: scalars where they are uniform, a first lane where they are linear. */

import { isLinear } from "../../analysis/shapes.ts";
import type { Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { isInteger } from "../../ir/scalar-types.ts";
import type { Body, Input, StatementOf, Temp, Type, Value, Variable } from "../../ir/types.ts";
import { walk } from "../../ir/walk.ts";
import type { Region } from "../analysis/region.ts";
import type { UpperBound } from "../analysis/upper-bounds.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue, LaneVariable } from "../ir/types.ts";
import { divide } from "./division.ts";

type Compute = StatementOf<"compute">;

/** An input's value; for one that is linear, lane 0. */
export type Inputs = (input: Input, type: Type) => LaneValue;

/** Where a step lies in a run of steps: the early values at the run's start, and the work items since, as `i64`. */
export interface Progress {
  readonly start: Values;
  readonly offset: LaneValue;
}

/** How much of an index may be taken out as a constant. The longest array that vectors may touch leaves room for it. */
const MAX_DISPLACEMENT = 2 ** 16;

export class Values {
  readonly lanes: number;
  readonly b: LaneBuilder;
  readonly uniformity: Uniformity;
  private readonly upperBound: UpperBound;
  private readonly progress: Progress | undefined;
  private readonly whole = new Map<number, LaneValue>();
  private readonly bases = new Map<number, LaneValue>();
  private readonly counters = new Map<number, LaneValue>();
  private readonly variables = new Map<number, LaneVariable>();
  private readonly definitions = new Map<number, Compute>();

  constructor(builder: LaneBuilder, { uniformity, upperBound }: Region, lanes: number, progress?: Progress) {
    this.b = builder;
    this.uniformity = uniformity;
    this.upperBound = upperBound;
    this.lanes = lanes;
    this.progress = progress;
  }

  /** A scalar for a uniform value; otherwise a vector. */
  of(value: Value): LaneValue {
    if (value.kind === "constant") return { ...value, lanes: 1 };
    return this.whole.get(value.id) ?? this.spread(this.base(value), this.uniformity.shape(value).stride, value.type);
  }

  /** The low 32 bits of lane 0 of a uniform or linear integer. */
  base(value: Value): LaneValue {
    return (value.kind === "temp" && this.bases.get(value.id)) || this.b.convert(this.of(value), "i32");
  }

  /** Lane 0 of a uniform value, or of a linear one of 32 bits. */
  firstLane(value: Value): LaneValue {
    return this.uniformity.isUniform(value) ? this.of(value) : this.b.convert(this.base(value), value.type);
  }

  definitionOf(value: Value): Compute | undefined {
    return value.kind === "temp" ? this.definitions.get(value.id) : undefined;
  }

  /** A 32-bit vector from its first lane. */
  spread(base: LaneValue, stride: number, type: Type = "i32"): LaneValue {
    const { b } = this;
    return b.convert(stride === 0 ? base : b.op("add", base, b.op("mul", b.iota(this.lanes), stride)), type);
  }

  /**
   * Lane 0 of an index with a small positive stride, as a sum that fits an address mode: a part that the steps of a
   * run share, their offset, and a constant. Adding these without wrapping gives the same as wrapping does, wherever
   * that is in range, because arrays that vectors may touch stop well short of 2^31 elements.
   */
  index(value: Value): LaneValue {
    const { b } = this;
    const type = b.target.wideIndices ? "i64" : "i32";
    const progress = this.uniformity.isEarly(value) ? this.progress : undefined;
    const [shared, constant] = (progress?.start ?? this).split(value, 0);
    const offset = b.convert(progress?.offset ?? literal(type, 0), type);
    const moved = b.op("add", b.convert(shared, type), b.op("mul", offset, this.uniformity.shape(value).stride));
    return b.op("add", moved, constant);
  }

  /** Lane 0 as an `i32` and a constant to add to it. */
  private split(value: Value, depth: number): [LaneValue, number] {
    const parts = value.kind === "constant" ? ([literal("i32", 0), value.value] as const) : this.parts(value, depth);
    return parts && Math.abs(parts[1]) <= MAX_DISPLACEMENT ? [...parts] : [this.base(value), 0];
  }

  private parts(value: Temp, depth: number): readonly [LaneValue, number] | undefined {
    const definition = this.definitionOf(value);
    if (!definition || depth > CPU.searchDepth || !definition.args.every(({ type }) => isInteger(type)))
      return undefined;
    const { op, args } = definition;
    const passed = op === "convert" ? args[0] : this.passedThrough(definition);
    if (passed) return this.split(passed, depth + 1);
    if (op !== "add" && op !== "sub" && !(op === "mul" && args[1]!.kind === "constant")) return undefined;
    const [x, xConstant] = this.split(args[0]!, depth + 1);
    if (op === "mul") return [this.b.op(op, x, this.base(args[1]!)), xConstant * (args[1] as { value: number }).value];
    const [y, yConstant] = this.split(args[1]!, depth + 1);
    return [this.b.op(op, x, y), op === "add" ? xConstant + yConstant : xConstant - yConstant];
  }

  /** The operand that a clamp is assumed to leave as it is. */
  private passedThrough(statement: Compute): Value | undefined {
    const clamps = statement.op === "min" || statement.op === "max" || statement.op === "select";
    if (!clamps || !this.uniformity.assumed.has(statement)) return undefined;
    return statement.args.find((arg) => !this.uniformity.isUniform(arg));
  }

  /** Lets statements be emitted once more. */
  forget(body: Body): void {
    walk(body, ({ results }) => {
      for (const { id } of results) for (const known of [this.whole, this.bases, this.counters]) known.delete(id);
    });
  }

  /** What a variable holds now, as {@link of} would give it. */
  peek(variable: Variable): LaneValue {
    const [held, shape] = [this.b.get(this.variable(variable)), this.uniformity.shape(variable)];
    return isLinear(shape) ? this.spread(held, shape.stride, variable.type) : held;
  }

  define(result: Temp, value: LaneValue): void {
    this.whole.set(result.id, this.uniformity.isUniform(result) ? value : this.b.splat(value, this.lanes));
  }

  /** From the whole value, or from the first lane of one that is linear. */
  private defineEither(result: Temp, value: LaneValue): void {
    if (isLinear(this.uniformity.shape(result))) this.bases.set(result.id, this.b.convert(value, "i32"));
    else this.define(result, this.b.convert(value, result.type));
  }

  /** Defines an early value from what it was at the start of the run. False if there is no such thing. */
  private advance(result: Temp): boolean {
    const { b, progress } = this;
    if (!progress || !this.uniformity.isEarly(result)) return false;
    const { stride } = this.uniformity.shape(result);
    const moved = (): LaneValue => b.op("mul", b.convert(progress.offset, "i32"), stride);
    this.defineEither(result, stride ? b.op("add", progress.start.base(result), moved()) : progress.start.of(result));
    return true;
  }

  input({ input, results: [result] }: StatementOf<"input">, inputs: Inputs): void {
    if (this.advance(result)) return;
    const value = inputs(input, result.type);
    this.defineEither(result, value);
    if (this.b.target.wideIndices && value.type === "i64") this.counters.set(result.id, value);
  }

  /** The index of a gather or a scatter. */
  indices(value: Value): LaneValue {
    return this.b.splat(this.b.convert(this.of(value), "i32"), this.lanes);
  }

  /** A uniform index. A work item's own is taken straight from its loop's counter. */
  scalarIndex(value: Value): LaneValue {
    return (value.kind === "temp" && this.counters.get(value.id)) || this.of(value);
  }

  compute(statement: Compute): void {
    const { b } = this;
    const { op, args } = statement;
    const [result] = statement.results;
    this.definitions.set(result.id, statement);
    if (!this.advance(result)) this.computeFirstLane(statement);
    // A linear `i64` needs its high bits too.
    if (this.whole.has(result.id) || (this.bases.has(result.id) && result.type !== "i64")) return;
    const operands = args.map((arg) => this.of(arg));
    if ((op === "div" || op === "rem") && isInteger(result.type)) {
      this.define(result, divide(b, op, operands[0]!, operands[1]!, this.upperBound(args[0]!)));
    } else {
      this.define(result, b.compute(op, result.type, operands));
    }
  }

  /** Defines the result if it is exact though some operand is linear. */
  private computeFirstLane(statement: Compute): void {
    const { b, uniformity } = this;
    const { op, args } = statement;
    const [result] = statement.results;
    if (uniformity.assumed.has(statement)) {
      const passed = this.passedThrough(statement);
      const lanes = args.map((arg) => this.firstLane(arg));
      this.defineEither(result, passed ? this.base(passed) : b.compute(op, result.type, lanes));
    } else if (uniformity.shape(result).exact && !args.every((arg) => uniformity.isUniform(arg))) {
      const bases = args.map((arg) => this.base(arg));
      this.defineEither(result, b.compute(op, "i32", bases));
    }
  }

  private variable(variable: Variable): LaneVariable {
    let made = this.variables.get(variable.id);
    if (!made) {
      const shape = this.uniformity.shape(variable);
      made = this.b.variable(isLinear(shape) ? "i32" : variable.type, shape.exact ? 1 : this.lanes);
      this.variables.set(variable.id, made);
    }
    return made;
  }

  get(variable: Variable, result: Temp): void {
    this.defineEither(result, this.b.get(this.variable(variable)));
  }

  /** With a mask, other lanes keep what they had. */
  set(variable: Variable, value: Value, mask: LaneValue | undefined): void {
    const target = this.variable(variable);
    const given = isLinear(this.uniformity.shape(variable)) ? this.base(value) : this.of(value);
    this.b.set(target, mask ? this.b.select(mask, given, this.b.get(target)) : given);
  }
}
