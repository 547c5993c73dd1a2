/** `a.b` and `a[b]`, on every kind of value. */

import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { insteadOfArrayMember, insteadOfMember } from "./advice.ts";
import { copyingMethods } from "./array-copies.ts";
import { type ArrayMethod, traversalMethods } from "./array-methods.ts";
import { bufferOf } from "./buffers.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { dispatch, endPath, settle } from "./flow.ts";
import { sequenceOf } from "./iterators.ts";
import { isPlainArray, lengthOf, load, store, typeOfArray } from "./memory.ts";
import { whole } from "./numbers.ts";
import { fieldsOf, getField, withoutHoles } from "./objects.ts";
import { binary } from "./operators.ts";
import { getProperty, propertiesOf, setProperty } from "./properties.ts";
import { dereference, readField, writeField } from "./references.ts";
import { memberOfString } from "./strings.ts";
import { getElement, setElement, setLength } from "./tuples.ts";
import {
  type Axis,
  describe,
  isArray,
  isBoolean,
  isCallable,
  isNullish,
  isNumeric,
  known,
  type Memory,
  type Reference,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";
import { hasRows, locate, rowAt, viewOf } from "./views.ts";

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

let methods: ReturnType<typeof copyingMethods> | undefined;

function methodOf(array: Val, name: string): ArrayMethod | undefined {
  if (!methods) {
    methods = copyingMethods();
    Object.assign(methods.all, traversalMethods());
  }
  // The rows of a shaped array are a plain array, of which a part can still be taken.
  const isTyped = array.kind === "memory" && (name === "subarray" || !isPlainArray(array));
  return [methods.all, isTyped ? methods.typed : methods.plain].find((table) => Object.hasOwn(table, name))?.[name];
}

function arrayMember(cx: Context, array: Memory | Struct, label: string, name: string): Val {
  if (name === "length") return array.kind === "memory" ? lengthOf(cx, array) : known(array.fields.size);
  if (array.kind === "memory" && !isPlainArray(array)) {
    const size = known(ARRAY_CLASSES[typeOfArray(array)].BYTES_PER_ELEMENT);
    if (name === "BYTES_PER_ELEMENT") return size;
    if (name === "byteLength") return binary(cx, "*", lengthOf(cx, array), size);
    if (name === "buffer") return bufferOf(cx, array);
    if (name === "byteOffset" && array.array.space === "private")
      return binary(cx, "*", whole(cx, viewOf(cx, array).offset), size);
  }
  if (!methodOf(array, name)) cx.fail(`In a kernel, \`${label}\` has no \`${name}\`. ${insteadOfArrayMember(name)}`);
  // The array comes from the call, so that one method stands for those of all the arrays that a branch may choose.
  const callOn = (inner: Context, args: readonly Val[], self: Val = UNDEFINED): Val =>
    dispatch(inner, self, (own, chosen) => {
      throwIfNullish(inner, own, chosen, `call \`${name}\``);
      const method = isArray(own) ? methodOf(own, name) : undefined;
      return method ? method(inner, own, args, label) : inner.fail(`\`${name}\` must be called on its array.`);
    });
  return { kind: "builtin", key: name, call: callOn };
}

function elementOf(cx: Context, memory: Memory, index: Val, label?: string): Val {
  if (!hasRows(memory)) return load(cx, memory, index, label);
  return rowAt(memory, locate(cx, memory.view!, index, label ?? memory.array.name));
}

function memberOfFunction(cx: Context, val: Val, name: string): Val | undefined {
  if (isCallable(val) && (name === "call" || name === "apply")) {
    const callWith = (inner: Context, [self, ...args]: readonly Val[], fn: Val = UNDEFINED): Val =>
      call(inner, fn, name, name === "apply" && args[0] ? elementsOf(inner, args[0]) : args, self);
    return { kind: "builtin", key: name, call: callWith };
  }
  if (val.kind === "builtin") return val.member?.(cx, name);
  const properties = propertiesOf(val);
  return properties && !["bind", "name", "length"].includes(name) ? getProperty(cx, properties, name, val) : undefined;
}

/** `label` is what the user called the object, for messages. */
export function getMember(cx: Context, object: Val, label: string, keys: Val): Val {
  const get = (val: Val, key: Val): Val => {
    if (val.kind === "struct" && !val.tuple) return getField(cx, val, fieldName(cx, val, key));
    if (val.kind === "reference") return dispatch(cx, key, (own) => readField(cx, val, fieldName(cx, val, own)));
    const name = nameOf(key);
    if (val.kind === "struct" || val.kind === "memory") {
      if (name !== undefined) return arrayMember(cx, val, label, name);
      return val.kind === "memory" ? elementOf(cx, val, indexOf(key), label) : getElement(cx, val, label, indexOf(key));
    }
    const text = stringOf(val);
    if (text !== undefined && key.kind === "known" && name === undefined) return known(text[key.value as number]);
    const member =
      name === undefined
        ? undefined
        : text === undefined
          ? memberOfFunction(cx, val, name)
          : memberOfString(text, name);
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

function setNamed(cx: Context, object: Val, keys: Val, value: Val): void {
  const holder = object.kind === "reference" ? object : propertiesOf(object)!;
  dispatch(cx, keys, (key) => {
    const name = fieldName(cx, holder, key);
    if (holder.kind === "reference") writeField(cx, holder, name, value);
    else setProperty(cx, holder, name, value, object);
    return UNDEFINED;
  });
}

export function setMember(cx: Context, object: Val, label: string, key: Val, value: Val): void {
  dispatch(cx, object, (val, chosen) => {
    throwIfNullish(cx, val, chosen, `write to \`${label}\``);
    if (isMiss(object, val)) throwTypeError(cx, val, `write to \`${label}\``);
    const isElement = nameOf(key) === undefined;
    if (val.kind === "reference" || propertiesOf(val)?.tuple === false) setNamed(cx, val, key, value);
    else if (val.kind === "struct" && isElement) setElement(cx, val, label, indexOf(key), value);
    else if (val.kind === "struct" && nameOf(key) === "length") setLength(cx, val, value);
    else if (val.kind === "memory" && isElement) store(cx, val, indexOf(key), value, label);
    else
      cx.fail(
        `A kernel cannot set that property of \`${label}\`. It can write to its own variables and objects and to the elements of arrays, or use \`reduce\`.`,
      );
    return UNDEFINED;
  });
}

/** A span's length, which must be a constant. Where the array's ends cut the span short, the launch fails. */
export function constantSpan(cx: Context, { length, asked }: Pick<Axis, "length" | "asked">): number {
  if (length.kind === "constant") return length.value;
  if (asked?.kind !== "constant" || asked.value < 0) {
    cx.fail(
      "A kernel needs an array of constant length here, such as `x.subarray(at, at + 4)`. For any other length, use " +
        "`forEach` or a loop, and write to a parameter.",
    );
  }
  const parts = [`a part of ${asked.value} elements reaches outside its array, and its length must be constant here.`];
  cx.check(cx.b.op("ne", length, asked), { code: "BOUNDS", parts });
  return asked.value;
}

export function constantLengthOf(cx: Context, array: Val): number {
  if (array.kind === "struct" && array.tuple) return array.fields.size;
  if (array.kind !== "memory")
    cx.fail(`An array is needed here, but this is ${describe(array)}. Name its fields, as in \`[p.x, p.y]\`.`);
  return constantSpan(cx, viewOf(cx, array).axes[0]!);
}

/** All the elements of an array whose length is constant, for spreading and destructuring. */
export function elementsOf(cx: Context, given: Val): Val[] {
  const val = present(cx, given, "spread it");
  if (val.kind === "struct" && val.tuple) return fieldsOf(cx, val).map(([, element]) => withoutHoles(element));
  const { array, itemAt } = sequenceOf(cx, val, "the array");
  const length = constantLengthOf(cx, array);
  cx.spend(length);
  return Array.from({ length }, (_, at) => itemAt(known(at)));
}
