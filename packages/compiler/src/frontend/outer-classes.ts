/**
 * Outer classes, and the prototypes and properties of outer values. Methods are read from their class's text, so that they
 * see its name, its private names and its list of outer names. All else is read from the live objects.
 */
import type { Class as ClassNode } from "acorn";
import type { Capture } from "../outer/capture.ts";
import { ACCESSOR, DECLARED, keyOfProperty, NAMES, PROTOTYPE, reflect } from "../outer/reflection.ts";
import { declareClassNames, methodsOf } from "./classes.ts";
import type { Context } from "./context.ts";
import { isHidden } from "./objects.ts";
import { importValue } from "./outer.ts";
import { propertiesOf } from "./properties.ts";
import { Scope, type Unit } from "./scope.ts";
import { type Class, type Closure, FROZEN_ORIGINS, type Struct, unusable, type Val } from "./values.ts";

function factOf(cx: Context, capture: Capture, key: string, name: string): Capture {
  return cx.state.captures.child(capture, key, name, () => reflect(capture.value as object, key));
}

function lasting<T extends Val & { readonly key: string }>(cx: Context, val: T): T {
  cx.state.lasting.set(val.key, val);
  return val;
}

function once<T extends Val>(cx: Context, key: string, make: () => T): T {
  if (!cx.state.imports.has(key)) cx.state.imports.set(key, make());
  return cx.state.imports.get(key) as T;
}

const declared = new WeakMap<Struct, Map<string, Val>>();

/** What the text of the class declares for this holder, which is the class's properties or its prototype. */
function declaredIn(cx: Context, holder: Struct, owner: Val | undefined, name: string): Val | undefined {
  if (owner?.kind !== "class") return undefined;
  const keep = <T extends Val & { readonly key: string }>(val: T): T => lasting(cx, val);
  if (!declared.has(holder)) declared.set(holder, methodsOf(cx, owner, holder === owner.properties, keep));
  return declared.get(holder)!.get(name);
}

/** The own properties of a function or a prototype. `ownerOf` gives the function, or the prototype's constructor. */
export function importProperties(
  cx: Context,
  capture: Capture,
  name: string,
  ownerOf: (holder: Struct) => Val | undefined,
): Struct {
  const lookUp = (reading: Context, field: string): Val | undefined => {
    if (isHidden(field)) return declaredIn(reading, holder, ownerOf(holder), field);
    const names = factOf(reading, capture, NAMES, name).value as string | undefined;
    if (!names?.includes(JSON.stringify(field))) return undefined;
    const label = field === "constructor" ? name : `${name}.${field}`;
    const part = (which: "value" | "get" | "set"): Capture =>
      factOf(reading, capture, keyOfProperty(which, field), label);
    const property = part("value");
    if (field === "prototype") return importPrototype(reading, property, name);
    if (field === "constructor") return importValue(reading, property, label);
    if (property.value === DECLARED) {
      const why = `\`${label}\` has a computed name in its class. Give it a plain one.`;
      return declaredIn(reading, holder, ownerOf(holder), field) ?? unusable(why);
    }
    if (property.value !== ACCESSOR) return importValue(reading, property, label, ownerOf(holder));
    const half = (which: "get" | "set"): Closure | undefined => {
      const val = importValue(reading, part(which), label, ownerOf(holder));
      return val.kind === "closure" ? val : undefined;
    };
    return { kind: "accessor", key: `accessor ${property.path}`, get: half("get"), set: half("set") };
  };
  const holder: Struct = {
    kind: "struct",
    key: `properties ${capture.path}`,
    born: 0,
    tuple: false,
    fields: new Map(),
    origins: FROZEN_ORIGINS,
    advice: `\`${name}\` has no such member`,
    lookUp,
    get prototype(): Struct | undefined {
      return prototypeOfOuter(cx, capture, name);
    },
  };
  return lasting(cx, holder);
}

function importPrototype(cx: Context, capture: Capture, name: string): Struct | undefined {
  if (Object(capture.value) !== capture.value) return undefined;
  if (typeof capture.value === "function") return propertiesOf(importValue(cx, capture, name));
  const ownerOf = (holder: Struct): Val | undefined => holder.lookUp!(cx, "constructor");
  return once(cx, `prototype ${capture.path}`, () => importProperties(cx, capture, name, ownerOf));
}

export function prototypeOfOuter(cx: Context, capture: Capture, name: string): Struct | undefined {
  return importPrototype(cx, factOf(cx, capture, PROTOTYPE, name), name);
}

export function importClass(cx: Context, capture: Capture, name: string, node: ClassNode, unit: Unit): Class {
  const parent = factOf(cx, capture, PROTOTYPE, name);
  const parentName = node.superClass?.type === "Identifier" ? node.superClass.name : `the base of ${name}`;
  const made: Class = {
    kind: "class",
    key: `class ${unit.index}`,
    node,
    scope: new Scope(unit),
    properties: importProperties(cx, capture, name, () => made),
    parent: parent.value === undefined ? undefined : importValue(cx, parent, parentName),
  };
  declareClassNames(cx, made);
  return made;
}
