/** Finds the arrays that a kernel only accumulates into, such as a histogram. Those can be kept in private copies. */

import { isHalf } from "@offload-ts/core/internal";
import { ELEMENTS } from "../ir/scalar-types.ts";
import type { AtomicOperator, Body, Element, GlobalArray, Statement } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { rangeOfType } from "../ranges/interval.ts";

type Atomic = Extract<Statement, { kind: "atomic" }>;
export type Accumulating = Exclude<AtomicOperator, "exchange" | "compareExchange">;

/** Whether terms may be combined before they reach the element. A half rounds after each one, which would be lost. */
export function isAccumulating(op: AtomicOperator, element: Element): op is Accumulating {
  return op !== "exchange" && op !== "compareExchange" && !isHalf(element);
}

/** What a copy starts from. */
export function identityOf(op: Accumulating, element: Element): number {
  const { lo, hi } = rangeOfType(ELEMENTS[element]);
  return { add: hi === Infinity ? -0 : 0, or: 0, xor: 0, and: lo < 0 ? -1 : hi, min: hi, max: lo }[op];
}

/** The arrays that only one kind of atomic touches, with its result unused, and that nothing else overlaps. */
export function accumulatedArrays(body: Body): Map<GlobalArray, Accumulating> {
  const used = new Set<number>();
  const groups = new Map<number, Statement[]>();
  walk(body, (statement) => {
    for (const arg of statement.args) if (arg.kind === "temp") used.add(arg.id);
    if (!("array" in statement) || statement.array.space !== "global") return;
    if (!groups.has(statement.array.group)) groups.set(statement.array.group, []);
    groups.get(statement.array.group)!.push(statement);
  });
  const found = new Map<GlobalArray, Accumulating>();
  for (const accesses of groups.values()) {
    const { array, op } = accesses[0] as Atomic;
    const accumulates = (each: Statement): boolean =>
      each.kind === "atomic" && each.op === op && each.array.id === array.id && !used.has(each.results[0].id);
    if (isAccumulating(op, array.element) && accesses.every(accumulates)) found.set(array as GlobalArray, op);
  }
  return found;
}
