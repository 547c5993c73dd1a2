/** The IR of the built-in kernels. */
import {
  type ArrayRef,
  arraysIn,
  Builder,
  constant,
  type Element,
  type GlobalArray,
  type KernelIR,
  type LocalArray,
  type Reduction,
  toInt32,
  toOddF32,
  typeOfElement,
  type Value,
} from "@offload-ts/compiler/ir";
import { isHalf, partsOf } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import { type FinisherShape, LEAF_LENGTH } from "./finisher.ts";

/** No list of partial results makes a deeper tree. */
const MAX_DEPTH = 30;

type Outline = Pick<KernelIR, "name" | "params" | "threads">;

function globalArray(b: Builder, { params }: Outline, param: number, element: Element, readOnly: boolean): GlobalArray {
  return { id: b.id(), name: params[param]!.name, element, space: "global", param, group: param, readOnly };
}

function finish(b: Builder, outline: Outline, arrays: readonly ArrayRef[], aligned: boolean): KernelIR {
  const rest = { arrays, aligned, reductions: [], sources: [], body: b.list, nextId: b.nextId };
  return { ...outline, real: "f32", arithmetic: "strict", rank: 1, ...rest };
}

export function copyIr(outline: Outline, element: Element, aligned: boolean): KernelIR {
  const b = new Builder();
  const [to, from] = [globalArray(b, outline, 0, element, false), globalArray(b, outline, 1, element, true)];
  const index = b.input({ what: "index", axis: 0 }, "u32");
  b.store(to, index, b.load(from, index));
  return finish(b, outline, [to, from], aligned);
}

export function fillIr(outline: Outline, element: Element, aligned: boolean): KernelIR {
  const b = new Builder();
  const to = globalArray(b, outline, 0, element, false);
  const index = b.input({ what: "index", axis: 0 }, "u32");
  const [even, odd] = [1, 2].map((param) => b.input({ what: "scalar", param }, "u32"));
  b.store(to, index, b.convert(b.select(b.op("eq", b.op("and", index, 1), 0), even!, odd!), typeOfElement(element)));
  return finish(b, outline, [to], aligned);
}

/**
 * Pairwise reduction in the host's own tree, so that the total has the bits that the host would give it. The tree is
 * made perfect by giving a run that is short enough already an empty sibling, whose total is the identity.
 */
export function finisherIr(
  outline: Outline,
  op: Reduction["op"],
  partial: Reduction["type"],
  type: ElementType,
  { threads, unrolls, shuffleWidth, isShort }: Required<FinisherShape> & { readonly isShort: boolean },
): KernelIR {
  const b = new Builder();
  const work = partial === "i32" ? "i32" : "f64";
  const identity = constant(work, partsOf({ op, type: work })[0]!.identity);
  const partials = globalArray(b, outline, 0, partial, true);
  const total = globalArray(b, outline, 1, (type === "u8c" ? "u8" : type) as Element, false);
  const stack: LocalArray = { id: b.id(), name: "stack", space: "private", element: work, length: MAX_DEPTH };
  const totals: LocalArray = { id: b.id(), name: "totals", space: "team", element: work, length: threads };
  const [first, count, depth] = [2, 3, 4].map((param) => b.input({ what: "scalar", param }, "u32"));
  const thread = b.input({ what: "thread", axis: 0 }, "u32");
  const power = (exponent: Value): Value => b.op("shl", constant("u32", 1), exponent);
  const sum = b.variable(work);

  function foldLeaf(leaf: Value): void {
    const [start, end] = boundsOf(b, leaf, count!, isShort ? Math.log2(threads) : depth!);
    const load = (place: Value): Value => widen(b, b.load(partials, b.op("add", first!, place)));
    const add = (value: Value): void => b.set(sum, b.op(op, b.get(sum), value));
    b.set(sum, identity);
    if (unrolls) {
      const places = Array.from({ length: LEAF_LENGTH }, (_, step) => b.op("add", start, step));
      const values = places.map((place) => load(b.op("min", place, b.op("sub", count!, 1))));
      for (const [step, value] of values.entries()) add(b.select(b.op("lt", places[step]!, end), value, identity));
    } else b.for([start, end], (place) => add(load(place)), { maxTrips: LEAF_LENGTH });
  }

  // Each thread folds a subtree, merging its leaves' totals as a binary counter carries.
  const teamDepth = b.op("min", depth!, Math.log2(threads));
  const ownDepth = b.op("sub", depth!, teamDepth);
  const foldSubtree = (): void =>
    b.for([0, power(ownDepth)], (leaf) => {
      foldLeaf(b.op("add", b.op("shl", thread, ownDepth), leaf));
      const carries = b.op("sub", 31, b.op("clz", b.op("xor", leaf, b.op("add", leaf, 1))));
      b.for([0, carries], (level) => b.set(sum, b.op(op, b.load(stack, level), b.get(sum))));
      b.store(stack, carries, b.get(sum));
    });
  b.set(sum, identity);
  if (isShort) foldLeaf(thread);
  else b.if(b.op("lt", thread, power(teamDepth)), foldSubtree);
  // A butterfly has the same tree, since the operators commute and idle threads hold the identity.
  for (let mask = 1; mask < shuffleWidth; mask *= 2) b.set(sum, b.op(op, b.get(sum), b.shuffle(b.get(sum), mask)));
  // At each level above, the right-hand thread of a pair hands its total to the left-hand one.
  const combine = (level: Value): void => {
    const half = power(level);
    const place = b.op("and", thread, b.op("sub", b.op("mul", half, 2), 1));
    b.if(b.op("eq", place, half), () => b.store(totals, thread, b.get(sum)));
    b.barrier(true);
    b.if(b.op("eq", place, 0), () => b.set(sum, b.op(op, b.get(sum), b.load(totals, b.op("add", thread, half)))));
  };
  if (threads > shuffleWidth) b.for([Math.log2(shuffleWidth), teamDepth], combine);
  b.if(b.op("eq", thread, 0), () =>
    b.store(total, constant("u32", 0), toElement(b, b.convert(b.get(sum), "f64"), type)),
  );
  return finish(b, outline, arraysIn(b.list), false);
}

/** The run of a leaf, whose bits, from the highest, are its path from the root. */
function boundsOf(b: Builder, leaf: Value, count: Value, depth: Value | number): [start: Value, end: Value] {
  const [start, end] = [b.variable("u32"), b.variable("u32")];
  b.set(start, constant("u32", 0));
  b.set(end, count);
  const descend = (height: Value | number): void => {
    const [low, high] = [b.get(start), b.get(end)];
    const isLong = b.op("lt", constant("u32", LEAF_LENGTH), b.op("sub", high, low));
    const middle = b.select(isLong, b.op("shr", b.op("add", low, high), 1), high);
    const bit = b.op("and", b.op("shr", leaf, height), 1);
    const isLeft = b.op("eq", bit, 0);
    b.set(start, b.select(isLeft, low, middle));
    b.set(end, b.select(isLeft, middle, high));
  };
  if (typeof depth === "number") for (let height = depth - 1; height >= 0; height--) descend(height);
  else b.for([0, depth], (level) => descend(b.op("sub", b.op("sub", depth, 1), level)));
  return [b.get(start), b.get(end)];
}

/** As a double, but for the `i32` of a bitwise reduction. */
function widen(b: Builder, partial: Value): Value {
  if (partial.type === "i32") return partial;
  const whole = b.convert(partial, "f64");
  if (partial.type !== "i64") return whole;
  return b.select(b.op("eq", b.op("abs", whole), 2 ** 62), b.op("mul", whole, Number.POSITIVE_INFINITY), whole);
}

/** What a typed array makes of a number. */
function toElement(b: Builder, value: Value, type: ElementType): Value {
  if (type === "f32" || type === "f64") return b.convert(value, type);
  if (isHalf(type)) return toOddF32(b, value);
  const whole = toInt32(b, type === "u8c" ? b.op("nearest", b.op("min", b.op("max", value, 0), 255)) : value);
  return b.convert(whole, type === "u32" ? "u32" : "i32");
}
