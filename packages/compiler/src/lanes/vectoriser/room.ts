/** For how many work items, from the first of a step on, the assumptions hold. All in `i64`. */
import type { Value } from "../../ir/types.ts";
import type { Analysis } from "../analysis/analysis.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";
import { type Compute, periodOf } from "./index-set-splitting.ts";
import type { Values } from "./values.ts";

/** The most work items in one run. Their offsets, times any stride of an access, stay far below 2^31. */
const PLENTY = literal("i64", 2 ** 24);
const NONE = literal("i64", 0);

export class Room {
  private readonly b: LaneBuilder;
  private readonly analysis: Analysis;
  private readonly start: Values;

  constructor(builder: LaneBuilder, analysis: Analysis, start: Values) {
    this.b = builder;
    this.analysis = analysis;
    this.start = start;
  }

  forAll(): LaneValue {
    const rooms = [...this.analysis.assumed].flatMap((statement) => [
      this.forStatement(statement),
      ...statement.args.map((arg) => this.untilWrap(arg)),
    ]);
    return [...new Set(rooms)].reduce(
      (least, room) => (room === PLENTY ? least : this.b.op("min", least, room)),
      PLENTY,
    );
  }

  private first(value: Value): LaneValue {
    return this.b.convert(this.start.firstLane(value), "i64");
  }

  /** How long a number stays above 0, when each work item adds `slope` to it. */
  private whilePositive(number: LaneValue, slope: number): LaneValue {
    const { b } = this;
    const lasts = slope >= 0 ? PLENTY : b.op("div", b.op("add", number, -slope - 1), -slope);
    return b.select(b.op("lt", 0, number), lasts, NONE);
  }

  private untilWrap(value: Value): LaneValue {
    const { b } = this;
    const { stride } = this.analysis.shape(value);
    if (stride === 0) return PLENTY;
    const least = value.type === "i32" ? -(2 ** 31) : 0;
    const left =
      stride > 0 ? b.op("sub", least + 2 ** 32, this.first(value)) : b.op("sub", this.first(value), least - 1);
    return this.whilePositive(left, -Math.abs(stride));
  }

  private whileBelow(op: "lt" | "le", x: Value, y: Value): LaneValue {
    const { b, analysis } = this;
    const gap = b.op("add", b.op("sub", this.first(y), this.first(x)), op === "le" ? 1 : 0);
    return this.whilePositive(gap, analysis.shape(y).stride - analysis.shape(x).stride);
  }

  private forStatement(statement: Compute): LaneValue {
    const { b } = this;
    const [x, y] = statement.args as [Value, Value];
    const [linear, uniform] = this.analysis.isUniform(x) ? [y, x] : [x, y];
    switch (statement.op) {
      case "eq":
      case "ne":
        return b.op("max", this.whileBelow("lt", x, y), this.whileBelow("lt", y, x));
      case "lt":
        return b.op("max", this.whileBelow("lt", x, y), this.whileBelow("le", y, x));
      case "le":
        return b.op("max", this.whileBelow("le", x, y), this.whileBelow("lt", y, x));
      case "min":
        return this.whileBelow("le", linear, uniform);
      case "max":
        return this.whileBelow("le", uniform, linear);
      case "select":
        // The condition lasts as long as the assumptions that it is made of.
        return this.analysis.isUniform(y)
          ? b.select(this.start.of(x), NONE, PLENTY)
          : b.select(this.start.of(x), PLENTY, NONE);
      default: {
        const constant = periodOf(statement);
        const period = constant === undefined ? this.first(y) : literal("i64", constant);
        const left = b.op("sub", period, b.op("rem", this.first(x), period));
        return b.select(b.op("and", b.op("le", 0, this.first(x)), b.op("lt", 0, period)), left, NONE);
      }
    }
  }
}
