import { isInteger } from "../../ir/scalar-types.ts";
import type { Statement, Value } from "../../ir/types.ts";
import type { LaneElement, LaneStatement } from "../ir/types.ts";

const UNKNOWN = Number.POSITIVE_INFINITY;
const OF_ELEMENTS: Partial<Record<LaneElement, number>> = { u8: 255, u16: 65535 };

/** Upper bounds on small integers that are never negative, such as sums of pixels. They hold in active lanes. */
export class UpperBounds {
  private readonly known = new Map<number, number>();

  /** To be called for each statement, of either IR, in order. */
  note(statement: Statement | LaneStatement): void {
    const [result] = statement.results;
    const bound = result && isInteger(result.type) ? this.ofResult(statement) : UNKNOWN;
    if (bound < 2 ** 31) for (const { id } of statement.results) this.known.set(id, bound);
  }

  /** `Infinity` unless the value is from 0 to some number below 2^31. */
  of(value: Value): number {
    if (value.kind === "temp") return this.known.get(value.id) ?? UNKNOWN;
    return isInteger(value.type) && value.value >= 0 ? value.value : UNKNOWN;
  }

  private ofResult(statement: Statement | LaneStatement): number {
    if (statement.kind === "load" || statement.kind === "loadInterleaved")
      return OF_ELEMENTS[statement.array.element] ?? UNKNOWN;
    if (statement.kind !== "compute") return UNKNOWN;
    const [a, b, c] = statement.args.map((arg) => this.of(arg)) as [number, number, number];
    const constant = statement.args[1]?.kind === "constant" ? b : UNKNOWN;
    switch (statement.op) {
      case "add":
        return a + b;
      case "mul":
        return a * b;
      case "shl":
        return a * 2 ** b;
      case "shr":
        return constant < 32 ? Math.floor(a / 2 ** constant) : UNKNOWN;
      case "div":
        return constant < UNKNOWN ? Math.floor(a / constant) : UNKNOWN;
      case "and":
        return Math.min(a, b);
      case "convert":
        return a;
      case "select":
        return Math.max(b, c);
      default:
        return UNKNOWN;
    }
  }
}
