/**
 * The methods that go through an array. Each is written once, over `length` and elements, so it serves every kind of
 * array, and becomes the counted loop that a user would have written.
 */

import { constant, FALSE } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { block, branch, dispatch, jump, type Target } from "./flow.ts";
import { type Counting, count, isUnrolledOver } from "./iteration.ts";
import { newIterator } from "./iterators.ts";
import { getMember } from "./members.ts";
import { someOption, toOwnReal, toWhole, truth, whole } from "./numbers.ts";
import { binary } from "./operators.ts";
import { getIfInside } from "./optional-elements.ts";
import { fromEnd, toRelativeIndex } from "./relative-indices.ts";
import { elementOrHole } from "./tuples.ts";
import { ABSENT, bool, isKnownNumber, isNumeric, known, type Numeric, UNDEFINED, type Val } from "./values.ts";

/** `label` names the array in messages. */
export type ArrayMethod = (cx: Context, array: Val, args: readonly Val[], label: string) => Val;

export function lengthOfArray(cx: Context, array: Val): Value {
  return toWhole(cx, getMember(cx, array, "the array", known("length")) as Numeric).value;
}

interface Traversal extends Partial<Counting> {
  /** The holes of `new Array(3)` are visited too. */
  readonly holes?: boolean;
}

/** The element at an index that a loop keeps from 0 to the array's length less 1. */
function elementInside(cx: Context, array: Val, label: string, index: Val, length: Value): Val {
  return cx.withIndexInside(toWhole(cx, index as Numeric).value, length, () => getMember(cx, array, label, index));
}

/** A traversal's bounds must lie within the array. */
export function eachElement(
  cx: Context,
  array: Val,
  label: string,
  traversal: Traversal,
  visit: (element: Val, index: Val) => void,
): void {
  const length = lengthOfArray(cx, array);
  count(cx, { below: () => whole(cx, length), unroll: isUnrolledOver(array), ...traversal }, (index) => {
    const skipsHoles = array.kind === "struct" && !traversal.holes;
    const element = skipsHoles
      ? elementOrHole(cx, array, label, index)
      : elementInside(cx, array, label, index, length);
    const use = (option: Val): Val => {
      if (option !== ABSENT) visit(option, index);
      return UNDEFINED;
    };
    if (element.kind === "union" && element.options.includes(ABSENT)) dispatch(cx, element, use);
    else use(element);
  });
}

/** The callback among a method's arguments, as a function of an element and its index. */
export function callbackOf(cx: Context, array: Val, [fn = UNDEFINED, self]: readonly Val[]) {
  return (element: Val, index: Val): Val => call(cx, fn, "the callback", [element, index, array], self);
}

function leaveIf(cx: Context, condition: Value, end: Target, result: Val): void {
  branch(cx, condition, () => jump(cx, end, result));
}

const forEach: ArrayMethod = (cx, array, args, label) => {
  eachElement(cx, array, label, {}, callbackOf(cx, array, args));
  return UNDEFINED;
};

function reduction(backwards: boolean): ArrayMethod {
  return (cx, array, [fn = UNDEFINED, initial], label) => {
    const [length, traversal] = [whole(cx, lengthOfArray(cx, array)), { backwards } as Traversal];
    const first = (): Val => {
      const parts = [`TypeError: \`${label}\` is empty, and \`reduce\` has no initial value.`];
      cx.check(truth(cx, binary(cx, "===", length, known(0))), { code: "THROWN", parts });
      const last = binary(cx, "-", length, known(1));
      Object.assign(traversal, backwards ? { below: () => last } : { from: known(1) });
      return getMember(cx, array, label, backwards ? last : known(0));
    };
    const total = cx.slot(cx.key("total"), initial ?? first());
    eachElement(cx, array, label, traversal, (element, index) =>
      cx.write(total, call(cx, fn, "the callback", [cx.read(total), element, index, array])),
    );
    total.closed = true;
    return cx.read(total);
  };
}

/** A method that ends at the first element for which its callback is `until`. */
function search(until: boolean, found: (element: Val, index: Val) => Val, otherwise: Val, traversal: Traversal = {}) {
  return ((cx, array, args, label) =>
    block(cx, (end) => {
      const test = callbackOf(cx, array, args);
      eachElement(cx, array, label, traversal, (element, index) => {
        const holds = truth(cx, test(element, index));
        leaveIf(cx, until ? holds : cx.b.op("not", holds), end, found(element, index));
      });
      return otherwise;
    })) satisfies ArrayMethod;
}

function isNotANumber(cx: Context, val: Val): Value {
  return someOption(cx, val, (option) => {
    if (isKnownNumber(option)) return constant("bool", Number(Number.isNaN(option.value)));
    if (!isNumeric(option) || (option.kind === "whole" && !option.unless)) return FALSE;
    const x = toOwnReal(cx, option);
    return cx.b.op("ne", x, x);
  });
}

/** `indexOf` and its like. Only `includes` finds NaN. */
function lookFor(kind: "indexOf" | "lastIndexOf" | "includes"): ArrayMethod {
  return (cx, array, [wanted = UNDEFINED, bound], label) => {
    const { b } = cx;
    const length = lengthOfArray(cx, array);
    const at = bound && fromEnd(cx, toRelativeIndex(cx, bound, constant("i64", 0)), length);
    const below = at && kind === "lastIndexOf" ? b.op("min", b.op("add", at, 1), length) : length;
    const traversal: Traversal = {
      from: at && kind !== "lastIndexOf" ? whole(cx, b.op("max", at, 0)) : undefined,
      below: () => whole(cx, below),
      backwards: kind === "lastIndexOf",
      holes: kind === "includes",
    };
    const wantsNaN = kind === "includes" ? isNotANumber(cx, wanted) : FALSE;
    return block(cx, (end) => {
      eachElement(cx, array, label, traversal, (element, index) => {
        const isEqual = truth(cx, binary(cx, "===", element, wanted));
        const isFound = b.op("or", isEqual, b.op("and", wantsNaN, isNotANumber(cx, element)));
        leaveIf(cx, isFound, end, kind === "includes" ? known(true) : index);
      });
      return kind === "includes" ? bool(FALSE) : known(-1);
    });
  };
}

const at: ArrayMethod = (cx, array, [index = UNDEFINED], label) => {
  const position = fromEnd(cx, toRelativeIndex(cx, index, constant("i64", 0)), lengthOfArray(cx, array));
  return getIfInside(cx, array, label, whole(cx, position));
};

export function traversalMethods(): Record<string, ArrayMethod> {
  const [element, index] = [(each: Val): Val => each, (_: Val, where: Val): Val => where];
  return {
    at,
    keys: (cx, array) => newIterator(cx, array, "keys"),
    values: (cx, array) => newIterator(cx, array, "values"),
    entries: (cx, array) => newIterator(cx, array, "entries"),
    forEach,
    reduce: reduction(false),
    reduceRight: reduction(true),
    some: search(true, () => known(true), known(false)),
    every: search(false, () => known(false), known(true)),
    find: search(true, element, UNDEFINED, { holes: true }),
    findIndex: search(true, index, known(-1), { holes: true }),
    findLast: search(true, element, UNDEFINED, { holes: true, backwards: true }),
    findLastIndex: search(true, index, known(-1), { holes: true, backwards: true }),
    indexOf: lookFor("indexOf"),
    lastIndexOf: lookFor("lastIndexOf"),
    includes: lookFor("includes"),
  };
}
