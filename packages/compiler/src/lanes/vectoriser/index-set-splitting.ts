/**
 * Most steps lie in the interior of a range, where a test for its edge has one answer in every lane, a clamp does
 * nothing, and `i % width` does not wrap. The unmasked step assumes all that, and so has no masks and no gathers. Before
 * a run of such steps, `Room` works out how far they may go; the masked step, which assumes nothing, takes the rest.
 */

import { isLinear, isUniform, type Shape, UNIFORM } from "../../analysis/shapes.ts";
import { CPU } from "../../costs.ts";
import type { Statement } from "../../ir/types.ts";

export type Compute = Extract<Statement, { kind: "compute" }>;

/** The number of neighbouring values that share a quotient, where that is a constant. */
export function periodOf({ op, args: [, operand] }: Compute): number | undefined {
  if (operand?.kind !== "constant") return undefined;
  return op === "shr" ? 2 ** operand.value : op === "and" ? operand.value + 1 : operand.value;
}

/** The shape that a statement has in the interior, if that is better than its usual one. Its operands are exact. */
export function assumedShape(statement: Compute, shapes: readonly Shape[]): Shape | undefined {
  const { op, args } = statement;
  const { type } = args.at(-1)!;
  const linear = shapes.filter(isLinear);
  if ((type !== "i32" && type !== "u32") || linear.length === 0) return undefined;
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
