/**
 * The front end is a partial evaluator, and these are its values. Only numbers and booleans are residual: functions,
 * objects and the identity of arrays are static, and leave no trace in the IR.
 */
import type { StructLayout } from "@offload-ts/core/internal";
import type { ElementType, OffloadError } from "@offload-ts/core/plugin";
import type { Class as ClassNode, Function as FunctionNode } from "acorn";
import type { ArrayRef, LocalArray, Value } from "../ir/types.ts";
import { MAX_WHOLE, needsF64 } from "../limits.ts";
import type { Bounds } from "./bigint-bounds.ts";
import type { Context } from "./context.ts";
import type { Scope } from "./scope.ts";

export type Primitive = number | bigint | boolean | string | undefined | null;

/** Known while compiling. Numbers keep JavaScript's precision until they meet a run-time value. */
export interface Known<T extends Primitive = Primitive> {
  readonly kind: "known";
  readonly value: T;
  /** It came through `Math.fround`, so it is real even with no fraction. */
  readonly real?: boolean;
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
  /** A `bool`: whether a value of 0 stands for -0. Without it, none does. */
  readonly negativeZero?: Value | undefined;
  /** It is made of constants and outer values alone, so it rounds past 2^53 as a folded constant would. */
  readonly outer?: boolean | undefined;
}

/** A division of whole numbers, kept apart so that rounding it is exact. */
export interface Quotient {
  readonly kind: "quotient";
  readonly top: Whole;
  readonly bottom: Whole;
}

/** A double with no fraction, as an f32. */
export interface Speculated {
  readonly value: Value;
  /** A `bool`: the f32 is exact. */
  readonly holds: Value;
  /** Emits the double once more. */
  readonly again: () => Value;
  /** How many operations that takes, after the roundings. */
  readonly steps: number;
}

export interface Real {
  readonly kind: "real";
  readonly value: Value;
  readonly rank: Rank;
  readonly speculated?: Speculated;
  /** It is `Number` of this, so as an index it needs no real arithmetic. */
  readonly bigint?: Big;
}

export type Numeric = Known<number> | Whole | Quotient | Real;

/** A BigInt. Its bounds hold for JavaScript's value, of any size. */
export interface Big extends Bounds {
  readonly kind: "bigint";
  /** The low 64 bits, as a `b64`. */
  readonly bits: Value;
  /** A `bool`, which means nothing after an overflow. */
  readonly negative: Value;
  /** A `bool`: the value, or one that it was made from, lies outside -2^63 to 2^64 - 1. */
  readonly overflow: Value;
}

export type BigIntVal = Known<bigint> | Big;

/** A variable or a field. */
export interface Slot {
  /** The same in each reading of the kernel. */
  readonly key: string;
  readonly born: number;
  value: Val;
  /** It has been given a number that is not whole. */
  fractional: boolean;
  /** It has been written since it was initialised. */
  written?: boolean;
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
  /** Undefined for a plain object or array. */
  readonly prototype?: Struct | undefined;
  /** Gives its own properties, if it is the prototype or the properties of an outer or built-in function. */
  readonly lookUp?: ((cx: Context, name: string) => Val | undefined) | undefined;
}

/** The origin of objects that a kernel cannot change. */
export const FROZEN = "frozen";
export const FROZEN_ORIGINS: ReadonlySet<string> = new Set([FROZEN]);

/** One dimension of a view, in `i64`. A stride counts elements of the array, and may be 0 or negative. */
export interface Axis {
  readonly length: Value;
  readonly stride: Value;
  /** The parameter whose value at the launch is the length, for messages. */
  readonly lengthParam?: number;
  /** The length that `subarray` was asked for, which is the length unless the array's ends cut it short. */
  readonly asked?: Value | undefined;
}

/** Element `[p][q]` of a view is element `offset + p * axes[0].stride + q * axes[1].stride` of its array. */
export interface View {
  readonly offset: Value;
  readonly axes: readonly Axis[];
}

/** A typed array, or a view of one. A view has the key of its array. */
export interface Memory {
  readonly kind: "memory";
  readonly key: string;
  readonly array: ArrayRef;
  /** Stores clamp, as those of a `Uint8ClampedArray`. */
  readonly clamped: boolean;
  /** Of its elements. */
  readonly rank: Rank;
  /** For an outer array, which a kernel cannot change. */
  readonly table?: {
    readonly length: number;
    /** Its own, where `array` has another. */
    readonly type?: ElementType;
    /** It is an `Array` in JavaScript. */
    readonly isPlain?: boolean;
    /** For constant BigInts, of which `array` has the low words. */
    readonly bigInts?: { readonly type: "i64" | "u64"; readonly highWords: ArrayRef };
  };
  /** The buffer in which its elements really lie, where several arrays share one. */
  readonly words?: LocalArray;
  readonly view?: View;
  /** For an array of structs, which `view` counts. `views` has its memory as an array of each field's type. */
  readonly structs?: { readonly layout: StructLayout; readonly views: Readonly<Partial<Record<ElementType, Memory>>> };
}

/** An element of an array of structs, or a struct within one. */
export interface Reference {
  readonly kind: "reference";
  readonly array: Memory;
  /** An `i64`, which has been checked. */
  readonly index: Value;
  readonly layout: StructLayout;
  /** In bytes, within the element. */
  readonly offset: number;
  /** The fields that lead to it, each in quotes. */
  readonly path: string;
}

export interface Closure {
  readonly kind: "closure";
  readonly key: string;
  readonly node: FunctionNode;
  readonly scope: Scope;
  /** Its `prototype`, and whatever was assigned to it. A method or an arrow that the kernel makes has none. */
  properties?: Struct;
}

export interface Class {
  readonly kind: "class";
  readonly key: string;
  readonly node: ClassNode;
  /** That of its body. */
  readonly scope: Scope;
  /** Its `prototype` and its static members. */
  readonly properties: Struct;
  readonly parent: Val | undefined;
}

/** A getter and a setter. It is held only by a field, and never is the value of an expression. */
export interface Accessor {
  readonly kind: "accessor";
  readonly key: string;
  readonly get?: Closure | undefined;
  readonly set?: Closure | undefined;
}

/** A function or namespace that the compiler provides. */
export interface Builtin {
  readonly kind: "builtin";
  readonly key: string;
  /** `self` is the object of a method call. */
  readonly call?: (cx: Context, args: readonly Val[], self?: Val) => Val;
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
  /** The key of a loop, if unrolling that would make it usable. */
  readonly unroll?: string | undefined;
}

export type Val =
  | Known
  | Bool
  | Whole
  | Quotient
  | Real
  | Big
  | Struct
  | Memory
  | Reference
  | Closure
  | Class
  | Accessor
  | Builtin
  | Union
  | Text
  | Unusable;

/** An integer, exact up to 2^53. */
export const WHOLE = 0;
/** JavaScript's own f64, for what is computed from whole numbers and literals. `precision` may find that f32 will do. */
export const DOUBLE = 1;
/** Of the kernel's real type: real data, the result of a `Math` function, and whatever has met those. */
export const REAL = 2;
/** It has met a constant that needs f64, and so stays f64 even beside real data. */
export const EXTENDED = 3;
/** Where numbers meet, the highest rank wins. */
export type Rank = typeof WHOLE | typeof DOUBLE | typeof REAL | typeof EXTENDED;

export function known<T extends Primitive>(value: T): Known<T> {
  return { kind: "known", value };
}

export const UNDEFINED = known(undefined);

/** A hole in an array, or what a field holds on the paths where it has not been added. It is read as undefined. */
export const ABSENT: Known = { kind: "known", value: undefined };

export function bool(value: Value): Val {
  return value.kind === "constant" ? known(value.value !== 0) : { kind: "bool", value };
}

export function real(value: Value, rank: Rank = REAL): Real {
  return { kind: "real", value, rank };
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

export function isBigInt(val: Val): val is BigIntVal {
  return val.kind === "bigint" || (val.kind === "known" && typeof val.value === "bigint");
}

/** It is a BigInt, or may be one. */
export function holdsBigInt(val: Val): boolean {
  return val.kind === "union" ? val.options.some(isBigInt) : isBigInt(val);
}

export function isBoolean(val: Val): boolean {
  return val.kind === "bool" || (val.kind === "known" && typeof val.value === "boolean");
}

export function isNullish(val: Val): boolean {
  return val.kind === "known" && (val.value === undefined || val.value === null);
}

export function isArray(val: Val): boolean {
  return val.kind === "memory" || (val.kind === "struct" && val.tuple);
}

export function isCallable(val: Val): boolean {
  if (val.kind === "builtin") return val.call !== undefined || val.construct !== undefined;
  return val.kind === "closure" || val.kind === "class";
}

/** Whether it is no primitive. It must not be a union. */
export function isObject(val: Val): boolean {
  return !isNumeric(val) && !isBigInt(val) && !isBoolean(val) && !isString(val) && val.kind !== "known";
}

export function rankOfConstant(value: number): Rank {
  if (Number.isInteger(value) && Math.abs(value) <= MAX_WHOLE) return WHOLE;
  return needsF64(value) ? EXTENDED : DOUBLE;
}

/** What is not a number counts as whole, since it widens nothing. */
export function rankOf(val: Val): Rank {
  if (val.kind === "union") return highestRank(val.options);
  if (isKnownNumber(val)) return Math.max(rankOfConstant(val.value), val.real ? REAL : WHOLE) as Rank;
  return val.kind === "real" ? val.rank : val.kind === "quotient" ? DOUBLE : WHOLE;
}

export function highestRank(vals: readonly Val[], least: Rank = WHOLE): Rank {
  return vals.reduce((rank, val) => Math.max(rank, rankOf(val)) as Rank, least);
}

/** For messages. */
export function describe(val: Val): string {
  if (isNumeric(val)) return "a number";
  if (isBigInt(val)) return "a BigInt";
  if (isBoolean(val)) return "a boolean";
  if (isString(val)) return "a string";
  switch (val.kind) {
    case "known":
      return val.why ? `undefined (${val.why})` : String(val.value);
    case "struct":
      return val.tuple ? "an array" : "an object";
    case "memory":
      return `the array \`${val.array.name}\``;
    case "reference":
      return `a struct in \`${val.array.array.name}\``;
    case "builtin":
      return `\`${val.key}\``;
    case "class":
      return "a class";
    case "union":
      return val.options.map(describe).join(" or ");
    default:
      return "a function";
  }
}
