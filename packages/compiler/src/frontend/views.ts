/**
 * Views: an array seen through an offset, and a length and a stride for each axis, as a dope vector describes it. An
 * index is checked against its own axis. Whoever makes a view sees to it that all of it lies inside the array.
 */

import { constant, TRUE } from "../ir/fold.ts";
import type { Type, Value } from "../ir/types.ts";
import { indexSite, type Part, type Site } from "../sites.ts";
import type { Context } from "./context.ts";
import { difference } from "./differences.ts";
import { inexactIndexCheck, lengthOf, toIndex } from "./memory.ts";
import { toWhole } from "./numbers.ts";
import { referenceTo } from "./references.ts";
import { fromEnd, toRelativeIndex } from "./relative-indices.ts";
import { type Axis, type Memory, type Reference, UNDEFINED, type Val, type View } from "./values.ts";

const [ZERO, ONE] = [constant("i64", 0), constant("i64", 1)];

/** A plain array is the view of all its elements. */
export function viewOf(cx: Context, memory: Memory): View {
  return memory.view ?? { offset: ZERO, axes: [{ length: toWhole(cx, lengthOf(cx, memory)).value, stride: ONE }] };
}

/** Whether its elements are rows or structs, and not numbers. */
export function hasRows({ view, structs }: Memory): boolean {
  return view !== undefined && (view.axes.length > 1 || structs !== undefined);
}

/** A fault has room for one number, so the message gives the length only if the host knows it. */
function siteOf(cx: Context, { length, lengthParam }: Axis, label: string, index: Type): Site {
  const fromLaunch: Part | undefined = lengthParam === undefined ? undefined : { lengthOf: lengthParam };
  return indexSite(label, length.kind === "constant" ? String(length.value) : fromLaunch, index, cx.b.at);
}

export function isOutside({ b }: Context, at: Value, length: Value): Value {
  return b.op("or", b.op("lt", at, 0), b.op("le", length, at));
}

/** An index along an axis as an `i64`. It faults unless the index is inside. */
function checkedIndex(cx: Context, axis: Axis, index: Val, label: string): Value {
  const { b } = cx;
  const siteFor = (type: Type): Site => siteOf(cx, axis, label, type);
  const at = toIndex(cx, index, siteFor, () => b.op("lt", 2 ** 32, axis.length));
  inexactIndexCheck(cx, label, index, at, () => axis.length);
  cx.checkBounds(at, axis.length, siteFor("i64"));
  return at;
}

/** The place in the array of a position along the first axis, which must be inside. */
export function placeIn({ b }: Context, { offset, axes }: View, at: Value): Value {
  return b.op("add", offset, b.op("mul", at, axes[0]!.stride));
}

/** The place in the array of the element, or of the start of the row, at an index. `label` names the view. */
export function locate(cx: Context, view: View, index: Val, label: string): Value {
  return placeIn(cx, view, checkedIndex(cx, view.axes[0]!, index, label));
}

/** The row of a view with several axes that starts at a place, or the struct there. */
export function rowAt(memory: Memory, offset: Value): Memory | Reference {
  if (memory.structs) return referenceTo(memory, offset);
  return { ...memory, view: { offset, axes: memory.view!.axes.slice(1) } };
}

/** A run of positions along an axis. */
export interface Span {
  readonly start: Value;
  readonly length: Value;
  /** The length, unless it was cut short. */
  readonly asked?: Value;
}

/**
 * What `subarray(begin, end)` and its like select of `length` elements: a negative bound counts from the end, and both
 * are clamped. The usual case is kept apart by selects that the launch's ranges settle, so that it stays affine.
 */
export function spanOf(cx: Context, length: Value, begin: Val = UNDEFINED, end: Val = UNDEFINED): Span {
  const { b } = cx;
  const resolve = (bound: Value): Value => fromEnd(cx, bound, length);
  const clamp = (bound: Value): Value => b.op("min", b.op("max", resolve(bound), 0), length);
  const [from, to] = [toRelativeIndex(cx, begin, ZERO), toRelativeIndex(cx, end, length)];
  const [first, last] = [from, to].map((bound) => (bound.kind === "constant" ? resolve(bound) : bound)) as [
    Value,
    Value,
  ];
  const simplified = difference(cx, last, first);
  const asked = simplified ?? b.op("sub", last, first);
  const isShort = last === length ? TRUE : b.op("le", simplified ? b.op("add", first, asked) : last, length);
  const isInside = b.op("and", b.op("and", b.op("le", 0, first), b.op("le", 0, asked)), isShort);
  // A start beyond the end needs no clamping, since no element is reached from it.
  const start = b.select(b.op("lt", from, 0), b.op("max", b.op("add", from, length), 0), from);
  return { start, asked, length: b.select(isInside, asked, b.op("max", b.op("sub", clamp(to), clamp(from)), 0)) };
}

/** The part of an array along its first axis. */
export function partOf(cx: Context, memory: Memory, { start, length, asked }: Span): Memory {
  const view = viewOf(cx, memory);
  const [{ stride }, ...others] = view.axes as [Axis, ...Axis[]];
  return { ...memory, view: { offset: placeIn(cx, view, start), axes: [{ length, stride, asked }, ...others] } };
}

export function subarray(cx: Context, memory: Memory, [begin, end]: readonly Val[]): Memory {
  return partOf(cx, memory, spanOf(cx, viewOf(cx, memory).axes[0]!.length, begin, end));
}

/** The numbers that describe a view, which are all that a join must carry. */
export function valuesOfView({ offset, axes }: View): Value[] {
  return [offset, ...axes.flatMap(({ length, stride }) => [length, stride])];
}

/** The inverse of {@link valuesOfView}. */
export function viewFrom([offset, ...rest]: readonly Value[]): View {
  const axisAt = (_: unknown, at: number): Axis => ({ length: rest[2 * at]!, stride: rest[2 * at + 1]! });
  return { offset: offset!, axes: Array.from({ length: rest.length / 2 }, axisAt) };
}
