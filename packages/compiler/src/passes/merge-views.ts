/**
 * The fields of a struct are reached through one array for each of their types. Where several have one width, this makes
 * them one array of integers, with bit casts, so that neighbouring fields can be loaded and stored together.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import { ELEMENTS, isReal, typeOfElement } from "../ir/scalar-types.ts";
import type { ArrayRef, GlobalArray, KernelIR, Type, Value } from "../ir/types.ts";
import { arraysIn, rewrite, walk } from "../ir/walk.ts";

/** The array that each one's accesses go to, by id. An atomic operation depends on its array's type, so that stays. */
function carriersOf({ arrays, body }: KernelIR): Map<number, GlobalArray> {
  const atomic = new Set<number>();
  walk(body, (statement) => statement.kind === "atomic" && atomic.add(statement.array.id));
  const isView = (array: ArrayRef): array is GlobalArray =>
    array.space === "global" && array.viewOf !== undefined && elementBytes(array.element) >= 4;
  const views = arrays.filter(isView).sort((a, b) => Number(atomic.has(b.id)) - Number(atomic.has(a.id)));
  const carriers = new Map<number, GlobalArray>();
  for (const { id, viewOf, element } of views) {
    // A real could change the bits that pass through it.
    const carrier = views.find(
      (other) =>
        other.viewOf === viewOf &&
        ELEMENTS[other.element].kind !== "real" &&
        elementBytes(other.element) === elementBytes(element),
    );
    if (carrier !== undefined && carrier.id !== id && !atomic.has(id)) carriers.set(id, carrier);
  }
  return carriers;
}

export function mergeViews(ir: KernelIR): KernelIR {
  const carriers = carriersOf(ir);
  if (carriers.size === 0) return ir;
  const b = new Builder(ir.nextId);
  const cast = (value: Value, type: Type): Value =>
    isReal(value.type) || isReal(type) ? b.bitcast(value, type) : b.convert(value, type);
  const body = rewrite(ir.body, (statement) => {
    const carrier = "array" in statement && carriers.get(statement.array.id);
    if (!carrier) return [statement];
    const [index, value] = statement.args as [Value, Value];
    return b.collect(() => {
      b.at = statement.at;
      if (statement.kind === "store") b.store(carrier, index, cast(value, typeOfElement(carrier.element)));
      else b.define(statement.results[0]!, cast(b.load(carrier, index), statement.results[0]!.type));
    });
  });
  return { ...ir, body, arrays: arraysIn(body), nextId: b.nextId };
}
