/** `sort`, for the short arrays that one work item has. Both algorithms are stable, as JavaScript's is. */
import type { Value } from "../ir/types.ts";
import { type ArrayMethod, lengthOfArray } from "./array-methods.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { pick } from "./flow.ts";
import { count, leaveUnless } from "./iteration.ts";
import { elementsOf, getMember, setMember } from "./members.ts";
import { isPlainArray } from "./memory.ts";
import { numeric, toOwnReal, truth, whole } from "./numbers.ts";
import { setField } from "./objects.ts";
import { binary } from "./operators.ts";
import { bool, isNullish, known, rankOf, type Struct, UNDEFINED, type Val, WHOLE } from "./values.ts";

/** Whether the first belongs after the second. */
type Order = (first: Val, second: Val) => Value;

/** That of typed arrays: -0 comes before 0, and NaN last. */
function numericOrder(cx: Context, first: Val, second: Val): Value {
  const { b } = cx;
  const isGreater = truth(cx, binary(cx, ">", first, second));
  if (rankOf(first) === WHOLE && rankOf(second) === WHOLE) return isGreater;
  const [x, y] = [first, second].map((val) => toOwnReal(cx, numeric(cx, val))) as [Value, Value];
  const isNaNFirst = b.op("and", b.op("ne", x, x), b.op("eq", y, y));
  const signOf = (value: Value): Value => b.op("lt", b.bitcast(b.convert(value, "f32"), "i32"), 0);
  const isZeroFirst = b.op("and", b.op("eq", x, y), b.op("and", b.op("not", signOf(x)), signOf(y)));
  return b.op("or", isGreater, b.op("or", isNaNFirst, isZeroFirst));
}

/** An odd-even transposition network, whose indices are constants, so that the elements stay in registers. */
function sortByNetwork(cx: Context, tuple: Struct, isAfter: Order): void {
  const elements = elementsOf(cx, tuple);
  for (let round = 0; round < elements.length; round++) {
    for (let at = round % 2; at + 1 < elements.length; at += 2) {
      const [first, second] = [elements[at]!, elements[at + 1]!];
      const swaps = isAfter(first, second);
      const choose = (kept: Val, other: Val): Val =>
        swaps.kind !== "constant" ? pick(cx, [kept, other], () => swaps) : swaps.value ? other : kept;
      elements.splice(at, 2, choose(first, second), choose(second, first));
    }
  }
  for (const [at, element] of elements.entries()) setField(cx, tuple, String(at), element);
}

function sortByInsertion(cx: Context, array: Val, label: string, isAfter: Order): void {
  const length = whole(cx, lengthOfArray(cx, array));
  count(cx, { from: known(1), below: () => length }, (next) => {
    const moved = getMember(cx, array, label, next);
    count(cx, { below: () => next, backwards: true }, (at, end) => {
      const earlier = getMember(cx, array, label, at);
      leaveUnless(cx, bool(isAfter(earlier, moved)), end);
      setMember(cx, array, label, binary(cx, "+", at, known(1)), earlier);
      setMember(cx, array, label, at, moved);
    });
  });
}

export function sort(...[cx, array, [compare = UNDEFINED], label]: Parameters<ArrayMethod>): Val {
  if (isNullish(compare) && isPlainArray(array))
    cx.fail("JavaScript sorts a plain array as strings. Give the order, as in `sort((a, b) => a - b)`.");
  const isAfter: Order = (first, second) =>
    isNullish(compare)
      ? numericOrder(cx, first, second)
      : truth(cx, binary(cx, ">", call(cx, compare, "the comparison", [first, second]), known(0)));
  if (array.kind === "struct") sortByNetwork(cx, array, isAfter);
  else sortByInsertion(cx, array, label, isAfter);
  return array;
}
