/** The global names that a kernel may use without listing them. */

import { isBigIntType } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType } from "@offload-ts/core/plugin";
import { FALSE, TRUE } from "../ir/fold.ts";
import { bigIntBuiltins, numberOfBigInt } from "./bigints.ts";
import { bufferBuiltins, isBuffer, typedView } from "./buffers.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { isIterator } from "./iterators.ts";
import { f16round, numberBuiltins } from "./math-builtins.ts";
import { elementsOf, present, setMember } from "./members.ts";
import { constantLength, fill, isPlainArray, newArray, store } from "./memory.ts";
import { assert, log } from "./messages.ts";
import { numeric, someOption, truth } from "./numbers.ts";
import { checkTupleLength, copiedFields, entriesOf, getField, newTuple, setField } from "./objects.ts";
import { propertiesOf } from "./properties.ts";
import { RANDOM } from "./random.ts";
import { readField } from "./references.ts";
import { folding } from "./strings.ts";
import {
  ABSENT,
  type Builtin,
  bool,
  holdsBigInt,
  isArray,
  isBigInt,
  known,
  type Struct,
  UNDEFINED,
  type Val,
} from "./values.ts";

type Call = NonNullable<Builtin["call"]>;

function method(key: string, call: Call): Builtin {
  return { kind: "builtin", key, call };
}

function methods(owner: string, calls: Readonly<Record<string, Call>>): NonNullable<Builtin["member"]> {
  return (_cx, name) => (Object.hasOwn(calls, name) ? method(`${owner}.${name}`, calls[name]!) : undefined);
}

/** The constants of `Math` or `Number`, and those of its functions that kernels have. */
function numberMembers(owner: object): NonNullable<Builtin["member"]> {
  return (_cx, name) => {
    // Programs and tests often replace the host's own.
    if (owner === Math && name === "random") return RANDOM;
    const value: unknown = owner === Math && name === "f16round" ? f16round : Reflect.get(owner, name);
    return typeof value === "number" && /^[A-Z]/.test(name) ? known(value) : builtinFor(value);
  };
}

/** By the type of their elements. Not every engine has a `Float16Array`. */
const TYPED_ARRAYS = Object.entries({
  ...ARRAY_CLASSES,
  f16: Reflect.get(globalThis, "Float16Array"),
  bf16: undefined,
}).filter(([, each]) => each !== undefined) as [ElementType, (typeof ARRAY_CLASSES)[ElementType]][];

/** The elements that `Array.from` and its like make of their arguments. */
function mapped(cx: Context, [given = UNDEFINED, change]: readonly Val[]): Val[] {
  const source = present(cx, given, "copy it");
  const elementsOfArrayLike = (object: Struct): Val[] => {
    const length = constantLength(cx, getField(cx, object, "length"));
    checkTupleLength(cx, length);
    return Array.from({ length }, (_, at) => getField(cx, object, String(at)));
  };
  const elements =
    source.kind === "struct" && !source.tuple && !source.prototype && !isIterator(source)
      ? elementsOfArrayLike(source)
      : elementsOf(cx, source);
  return change ? elements.map((element, at) => call(cx, change, "the callback", [element, known(at)])) : elements;
}

function typedArrayClass([type, { name, BYTES_PER_ELEMENT }]: (typeof TYPED_ARRAYS)[number]): Builtin {
  const of: Call = (cx, elements) => {
    const array = newArray(cx, "private", type, elements.length);
    for (const [at, element] of elements.entries()) store(cx, array, known(at), element);
    return array;
  };
  const from: Call = (cx, args) => of(cx, mapped(cx, args));
  const construct: Call = (cx, [first = known(0), ...rest]) => {
    if (isBuffer(cx, first)) return typedView(cx, type, [first, ...rest]);
    if (isArray(first) || first.kind === "union") return from(cx, [first]);
    const array = newArray(cx, "private", type, constantLength(cx, first));
    fill(cx, array, known(isBigIntType(type) ? BigInt(0) : 0));
    return array;
  };
  const statics = methods(name, { of, from });
  return {
    kind: "builtin",
    key: name,
    construct,
    member: (cx, key) => (key === "BYTES_PER_ELEMENT" ? known(BYTES_PER_ELEMENT) : statics(cx, key)),
  };
}

const newPlainArray: Call = (cx, args) => {
  if (args.length !== 1) return newTuple(cx, args);
  const length = constantLength(cx, args[0]);
  checkTupleLength(cx, length);
  return newTuple(cx, new Array<Val>(length).fill(ABSENT));
};

/** What older build targets make of an object spread. */
const assign: Call = (cx, [target, ...sources]) => {
  if (target?.kind !== "struct" && target?.kind !== "reference")
    return cx.fail("In a kernel, `Object.assign` writes only to an object.");
  const earlier = (name: string): Val | undefined => {
    if (target.kind === "reference") return readField(cx, target, name);
    const slot = target.fields.get(name);
    return slot && cx.read(slot);
  };
  for (const source of sources) {
    dispatch(cx, source, (option) => {
      for (const [name, val] of copiedFields(cx, option, earlier))
        setMember(cx, target, "the target", known(name), val);
      return UNDEFINED;
    });
  }
  return target;
};

const toNumber: Call = (cx, [arg = known(0)]) => {
  if (isBigInt(arg)) return numberOfBigInt(cx, arg);
  return holdsBigInt(arg) ? dispatch(cx, arg, (option) => toNumber(cx, [option])) : numeric(cx, arg);
};

/** How tsc defines a class's fields for older engines. */
const defineProperty: Call = (cx, [object, name, descriptor]) => {
  const holder = propertiesOf(object);
  const isField =
    descriptor?.kind === "struct" &&
    ["enumerable", "writable"].every((flag) => truth(cx, getField(cx, descriptor, flag)) === TRUE);
  if (!holder || holder.tuple || name?.kind !== "known" || !isField)
    return cx.fail(
      "In a kernel, `Object.defineProperty` makes only ordinary fields. Write a getter in a class or a literal.",
    );
  setField(cx, holder, String(name.value), getField(cx, descriptor, "value"));
  return object!;
};

function listing(item: (cx: Context, name: string, val: Val) => Val): Call {
  return (cx, [object = UNDEFINED]) =>
    newTuple(
      cx,
      entriesOf(cx, object).map(([name, val]) => item(cx, name, val)),
    );
}

const OF_OBJECT: Readonly<Record<string, Call>> = {
  assign,
  defineProperty,
  keys: listing((_cx, name) => known(name)),
  values: listing((_cx, _name, val) => val),
  entries: listing((cx, name, val) => newTuple(cx, [known(name), val])),
};

const OF_ARRAY: Readonly<Record<string, Call>> = {
  of: (cx, elements) => newTuple(cx, elements),
  from: (cx, args) => newTuple(cx, mapped(cx, args)),
  isArray: (cx, [val = UNDEFINED]) => bool(someOption(cx, val, (option) => (isPlainArray(option) ? TRUE : FALSE))),
};

function makeBuiltins(): Map<unknown, Builtin> {
  const classes = TYPED_ARRAYS.map((entry): [unknown, Builtin] => [entry[1], typedArrayClass(entry)]);
  return new Map([
    ...numberBuiltins(),
    ...bigIntBuiltins(),
    ...classes,
    ...bufferBuiltins(),
    [Math, { kind: "builtin", key: "Math", member: numberMembers(Math) }],
    [Math.random, RANDOM],
    [Number, { kind: "builtin", key: "Number", member: numberMembers(Number), call: toNumber }],
    [Number.parseInt, folding("parseInt", Number.parseInt, "Use `Math.trunc`.")],
    [Number.parseFloat, folding("parseFloat", Number.parseFloat, "A number needs no parsing.")],
    [Boolean, method("Boolean", (cx, [arg = UNDEFINED]) => bool(truth(cx, arg)))],
    [
      Array,
      {
        kind: "builtin",
        key: "Array",
        call: newPlainArray,
        construct: newPlainArray,
        member: methods("Array", OF_ARRAY),
      },
    ],
    [Object, { kind: "builtin", key: "Object", member: methods("Object", OF_OBJECT) }],
  ]);
}

let builtins: Map<unknown, Builtin> | undefined;

/** The built-in for a JavaScript value such as `Math` or `Math.sin`. */
export function builtinFor(value: unknown): Builtin | undefined {
  builtins ??= makeBuiltins();
  return builtins.get(value);
}

/** The inverse of `builtinFor`. */
export function valueOfBuiltin(key: string): unknown {
  builtins ??= makeBuiltins();
  return [...builtins].find(([, builtin]) => builtin.key === key)?.[0];
}

const CONSOLE_METHODS: Readonly<Record<string, Call>> = {
  log: (cx, args) => log(cx, args),
  info: (cx, args) => log(cx, args),
  debug: (cx, args) => log(cx, args),
  warn: (cx, args) => log(cx, args, "warn"),
  error: (cx, args) => log(cx, args, "error"),
  assert: (cx, args) => assert(cx, args),
};

const CONSOLE: Builtin = {
  kind: "builtin",
  key: "console",
  member: (cx: Context, name) => methods("console", CONSOLE_METHODS)(cx, name),
};

/** The helpers that Babel, SWC, TypeScript and esbuild call for older targets: for `**`, array patterns and spreads. */
function helperNamed(name: string): Builtin | undefined {
  if (name === "__pow") return builtinFor(Math.pow);
  if (/^(?:_slicedToArray|_sliced_to_array|__read)$/.test(name))
    return method(name, (_cx, [array = UNDEFINED]) => array);
  const spreads = /^(?:_objectSpread2?|_object_spread(?:_props)?|_extends|__assign|__spread(?:Values|Props))$/;
  return spreads.test(name) ? method(name, assign) : undefined;
}

export function globalNamed(name: string): Val | undefined {
  if (name.startsWith("_")) return helperNamed(name);
  if (name === "undefined") return UNDEFINED;
  if (name === "NaN" || name === "Infinity") return known(Number(name));
  if (name === "console") return CONSOLE;
  // No getter is run: some globals load whole modules when they are first read.
  const builtin = builtinFor(Object.getOwnPropertyDescriptor(globalThis, name)?.value);
  return builtin?.key === name ? builtin : undefined;
}
