/** An element that the program itself tests for being missing, as in `x[i - 1] ?? 0`, is undefined and no fault. */
import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { lengthOfArray } from "./array-methods.ts";
import type { Context } from "./context.ts";
import { branch, dispatch } from "./flow.ts";
import { getMember, throwIfNullish } from "./members.ts";
import { indexAsNumber, inexactIndexCheck } from "./memory.ts";
import { toOwnReal, toWhole, whole } from "./numbers.ts";
import { isArray, isNullish, isString, rankOf, UNDEFINED, type Val, WHOLE } from "./values.ts";
import { isOutside, viewOf } from "./views.ts";

/** An index as an `i64`, which is -1 unless it is a whole number. */
function toPosition(cx: Context, index: Val): Value {
  const { b } = cx;
  const number = indexAsNumber(cx, index);
  if (number.kind === "whole") return number.unless ? b.select(number.unless.when, -1, number.value) : number.value;
  if (rankOf(number) === WHOLE) return toWhole(cx, number).value;
  if (number.kind === "known") return constant("i64", Number.isSafeInteger(number.value) ? number.value : -1);
  const x = toOwnReal(cx, number);
  const isWhole = b.op("and", b.op("lt", b.op("abs", x), 2 ** 53), b.op("eq", b.op("floor", x), x));
  return b.convert(b.select(isWhole, x, -1), "i64");
}

/** `object[key]`, or what `otherwise` gives where the key is an index outside an array. */
export function getIfInside(cx: Context, object: Val, label: string, key: Val, otherwise = (): Val => UNDEFINED): Val {
  const options = object.kind === "union" ? object.options : [object];
  const isOfArrays = options.some(isArray) && options.every((option) => isArray(option) || isNullish(option));
  if (!isOfArrays || (key.kind === "union" ? key.options : [key]).some(isString))
    return getMember(cx, object, label, key);
  const at = toPosition(cx, key);
  return dispatch(cx, object, (array) => {
    throwIfNullish(cx, array, true, `read from \`${label}\``);
    // Seen as a view, a typed array has no check besides this test.
    const seen = array.kind === "memory" ? { ...array, view: viewOf(cx, array) } : array;
    const length = lengthOfArray(cx, seen);
    if (array.kind === "memory") inexactIndexCheck(cx, label, key, at, () => length);
    const read = (): Val => cx.withIndexInside(at, length, () => getMember(cx, seen, label, whole(cx, at)));
    return branch(cx, isOutside(cx, at, length), otherwise, read);
  });
}
