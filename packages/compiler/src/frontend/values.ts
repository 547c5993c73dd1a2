/**
 * What an expression stands for while the front end reads a kernel. Only numbers and booleans exist at run time:
 * functions, objects and the identity of arrays are worked out here and leave no trace in the IR.
 */
import type { OffloadError } from "@offload-ts/core/plugin";
import type { Function as FunctionNode } from "acorn";
import type { ArrayRef, Value } from "../ir/types.ts";
import { MAX_WHOLE } from "../limits.ts";
import type { Context } from "./context.ts";
import type { Scope } from "./scope.ts";

export type Primitive = number | boolean | string | undefined | null;

/** Known while compiling. Numbers keep JavaScript's precision until they meet a run-time value. */
export interface Known<T extends Primitive = Primitive> {
  readonly kind: "known";
  readonly value: T;
  /** It came through `Math.fround`, so it is real even with no fraction. */
  readonly real?: boolean;
  /** The whole numbers whose quotient it is, if it has a fraction. */
  readonly ratio?: readonly [top: number, bottom: number];
  /** Why it is undefined, for messages. */
  readonly why?: string;
}

export interface Bool {
  readonly kind: "bool";
  readonly value: Value;
}

/** Where JavaScript would give NaN or an infinity, which no whole number can hold. */
export interface Exception {
  readonly when: Value;
  /** JavaScript's value then, in the kernel's real type. */
  readonly real: Value;
  readonly code: OffloadError["code"];
  readonly message: string;
}

/** An `i64`. Range analysis narrows it later. */
export interface Whole {
  readonly kind: "whole";
  readonly value: Value;
  readonly unless?: Exception;
}

/** A division of whole numbers, kept apart so that rounding it is exact. */
export interface Quotient {
  readonly kind: "quotient";
  readonly top: Value;
  readonly bottom: Value;
  /** Its value in the kernel's real type, where each path to a join has worked that out, perhaps from constants. */
  readonly real?: Value;
}

export interface Real {
  readonly kind: "real";
  readonly value: Value;
}

export type Numeric = Known<number> | Whole | Quotient | Real;

/** A variable or a field. */
export interface Slot {
  /** The same in each reading of the kernel. */
  readonly key: string;
  readonly born: number;
  value: Val;
  /** The widest rank of all that it has been given. */
  widest: Rank;
  /** Nothing can name it any more. */
  closed: boolean;
}

/** An object or a plain array, whose fields are as many variables. */
export interface Struct {
  readonly kind: "struct";
  readonly key: string;
  readonly born: number;
  readonly tuple: boolean;
  readonly fields: Map<string, Slot>;
  /** What to add to a message about a field that it lacks. */
  advice?: string;
  /** The keys of the objects that it may be: its own, unless it is a copy made where paths join. */
  readonly origins: ReadonlySet<string>;
}

/** The origin of objects that a kernel cannot change. */
export const FROZEN = "frozen";
export const FROZEN_ORIGINS: ReadonlySet<string> = new Set([FROZEN]);

export interface Memory {
  readonly kind: "memory";
  readonly key: string;
  readonly array: ArrayRef;
  /** Stores clamp, as those of a `Uint8ClampedArray`. */
  readonly clamped: boolean;
}

export interface Closure {
  readonly kind: "closure";
  readonly key: string;
  readonly node: FunctionNode;
  readonly scope: Scope;
}

/** A function or namespace that the compiler provides. */
export interface Builtin {
  readonly kind: "builtin";
  readonly key: string;
  readonly call?: (cx: Context, args: readonly Val[]) => Val;
  readonly construct?: (cx: Context, args: readonly Val[]) => Val;
  readonly member?: (cx: Context, name: string) => Val | undefined;
}

/** One of several things, chosen at run time: by an `i32`, or by a `bool` whose true is the second. */
export interface Union {
  readonly kind: "union";
  readonly selector: Value;
  readonly options: readonly Val[];
}

/** A string with run-time values in it, for `console.log` and `throw`. */
export interface Text {
  readonly kind: "text";
  readonly parts: readonly Val[];
}

/** Reading it is an error. */
export interface Unusable {
  readonly kind: "unusable";
  readonly why: string;
}

export type Val =
  Known | Bool | Whole | Quotient | Real | Struct | Memory | Closure | Builtin | Union | Text | Unusable;

export const WHOLE = 0;
export const QUOTIENT = 1;
export const REAL = 2;
/** Where numbers join, the highest rank wins. */
export type Rank = typeof WHOLE | typeof QUOTIENT | typeof REAL;

export function known<T extends Primitive>(value: T): Known<T> {
  return { kind: "known", value };
}

export const UNDEFINED = known(undefined);

/** What a field holds on the paths where it has not been added yet. It is read as undefined, but never copied. */
export const ABSENT: Known = { kind: "known", value: undefined };

export function bool(value: Value): Val {
  return value.kind === "constant" ? known(value.value !== 0) : { kind: "bool", value };
}

export function real(value: Value): Real {
  return { kind: "real", value };
}

export function unusable(why: string): Unusable {
  return { kind: "unusable", why };
}

export function isKnownNumber(val: Val | undefined): val is Known<number> {
  return val?.kind === "known" && typeof val.value === "number";
}

export function isString(val: Val): val is Known<string> | Text {
  return val.kind === "text" || (val.kind === "known" && typeof val.value === "string");
}

export function isNumeric(val: Val): val is Numeric {
  return val.kind === "whole" || val.kind === "quotient" || val.kind === "real" || isKnownNumber(val);
}

export function isBoolean(val: Val): boolean {
  return val.kind === "bool" || (val.kind === "known" && typeof val.value === "boolean");
}

export function isNullish(val: Val): boolean {
  return val.kind === "known" && (val.value === undefined || val.value === null);
}

/** What is not a number counts as whole, since it widens nothing. */
export function rankOf(val: Val): Rank {
  if (val.kind === "union") return Math.max(...val.options.map(rankOf)) as Rank;
  if (val.kind === "known" && val.ratio) return QUOTIENT;
  if (isKnownNumber(val))
    return !val.real && Number.isInteger(val.value) && Math.abs(val.value) <= MAX_WHOLE ? WHOLE : REAL;
  return val.kind === "real" ? REAL : val.kind === "quotient" ? QUOTIENT : WHOLE;
}

/** For messages. */
export function describe(val: Val): string {
  if (isNumeric(val)) return "a number";
  if (isBoolean(val)) return "a boolean";
  if (isString(val)) return "a string";
  switch (val.kind) {
    case "known":
      return val.why ? `undefined (${val.why})` : String(val.value);
    case "struct":
      return val.tuple ? "an array" : "an object";
    case "memory":
      return `the array \`${val.array.name}\``;
    case "builtin":
      return `\`${val.key}\``;
    case "union":
      return val.options.map(describe).join(" or ");
    default:
      return "a function";
  }
}
