/** Brings in the functions and constants that `uses` and `helper` list. */
import { elementTypeOf } from "@offload-ts/core/internal";
import type { TypedArray } from "@offload-ts/core/plugin";
import { LIMITS } from "../limits.ts";
import { listedIn, pathOf } from "./build-tools.ts";
import type { Context } from "./context.ts";
import { builtinFor } from "./globals.ts";
import { newTable } from "./memory.ts";
import { parseFunction } from "./parse.ts";
import { Scope, type Unit } from "./scope.ts";
import { type AnyFunction, type Uses, usesOf } from "./uses.ts";
import {
  type Closure,
  FROZEN_ORIGINS,
  known,
  type Primitive,
  type Slot,
  type Struct,
  UNDEFINED,
  unusable,
  type Val,
  WHOLE,
} from "./values.ts";

/** Listed values under the names, or `module.member` paths, by which the text knows them. */
type Listing = Map<string, { readonly value: unknown } | Listing>;

function addPath(listing: Listing, [name, ...rest]: readonly string[], value: unknown): void {
  const entry = listing.get(name!) ?? new Map();
  if (rest.length === 0) listing.set(name!, { value });
  else if (entry instanceof Map) {
    listing.set(name!, entry);
    addPath(entry, rest, value);
  }
}

function readUses(cx: Context, uses: Uses | undefined, owner: string): Listing {
  if (typeof uses !== "function") return new Map(Object.entries(uses ?? {}).map(([name, value]) => [name, { value }]));
  const elements = listedIn(parseFunction(cx, uses, `the list of outer names of ${owner}`).node);
  if (!elements)
    cx.refuse(`The outer names of ${owner} must be listed one by one in an array literal, as in \`() => [f, G]\`.`);
  let values: readonly unknown[];
  try {
    values = uses();
  } catch (error) {
    cx.refuse(`Reading the outer names of ${owner} threw "${error}". Define them all before the first launch.`);
  }
  const listing: Listing = new Map();
  for (const [at, element] of elements.entries()) {
    // An element with no path is a constant that a minifier inlined, in the body too.
    const path = element && pathOf(element);
    if (path) addPath(listing, path, values[at]);
  }
  return listing;
}

/** `advice` gives the line that lists a missing name. */
export function importFunction(
  cx: Context,
  fn: AnyFunction,
  name: string,
  uses: Uses | undefined,
  advice: (names: string, missing: string) => string,
): Closure {
  const { text, node, shift } = parseFunction(cx, fn, name);
  const index = cx.session.sources.push({ name, text }) - 1;
  const listing = readUses(cx, uses, name);
  const lookUp = (reading: Context, within: Listing, path: string, member: string): Val => {
    const entry = within.get(member);
    const full = path ? `${path}.${member}` : member;
    if (!entry && !path && member === fn.name)
      reading.fail(`\`${member}\` calls itself, and a kernel has no recursion. Write it as a loop.`);
    if (!entry) return reading.fail(unit.unlisted(full));
    if (!(entry instanceof Map)) return importValue(reading, entry.value, full);
    return { kind: "builtin", key: full, member: (later, next) => lookUp(later, entry, full, next) };
  };
  const unit: Unit = {
    index,
    shift,
    text,
    lists: (outer) => listing.has(outer),
    outer: (reading, outer) => lookUp(reading, listing, "", outer),
    unlisted: (outer) => {
      const listed = [...listing].filter(([, entry]) => !(entry instanceof Map)).map(([each]) => each);
      return `\`${outer}\` is not defined in ${name}, nor listed as one of its outer names. ${advice([...listed, outer].join(", "), outer)}`;
    },
  };
  return { kind: "closure", key: `function ${index}`, node, scope: new Scope(unit) };
}

function importStruct(cx: Context, value: object, name: string): Struct {
  const { imports } = cx.session;
  const tuple = Array.isArray(value);
  if (tuple && value.length > LIMITS.tableLength) {
    cx.refuse(
      `\`${name}\` has ${value.length} elements, and the limit in \`uses\` is ${LIMITS.tableLength}. Pass it as a parameter.`,
    );
  }
  const struct: Struct = {
    kind: "struct",
    key: `outer ${cx.b.id()}`,
    born: 0,
    tuple,
    fields: new Map(),
    origins: FROZEN_ORIGINS,
  };
  imports.set(value, struct);
  // Fields are brought in when they are first read, so an object may hold more than a kernel could use.
  for (const field of tuple ? Array.from(value.keys(), String) : Object.keys(value)) {
    let imported: Val | undefined;
    const slot: Slot = {
      key: "",
      born: 0,
      widest: WHOLE,
      closed: false,
      get value(): Val {
        imported ??= importValue(cx, Reflect.get(value, field), tuple ? `${name}[${field}]` : `${name}.${field}`);
        return imported;
      },
    };
    struct.fields.set(field, slot);
  }
  return struct;
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function importObject(cx: Context, value: object, name: string): Val {
  if (typeof value === "function") {
    const fn = value as AnyFunction;
    const own = name.replace(/^.*\./, "");
    return importFunction(
      cx,
      fn,
      `\`${own}\``,
      usesOf(fn),
      (names) => `List it where the function is defined:\n\n    helper(${own}, () => [${names}])`,
    );
  }
  const type = elementTypeOf(value);
  if (type) return newTable(cx, name, type, value as TypedArray);
  return isPlain(value) ? importStruct(cx, value, name) : cannotUse(name, `an instance of ${value.constructor?.name}`);
}

function cannotUse(name: string, what: string): Val {
  return unusable(
    `\`${name}\` is ${what}. A kernel can use outer functions, numbers and booleans, and typed arrays, arrays and plain objects of them. Pass other data, and a \`DeviceArray\`, as an array parameter.`,
  );
}

export function importValue(cx: Context, value: unknown, name: string): Val {
  if (typeof value === "bigint" || typeof value === "symbol") return cannotUse(name, `a ${typeof value}`);
  if (value === undefined) return { ...UNDEFINED, why: `\`${name}\` had no value at the first launch` };
  if (Object(value) !== value) return known(value as Primitive);
  const { imports, lasting } = cx.session;
  const val = builtinFor(value) ?? imports.get(value) ?? importObject(cx, value as object, name);
  imports.set(value, val);
  if ("key" in val) lasting.set(val.key, val);
  return val;
}
