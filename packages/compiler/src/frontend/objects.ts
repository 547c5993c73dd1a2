/** Scalar replacement of objects and plain arrays: each field is a slot, so they cost nothing at run time. */
import { LIMITS } from "../limits.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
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

export function fieldsOf(cx: Context, struct: Struct): [string, Val][] {
  return [...struct.fields].map(([name, slot]) => [name, cx.read(slot)]);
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
  const slot = struct.fields.get(name);
  if (slot) return ifAbsent(cx, cx.read(slot), () => UNDEFINED);
  const has = struct.tuple
    ? `the array has ${struct.fields.size} elements`
    : `the object has ${[...struct.fields.keys()].join(", ") || "no fields"}`;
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

export function setField(cx: Context, struct: Struct, name: string, val: Val): void {
  if (struct.origins.has(FROZEN)) {
    cx.fail(
      `This writes to an outer ${struct.tuple ? "array" : "object"}, which a kernel cannot change. Copy it first, write to an array parameter, or use \`reduce\`.`,
    );
  }
  const others = aliasesOf(cx, struct);
  if (!struct.fields.has(name)) {
    if (struct.tuple || struct.born < cx.loopStart || others.length > 0) {
      cx.fail(
        `\`${name}\` cannot be added here: in a kernel, an object or array keeps its size. Give it a value where it is made.`,
      );
    }
    struct.fields.set(name, cx.slot(`${struct.key}.${name}`, ABSENT, struct.born));
  }
  cx.write(struct.fields.get(name)!, val);
  // Copies made at joins do not see the write, so they must not be read.
  for (const other of others) {
    const slot = other.fields.get(name);
    if (slot && slot.value !== STALE_COPY) cx.write(slot, STALE_COPY);
  }
}
