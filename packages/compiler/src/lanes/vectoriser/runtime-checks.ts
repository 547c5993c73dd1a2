/** Scalar tests that, when they pass, show a condition to hold in every lane of a step. Code is versioned on them. */
import { CPU } from "../../costs.ts";
import { isInteger } from "../../ir/scalar-types.ts";
import type { Value } from "../../ir/types.ts";
import { literal, TRUE } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";
import type { Values } from "./values.ts";

/** Bounds on all lanes of a value, as `i64`. They hold if both fit the type, so that no lane has wrapped. */
interface Interval {
  readonly low: LaneValue;
  readonly high: LaneValue;
  readonly lowFits: LaneValue;
  readonly highFits: LaneValue;
}

const FALSE = literal("bool", 0);

function intervalOf(values: Values, value: Value): Interval | undefined {
  const { b } = values;
  const { exact, stride } = values.uniformity.shape(value);
  if (!exact || !isInteger(value.type)) return undefined;
  if (stride !== 0 && value.type === "i64") {
    const definition = values.definitionOf(value);
    return definition?.op === "convert" ? intervalOf(values, definition.args[0]!) : undefined;
  }
  const first = b.convert(values.firstLane(value), "i64");
  const last = b.op("add", first, stride * (values.lanes - 1));
  const least = value.type === "i32" ? -(2 ** 31) : 0;
  if (stride < 0) return { low: last, high: first, lowFits: b.op("le", least, last), highFits: TRUE };
  return { low: first, high: last, lowFits: TRUE, highFits: stride ? b.op("lt", last, least + 2 ** 32) : TRUE };
}

function allBelow(values: Values, op: "lt" | "le", x: Value, y: Value): LaneValue {
  const { b } = values;
  const [lower, upper] = [intervalOf(values, x), intervalOf(values, y)];
  if (!lower || !upper) return FALSE;
  const ordered = b.op("and", b.op(op, lower.high, upper.low), b.op("and", lower.lowFits, upper.highFits));
  // Within 32 bits, being below a value of the same type shows that the high side fits too.
  return x.type === "i64" ? b.op("and", ordered, b.op("and", lower.highFits, upper.lowFits)) : ordered;
}

/** That a condition is `wanted`. It makes the bounds check of a contiguous access one comparison for all lanes. */
export function inAllLanes(values: Values, condition: Value, wanted: boolean, depth = 0): LaneValue {
  const { b } = values;
  if (values.uniformity.isUniform(condition)) return wanted ? values.of(condition) : b.op("not", values.of(condition));
  const definition = values.definitionOf(condition);
  if (!definition || depth > CPU.searchDepth) return FALSE;
  const { op, args } = definition;
  const [x, y] = args as [Value, Value];
  if (op === "not") return inAllLanes(values, x, !wanted, depth + 1);
  if (op === "lt" || op === "le")
    return wanted ? allBelow(values, op, x, y) : allBelow(values, op === "lt" ? "le" : "lt", y, x);
  if (op !== "and" && op !== "or") return FALSE;
  const needsBoth = wanted === (op === "and");
  return b.op(needsBoth ? "and" : "or", ...args.map((arg) => inAllLanes(values, arg, wanted, depth + 1)));
}
