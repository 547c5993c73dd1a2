/** The methods that copy, move or overwrite the elements of an array. */
import { isBigIntType } from "@offload-ts/core/internal";
import { constant } from "../ir/fold.ts";
import type { GlobalArray, LocalArray, Value } from "../ir/types.ts";
import { type ArrayMethod, callbackOf, eachElement, lengthOfArray } from "./array-methods.ts";
import type { Context } from "./context.ts";
import { branch, dispatch, pick } from "./flow.ts";
import { count, isUnrolledOver } from "./iteration.ts";
import { constantLengthOf, constantSpan, elementsOf, getMember, setMember } from "./members.ts";
import { fill, isPlainArray, newArray, typeOfArray } from "./memory.ts";
import { truth, whole } from "./numbers.ts";
import { checkTupleLength, fieldsOf, newTuple, resize, setField, withoutHoles } from "./objects.ts";
import { binary } from "./operators.ts";
import { toRelativeIndex } from "./relative-indices.ts";
import { sort } from "./sorting.ts";
import {
  ABSENT,
  DOUBLE,
  describe,
  isArray,
  isKnownNumber,
  known,
  type Memory,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";
import { hasRows, partOf, spanOf, subarray, viewOf } from "./views.ts";

const ZERO = constant("i64", 0);

/** A new array of the same kind, whose elements are all yet to be written. */
function newArrayLike(cx: Context, array: Val, length: number): Memory | Struct {
  if (array.kind === "memory" && !isPlainArray(array)) return newArray(cx, "private", typeOfArray(array), length);
  checkTupleLength(cx, length);
  return newTuple(cx, new Array<Val>(length).fill(ABSENT));
}

/** A copy of up to this many elements has constant indices, so that it can stay in registers. */
const MAX_UNROLLED_COPY = 8;

/** Fills `made` with what `change` makes of each element of `array`. */
function mapInto(
  cx: Context,
  made: Memory | Struct,
  array: Val,
  label: string,
  change: (element: Val, index: Val) => Val,
): Val {
  const length = whole(cx, lengthOfArray(cx, made));
  const unroll = made.kind === "struct" || isUnrolledOver(array) || constantLengthOf(cx, made) <= MAX_UNROLLED_COPY;
  eachElement(cx, array, label, { below: () => length, unroll }, (element, index) =>
    setMember(cx, made, label, index, change(element, index)),
  );
  return made;
}

const map: ArrayMethod = (cx, array, args, label) =>
  mapInto(cx, newArrayLike(cx, array, constantLengthOf(cx, array)), array, label, callbackOf(cx, array, args));

const slice: ArrayMethod = (cx, array, args, label) => {
  if (array.kind === "memory") {
    const part = args.length === 0 ? array : subarray(cx, array, args);
    const copy = newArrayLike(cx, array, constantLengthOf(cx, part));
    // An array of doubles keeps them in f64, whereas a variable may be demoted.
    if (copy.kind === "memory" && copy.rank !== DOUBLE) cx.dissolving.push(copy.array as LocalArray);
    return mapInto(cx, copy, part, label, (element) => element);
  }
  const { start, length, asked } = spanOf(cx, lengthOfArray(cx, array), args[0], args[1]);
  const size = constantSpan(cx, { length, asked });
  const elementAt = (at: number): Val => getMember(cx, array, label, whole(cx, cx.b.op("add", start, at)));
  return newTuple(
    cx,
    Array.from({ length: size }, (_, at) => elementAt(at)),
  );
};

/** A copy of up to this many elements reads them all before it writes one, so it need not know of any overlap. */
const MAX_STAGED = 32;

/** Copies all of `source` over `target`, as `memmove` does. They have one length. */
function move(cx: Context, target: Memory, source: Val, label: string): void {
  const { b } = cx;
  const length = lengthOfArray(cx, source);
  const copy = (from: Val, backwards = false): Val => {
    const put = (element: Val, index: Val): void => setMember(cx, target, label, index, element);
    eachElement(cx, from, label, { backwards, holes: true }, put);
    return UNDEFINED;
  };
  const overlap = source.kind === "memory" ? overlapOf(target, source) : "none";
  const most = source.kind === "memory" ? (source.view?.axes[0]?.asked ?? length) : length;
  if (overlap === "none" || source.kind !== "memory") {
    copy(source);
  } else if (most.kind === "constant" && most.value <= MAX_STAGED) {
    const zero = known(isBigIntType(typeOfArray(source)) ? BigInt(0) : 0);
    const within = (at: number, then: () => Val): Val => branch(cx, b.op("lt", at, length), then, () => zero);
    const staged = Array.from({ length: most.value }, (_, at) =>
      within(at, () => getMember(cx, source, label, known(at))),
    );
    const put = (at: number): Val => {
      setMember(cx, target, label, known(at), staged[at]!);
      return zero;
    };
    for (const at of staged.keys()) within(at, () => put(at));
  } else if (overlap === "same array") {
    const [to, from] = [viewOf(cx, target), viewOf(cx, source)];
    const isAhead = b.op("xor", b.op("lt", from.offset, to.offset), b.op("lt", to.axes[0]!.stride, 0));
    branch(
      cx,
      isAhead,
      () => copy(source, true),
      () => copy(source),
    );
  } else if (overlap === "same buffer") {
    copy(slice(cx, source, [], label));
  } else {
    cx.disjoint.push([(target.array as GlobalArray).param, (source.array as GlobalArray).param]);
    copy(source);
  }
}

/** Two parameters may overlap at a distance that only the launch knows. */
function overlapOf(a: Memory, b: Memory): "none" | "same array" | "same buffer" | "parameters" {
  if (a.array.id === b.array.id) return "same array";
  if (a.words && a.words === b.words) return "same buffer";
  return a.array.space === "global" && b.array.space === "global" && !b.table ? "parameters" : "none";
}

const set: ArrayMethod = (cx, array, [given = UNDEFINED, offset = UNDEFINED], label) =>
  dispatch(cx, given, (source) => {
    const { b } = cx;
    if (!isArray(source)) cx.fail(`\`set\` copies an array, but this is ${describe(source)}.`);
    const [start, length] = [toRelativeIndex(cx, offset, ZERO), lengthOfArray(cx, source)];
    const fits = b.op("and", b.op("le", 0, start), b.op("le", b.op("add", start, length), lengthOfArray(cx, array)));
    const parts = [
      `what \`set\` copies does not fit in \`${label}\` at that offset. Check the offset and the lengths.`,
    ];
    cx.check(b.op("not", fits), { code: "BOUNDS", parts });
    move(cx, partOf(cx, array as Memory, { start, length }), source, label);
    return UNDEFINED;
  });

const copyWithin: ArrayMethod = (cx, array, [to = UNDEFINED, ...bounds], label) => {
  const [target, source] = [subarray(cx, array as Memory, [to]), subarray(cx, array as Memory, bounds)];
  const part = { start: ZERO, length: cx.b.op("min", lengthOfArray(cx, target), lengthOfArray(cx, source)) };
  move(cx, partOf(cx, target, part), partOf(cx, source, part), label);
  return array;
};

const fillPart: ArrayMethod = (cx, array, [val = UNDEFINED, ...bounds]) => {
  if (array.kind === "memory") {
    fill(cx, bounds.length > 0 ? subarray(cx, array, bounds) : array, val);
    return array;
  }
  const { b } = cx;
  const { start, length } = spanOf(cx, lengthOfArray(cx, array), bounds[0], bounds[1]);
  const isFilled = (at: number): Value =>
    b.op("and", b.op("le", start, at), b.op("lt", at, b.op("add", start, length)));
  for (const [name, slot] of (array as Struct).fields) {
    const chosen = isFilled(Number(name));
    if (chosen.kind !== "constant")
      setField(
        cx,
        array as Struct,
        name,
        pick(cx, [cx.read(slot), val], () => chosen),
      );
    else if (chosen.value) setField(cx, array as Struct, name, val);
  }
  return array;
};

/** The method, for arrays whose elements it can hold while it moves them. */
function rearranging(method: ArrayMethod): ArrayMethod {
  return (cx, array, args, label) => {
    if (array.kind === "memory" && hasRows(array))
      cx.fail(
        `The elements of \`${label}\` are not numbers. Rearrange an array of their indices, or swap them in a loop.`,
      );
    return method(cx, array, args, label);
  };
}

const reverse: ArrayMethod = (cx, array, _args, label) => {
  const length = lengthOfArray(cx, array);
  const [half, last] = [whole(cx, cx.b.op("div", length, 2)), whole(cx, cx.b.op("sub", length, 1))];
  count(cx, { below: () => half, unroll: array.kind === "struct" }, (low) => {
    const high = binary(cx, "-", last, low);
    const [first, second] = [getMember(cx, array, label, low), getMember(cx, array, label, high)];
    setMember(cx, array, label, low, second);
    setMember(cx, array, label, high, first);
  });
  return array;
};

function onCopy(method: ArrayMethod): ArrayMethod {
  return (cx, array, args, label) => method(cx, slice(cx, array, [], label), args, label);
}

function mayBePlainArray(val: Val): boolean {
  return (val.kind === "union" ? val.options : [val]).some(isPlainArray);
}

/** The values, with the elements of each plain array in its place. */
function flattened(cx: Context, vals: readonly Val[]): Val[] {
  if (vals.some((val) => val.kind === "union" && mayBePlainArray(val)))
    cx.fail("A kernel cannot join arrays that a branch chooses. Spread them, as in `[...first, ...second]`.");
  return vals.flatMap((val) =>
    val.kind === "struct" && val.tuple
      ? fieldsOf(cx, val).map(([, each]) => each)
      : isPlainArray(val)
        ? elementsOf(cx, val)
        : [val],
  );
}

function flat(cx: Context, array: Val, depth: Val): Val {
  if (!isKnownNumber(depth)) cx.fail("In a kernel, `flat` takes a constant depth.");
  let elements = flattened(cx, [array]);
  for (let level = 1; level <= depth.value && elements.some(mayBePlainArray); level++) {
    cx.spend(elements.length);
    elements = flattened(cx, elements);
  }
  const present = elements.filter((element) => element !== ABSENT);
  if (present.some((element) => element !== withoutHoles(element)))
    cx.fail("A kernel cannot tell whether this array has holes. Start it full, as in `new Array(4).fill(0)`.");
  return newTuple(cx, present);
}

const filter: ArrayMethod = (cx, array, args, label) => {
  const [kept, test, length] = [newTuple(cx, []), callbackOf(cx, array, args), known(constantLengthOf(cx, array))];
  eachElement(cx, array, label, { below: () => length, unroll: true }, (element, index) => {
    const holds = truth(cx, test(element, index));
    if (holds.kind !== "constant")
      cx.fail(
        "The length of what `filter` gives must be constant. Test each element inside `forEach`, `reduce` or a loop.",
      );
    else if (holds.value) resize(cx, kept, [...elementsOf(cx, kept), element]);
  });
  return kept;
};

/** A method that removes an element from one end of a plain array, or adds its arguments there. */
function atEnd(end: "first" | "last", change: "add" | "remove"): ArrayMethod {
  return (cx, array, args) => {
    if (array.kind !== "struct") return cx.fail("A kernel cannot change the length of an array that it did not make.");
    const elements = elementsOf(cx, array);
    const result =
      change === "add"
        ? known(end === "last" ? elements.push(...args) : elements.unshift(...args))
        : ((end === "last" ? elements.pop() : elements.shift()) ?? UNDEFINED);
    resize(cx, array, elements);
    return result;
  };
}

/** By the arrays that have them. */
export function copyingMethods(): Record<"all" | "typed" | "plain", Record<string, ArrayMethod>> {
  return {
    all: {
      map,
      slice,
      fill: fillPart,
      reverse: rearranging(reverse),
      sort: rearranging(sort),
      toReversed: onCopy(reverse),
      toSorted: onCopy(sort),
    },
    typed: { subarray: (cx, array, args) => subarray(cx, array as Memory, args), set, copyWithin },
    plain: {
      concat: (cx, array, args) => newTuple(cx, flattened(cx, [array, ...args])),
      flatMap: (cx, array, args, label) => flat(cx, map(cx, array, args, label), known(1)),
      flat: (cx, array, [depth = known(1)]) => flat(cx, array, depth),
      filter,
      push: atEnd("last", "add"),
      pop: atEnd("last", "remove"),
      unshift: atEnd("first", "add"),
      shift: atEnd("first", "remove"),
    },
  };
}
