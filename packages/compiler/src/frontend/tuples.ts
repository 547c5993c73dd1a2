/** Plain arrays under an index that is known only at run time. */

import type { ElementType } from "@offload-ts/core/plugin";
import { isReal } from "../ir/scalar-types.ts";
import type { Constant, Type, Value } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import { indexSite, type Site, wordsOf } from "../sites.ts";
import type { Context } from "./context.ts";
import { pick, pickBy } from "./flow.ts";
import { selecting } from "./join-types.ts";
import { constantLength, load, newTable, toIndex } from "./memory.ts";
import { whole } from "./numbers.ts";
import { checkTupleLength, fieldsOf, newTuple, resize, setField, withoutHoles } from "./objects.ts";
import {
  ABSENT,
  FROZEN,
  FROZEN_ORIGINS,
  highestRank,
  isKnownNumber,
  type Known,
  type Memory,
  REAL,
  type Struct,
  type Val,
} from "./values.ts";

/** The index as an `i64`, checked against the tuple's length. */
function tupleIndex(cx: Context, tuple: Struct, name: string, index: Val): Value {
  const { b } = cx;
  const site = (type: Type): Site => indexSite(name, String(tuple.fields.size), type, b.at);
  const at = toIndex(cx, index, site);
  cx.check(b.op("or", b.op("lt", at, 0), b.op("le", tuple.fields.size, at)), site("i64"), () => wordsOf(b, at));
  return at;
}

function integerType(values: readonly number[]): ElementType | undefined {
  if (values.every((value) => Object.is(value, value | 0))) return "i32";
  return values.every((value) => Object.is(value, value >>> 0)) ? "u32" : undefined;
}

/** The type of a table that holds these values, if they are constants and one does. */
function tableTypeOf(cx: Context, elements: readonly Val[]): ElementType | undefined {
  if (elements.every(isKnownNumber))
    return highestRank(elements) === REAL ? cx.real : (integerType(elements.map(({ value }) => value)) ?? "f64");
  const survive = (wrap: typeof BigInt.asIntN): boolean =>
    elements.every((val) => val.kind === "known" && typeof val.value === "bigint" && wrap(64, val.value) === val.value);
  return survive(BigInt.asUintN) ? "u64" : survive(BigInt.asIntN) ? "i64" : undefined;
}

function tableOf(cx: Context, name: string, values: readonly (number | bigint)[], type: ElementType): Memory {
  const identity = `${type} ${values.map((value) => (Object.is(value, -0) ? "-0" : value))}`;
  const { imports } = cx.state;
  if (!imports.has(identity)) imports.set(identity, newTable(cx, name, type, values));
  return imports.get(identity) as Memory;
}

/** Among this many constants, selects cost no more than a load. */
const MAX_SELECTED = 4;

/** One field of all the elements, at an index: from a table where it is constant, as in a palette. */
function fieldAt(cx: Context, name: string, at: Value): (column: readonly Value[]) => Value {
  const { b } = cx;
  const select = selecting(cx, (each) => b.op("eq", at, each));
  return (column) => {
    const { type } = column[0]!;
    const values = column.filter((value): value is Constant => value.kind === "constant").map(({ value }) => value);
    const isTable = values.length === column.length && values.length > MAX_SELECTED && new Set(values).size > 1;
    const element = isTable && (isReal(type) ? type : integerType(values));
    if (!element) return select(column);
    const loaded = b.load(tableOf(cx, name, values, element).array, at);
    return type === "bool" ? b.op("ne", loaded, 0) : b.convert(loaded, type);
  };
}

const MAX_UNCOPIED = 32;

/** `name` is what the user called the tuple. */
export function getElement(cx: Context, tuple: Struct, name: string, index: Val): Val {
  return withoutHoles(elementOrHole(cx, tuple, name, index));
}

/** The element, which is `ABSENT` where the array has a hole. */
export function elementOrHole(cx: Context, tuple: Struct, name: string, index: Val): Val {
  const slot = isKnownNumber(index) && tuple.fields.get(String(index.value));
  if (slot) return cx.read(slot);
  const at = tupleIndex(cx, tuple, name, index);
  const { imports } = cx.state;
  if (imports.has(tuple)) return load(cx, imports.get(tuple) as Memory, whole(cx, at));
  cx.spendSteps(tuple.fields.size);
  const elements = fieldsOf(cx, tuple).map(([, val]) => val);
  const type = tableTypeOf(cx, elements);
  if (type) {
    const values = (elements as Known<number | bigint>[]).map(({ value }) => value);
    const table = tableOf(cx, name, values, type);
    // An outer array cannot change, so it is gone through only once.
    if (tuple.origins === FROZEN_ORIGINS) imports.set(tuple, table);
    return load(cx, table, whole(cx, at));
  }
  const distinct = elements.length > LIMITS.tupleLength ? [...new Set(elements)] : elements;
  checkTupleLength(cx, distinct.length);
  if (distinct !== elements) {
    // A long array of a few objects, as a permuted table of gradients is, is a table of positions among those.
    const positions = tableOf(
      cx,
      name,
      elements.map((each) => distinct.indexOf(each)),
      "i32",
    );
    return elementOrHole(cx, newTuple(cx, distinct), name, load(cx, positions, whole(cx, at)));
  }
  // Objects that can change are not copied, so that `rows[r][c] = …` writes to the row itself.
  if (
    elements.length > 1 &&
    elements.length <= MAX_UNCOPIED &&
    elements.every((each) => each.kind === "struct" && !each.origins.has(FROZEN))
  ) {
    return { kind: "union", selector: cx.b.convert(at, "i32"), options: elements };
  }
  const val = pickBy(cx, elements, fieldAt(cx, name, at));
  return cx.usable(val);
}

export function setLength(cx: Context, tuple: Struct, given: Val): void {
  const [length, fields] = [constantLength(cx, given), fieldsOf(cx, tuple)];
  checkTupleLength(cx, length);
  resize(
    cx,
    tuple,
    Array.from({ length }, (_, at) => fields[at]?.[1] ?? ABSENT),
  );
}

export function setElement(cx: Context, tuple: Struct, name: string, index: Val, val: Val): void {
  if (isKnownNumber(index) && tuple.fields.has(String(index.value))) {
    setField(cx, tuple, String(index.value), val);
    return;
  }
  if (isKnownNumber(index) && index.value === tuple.fields.size) {
    resize(cx, tuple, [...fieldsOf(cx, tuple).map(([, element]) => element), val]);
    return;
  }
  if (tuple.fields.size === 0)
    cx.fail(
      `\`${name}\` is empty, and can grow only by one element at a time, at its end. Make it with a constant length, as in \`new Float32Array(9)\`.`,
    );
  checkTupleLength(cx, tuple.fields.size);
  const at = tupleIndex(cx, tuple, name, index);
  for (const [field, old] of fieldsOf(cx, tuple)) {
    const chosen = pick(cx, [old, val], () => cx.b.op("eq", at, Number(field)));
    setField(cx, tuple, field, chosen);
  }
}
