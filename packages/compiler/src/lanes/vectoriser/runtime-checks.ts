/** Scalar tests that, when they pass, show something of every lane of a step. */

import { CPU } from "../../costs.ts";
import { isInteger } from "../../ir/scalar-types.ts";
import type { Value } from "../../ir/types.ts";
import type { Analysis } from "../analysis/analysis.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";
import type { Values } from "./values.ts";

/** Bounds on all lanes of a value, as `i64`. They hold if both fit the type, so that no lane has wrapped. */
interface Interval {
  readonly low: LaneValue;
  readonly high: LaneValue;
  readonly lowFits: LaneValue;
  readonly highFits: LaneValue;
}

const TRUE = literal("bool", 1);
const FALSE = literal("bool", 0);

export class Proofs {
  private readonly b: LaneBuilder;
  private readonly analysis: Analysis;
  private readonly values: Values;

  constructor(builder: LaneBuilder, analysis: Analysis, values: Values) {
    this.b = builder;
    this.analysis = analysis;
    this.values = values;
  }

  /** That a condition is `wanted`. It makes the bounds check of a contiguous access one comparison for all lanes. */
  surely(condition: Value, wanted: boolean, depth = 0): LaneValue {
    const { b, values } = this;
    if (this.analysis.isUniform(condition)) return wanted ? values.of(condition) : b.op("not", values.of(condition));
    const definition = values.definitionOf(condition);
    if (!definition || depth > CPU.searchDepth) return FALSE;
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
        return wanted ? this.below("lt", x, y) : this.below("le", y, x);
      case "le":
        return wanted ? this.below("le", x, y) : this.below("lt", y, x);
      default:
        return FALSE;
    }
  }

  private below(op: "lt" | "le", x: Value, y: Value): LaneValue {
    const { b } = this;
    const [lower, upper] = [this.interval(x), this.interval(y)];
    if (!lower || !upper) return FALSE;
    const ordered = b.op("and", b.op(op, lower.high, upper.low), b.op("and", lower.lowFits, upper.highFits));
    // Within 32 bits, being below a value of the same type shows that the high side fits too.
    return x.type === "i64" ? b.op("and", ordered, b.op("and", lower.highFits, upper.lowFits)) : ordered;
  }

  private interval(value: Value): Interval | undefined {
    const { b, values } = this;
    const { exact, stride } = this.analysis.shape(value);
    if (!exact || !isInteger(value.type)) return undefined;
    if (stride !== 0 && value.type === "i64") {
      const definition = values.definitionOf(value);
      return definition?.op === "convert" ? this.interval(definition.args[0]!) : undefined;
    }
    const first = b.convert(values.firstLane(value), "i64");
    const last = b.op("add", first, stride * (values.lanes - 1));
    const least = value.type === "i32" ? -(2 ** 31) : 0;
    if (stride < 0) return { low: last, high: first, lowFits: b.op("le", least, last), highFits: TRUE };
    return { low: first, high: last, lowFits: TRUE, highFits: stride ? b.op("lt", last, least + 2 ** 32) : TRUE };
  }
}
