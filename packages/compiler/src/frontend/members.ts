/** `a.b` and `a[b]`, on every kind of value. */
import type { Context } from "./context.ts";
import { dispatch, endPath, settle } from "./flow.ts";
import { fill, lengthOf, load, store } from "./memory.ts";
import { fieldsOf, getElement, getField, setElement, setField } from "./objects.ts";
import { describe, isKnownNumber, isNullish, known, type Memory, type Struct, UNDEFINED, type Val } from "./values.ts";

/** Where a union may be undefined or null, JavaScript throws only if it is. */
export function throwIfNullish(cx: Context, val: Val, chosen: boolean, action: string): void {
  if (!isNullish(val)) return;
  if (!chosen) cx.fail(`This is ${describe(val)}, so the kernel cannot ${action}.`);
  cx.b.fault(
    cx.site({ code: "THROWN", parts: [`TypeError: the value is ${describe(val)}, so the kernel cannot ${action}.`] }),
  );
  endPath();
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

function fieldName(cx: Context, key: Val): string {
  if (key.kind === "known") return String(key.value);
  return cx.fail("An object's field must be named by a constant. Use an array to choose by a number.");
}

function adviceFor(name: string): string {
  if (["subarray", "slice", "buffer", "byteOffset"].includes(name)) return "Pass the array and an offset into it.";
  return name in Float32Array.prototype || name in Array.prototype
    ? "Write a loop over its elements."
    : "Check the spelling.";
}

function arrayMember(cx: Context, array: Memory | Struct, name: string): Val {
  if (name === "length") return array.kind === "memory" ? lengthOf(cx, array) : known(array.fields.size);
  if (name !== "fill")
    cx.fail(`In a kernel, an array has elements and \`length\`, but no \`${name}\`. ${adviceFor(name)}`);
  const call = (inner: Context, args: readonly Val[]): Val => {
    if (args.length !== 1) inner.fail("In a kernel, `fill` takes only the value. Write a loop to fill a part.");
    if (array.kind === "memory") fill(inner, array, args[0]!);
    else for (const field of array.fields.keys()) setField(inner, array, field, args[0]!);
    return array;
  };
  return { kind: "builtin", key: `fill ${array.key}`, call };
}

/** `label` is what the user called the object, for messages. */
export function getMember(cx: Context, object: Val, label: string, keys: Val): Val {
  const get = (val: Val, key: Val): Val => {
    if (val.kind === "struct" && !val.tuple) return getField(cx, val, fieldName(cx, key));
    const name = nameOf(key);
    if (val.kind === "struct" || val.kind === "memory") {
      if (name !== undefined) return arrayMember(cx, val, name);
      return val.kind === "memory" ? load(cx, val, indexOf(key)) : getElement(cx, val, label, indexOf(key));
    }
    const member = val.kind === "builtin" && name !== undefined ? val.member?.(cx, name) : undefined;
    if (member) return member;
    if (name === undefined)
      cx.fail(
        `\`${label}\` is ${describe(val)}, which has no elements. An array parameter has a type such as "f32[]".`,
      );
    return cx.fail(
      `\`${label}.${name}\` is not available in a kernel${val.kind === "builtin" ? "" : `: \`${label}\` is ${describe(val)}`}. Write it out with operators and \`Math\`.`,
    );
  };
  return dispatch(cx, object, (val, chosen) => {
    throwIfNullish(cx, val, chosen, `read from \`${label}\``);
    return val.kind === "struct" && !val.tuple ? dispatch(cx, keys, (key) => get(val, key)) : get(val, keys);
  });
}

export function setMember(cx: Context, object: Val, label: string, key: Val, value: Val): void {
  dispatch(cx, object, (val, chosen) => {
    throwIfNullish(cx, val, chosen, `write to \`${label}\``);
    const isElement = nameOf(key) === undefined;
    if (val.kind === "struct" && !val.tuple) setField(cx, val, fieldName(cx, key), value);
    else if (val.kind === "struct" && isElement) setElement(cx, val, label, indexOf(key), value);
    else if (val.kind === "memory" && isElement) store(cx, val, indexOf(key), value);
    else
      cx.fail(
        `A kernel cannot set that property of \`${label}\`. It can write to its own variables and objects and to the elements of arrays, or use \`reduce\`.`,
      );
    return UNDEFINED;
  });
}

/** All the elements of an array whose length is constant, for spreading and destructuring. */
export function elementsOf(cx: Context, given: Val): Val[] {
  const val = settle(cx, given);
  if (val.kind === "struct" && val.tuple) return fieldsOf(cx, val).map(([, element]) => element);
  const length = val.kind === "memory" ? lengthOf(cx, val) : undefined;
  if (!isKnownNumber(length))
    cx.fail(
      `An array of constant length is needed here, but this is ${describe(val)}. Use its elements one at a time.`,
    );
  cx.spend(length.value);
  return Array.from({ length: length.value }, (_, at) => load(cx, val as Memory, known(at)));
}
