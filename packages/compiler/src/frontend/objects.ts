/** Scalar replacement of objects and plain arrays: each field is a slot, so they cost nothing at run time. */

import { LIMITS } from "../limits.ts";
import type { Context } from "./context.ts";
import { dispatch, endPath } from "./flow.ts";
import { present } from "./members.ts";
import { getProperty } from "./properties.ts";
import { dereference } from "./references.ts";
import {
  ABSENT,
  describe,
  FROZEN,
  FROZEN_ORIGINS,
  isBoolean,
  isKnownNumber,
  isNullish,
  isNumeric,
  type Struct,
  UNDEFINED,
  unusable,
  type Val,
} from "./values.ts";

export function newStruct(
  cx: Context,
  tuple: boolean,
  fields: Iterable<readonly [string, Val]>,
  origins?: ReadonlySet<string>,
  prototype?: Struct,
): Struct {
  const key = cx.key("struct");
  const struct: Struct = {
    kind: "struct",
    key,
    born: ++cx.clock,
    tuple,
    fields: new Map(),
    origins: origins ?? new Set([key]),
    prototype,
  };
  for (const [name, val] of fields) struct.fields.set(name, cx.slot(`${key}.${name}`, val));
  if (origins && origins !== FROZEN_ORIGINS) cx.copies.push(struct);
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

/** The name of a field that a program cannot list or spell, such as `#x` of the class with that key. */
export function hiddenName(name: string, owner: string): string {
  return `\0${name}\0${owner}`;
}

export function isHidden(name: string): boolean {
  return name.startsWith("\0");
}

/** Its own enumerable fields. One that is not there on some path is `ABSENT` there. */
export function fieldsOf(cx: Context, struct: Struct): [string, Val][] {
  const read = (name: string, val: Val): Val => {
    const hasGetter = (val.kind === "union" ? val.options : [val]).some(({ kind }) => kind === "accessor");
    return hasGetter ? getProperty(cx, struct, name) : val;
  };
  return [...struct.fields].flatMap(([name, slot]) => (isHidden(name) ? [] : [[name, read(name, cx.read(slot))]]));
}

/** What `Object.entries` and `for…in` list, in JavaScript's order. */
export function entriesOf(cx: Context, object: Val): [string, Val][] {
  const val = present(cx, object, "list its fields");
  if (val.kind !== "struct" || val.lookUp)
    cx.fail(
      `A kernel lists the fields of one object, but this is ${describe(val)}. For an array, count with an index.`,
    );
  const fields = fieldsOf(cx, val).filter(([, field]) => field !== ABSENT);
  if (fields.some(([, field]) => field !== withoutHoles(field)))
    cx.fail("A branch decides which fields this object has. Give them all a value where it is made.");
  return Object.entries(Object.fromEntries(fields));
}

/** The value with undefined for each hole. */
export function withoutHoles(val: Val): Val {
  if (val.kind !== "union" || !val.options.includes(ABSENT)) return val === ABSENT ? UNDEFINED : val;
  return { ...val, options: val.options.map(withoutHoles) };
}

/** The fields that `...source` or `Object.assign` copies. `earlier` gives what the target holds under a name. */
export function copiedFields(cx: Context, given: Val, earlier: (name: string) => Val | undefined): [string, Val][] {
  const source = dereference(cx, given);
  if (isNullish(source) || isBoolean(source) || isNumeric(source)) return [];
  if (source.kind !== "struct") cx.fail(`Fields are copied from an object, but this is ${describe(source)}.`);
  return fieldsOf(cx, source).map(([name, val]) => [name, ifAbsent(cx, val, () => earlier(name) ?? ABSENT)]);
}

function ifAbsent(cx: Context, val: Val, instead: () => Val): Val {
  if (val.kind !== "union" || !val.options.includes(ABSENT)) return val === ABSENT ? instead() : val;
  return dispatch(cx, val, (option) => (option === ABSENT ? instead() : option));
}

export function getField(cx: Context, struct: Struct, name: string): Val {
  return getProperty(cx, struct, name);
}

/** What is read in place of a field that an object lacks. */
export function missingField(cx: Context, struct: Struct, name: string): Val {
  if (isHidden(name)) {
    const why = struct.origins.has(FROZEN)
      ? "Nothing outside its class can read a private field of an outer value, not even the compiler. Make it an ordinary field, or make the object in the kernel."
      : "Give it a value before it is read.";
    cx.fail(`\`${name.split("\0")[1]}\` cannot be read here. ${why}`);
  }
  if (name in Object.prototype)
    cx.fail(
      `In a kernel, objects do not inherit \`${name}\`. Test for a field with \`in\`, and for a class with \`instanceof\`.`,
    );
  const has = struct.tuple
    ? `the array has ${struct.fields.size} elements`
    : `the object has ${[...struct.fields.keys()].filter((each) => !isHidden(each)).join(", ") || "no fields"}`;
  return { ...UNDEFINED, why: `there is no \`${name}\`: ${struct.advice ?? has}` };
}

export function shareOrigin(a: Struct, b: Struct): boolean {
  if (a.origins.size > b.origins.size) return shareOrigin(b, a);
  for (const origin of a.origins) if (b.origins.has(origin)) return true;
  return false;
}

/** The other objects that may be this one. */
function aliasesOf(cx: Context, struct: Struct): Struct[] {
  cx.spendSteps(cx.copies.length + struct.origins.size);
  const originals = [...struct.origins].map((key) => cx.identities.get(key)).filter((val) => val?.kind === "struct");
  return [...originals, ...cx.copies.filter((copy) => shareOrigin(copy, struct))].filter((other) => other !== struct);
}

const STALE_COPY = unusable(
  "This object may also go by another name, and was changed under that name after a branch or loop chose between " +
    "objects. Copy it first, as in `{ ...point }`, or make a new object instead of changing one. For buffers that " +
    "are swapped, or a matrix whose rows are, use typed arrays.",
);

function checkWritable(cx: Context, struct: Struct): void {
  if (!struct.origins.has(FROZEN)) return;
  cx.fail(
    `This writes to an outer ${struct.tuple ? "array" : "object"}, which a kernel cannot change. Make a copy, or a scratch object, inside the function; or write to an array parameter, or use \`reduce\`.`,
  );
}

/** Gives a plain array other elements. Its length must be the same on every path, so the loops around are unrolled. */
export function resize(cx: Context, tuple: Struct, elements: readonly Val[]): void {
  checkWritable(cx, tuple);
  checkTupleLength(cx, elements.length);
  const loops = cx.open.flatMap(({ loop, clock }) => (loop !== undefined && clock > tuple.born ? loop : []));
  for (const loop of loops) cx.unroll(loop);
  if (loops.length > 0) endPath();
  if (!cx.isOnlyPathSince(tuple.born) || aliasesOf(cx, tuple).length > 0) {
    cx.fail(
      "Whether this array grows or shrinks is decided at run time, and in a kernel its length must be constant. " +
        "Make it with its greatest length, as in `new Int32Array(32)`, and count what is in use.",
    );
  }
  cx.spendSteps(elements.length);
  for (let at = tuple.fields.size - 1; at >= elements.length; at--) tuple.fields.delete(String(at));
  for (const [at, element] of elements.entries()) {
    const slot = tuple.fields.get(String(at));
    if (!slot) tuple.fields.set(String(at), cx.slot(`${tuple.key}.${at}`, element, tuple.born));
    else if (slot.value !== element) cx.write(slot, element);
  }
}

/** A loop must carry the field from its start, so the next reading adds it before the loop. */
export function addField(cx: Context, { fields, key, born }: Struct, name: string): void {
  if (fields.has(name)) return;
  fields.set(name, cx.slot(`${key}.${name}`, ABSENT, born));
  const loop = cx.open.find(({ loop, clock }) => loop !== undefined && clock > born)?.loop;
  if (loop === undefined) return;
  cx.state.addedFields.add(loop, [key, name]);
  cx.stale = true;
}

export function setField(cx: Context, struct: Struct, name: string, val: Val): void {
  checkWritable(cx, struct);
  const others = aliasesOf(cx, struct);
  if (!struct.fields.has(name)) for (const each of [struct, ...others]) addField(cx, each, name);
  const own = struct.fields.get(name)!;
  // What a constructor writes is the field's first value, which no join need carry.
  const isFirst = !own.written && (own.value === ABSENT || own.value === UNDEFINED) && others.length === 0;
  if (isFirst && cx.isOnlyPathSince(struct.born)) cx.initialise(own, val);
  else cx.write(own, val);
  // Copies made at joins do not see the write, so they must not be read.
  for (const other of others) {
    const slot = other.fields.get(name);
    if (slot && slot.value !== STALE_COPY) cx.write(slot, STALE_COPY);
  }
}
