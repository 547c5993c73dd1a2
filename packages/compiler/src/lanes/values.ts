/** The kernel's values as lane values: scalars where they are uniform, a first lane where they are linear. */
import type { Statement, Temp, Type, Value, Variable } from "../ir/types.ts";
import type { Analysis } from "./analysis.ts";
import { type LaneBuilder, literal } from "./builder.ts";
import { divide } from "./division.ts";
import { isInteger, isLinear } from "./shapes.ts";
import type { LaneValue, LaneVariable } from "./types.ts";

type Compute = Extract<Statement, { kind: "compute" }>;

/** Bounds on all lanes of a value, as `i64`. They hold if both fit the type, so that no lane has wrapped. */
interface Interval {
  readonly low: LaneValue;
  readonly high: LaneValue;
  readonly lowFits: LaneValue;
  readonly highFits: LaneValue;
}

const TRUE = literal("bool", 1);
const FALSE = literal("bool", 0);
/** How deep into a condition {@link Values.surely} looks. */
const MAX_CONDITION_DEPTH = 6;

export class Values {
  private readonly b: LaneBuilder;
  private readonly analysis: Analysis;
  private readonly lanes: number;
  private readonly whole = new Map<number, LaneValue>();
  private readonly bases = new Map<number, LaneValue>();
  private readonly variables = new Map<number, LaneVariable>();
  private readonly definitions = new Map<number, Compute>();

  constructor(builder: LaneBuilder, analysis: Analysis, lanes: number) {
    this.b = builder;
    this.analysis = analysis;
    this.lanes = lanes;
  }

  /** A scalar for a uniform value; otherwise a vector. */
  of(value: Value): LaneValue {
    if (value.kind === "constant") return { ...value, lanes: 1 };
    return this.whole.get(value.id) ?? this.spread(this.base(value), this.analysis.shape(value).stride, value.type);
  }

  /** The low 32 bits of lane 0 of a uniform or linear integer. */
  base(value: Value): LaneValue {
    return (value.kind === "temp" && this.bases.get(value.id)) || this.b.convert(this.of(value), "i32");
  }

  /** A 32-bit vector from its first lane. */
  spread(base: LaneValue, stride: number, type: Type = "i32"): LaneValue {
    const { b } = this;
    return b.convert(stride === 0 ? base : b.op("add", base, b.op("mul", b.iota(this.lanes), stride)), type);
  }

  define(result: Temp, value: LaneValue): void {
    this.whole.set(result.id, this.analysis.isUniform(result) ? value : this.b.splat(value, this.lanes));
  }

  /** From the whole value, or from the first lane of one that is linear. */
  defineEither(result: Temp, value: LaneValue): void {
    if (isLinear(this.analysis.shape(result))) this.bases.set(result.id, this.b.convert(value, "i32"));
    else this.define(result, this.b.convert(value, result.type));
  }

  compute(statement: Compute): void {
    const { b, analysis } = this;
    const { op, args } = statement;
    const [result] = statement.results;
    this.definitions.set(result.id, statement);
    if (analysis.shape(result).exact && !args.every((arg) => analysis.isUniform(arg))) {
      const bases = args.map((arg) => this.base(arg));
      this.defineEither(result, b.compute(op, "i32", bases));
      if (result.type !== "i64") return;
    }
    const operands = args.map((arg) => this.of(arg));
    const divides = (op === "div" || op === "rem") && isInteger(result.type);
    this.define(result, divides ? divide(b, op, operands[0]!, operands[1]!) : b.compute(op, result.type, operands));
  }

  private variable(variable: Variable): LaneVariable {
    let made = this.variables.get(variable.id);
    if (!made) {
      const shape = this.analysis.shape(variable);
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
    const given = isLinear(this.analysis.shape(variable)) ? this.base(value) : this.of(value);
    this.b.set(target, mask ? this.b.select(mask, given, this.b.get(target)) : given);
  }

  /**
   * A scalar test that, when it passes, shows that a condition is `wanted` in every lane. It makes the bounds check of
   * a contiguous access one comparison, however many lanes there are.
   */
  surely(condition: Value, wanted: boolean, depth = 0): LaneValue {
    const { b } = this;
    if (this.analysis.isUniform(condition)) return wanted ? this.of(condition) : b.op("not", this.of(condition));
    const definition = this.definitions.get((condition as Temp).id);
    if (!definition || depth > MAX_CONDITION_DEPTH) return FALSE;
    const [x, y] = definition.args as [Value, Value];
    switch (definition.op) {
      case "not":
        return this.surely(x, !wanted, depth + 1);
      case "and":
      case "or": {
        const needsBoth = wanted === (definition.op === "and");
        return b.op(needsBoth ? "and" : "or", this.surely(x, wanted, depth + 1), this.surely(y, wanted, depth + 1));
      }
      case "lt":
        return wanted ? this.surelyBelow("lt", x, y) : this.surelyBelow("le", y, x);
      case "le":
        return wanted ? this.surelyBelow("le", x, y) : this.surelyBelow("lt", y, x);
      default:
        return FALSE;
    }
  }

  private surelyBelow(op: "lt" | "le", x: Value, y: Value): LaneValue {
    const { b } = this;
    const [below, above] = [this.interval(x), this.interval(y)];
    if (!below || !above) return FALSE;
    const ordered = b.op("and", b.op(op, below.high, above.low), b.op("and", below.lowFits, above.highFits));
    // Within 32 bits, being below a value of the same type shows that the high side fits too.
    return x.type === "i64" ? b.op("and", ordered, b.op("and", below.highFits, above.lowFits)) : ordered;
  }

  private interval(value: Value): Interval | undefined {
    const { b } = this;
    const { exact, stride } = this.analysis.shape(value);
    if (!exact || !isInteger(value.type)) return undefined;
    if (stride !== 0 && value.type === "i64") {
      const definition = this.definitions.get((value as Temp).id);
      return definition?.op === "convert" ? this.interval(definition.args[0]!) : undefined;
    }
    const first = b.convert(stride === 0 ? this.of(value) : b.convert(this.base(value), value.type), "i64");
    const last = b.op("add", first, stride * (this.lanes - 1));
    const least = value.type === "i32" ? -(2 ** 31) : 0;
    if (stride < 0) return { low: last, high: first, lowFits: b.op("le", least, last), highFits: TRUE };
    return { low: first, high: last, lowFits: TRUE, highFits: stride ? b.op("lt", last, least + 2 ** 32) : TRUE };
  }
}
