/** `a.b` and `a[b]`, on every kind of value. */
import { insteadOfArrayMember, insteadOfMember } from "./advice.ts";
import type { Context } from "./context.ts";
import { dispatch, endPath, settle } from "./flow.ts";
import { fill, lengthOf, load, store } from "./memory.ts";
import { fieldsOf, getField, setField } from "./objects.ts";
import { dereference, readField, writeField } from "./references.ts";
import { getElement, setElement } from "./tuples.ts";
import {
  describe,
  isBoolean,
  isKnownNumber,
  isNullish,
  isNumeric,
  known,
  type Memory,
  type Reference,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";
import { hasRows, locate, rowAt, subarray } from "./views.ts";

/** Where a union may be undefined or null, JavaScript throws only if it is. */
export function throwIfNullish(cx: Context, val: Val, chosen: boolean, action: string): void {
  if (!isNullish(val)) return;
  if (!chosen) cx.fail(`This is ${describe(val)}, so the kernel cannot ${action}.`);
  throwTypeError(cx, val, action);
}

function throwTypeError(cx: Context, val: Val, action: string): never {
  cx.b.fault(
    cx.site({ code: "THROWN", parts: [`TypeError: the value is ${describe(val)}, so the kernel cannot ${action}.`] }),
  );
  return endPath();
}

/** Whether this option of a union stands for "no object", as `false` or `-1` does where a search finds nothing. */
function isMiss(object: Val, option: Val): boolean {
  const hasObject =
    object.kind === "union" &&
    object.options.some(({ kind }) => kind === "struct" || kind === "memory" || kind === "reference");
  return hasObject && (isNullish(option) || isBoolean(option) || isNumeric(option));
}

/** The object or array that a value must be by now. Where it stands for none, the launch fails. */
export function present(cx: Context, object: Val, action: string): Val {
  const val = settle(cx, object);
  return dispatch(cx, val, (option) =>
    isMiss(val, option) ? throwTypeError(cx, option, action) : dereference(cx, option),
  );
}

function stringOf(key: Val): string | undefined {
  return key.kind === "known" && typeof key.value === "string" ? key.value : undefined;
}

/** The name that a key spells, unless it is an index. */
function nameOf(key: Val): string | undefined {
  const name = stringOf(key);
  return name !== undefined && /^\d+$/.test(name) ? undefined : name;
}

function indexOf(key: Val): Val {
  const digits = stringOf(key);
  return digits === undefined ? key : known(Number(digits));
}

function fieldName(cx: Context, struct: Struct | Reference, key: Val): string {
  if (key.kind === "known") return String(key.value);
  const hint =
    struct.kind === "struct" && struct.advice ? `Here, ${struct.advice}.` : "Use an array to choose by a number.";
  return cx.fail(`This is an object, whose fields must be named by constants. ${hint}`);
}

function fillAll(cx: Context, array: Memory | Struct, args: readonly Val[]): Val {
  if (args.length !== 1) cx.fail("In a kernel, `fill` takes only the value. Write a loop to fill a part.");
  if (array.kind === "memory") fill(cx, array, args[0]!);
  else for (const field of array.fields.keys()) setField(cx, array, field, args[0]!);
  return array;
}

function arrayMember(cx: Context, array: Memory | Struct, name: string): Val {
  if (name === "length") return array.kind === "memory" ? lengthOf(cx, array) : known(array.fields.size);
  if (name !== "fill" && (name !== "subarray" || array.kind !== "memory"))
    cx.fail(`In a kernel, an array has elements and \`length\`, but no \`${name}\`. ${insteadOfArrayMember(name)}`);
  const call = (inner: Context, args: readonly Val[], self: Val = UNDEFINED): Val =>
    dispatch(inner, self, (own) => {
      if (own.kind !== "memory" && own.kind !== "struct") inner.fail(`\`${name}\` must be called on its array.`);
      return name === "fill" ? fillAll(inner, own, args) : subarray(inner, own as Memory, args);
    });
  return { kind: "builtin", key: name, call };
}

function elementOf(cx: Context, memory: Memory, index: Val, label?: string): Val {
  if (!hasRows(memory)) return load(cx, memory, index, label);
  return rowAt(memory, locate(cx, memory.view!, index, label ?? memory.array.name));
}

/** `label` is what the user called the object, for messages. */
export function getMember(cx: Context, object: Val, label: string, keys: Val): Val {
  const get = (val: Val, key: Val): Val => {
    if (val.kind === "struct" && !val.tuple) return getField(cx, val, fieldName(cx, val, key));
    if (val.kind === "reference") return dispatch(cx, key, (own) => readField(cx, val, fieldName(cx, val, own)));
    const name = nameOf(key);
    if (val.kind === "struct" || val.kind === "memory") {
      if (name !== undefined) return arrayMember(cx, val, name);
      return val.kind === "memory" ? elementOf(cx, val, indexOf(key), label) : getElement(cx, val, label, indexOf(key));
    }
    const member = val.kind === "builtin" && name !== undefined ? val.member?.(cx, name) : undefined;
    if (member) return member;
    if (name === undefined)
      cx.fail(
        `\`${label}\` is ${describe(val)}, which has no elements. An array parameter has a type such as "f32[]".`,
      );
    const problem =
      val.kind === "builtin"
        ? `\`${label}.${name}\` is not available in a kernel`
        : `\`${label}\` is ${describe(val)}, which has no \`${name}\` in a kernel`;
    return cx.fail(`${problem}. ${insteadOfMember(val, name)}`);
  };
  return dispatch(cx, object, (val, chosen) => {
    throwIfNullish(cx, val, chosen, `read from \`${label}\``);
    if (isMiss(object, val)) return UNDEFINED;
    return val.kind === "struct" && !val.tuple ? dispatch(cx, keys, (key) => get(val, key)) : get(val, keys);
  });
}

function setNamed(cx: Context, struct: Struct | Reference, keys: Val, value: Val): void {
  dispatch(cx, keys, (key) => {
    const name = fieldName(cx, struct, key);
    if (struct.kind === "reference") writeField(cx, struct, name, value);
    else setField(cx, struct, name, value);
    return UNDEFINED;
  });
}

export function setMember(cx: Context, object: Val, label: string, key: Val, value: Val): void {
  dispatch(cx, object, (val, chosen) => {
    throwIfNullish(cx, val, chosen, `write to \`${label}\``);
    if (isMiss(object, val)) throwTypeError(cx, val, `write to \`${label}\``);
    const isElement = nameOf(key) === undefined;
    if (val.kind === "reference" || (val.kind === "struct" && !val.tuple)) setNamed(cx, val, key, value);
    else if (val.kind === "struct" && isElement) setElement(cx, val, label, indexOf(key), value);
    else if (val.kind === "memory" && isElement) store(cx, val, indexOf(key), value, label);
    else
      cx.fail(
        `A kernel cannot set that property of \`${label}\`. It can write to its own variables and objects and to the elements of arrays, or use \`reduce\`.`,
      );
    return UNDEFINED;
  });
}

/** All the elements of an array whose length is constant, for spreading and destructuring. */
export function elementsOf(cx: Context, given: Val): Val[] {
  const val = present(cx, given, "spread it");
  if (val.kind === "struct" && val.tuple) return fieldsOf(cx, val).map(([, element]) => element);
  const length = val.kind === "memory" ? lengthOf(cx, val) : undefined;
  if (!isKnownNumber(length))
    cx.fail(
      `An array of constant length is needed here, but this is ${describe(val)}. Use its elements one at a time.`,
    );
  cx.spend(length.value);
  return Array.from({ length: length.value }, (_, at) => elementOf(cx, val as Memory, known(at)));
}
