import type { ArrayRef, KernelIR } from "../ir/types.ts";
import { rewrite, walk } from "../ir/walk.ts";

/** Gives each global array its alias group, which is the first parameter that it may overlap, and marks the read-only. */
export function placeArrays(ir: KernelIR, aliases: readonly number[] | undefined): KernelIR {
  const groupOf = (param: number): number => aliases?.[param] ?? param;
  const written = new Set<number>();
  walk(ir.body, (statement) => {
    if (statement.kind !== "store" && statement.kind !== "atomic") return;
    if (statement.array.space === "global") written.add(groupOf(statement.array.param));
  });
  const place = (array: ArrayRef): ArrayRef =>
    array.space === "global"
      ? { ...array, group: groupOf(array.param), readOnly: !written.has(groupOf(array.param)) }
      : array;
  const placed = new Map(ir.arrays.map((array) => [array.id, place(array)]));
  const body = rewrite(ir.body, (each) => ["array" in each ? { ...each, array: placed.get(each.array.id)! } : each]);
  return { ...ir, body, arrays: [...placed.values()] };
}
