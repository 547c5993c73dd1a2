/**
 * Index-set splitting. In the interior of a range, a test for its edge has one answer in every lane, a clamp does nothing,
 * and `i % width` does not wrap. The unmasked step assumes all that, and so has no masks and no gathers. How far the
 * interior goes is worked out before each run of such steps; the masked step, which assumes nothing, takes the rest.
 */

import { isLinear, isUniform, type Shape, UNIFORM } from "../../analysis/shapes.ts";
import { CPU } from "../../costs.ts";
import { isWord } from "../../ir/scalar-types.ts";
import type { StatementOf, Value } from "../../ir/types.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";
import type { Values } from "./values.ts";

type Compute = StatementOf<"compute">;

/** The most work items in one run. Their offsets, times any stride of an access, stay far below 2^31. */
const LONGEST = literal("i64", 2 ** 24);
const NONE = literal("i64", 0);

/** The number of neighbouring values that share a quotient, where that is a constant. */
function periodOf({ op, args: [, operand] }: Compute): number | undefined {
  if (operand?.kind !== "constant") return undefined;
  return op === "shr" ? 2 ** operand.value : op === "and" ? operand.value + 1 : operand.value;
}

/** The shape that a statement has in the interior, if that is better than its usual one. Its operands are exact. */
export function assumedShape(statement: Compute, shapes: readonly Shape[]): Shape | undefined {
  const { op, args } = statement;
  const { type } = args.at(-1)!;
  const linear = shapes.filter(isLinear);
  if (!isWord(type) || linear.length === 0) return undefined;
  switch (op) {
    case "eq":
    case "ne":
    case "lt":
    case "le":
      return UNIFORM;
    case "min":
    case "max":
    case "select":
      return linear.length === 1 ? linear[0] : undefined;
    case "and":
    case "shr":
    case "div":
    case "rem": {
      const period = periodOf(statement);
      const isLong = period === undefined || (period >= CPU.splitting.minPeriod && period <= 2 ** 31);
      const isPowerOfTwo = Number.isInteger(Math.log2(period ?? Number.NaN));
      const fits =
        shapes[0]!.stride === 1 && isUniform(shapes[1]!) && isLong && (op === "div" || op === "rem" || isPowerOfTwo);
      return !fits ? undefined : op === "rem" || op === "and" ? shapes[0] : UNIFORM;
    }
    default:
      return undefined;
  }
}

/** For how many work items, as an `i64`, the assumptions hold from the step with these values on. */
export function interiorLength(start: Values): LaneValue {
  const { b, uniformity } = start;
  const first = (value: Value): LaneValue => b.convert(start.firstLane(value), "i64");

  /** How long a number stays above 0, when each work item adds `slope` to it. */
  function whilePositive(number: LaneValue, slope: number): LaneValue {
    const lasts = slope >= 0 ? LONGEST : b.op("div", b.op("add", number, -slope - 1), -slope);
    return b.select(b.op("lt", 0, number), lasts, NONE);
  }

  function untilWrap(value: Value): LaneValue {
    const { stride } = uniformity.shape(value);
    if (stride === 0) return LONGEST;
    const least = value.type === "i32" ? -(2 ** 31) : 0;
    const left = stride > 0 ? b.op("sub", least + 2 ** 32, first(value)) : b.op("sub", first(value), least - 1);
    return whilePositive(left, -Math.abs(stride));
  }

  function whileBelow(op: "lt" | "le", x: Value, y: Value): LaneValue {
    const gap = b.op("add", b.op("sub", first(y), first(x)), op === "le" ? 1 : 0);
    return whilePositive(gap, uniformity.shape(y).stride - uniformity.shape(x).stride);
  }

  function whileAssumed(statement: Compute): LaneValue {
    const [x, y] = statement.args as [Value, Value];
    const [linear, uniform] = uniformity.isUniform(x) ? [y, x] : [x, y];
    switch (statement.op) {
      case "eq":
      case "ne":
        return b.op("max", whileBelow("lt", x, y), whileBelow("lt", y, x));
      case "lt":
        return b.op("max", whileBelow("lt", x, y), whileBelow("le", y, x));
      case "le":
        return b.op("max", whileBelow("le", x, y), whileBelow("lt", y, x));
      case "min":
        return whileBelow("le", linear, uniform);
      case "max":
        return whileBelow("le", uniform, linear);
      case "select":
        // The condition lasts as long as the assumptions that it is made of.
        return uniformity.isUniform(y) ? b.select(start.of(x), NONE, LONGEST) : b.select(start.of(x), LONGEST, NONE);
      default: {
        const constant = periodOf(statement);
        const period = constant === undefined ? first(y) : literal("i64", constant);
        const left = b.op("sub", period, b.op("rem", first(x), period));
        return b.select(b.op("and", b.op("le", 0, first(x)), b.op("lt", 0, period)), left, NONE);
      }
    }
  }

  const lengths = [...uniformity.assumed].flatMap((each) => [whileAssumed(each), ...each.args.map(untilWrap)]);
  return [...new Set([LONGEST, ...lengths])].reduce((least, length) => b.op("min", least, length));
}
