/** Objects and plain arrays. Each field is a slot, so they cost nothing at run time. */
import type { ElementType } from "@offload-ts/core/plugin";
import type { Type, Value } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import { indexSite, type Site, wordsOf } from "../sites.ts";
import type { Context } from "./context.ts";
import { pick } from "./flow.ts";
import { load, newTable, toIndex } from "./memory.ts";
import { whole } from "./numbers.ts";
import {
  FROZEN,
  FROZEN_ORIGINS,
  isKnownNumber,
  type Known,
  type Memory,
  rankOf,
  type Struct,
  UNDEFINED,
  unusable,
  type Val,
  WHOLE,
} from "./values.ts";

export function newStruct(
  cx: Context,
  tuple: boolean,
  fields: Iterable<readonly [string, Val]>,
  origins?: ReadonlySet<string>,
): Struct {
  const key = cx.key("struct");
  const struct: Struct = {
    kind: "struct",
    key,
    born: ++cx.clock,
    tuple,
    fields: new Map(),
    origins: origins ?? new Set([key]),
  };
  for (const [name, val] of fields) struct.fields.set(name, cx.slot(`${key}.${name}`, val));
  for (const origin of struct.origins) {
    if (!cx.aliases.has(origin)) cx.aliases.set(origin, []);
    cx.aliases.get(origin)!.push(struct);
  }
  return cx.register(struct);
}

export function frozenStruct(cx: Context, fields: Readonly<Record<string, Val>>): Struct {
  return newStruct(cx, false, Object.entries(fields), FROZEN_ORIGINS);
}

export function checkTupleLength(cx: Context, length: number): void {
  if (length <= LIMITS.tupleLength) return;
  cx.refuse(
    `This plain array has ${length} elements, and the limit is ${LIMITS.tupleLength}. Use a typed array, such as a Float32Array.`,
  );
}

export function newTuple(cx: Context, elements: readonly Val[]): Struct {
  // A long list of constants is a table, which costs no more than a typed array.
  if (!elements.every(isKnownNumber)) checkTupleLength(cx, elements.length);
  return newStruct(
    cx,
    true,
    elements.map((val, at) => [String(at), val]),
  );
}

export function fieldsOf(cx: Context, struct: Struct): [string, Val][] {
  return [...struct.fields].map(([name, slot]) => [name, cx.read(slot)]);
}

export function getField(cx: Context, struct: Struct, name: string): Val {
  const slot = struct.fields.get(name);
  if (slot) return cx.read(slot);
  const has = struct.tuple
    ? `the array has ${struct.fields.size} elements`
    : `the object has ${[...struct.fields.keys()].join(", ") || "no fields"}`;
  return { ...UNDEFINED, why: `there is no \`${name}\`: ${struct.advice ?? has}` };
}

const STALE_COPY = unusable(
  "This object may also go by another name, and was changed under that name after a branch or loop chose between " +
    "objects. Copy it first, as in `{ ...point }`, or make a new object instead of changing one.",
);

export function setField(cx: Context, struct: Struct, name: string, val: Val): void {
  if (struct.origins.has(FROZEN)) {
    cx.fail(
      `This writes to an outer ${struct.tuple ? "array" : "object"}, which a kernel cannot change. Copy it first, write to an array parameter, or use \`reduce\`.`,
    );
  }
  const others = [...struct.origins].flatMap((origin) => cx.aliases.get(origin)!).filter((other) => other !== struct);
  if (!struct.fields.has(name)) {
    if (struct.tuple || struct.born < cx.loopStart || others.length > 0) {
      cx.fail(
        `\`${name}\` cannot be added here: in a kernel, an object or array keeps its size. Give it a value where it is made.`,
      );
    }
    struct.fields.set(name, cx.slot(`${struct.key}.${name}`, UNDEFINED, struct.born));
  }
  cx.write(struct.fields.get(name)!, val);
  // Copies made at joins do not see the write, so they must not be read.
  for (const other of others) {
    const slot = other.fields.get(name);
    if (slot && slot.value !== STALE_COPY) cx.write(slot, STALE_COPY);
  }
}

/** The index as an `i64`, checked against the tuple's length. */
function tupleIndex(cx: Context, tuple: Struct, name: string, index: Val): Value {
  const { b } = cx;
  const site = (type: Type): Site => indexSite(name, String(tuple.fields.size), type, b.at);
  const at = toIndex(cx, index, site);
  cx.check(b.op("or", b.op("lt", at, 0), b.op("le", tuple.fields.size, at)), site("i64"), () => wordsOf(b, at));
  return at;
}

function tableType(cx: Context, numbers: readonly Known<number>[]): ElementType | undefined {
  if (numbers.some((number) => rankOf(number) !== WHOLE)) return cx.real;
  if (numbers.every(({ value }) => value === (value | 0))) return "i32";
  return numbers.every(({ value }) => value === value >>> 0) ? "u32" : undefined;
}

/** A table with the same numbers, if the elements are constants that one can hold. */
function asTable(cx: Context, name: string, elements: readonly Val[]): Memory | undefined {
  const type = elements.every(isKnownNumber) ? tableType(cx, elements) : undefined;
  if (!type) return undefined;
  const values = (elements as Known<number>[]).map(({ value }) => value);
  const identity = `${type} ${values.map((value) => (Object.is(value, -0) ? "-0" : value))}`;
  const { imports } = cx.session;
  if (!imports.has(identity)) imports.set(identity, newTable(cx, name, type, values));
  return imports.get(identity) as Memory;
}

const MAX_UNCOPIED = 32;

/** `name` is what the user called the tuple. */
export function getElement(cx: Context, tuple: Struct, name: string, index: Val): Val {
  if (isKnownNumber(index) && tuple.fields.has(String(index.value))) return getField(cx, tuple, String(index.value));
  const at = tupleIndex(cx, tuple, name, index);
  const elements = fieldsOf(cx, tuple).map(([, val]) => val);
  const table = asTable(cx, name, elements);
  if (table) return load(cx, table, whole(cx, at));
  checkTupleLength(cx, elements.length);
  // Objects that can change are not copied, so that `rows[r][c] = …` writes to the row itself.
  if (
    elements.length > 1 &&
    elements.length <= MAX_UNCOPIED &&
    elements.every((each) => each.kind === "struct" && !each.origins.has(FROZEN))
  ) {
    return { kind: "union", selector: cx.b.convert(at, "i32"), options: elements };
  }
  const val = pick(cx, elements, (each) => cx.b.op("eq", at, each));
  return val.kind === "unusable" ? cx.fail(val.why) : val;
}

export function setElement(cx: Context, tuple: Struct, name: string, index: Val, val: Val): void {
  if (isKnownNumber(index) && tuple.fields.has(String(index.value))) {
    setField(cx, tuple, String(index.value), val);
    return;
  }
  if (tuple.fields.size === 0)
    cx.fail(
      `\`${name}\` is empty, and an array cannot grow in a kernel. Make it with a constant length, as in \`new Float32Array(9)\`.`,
    );
  checkTupleLength(cx, tuple.fields.size);
  const at = tupleIndex(cx, tuple, name, index);
  for (const [field, old] of fieldsOf(cx, tuple)) {
    setField(
      cx,
      tuple,
      field,
      pick(cx, [old, val], () => cx.b.op("eq", at, Number(field))),
    );
  }
}
