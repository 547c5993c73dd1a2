/**
 * Arrays of structs. An element is a reference, as an object in an array is: it holds an index, and each of its fields is
 * a load or a store of the array's memory. Storing a whole element copies the fields in.
 */
import type { Field, StructLayout } from "@offload-ts/core/internal";
import { type ElementType, elementBytes } from "@offload-ts/core/plugin";
import { constant, FALSE, sameValue, TRUE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import type { Context } from "./context.ts";
import { dispatch, pick } from "./flow.ts";
import { getMember } from "./members.ts";
import { load, store } from "./memory.ts";
import { newStruct } from "./objects.ts";
import { describe, known, type Memory, type Reference, type Slot, type Struct, UNDEFINED, type Val } from "./values.ts";

const ONE = constant("i64", 1);

/** The element at an index that has been checked. */
export function referenceTo(array: Memory, index: Value): Reference {
  return { kind: "reference", array, index, layout: array.structs!.layout, offset: 0, path: "" };
}

function fieldNamed({ layout }: Reference, name: string): Field | undefined {
  return layout.fields.find((field) => field.name === name);
}

function noField({ layout }: Reference, name: string): string {
  return `there is no \`${name}\`: the struct has ${layout.fields.map((field) => field.name).join(", ")}`;
}

/** A field of a number type, as a view of that one number. */
function cellOf({ b }: Context, { array, index, offset }: Reference, field: Field, type: ElementType): Memory {
  const [{ layout, views }, size] = [array.structs!, elementBytes(type)];
  const place = b.op("add", b.op("mul", index, layout.bytes / size), (offset + field.offset) / size);
  return { ...views[type]!, view: { offset: place, axes: [{ length: ONE, stride: ONE }] } };
}

function inner(outer: Reference, { name, offset }: Field, layout: StructLayout): Reference {
  return { ...outer, layout, offset: outer.offset + offset, path: `${outer.path}${JSON.stringify(name)}` };
}

function read(cx: Context, reference: Reference, field: Field): Val {
  const { type } = field;
  return typeof type === "string"
    ? load(cx, cellOf(cx, reference, field, type), known(0))
    : inner(reference, field, type);
}

export function readField(cx: Context, reference: Reference, name: string): Val {
  const field = fieldNamed(reference, name);
  return field ? read(cx, reference, field) : { ...UNDEFINED, why: noField(reference, name) };
}

export function writeField(cx: Context, reference: Reference, name: string, val: Val): void {
  const field = fieldNamed(reference, name);
  if (!field) cx.fail(`A struct keeps its fields, and ${noField(reference, name)}.`);
  const { type } = field;
  if (typeof type === "string") store(cx, cellOf(cx, reference, field, type), known(0), val);
  else replace(cx, inner(reference, field, type), val);
}

/** For an atomic operation, which takes a struct and a field's name as it does an array and an index. */
export function cellNamed(cx: Context, reference: Reference, key: Val): Memory {
  const field = key.kind === "known" ? fieldNamed(reference, String(key.value)) : undefined;
  if (typeof field?.type === "string") return cellOf(cx, reference, field, field.type);
  const names = reference.layout.fields.flatMap(({ name, type }) => (typeof type === "string" ? `"${name}"` : []));
  return cx.fail(
    `An atomic operation on a struct takes the name of a number in it: ${names.join(", ") || "it has none"}.`,
  );
}

/** What needs all the fields of an object at once sees those of a reference as they are now. Other values stay. */
export function dereference(cx: Context, val: Val): Val {
  if (val.kind !== "reference") return val;
  return newStruct(
    cx,
    false,
    val.layout.fields.map((field) => [field.name, read(cx, val, field)]),
  );
}

/** Copies of one array's elements may stand for the same object, so they share an origin. */
function snapshotOf(cx: Context, reference: Reference): Struct {
  const fields = reference.layout.fields.map((field): [string, Val] => {
    const val = read(cx, reference, field);
    return [field.name, val.kind === "reference" ? snapshotOf(cx, val) : val];
  });
  return newStruct(cx, false, fields, new Set([`replaced in ${reference.array.key}`]));
}

function haveOneIndex({ b }: Context, left: Reference, right: Reference): Value {
  return sameValue(left.index, right.index) ? TRUE : b.op("eq", left.index, right.index);
}

/** Undefined where that depends on whether two arguments overlap. */
export function areSame(cx: Context, left: Reference, right: Reference): Value | undefined {
  if (left.layout.text !== right.layout.text) return FALSE;
  if (left.array.key !== right.array.key) return undefined;
  return left.path === right.path ? haveOneIndex(cx, left, right) : FALSE;
}

/**
 * In JavaScript, a variable that holds an element keeps the old object when the element is replaced, as a swap relies on.
 * So each reference that the store may hit becomes a copy of the old fields if it does. Unused copies are dead code.
 */
function detachReferences(cx: Context, target: Reference): void {
  const mayBeHit = (val: Val): val is Reference =>
    val.kind === "reference" && val.array.key === target.array.key && val.path.startsWith(target.path);
  const detached = (val: Val): Val => {
    if (!mayBeHit(val)) return val;
    const [isHit, old] = [haveOneIndex(cx, val, target), snapshotOf(cx, val)];
    if (isHit.kind === "constant") return isHit.value ? old : val;
    return pick(cx, [val, old], () => isHit);
  };
  // Names of one reference go on naming one object.
  const copies = new Map<Val, Val>();
  cx.spendSteps(cx.slots.size);
  for (const slot of [...cx.slots.values()]) {
    const { value, closed } = slot;
    if (closed || !(value.kind === "union" ? value.options : [value]).some(mayBeHit)) continue;
    if (!copies.has(value)) copies.set(value, dispatch(cx, value, detached));
    cx.write(slot, copies.get(value)!);
  }
}

/** A value that waits while more of its expression is evaluated. */
export type Held = Pick<Slot, "value" | "closed">;

/** A reference waits in a slot, where a store to its element finds it. */
export function hold(cx: Context, value: Val): Held {
  const isReference = (value.kind === "union" ? value.options : [value]).some(({ kind }) => kind === "reference");
  return isReference ? cx.slot(cx.key("held"), value) : { value, closed: false };
}

export function release(held: Held): Val {
  held.closed = true;
  return held.value;
}

/** Each number of a struct that is to be stored, and its place. All are read first, since they may lie in the array. */
function storesFor(cx: Context, target: Reference, val: Val): [Memory, Val][] {
  const options = val.kind === "union" ? val.options : [val];
  if (!options.some((each) => each.kind === "reference" || (each.kind === "struct" && !each.tuple)))
    cx.fail(`An object with the fields ${target.layout.text} is needed here, but this is ${describe(val)}.`);
  return target.layout.fields.flatMap((field): [Memory, Val][] => {
    const { name, type } = field;
    const own = getMember(cx, val, "the stored value", known(name));
    if (typeof type !== "string") return storesFor(cx, inner(target, field, type), own);
    if (own.kind === "known" && own.value === undefined)
      cx.fail(`A struct is stored with all its fields, but \`${name}\` is ${describe(own)}.`);
    return [[cellOf(cx, target, field, type), own]];
  });
}

/** Stores a whole element, or a whole struct within one. */
export function replace(cx: Context, target: Reference, val: Val): void {
  const stores = storesFor(cx, target, val);
  detachReferences(cx, target);
  for (const [cell, number] of stores) store(cx, cell, known(0), number);
}
