/** Brings in the functions and constants that `uses` and `helper` list. */
import { elementTypeOf, isBigIntType } from "@offload-ts/core/internal";
import type { ElementType } from "@offload-ts/core/plugin";
import type { GlobalArray, Type } from "../ir/types.ts";
import { LIMITS } from "../limits.ts";
import { type Argument, type Capture, isTooLong } from "../outer/capture.ts";
import type { Table } from "../outer/carriers.ts";
import { isBundledNamespace, memberBehind } from "../outer/namespaces.ts";
import { type AnyFunction, originOf, type Uses, valuesOf } from "../outer/uses.ts";
import { bigIntOfBits } from "./bigints.ts";
import { listedIn, pathOf } from "./build-tools.ts";
import type { Context } from "./context.ts";
import { builtinFor } from "./globals.ts";
import { elementOf, newTable, rankOfData } from "./memory.ts";
import { importClass, importProperties, prototypeOfOuter } from "./outer-classes.ts";
import { parseFunction } from "./parse.ts";
import { Scope, type Unit } from "./scope.ts";
import { isMinified, sourceNameOf, unlistedImport, unlistedWhenMinified, withImportedMember } from "./transforms.ts";
import {
  type Class,
  type Closure,
  DOUBLE,
  EXTENDED,
  FROZEN_ORIGINS,
  known,
  type Primitive,
  real,
  type Slot,
  type Struct,
  UNDEFINED,
  unusable,
  type Val,
  WHOLE,
} from "./values.ts";

/** The keys of listed values, under the names, or `module.member` paths, by which the text knows them. */
type Listing = Map<string, string | Listing>;

/** Gives the line that lists a missing name. */
type Advice = (names: string, missing: string) => string;

function addPath(listing: Listing, [name, ...rest]: readonly string[], key: string): void {
  const entry = listing.get(name!) ?? new Map();
  if (rest.length === 0) listing.set(name!, key);
  else if (entry instanceof Map) {
    listing.set(name!, entry);
    addPath(entry, rest, key);
  }
}

function pathsIn(listing: Listing): string[] {
  return [...listing].flatMap(([name, entry]) =>
    entry instanceof Map ? pathsIn(entry).map((rest) => `${name}.${rest}`) : [name],
  );
}

function listingOf(cx: Context, uses: Uses | undefined, owner: string): Listing {
  if (typeof uses !== "function") return new Map(Object.keys(uses ?? {}).map((name) => [name, name]));
  const { node } = parseFunction(cx, uses, `the list of outer names of ${owner}`);
  const elements = "params" in node ? listedIn(node) : undefined;
  if (!elements)
    cx.refuse(`The outer names of ${owner} must be listed one by one in an array literal, as in \`() => [f, G]\`.`);
  const listing: Listing = new Map();
  for (const [at, element] of elements.entries()) {
    // An element with no path is a constant that a minifier inlined, in the body too.
    const path = element && pathOf(element);
    if (path) addPath(listing, path, String(at));
  }
  return listing;
}

function readList(cx: Context, uses: Uses | undefined, owner: string): object {
  try {
    return valuesOf(uses);
  } catch (error) {
    cx.state.captures.incomplete = true;
    return cx.refuse(`Reading the outer names of ${owner} threw "${error}". Define them all before the launch.`);
  }
}

/** What a method sees of the constructor to which it was assigned: its name, and its outer names. */
function lookUpThrough(cx: Context, owner: Val | undefined, name: string): (() => Val) | undefined {
  if (owner?.kind !== "closure" && owner?.kind !== "class") return undefined;
  // The build plugin keeps the names of the source, which a minifier may have given to other things in this method.
  if (cx.state.sources[owner.scope.unit.index]!.origin) return undefined;
  if (owner.node.id?.name === name) return () => owner;
  return owner.scope.unit.lists(name) ? () => owner.scope.unit.outer(cx, name) : undefined;
}

/** `owner` is the constructor whose method it is. */
function importCallable(cx: Context, capture: Capture, name: string, advice: Advice, owner?: Val): Closure | Class {
  const fn = capture.value as AnyFunction;
  const { text, node, shift } = parseFunction(cx, fn, name);
  const index = cx.state.sources.push({ name, text, origin: originOf(fn) }) - 1;
  const [listing, values] = [listingOf(cx, capture.uses, name), readList(cx, capture.uses, name)];
  const isRenamed = (outer: string): boolean => isMinified(outer, text, cx.state.sources[0]!.text);
  /** The member of a listed namespace that a bundler has made a variable of. */
  const dissolved = (reading: Context, variable: string): Val | undefined => {
    const matches = [...listing.values()].flatMap((key) => {
      const namespace: unknown = typeof key === "string" && Reflect.get(values, key);
      const member = isBundledNamespace(namespace) ? memberBehind(namespace, variable) : undefined;
      return member === undefined ? [] : [{ key: key as string, namespace: namespace as object, member }];
    });
    if (matches.length !== 1 || isRenamed(variable)) return undefined;
    const { key, namespace, member } = matches[0]!;
    return importChild(
      reading,
      cx.state.captures.child(capture, key, key, () => namespace),
      namespace,
      member,
      member,
    );
  };
  const unlisted = (outer: string): string => {
    if (isRenamed(outer)) return unlistedWhenMinified(name);
    const missing = sourceNameOf(outer, text);
    if (missing === undefined) return unlistedImport(name);
    const names = [...pathsIn(listing).map((each) => sourceNameOf(each, text) ?? "…"), missing].join(", ");
    return `\`${missing}\` is not defined in ${name}, nor listed as one of its outer names. ${advice(names, missing)}`;
  };
  const lookUp = (reading: Context, within: Listing, path: string, member: string): Val => {
    const entry = within.get(member);
    const full = path ? `${path}.${member}` : member;
    if (!entry) {
      const found = path ? undefined : (lookUpThrough(reading, owner, member)?.() ?? dissolved(reading, member));
      const named = path ? full : withImportedMember(full, text, reading.b.at?.offset ?? 0);
      return found ?? reading.fail(unlisted(named));
    }
    if (!(entry instanceof Map)) return importChild(reading, capture, values, entry, full);
    return { kind: "builtin", key: full, member: (later, next) => lookUp(later, entry, full, next) };
  };
  const unit: Unit = {
    index,
    shift,
    text,
    lists: (outer) => listing.has(outer) || lookUpThrough(cx, owner, outer) !== undefined,
    outer: (reading, outer) => lookUp(reading, listing, "", outer),
  };
  const label = name.replaceAll("`", "");
  if (!("params" in node)) return importClass(cx, capture, label, node, unit);
  const closure: Closure = { kind: "closure", key: `function ${index}`, node, scope: new Scope(unit) };
  closure.properties = importProperties(cx, capture, label, () => closure);
  return closure;
}

export function importFunction(cx: Context, capture: Capture, name: string, advice: Advice): Closure {
  const imported = importCallable(cx, capture, name, advice);
  return imported.kind === "closure" ? imported : cx.fail(`A function is needed for ${name}, but it is a class.`);
}

function importStruct(cx: Context, capture: Capture, name: string): Struct {
  const { value, keys, contents } = capture;
  const tuple = Array.isArray(value);
  const struct: Struct = {
    kind: "struct",
    key: `outer ${cx.b.id()}`,
    born: 0,
    tuple,
    fields: new Map(),
    origins: FROZEN_ORIGINS,
    get prototype(): Struct | undefined {
      return tuple ? undefined : prototypeOfOuter(cx, capture, name);
    },
  };
  // Fields are brought in when they are first read, so an object may hold more than a kernel could use.
  for (const field of keys!) {
    let imported: Val | undefined;
    const slot: Slot = {
      key: "",
      born: 0,
      fractional: false,
      closed: false,
      get value(): Val {
        imported ??= contents
          ? known(contents[Number(field)])
          : importChild(cx, capture, value as object, field, tuple ? `${name}[${field}]` : `${name}.${field}`);
        return imported;
      },
    };
    struct.fields.set(field, slot);
  }
  return struct;
}

/** A number or a table that changes. It is as exact as the constant that it replaces. */
function importArgument(
  cx: Context,
  { at, param: { type }, carrier, value }: Argument,
  name: string,
  isPlain: boolean,
): Val {
  const { b, state } = cx;
  const param = state.userParams + at;
  const rank = type !== "f64" ? rankOfData(type as ElementType) : carrier === "extended" ? EXTENDED : DOUBLE;
  if (typeof value === "object") {
    const [id, element] = [b.id(), elementOf(type as ElementType)];
    const array: GlobalArray = { id, name, element, space: "global", param, group: param, readOnly: false };
    return {
      kind: "memory",
      key: `table ${id}`,
      array,
      clamped: type === "u8c",
      rank,
      table: { length: value.length, isPlain },
    };
  }
  return b.into(state.prologue, (): Val => {
    if (isBigIntType(type)) return bigIntOfBits(cx, b.input({ what: "scalar", param }, "b64"), type);
    const input = b.input({ what: "scalar", param }, type as Type);
    return rank === WHOLE ? { kind: "whole", value: b.convert(input, "i64"), outer: true } : real(input, rank);
  });
}

function importCapture(cx: Context, capture: Capture, name: string, owner: Val | undefined): Val {
  const { value, argument, keys, contents } = capture;
  if (argument) return importArgument(cx, argument, name, Array.isArray(value));
  if (typeof value === "symbol") return cannotUse(name, "a symbol");
  if (value === undefined) return { ...UNDEFINED, why: `\`${name}\` has no value at this launch` };
  if (Object(value) !== value) return known(value as Primitive);
  const builtin = builtinFor(value);
  if (builtin) return builtin;
  if (typeof value === "function") {
    const own = name.replace(/^.*\./, "");
    const listed = ((owner?.kind === "closure" || owner?.kind === "class") && owner.node.id?.name) || own;
    const advice = (names: string): string =>
      `List it where the function is defined:\n\n    helper(${listed}, () => [${names}])`;
    return importCallable(cx, capture, `\`${own}\``, advice, owner);
  }
  if (keys) return importStruct(cx, capture, name);
  if (contents) return newTable(cx, name, elementTypeOf(value)!, contents as Table);
  return cannotUse(name, `an instance of ${(value as object).constructor?.name}`);
}

function cannotUse(name: string, what: string): Val {
  return unusable(
    `\`${name}\` is ${what}. A kernel can use outer functions, classes, numbers, BigInts and booleans, and typed arrays, arrays and objects of them. Pass other data, and a \`DeviceArray\`, as an array parameter.`,
  );
}

/** The value under `key` in `owner`, which is the object or the list that `parent` captured. */
export function importChild(cx: Context, parent: Capture, owner: object, key: string, name: string): Val {
  return importValue(
    cx,
    cx.state.captures.child(parent, key, name, () => Reflect.get(owner, key)),
    name,
  );
}

/** `owner` is the constructor, if the value is one of its own or of its prototype. */
export function importValue(cx: Context, capture: Capture, name: string, owner?: Val): Val {
  const { imports, lasting } = cx.state;
  if (isTooLong(capture.value)) {
    cx.refuse(
      `\`${name}\` has ${capture.value.length} elements, and the limit in \`uses\` is ${LIMITS.tableLength}. Pass it as a parameter.`,
    );
  }
  const val = imports.get(capture) ?? importCapture(cx, capture, name, owner);
  imports.set(capture, val);
  if ("key" in val) lasting.set(val.key, val);
  return val;
}
