/**
 * What a kernel can learn of an outer class or instance, besides its fields. Each fact has a key, under which it is
 * captured, guarded and copied to the compiler's thread as a field is. No getter is run.
 */
import { TAG_KEY } from "./tags.ts";
import { type AnyFunction, textOf, usesOf } from "./uses.ts";

/** No field's name starts with this. */
const MARK = "\0";

/** The object's prototype; undefined for that of all objects, or of all functions. */
export const PROTOTYPE: string = `${MARK}prototype`;
/** The names of its own properties, as JSON; undefined if it has none. */
export const NAMES: string = `${MARK}names`;

/** The key of an own property's value, or of one half of an accessor. */
export function keyOfProperty(part: "value" | "get" | "set", name: string): string {
  return `${MARK}${part} ${name}`;
}

/** The value of a method or an accessor that is still the one in its class's text. */
export const DECLARED: string = `${MARK}declared`;
/** The value of any other accessor. */
export const ACCESSOR: string = `${MARK}accessor`;

export function isReflective(key: string): boolean {
  return key.charCodeAt(0) === 0;
}

/** Whether what the key gives serves as a prototype. */
export function givesPrototype(key: string): boolean {
  return key === PROTOTYPE || key === keyOfProperty("value", "prototype");
}

const standIns = new WeakMap<object, Map<string, unknown>>();

/** Makes an object give this fact, as the object of another thread does for which it stands. */
export function setFact(standIn: object, key: string, fact: unknown): void {
  standIns.set(standIn, (standIns.get(standIn) ?? new Map()).set(key, fact));
}

const OF_EVERY_FUNCTION = ["length", "name", "arguments", "caller", TAG_KEY];

function namesOf(value: object): string[] {
  const names = Object.getOwnPropertyNames(value);
  return typeof value === "function" ? names.filter((name) => !OF_EVERY_FUNCTION.includes(name)) : names;
}

/** Each method with whether the text of its class declares it. */
const declarations = new WeakMap<object, { readonly owner: unknown; readonly isDeclared: boolean }>();

function declares(owner: unknown, method: unknown): boolean {
  if (typeof owner !== "function" || typeof method !== "function") return false;
  // One with a list of its own is read by itself.
  if (usesOf(method as AnyFunction)) return false;
  if (declarations.get(method)?.owner !== owner) {
    const [whole, part] = [owner, method].map((each) => Function.prototype.toString.call(each)) as [string, string];
    // The build plugin keeps the text of a class that a later tool turns into functions.
    const isDeclared = /^class\b/.test(whole) ? whole.includes(part) : /^class\b/.test(textOf(owner as AnyFunction));
    declarations.set(method, { owner, isDeclared });
  }
  return declarations.get(method)!.isDeclared;
}

function valueOfProperty(holder: object, name: string): unknown {
  const { value, get, set, enumerable } = Object.getOwnPropertyDescriptor(holder, name) ?? {};
  const isStatic = typeof holder === "function";
  const owner = isStatic ? holder : Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
  if (get || set) return [get, set].every((half) => !half || declares(owner, half)) ? DECLARED : ACCESSOR;
  const isMethod = name !== "constructor" && !(isStatic && enumerable) && declares(owner, value);
  // A method may have been given a second name.
  return isMethod && (value.name === name || !/^class\b/.test(String(owner))) ? DECLARED : value;
}

export function reflect(value: object, key: string): unknown {
  const facts = standIns.get(value);
  if (facts) return facts.get(key);
  if (key === PROTOTYPE) {
    const prototype: object | null = Object.getPrototypeOf(value);
    const isRoot = prototype === null || Object.getPrototypeOf(prototype) === null;
    const isOfFunctions = typeof prototype === "function" && typeof Object.getPrototypeOf(prototype) !== "function";
    return isRoot || isOfFunctions ? undefined : prototype;
  }
  if (key === NAMES) {
    const names = namesOf(value);
    return names.length > 0 ? JSON.stringify(names) : undefined;
  }
  const space = key.indexOf(" ");
  const [part, name] = [key.slice(MARK.length, space), key.slice(space + 1)];
  if (part === "value") return valueOfProperty(value, name);
  return Object.getOwnPropertyDescriptor(value, name)?.[part as "get" | "set"];
}

/** The keys of all that a function or a prototype tells of its own properties. */
export function propertyKeysOf(value: object): string[] {
  const keysOf = (name: string): string[] => {
    const key = keyOfProperty("value", name);
    return reflect(value, key) === ACCESSOR ? [key, keyOfProperty("get", name), keyOfProperty("set", name)] : [key];
  };
  const names = namesOf(value);
  return names.length > 0 ? [NAMES, ...names.flatMap(keysOf)] : [];
}
