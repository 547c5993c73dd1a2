/** The IR of the built-in kernels. */
import {
  type ArrayRef,
  Builder,
  constant,
  type Element,
  type GlobalArray,
  type KernelIR,
  type LocalArray,
  type Reduction,
  typeOfElement,
  type Value,
} from "@offload-ts/compiler/ir";
import { partsOf } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import { LEAF_LENGTH, MAX_LEAVES } from "./finisher.ts";

type Outline = Pick<KernelIR, "name" | "params" | "threads">;

function globalArray(b: Builder, { params }: Outline, param: number, element: Element, readOnly: boolean): GlobalArray {
  return { id: b.id(), name: params[param]!.name, element, space: "global", param, group: param, readOnly };
}

function finish(b: Builder, outline: Outline, arrays: ArrayRef[], aligned: boolean): KernelIR {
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
): KernelIR {
  const b = new Builder();
  const work = partial === "i32" ? "i32" : "f64";
  const identity = constant(work, partsOf({ op, type: work })[0]!.identity);
  const partials = globalArray(b, outline, 0, "u32", true);
  const total = globalArray(b, outline, 1, (type === "u8c" ? "u8" : type) as Element, false);
  const totals: LocalArray = { id: b.id(), name: "totals", space: "team", element: work, length: MAX_LEAVES };
  const [first, count, depth] = [2, 3, 4].map((param) => b.input({ what: "scalar", param }, "u32"));
  const [thread, threads] = [b.input({ what: "thread", axis: 0 }, "u32"), outline.threads![0]];
  const leaves = b.op("shl", constant("u32", 1), depth!);

  b.for([thread, leaves, threads], (leaf) => {
    const [start, end] = boundsOf(b, leaf, count!, depth!);
    // All the loads come first, from clamped places, so that their latencies overlap.
    const places = Array.from({ length: LEAF_LENGTH }, (_, step) => b.op("add", start, step));
    const last = b.op("sub", count!, 1);
    const values = places.map((place) => loadPartial(b, partials, first!, b.op("min", place, last), partial));
    const folded = values.reduce<Value>(
      (sum, value, step) => b.op(op, sum, b.select(b.op("lt", places[step]!, end), value, identity)),
      identity,
    );
    b.store(totals, leaf, folded);
  });
  b.for([0, depth!], (level) => {
    b.barrier(true);
    const half = b.op("shl", constant("u32", 1), level);
    b.for([thread, b.op("shr", leaves, b.op("add", level, 1)), threads], (pair) => {
      const left = b.op("mul", b.op("mul", pair, half), 2);
      b.store(totals, left, b.op(op, b.load(totals, left), b.load(totals, b.op("add", left, half))));
    });
  });
  // The first thread made the last total itself.
  b.if(b.op("eq", thread, 0), () => {
    const zero = constant("u32", 0);
    b.store(total, zero, toElement(b, b.convert(b.load(totals, zero), "f64"), type));
  });
  return finish(b, outline, [partials, total, totals], false);
}

/** The run of a leaf, whose bits, from the highest, are its path from the root. */
function boundsOf(b: Builder, leaf: Value, count: Value, depth: Value): [start: Value, end: Value] {
  const [start, end] = [b.variable("u32"), b.variable("u32")];
  b.set(start, constant("u32", 0));
  b.set(end, count);
  b.for([0, depth], (level) => {
    const [low, high] = [b.get(start), b.get(end)];
    const isLong = b.op("lt", constant("u32", LEAF_LENGTH), b.op("sub", high, low));
    const middle = b.select(isLong, b.op("shr", b.op("add", low, high), 1), high);
    const bit = b.op("and", b.op("shr", leaf, b.op("sub", b.op("sub", depth, 1), level)), 1);
    const isLeft = b.op("eq", bit, 0);
    b.set(start, b.select(isLeft, low, middle));
    b.set(end, b.select(isLeft, middle, high));
  });
  return [b.get(start), b.get(end)];
}

/** As a double, but for the `i32` of a bitwise reduction. */
function loadPartial(b: Builder, words: ArrayRef, first: Value, place: Value, type: Reduction["type"]): Value {
  if (type === "i32" || type === "f32") {
    const word = b.load(words, b.op("add", first, place));
    return type === "i32" ? b.convert(word, "i32") : b.convert(b.bitcast(word, "f32"), "f64");
  }
  const at = b.op("add", first, b.op("mul", place, 2));
  const [low, high] = [0, 1].map((word) => b.convert(b.load(words, b.op("add", at, word)), "i64"));
  const bits = b.op("or", low!, b.op("shl", high!, 32));
  if (type === "f64") return b.bitcast(bits, "f64");
  const whole = b.convert(bits, "f64");
  return b.select(b.op("eq", b.op("abs", whole), 2 ** 62), b.op("mul", whole, Number.POSITIVE_INFINITY), whole);
}

/** What a typed array makes of a number. */
function toElement(b: Builder, value: Value, type: ElementType): Value {
  if (type === "f32" || type === "f64") return b.convert(value, type);
  let whole: Value;
  if (type === "u8c") whole = b.op("nearest", b.op("min", b.op("max", value, 0), 255));
  else {
    const truncated = b.op("trunc", value);
    whole = b.op("sub", truncated, b.op("mul", b.op("floor", b.op("mul", truncated, 2 ** -32)), 2 ** 32));
  }
  // NaN and, by now, the infinities store as 0.
  const word = b.convert(b.convert(b.select(b.op("eq", whole, whole), whole, 0), "i64"), "u32");
  return type === "u32" ? word : b.convert(word, "i32");
}
