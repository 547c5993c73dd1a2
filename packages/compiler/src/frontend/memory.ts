/** Typed arrays: parameters, team and private arrays, and tables. Their bounds checks are added after range analysis. */
import { arrayOfValues, isBigIntType, isHalf, type NumberArray } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType, elementBytes } from "@offload-ts/core/plugin";
import { constant, FALSE } from "../ir/fold.ts";
import { ELEMENTS, isReal, typeOfElement, wideTypeOfElement } from "../ir/scalar-types.ts";
import type { ArrayRef, AtomicOperator, Element, StatementOf, Type, Value } from "../ir/types.ts";
import { LIMITS, MAX_F32_WHOLE } from "../limits.ts";
import { boundsSite, inexactIndexSite, type Site, wordsOf } from "../sites.ts";
import { compare } from "./bigint-arithmetic.ts";
import { bigIntOfBits, indexOfBigInt, joinWords, storedBigInt } from "./bigints.ts";
import { loadPunned, newPunnedArray, newWords, storePunned } from "./buffers.ts";
import type { Context } from "./context.ts";
import { numeric, toClampedByte, toHalfOperand, toInt32, toOwnReal, toReal, toWhole, whole } from "./numbers.ts";
import { referenceTo, replace } from "./references.ts";
import { toInteger } from "./speculation.ts";
import {
  type Big,
  DOUBLE,
  describe,
  isBoolean,
  isKnownNumber,
  isNullish,
  known,
  type Memory,
  type Numeric,
  type Rank,
  REAL,
  rankOf,
  rankOfConstant,
  real,
  UNDEFINED,
  type Val,
  WHOLE,
} from "./values.ts";
import { hasRows, locate, placeIn, viewOf } from "./views.ts";

export function elementOf(type: ElementType): Element {
  return type === "u8c" ? "u8" : type;
}

export function classNameOf(type: ElementType): string {
  return type === "f16" ? "Float16Array" : ARRAY_CLASSES[type].name;
}

export function typeOfArray({ array, clamped, table }: Memory): ElementType {
  return table?.type ?? (clamped ? "u8c" : array.element);
}

/** Whether it is an `Array` in JavaScript, however the kernel holds it. */
export function isPlainArray(val: Val): boolean {
  if (val.kind === "memory") return val.table?.isPlain === true || hasRows(val);
  return val.kind === "struct" && val.tuple;
}

/** The rank of data in an array of this type. */
export function rankOfData(type: ElementType): Rank {
  return ELEMENTS[elementOf(type)].kind === "real" ? REAL : WHOLE;
}

export function indexAsNumber(cx: Context, val: Val): Numeric {
  if (isBoolean(val)) cx.fail("An index must be a number, but this is a boolean. Write `+(…)` to get 0 or 1.");
  // As an index, `null` and `false` are no more numbers than `undefined` is.
  const asIndex = (option: Val): Val => (isBoolean(option) || isNullish(option) ? UNDEFINED : option);
  return numeric(cx, val.kind === "union" ? { ...val, options: val.options.map(asIndex) } : indexOfBigInt(cx, val));
}

/**
 * An index as an `i64`. One that is not a whole number faults here, at the site that `siteFor` its type gives. `isLong`
 * tells whether the array may have more than 2^32 elements.
 */
export function toIndex(cx: Context, val: Val, siteFor: (type: Type) => Site, isLong = (): Value => FALSE): Value {
  const { b } = cx;
  const number = indexAsNumber(cx, val);
  const reject = (bad: Value, x: Value): void => cx.check(bad, siteFor(x.type), () => wordsOf(b, x));
  if (number.kind === "whole") {
    if (number.unless) reject(number.unless.when, toReal(cx, number));
    return number.value;
  }
  if (number.kind === "quotient") {
    const [top, bottom] = [number.top.value, number.bottom.value];
    reject(b.op("or", b.op("eq", bottom, 0), b.op("ne", b.op("rem", top, bottom), 0)), toReal(cx, number));
    return b.op("div", top, bottom);
  }
  if (rankOf(number) === WHOLE) return toWhole(cx, number).value;
  const checked = (x: Value): Value => {
    const long = x.type === "f64" ? isLong() : FALSE;
    const isBelow = b.op("or", b.op("lt", x, 2 ** 32), b.op("and", long, b.op("lt", x, 2 ** 53)));
    reject(b.op("not", b.op("and", b.op("and", b.op("le", 0, x), isBelow), b.op("eq", b.op("floor", x), x))), x);
    return b.select(long, b.convert(x, "i64"), b.convert(b.convert(x, "u32"), "i64"));
  };
  return number.kind === "real" ? toInteger(cx, number, "i64", checked) : checked(toOwnReal(cx, number));
}

/** Range analysis drops this check for every array that is too short to need it. */
export function inexactIndexCheck(cx: Context, name: string, index: Val, at: Value, length: () => Value): void {
  if (cx.real !== "f32" || rankOf(index) !== REAL) return;
  const { b } = cx;
  const isLarge = b.op("and", b.op("lt", MAX_F32_WHOLE, length()), b.op("le", MAX_F32_WHOLE, at));
  const isInexact = b.op("and", isLarge, b.op("lt", at, length()));
  cx.check(isInexact, inexactIndexSite(name, b.at), () => wordsOf(b, b.convert(at, "f32")));
}

/** The place in the array that an index stands for. `label` is what the user called a view. */
function indexInto(cx: Context, memory: Memory, index: Val, label = `${memory.array.name}[…]`): Value {
  const { b } = cx;
  const { array, view } = memory;
  if (memory.structs) cx.fail(`The elements of \`${array.name}\` are structs. Give one of them, and a field.`);
  if (hasRows(memory)) cx.fail(`The elements of \`${label}\` are rows. Give an index for each axis.`);
  if (view) return locate(cx, view, index, label);
  const siteFor = (type: Type): Site => boundsSite(array, type, b.at);
  if (array.space !== "global") return toIndex(cx, index, siteFor);
  const length = (): Value => b.input({ what: "length", param: array.param }, "i64");
  const at = toIndex(cx, index, siteFor, () => b.op("lt", 2 ** 32, length()));
  inexactIndexCheck(cx, array.name, index, at, length);
  return at;
}

/** Runs `emit`, whose last statement is an access. If that is through a view, the array needs no check of its own. */
function access<T>({ b }: Context, { view }: Memory, emit: () => T): T {
  const result = emit();
  if (view) b.emit({ ...(b.list.pop() as StatementOf<"load" | "store" | "atomic">), inBounds: true });
  return result;
}

export function fromElement(cx: Context, { array: { element }, rank }: Memory, value: Value): Numeric | Big {
  if (isBigIntType(element)) return bigIntOfBits(cx, value, element);
  return rank === WHOLE ? whole(cx, value) : real(cx.b.convert(value, cx.typeOf(rank)), rank);
}

export function toElement(cx: Context, { array, clamped }: Memory, val: Val): Value {
  const type = typeOfElement(array.element);
  if (isBigIntType(array.element)) return storedBigInt(cx, val).bits;
  if (isHalf(array.element)) return toHalfOperand(cx, val);
  if (isReal(type)) return toReal(cx, val, type);
  return clamped ? toClampedByte(cx, val) : cx.b.convert(toInt32(cx, val), type);
}

export function lengthOf(cx: Context, { array, table, view }: Memory): Numeric {
  if (view) return whole(cx, view.axes[0]!.length);
  if (table) return known(table.length);
  return array.space === "global"
    ? whole(cx, cx.b.input({ what: "length", param: array.param }, "i64"))
    : known(array.length);
}

export function load(cx: Context, memory: Memory, index: Val, label?: string): Numeric | Big {
  const at = indexInto(cx, memory, index, label);
  if (memory.words) return fromElement(cx, memory, loadPunned(cx, memory, at));
  const from = (array: ArrayRef): Value =>
    access(cx, memory, () => cx.b.load(array, at, wideTypeOfElement(array.element)));
  const { type, highWords } = memory.table?.bigInts ?? {};
  if (type) return bigIntOfBits(cx, joinWords(cx, from(memory.array), from(highWords!)), type);
  return fromElement(cx, memory, from(memory.array));
}

function storeAt(cx: Context, memory: Memory, at: Value, value: Value): void {
  if (memory.words) storePunned(cx, memory, at, value);
  else access(cx, memory, () => cx.b.store(memory.array, at, value));
}

function checkWritable(cx: Context, { table, array }: Memory): void {
  if (!table) return;
  cx.fail(
    `\`${array.name}\` comes from \`uses\`, so it is a constant. Make scratch arrays inside the function, and pass others as parameters.`,
  );
}

export function store(cx: Context, memory: Memory, index: Val, val: Val, label?: string): void {
  checkWritable(cx, memory);
  if (memory.structs)
    replace(cx, referenceTo(memory, locate(cx, memory.view!, index, label ?? memory.array.name)), val);
  else storeAt(cx, memory, indexInto(cx, memory, index, label), toElement(cx, memory, val));
}

const REAL_ATOMICS: readonly AtomicOperator[] = ["add", "min", "max", "exchange"];

export function atomic(
  cx: Context,
  op: AtomicOperator,
  target: Val,
  index: Val,
  operands: readonly Val[],
): Numeric | Big {
  if (target.kind !== "memory" || target.table || target.array.space === "private") {
    cx.fail(
      `An atomic operation works on an array parameter or a \`shared\` array, but was given ${describe(target)}.`,
    );
  }
  const { array } = target;
  const allowed = ["i32", "u32", "i64", "u64", ...(REAL_ATOMICS.includes(op) ? ["f32", "f64", "f16", "bf16"] : [])];
  if (!allowed.includes(array.element)) {
    cx.fail(
      `This atomic operation works on ${allowed.join(", ")} elements, but \`${array.name}\` has ${array.element}. Use one of those.`,
    );
  }
  const [value, ...expected] = operands.map((operand) => toElement(cx, target, operand));
  const at = indexInto(cx, target, index);
  if (isBigIntType(array.element) && (op === "min" || op === "max")) return atomicExtreme(cx, op, target, at, value!);
  return fromElement(
    cx,
    target,
    access(cx, target, () => cx.b.atomic(op, array, at, value!, ...expected)),
  );
}

/** The IR has no such atomic on 64 bits. It swaps for as long as the value beats what it finds, which is seldom. */
function atomicExtreme(cx: Context, op: "min" | "max", target: Memory, at: Value, value: Value): Big {
  const { b } = cx;
  const swap = (next: Value, expected: Value): Value =>
    access(cx, target, () => b.atomic("compareExchange", target.array, at, next, expected));
  const bigOf = (bits: Value): Big => fromElement(cx, target, bits) as Big;
  const seen = b.variable("b64");
  b.set(seen, swap(value, value));
  b.loop((done) => {
    const old = b.get(seen);
    const [less, greater] = op === "min" ? [value, old] : [old, value];
    b.if(b.op("not", compare(cx, "lt", bigOf(less), bigOf(greater))), () => b.exit(done));
    const found = swap(value, old);
    b.if(b.op("eq", found, old), () => b.exit(done));
    b.set(seen, found);
  });
  return bigOf(b.get(seen));
}

export function constantLength(cx: Context, length: Val | undefined): number {
  if (isKnownNumber(length) && Number.isInteger(length.value) && length.value >= 0) return length.value;
  return cx.fail(
    "The length of an array that a kernel makes must be a constant whole number: a literal, or a constant from `uses`. " +
      "For any other length, pass the array as a parameter.",
  );
}

/** Its elements are unspecified, unless it lies in a buffer. */
export function newArray(cx: Context, space: "team" | "private", type: ElementType, length: number): Memory {
  const key = cx.key("array");
  if (!cx.state.punned.has(key)) return allocate(cx, key, space, type, length);
  return newPunnedArray(cx, newWords(cx, length * elementBytes(elementOf(type))), type, 0, length);
}

export function allocate(
  cx: Context,
  key: string,
  space: "team" | "private",
  type: ElementType,
  length: number,
): Memory {
  const element = elementOf(type);
  if (space === "private") cx.privateBytes += length * elementBytes(element);
  if (cx.privateBytes > LIMITS.privateBytes) {
    cx.refuse(
      `Private arrays take ${cx.privateBytes} bytes for each work item, and the limit is ${LIMITS.privateBytes}. ` +
        "Pass scratch memory as a parameter.",
    );
  }
  const name = space === "team" ? `shared("${type}", ${length})` : `new ${ARRAY_CLASSES[type].name}(${length})`;
  return cx.register({
    kind: "memory",
    key,
    array: { id: cx.b.id(), name, element, space, length },
    clamped: type === "u8c",
    // It may be there to hold what f32 cannot.
    rank: type === "f64" && cx.real === "f32" ? DOUBLE : rankOfData(type),
  });
}

/** Gives a new array the name of the variable that first holds it, for messages. */
export function nameArray(val: Val, name: string): void {
  if (val.kind === "memory" && val.array.name.endsWith(")")) (val.array as { name: string }).name = name;
}

const MAX_UNROLLED_FILL = 32;

export function fill(cx: Context, memory: Memory, val: Val): void {
  const { b } = cx;
  const { array } = memory;
  checkWritable(cx, memory);
  if (hasRows(memory)) cx.fail("`fill` works on an array of numbers. Call it on each row, or write a loop.");
  if (array.space !== "private" && !memory.view) {
    const advice =
      array.space === "team"
        ? "Let each thread write its own elements, then call `barrier()`"
        : "Give it the bounds of this item's part, or use `device.fill`";
    cx.fail(`Every work item would fill all of \`${array.name}\`. ${advice}.`);
  }
  const value = toElement(cx, memory, val);
  const view = viewOf(cx, memory);
  const { length } = view.axes[0]!;
  const put = (at: Value): void => storeAt(cx, memory, placeIn(cx, view, at), value);
  if (length.kind !== "constant" || length.value > MAX_UNROLLED_FILL) b.for([constant("i64", 0), length], put);
  else for (let at = 0; at < length.value; at++) put(constant("i64", at));
}

/** A table of constants. In one of f64, each counts as a literal. */
export function newTable(cx: Context, name: string, type: ElementType, values: ArrayLike<number | bigint>): Memory {
  if (isBigIntType(type)) {
    const wordsAt = (shift: number): number[] =>
      Array.from(values, (value) => Number(BigInt.asUintN(32, BigInt(value) >> BigInt(shift))));
    const [low, high] = [newTable(cx, name, "u32", wordsAt(0)), newTable(cx, name, "u32", wordsAt(32))];
    return { ...low, table: { length: values.length, type, bigInts: { type, highWords: high.array } } };
  }
  const [id, element] = [cx.b.id(), type === "f64" ? cx.typeOf(DOUBLE) : isHalf(type) ? "f32" : elementOf(type)];
  const data = Array.from(arrayOfValues(element, values) as NumberArray);
  const highest = (rank: Rank, value: number): Rank => Math.max(rank, rankOfConstant(value)) as Rank;
  return {
    kind: "memory",
    key: `table ${id}`,
    array: { id, name, element, space: "constant", length: data.length, data },
    clamped: false,
    rank: type === "f64" ? data.reduce(highest, DOUBLE) : rankOfData(type),
    table: { length: data.length, type },
  };
}
