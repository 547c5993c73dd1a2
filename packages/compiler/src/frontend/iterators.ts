/** The iterators that `keys`, `values` and `entries` give. Each may be gone through once, from its start. */
import type { Context } from "./context.ts";
import { getMember } from "./members.ts";
import { getField, hiddenName, newStruct, newTuple, setField } from "./objects.ts";
import { type Known, known, type Val } from "./values.ts";

export type IteratorKind = "keys" | "values" | "entries";

/** An array, and what going through it gives for each index. */
export interface Sequence {
  readonly array: Val;
  itemAt(index: Val): Val;
}

const field = (name: "array" | "kind" | "isSpent"): string => hiddenName(name, "iterator");

export function newIterator(cx: Context, array: Val, kind: IteratorKind): Val {
  const fields = { [field("array")]: array, [field("kind")]: known(kind), [field("isSpent")]: known(false) };
  const iterator = newStruct(cx, false, Object.entries(fields));
  iterator.advice = "a kernel can only spread an iterator, or go through it with `for…of`";
  return iterator;
}

export function isIterator(val: Val): boolean {
  return val.kind === "struct" && val.fields.has(field("kind"));
}

/** What `for…of` and `...` go through. `label` names it in messages. */
export function sequenceOf(cx: Context, val: Val, label: string): Sequence {
  if (val.kind !== "struct" || !isIterator(val))
    return { array: val, itemAt: (index) => getMember(cx, val, label, index) };
  const [isSpent, kind] = [getField(cx, val, field("isSpent")), getField(cx, val, field("kind"))];
  if (isSpent.kind !== "known" || isSpent.value || kind.kind !== "known")
    cx.fail(`A kernel goes through an iterator only once. Make \`${label}\` where it is used.`);
  setField(cx, val, field("isSpent"), known(true));
  const { array, itemAt } = sequenceOf(cx, getField(cx, val, field("array")), label);
  const items: Record<IteratorKind, Sequence["itemAt"]> = {
    keys: (index) => index,
    values: itemAt,
    entries: (index) => newTuple(cx, [index, itemAt(index)]),
  };
  return { array, itemAt: items[(kind as Known<IteratorKind>).value] };
}
