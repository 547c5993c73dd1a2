/** The ranges of what threads exchange. All of a team reach an exchange, so the operand's range holds for each of them. */
import { isReal } from "../ir/scalar-types.ts";
import { groupSizeOf } from "../ir/teams.ts";
import type { KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { hull, type Interval, interval, multiply, RANGE_OF } from "./interval.ts";

/** A sum across threads, which may pass 2^53. */
export function isWholeSum(statement: Statement): statement is StatementOf<"collective"> {
  return statement.kind === "collective" && statement.op === "add" && statement.results[0].type === "i64";
}

/** Before it overflows. */
export function exchangedRange(
  ir: KernelIR,
  exchange: StatementOf<"collective" | "shuffle">,
  given: Interval,
): Interval {
  const { type } = exchange.results[0];
  if (exchange.kind === "shuffle" || exchange.op === "min" || exchange.op === "max") return given;
  if (exchange.op !== "add" || (type !== "i64" && !isReal(type))) return RANGE_OF[type];
  return hull(given, multiply(given, interval(groupSizeOf(exchange, ir.threads!))));
}
