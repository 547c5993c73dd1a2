/** The prototype chain, which is always known while compiling: inherited properties, accessors, `in` and `instanceof`. */

import { constant } from "../ir/fold.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { classNameOf, isPlainArray, typeOfArray } from "./memory.ts";
import { someOption } from "./numbers.ts";
import { isHidden, missingField, setField } from "./objects.ts";
import { textOf } from "./patterns.ts";
import { dereference } from "./references.ts";
import { ABSENT, bool, describe, isCallable, isObject, known, type Struct, UNDEFINED, type Val } from "./values.ts";

/** What holds the properties of an object, a function or a class. */
export function propertiesOf(val: Val | undefined): Struct | undefined {
  if (val?.kind === "struct") return val;
  return val?.kind === "closure" || val?.kind === "class" ? val.properties : undefined;
}

function ownProperty(cx: Context, holder: Struct, name: string): Val {
  const slot = holder.fields.get(name);
  return slot ? cx.read(slot) : (holder.lookUp?.(cx, name) ?? ABSENT);
}

/** Applies `use` to the first property of that name along the chain, which is `ABSENT` if there is none. */
function withProperty(cx: Context, holder: Struct | undefined, name: string, use: (property: Val) => Val): Val {
  if (!holder) return use(ABSENT);
  const own = ownProperty(cx, holder, name);
  const found = (option: Val): Val => (option === ABSENT ? withProperty(cx, holder.prototype, name, use) : use(option));
  const varies = own.kind === "union" && own.options.some((each) => each === ABSENT || each.kind === "accessor");
  return varies ? dispatch(cx, own, found) : found(own);
}

/** `receiver` is the `this` of a getter. */
export function getProperty(cx: Context, holder: Struct, name: string, receiver: Val = holder): Val {
  return withProperty(cx, holder, name, (property) => {
    if (property.kind === "accessor") return property.get ? call(cx, property.get, name, [], receiver) : UNDEFINED;
    return property === ABSENT ? missingField(cx, holder, name) : property;
  });
}

function hasAccessor(cx: Context, holder: Struct | undefined, name: string): boolean {
  if (!holder) return false;
  const own = holder.fields.get(name)?.value ?? holder.lookUp?.(cx, name) ?? ABSENT;
  if (own === ABSENT) return hasAccessor(cx, holder.prototype, name);
  return (own.kind === "union" ? own.options : [own]).some(({ kind }) => kind === "accessor");
}

/** The search for a setter starts at `holder`, and otherwise the value goes to `receiver`. */
export function setProperty(cx: Context, holder: Struct | undefined, name: string, val: Val, receiver: Val): void {
  const assign = (property: Val): Val => {
    if (property.kind !== "accessor") setField(cx, propertiesOf(receiver)!, name, val);
    else if (property.set) call(cx, property.set, name, [val], receiver);
    else cx.fail(`\`${name}\` has a getter and no setter, so it cannot be assigned.`);
    return UNDEFINED;
  };
  if (hasAccessor(cx, holder, name)) withProperty(cx, holder, name, assign);
  else assign(ABSENT);
}

/** `key in object` */
export function hasProperty(cx: Context, keys: Val, object: Val): Val {
  return dispatch(cx, object, (option) =>
    dispatch(cx, keys, (key) => {
      const holder = propertiesOf(dereference(cx, option));
      if (!holder || holder.tuple || key.kind !== "known") {
        cx.fail(
          "In a kernel, `in` takes a constant name and an object. For an array, compare the index with `length`.",
        );
      }
      const name = String(key.value);
      return withProperty(cx, holder, name, (property) =>
        known(property !== ABSENT || (!isHidden(name) && name in Object.prototype)),
      );
    }),
  );
}

function inherits(holder: Struct | undefined, prototype: Val): boolean {
  return holder?.prototype !== undefined && (holder.prototype === prototype || inherits(holder.prototype, prototype));
}

function isInstance(cx: Context, val: Val, of: Val): boolean {
  if (of.kind !== "builtin") return inherits(propertiesOf(val), getProperty(cx, propertiesOf(of)!, "prototype"));
  if (of.key === "Object") return isObject(val);
  if (of.key === "Array") return isPlainArray(val);
  if (val.kind === "memory") return !isPlainArray(val) && classNameOf(typeOfArray(val)) === of.key;
  return val.kind === "struct" && val.prototype?.key === `${of.key}.prototype`;
}

/** `val instanceof classes` */
export function instanceOf(cx: Context, val: Val, classes: Val): Val {
  return dispatch(cx, classes, (of) => {
    if (!isCallable(of) || (of.kind === "closure" && !of.properties))
      cx.fail(`\`instanceof\` takes a class on its right, but this is ${describe(of)}.`);
    if (of.kind === "class" && textOf(of.scope, of.node.body).includes("Symbol.hasInstance"))
      cx.fail("A kernel does not call `Symbol.hasInstance`. Make that test in a method of your own.");
    return bool(someOption(cx, val, (option) => constant("bool", Number(isInstance(cx, option, of)))));
  });
}
