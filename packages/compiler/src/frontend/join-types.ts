/**
 * The lattice of types at joins. A join type says what several values have in common, and which IR values carry the rest:
 * objects cross by scalar replacement, and functions and arrays by defunctionalisation, as a tag that selects one.
 */
import { constant, FALSE } from "../ir/fold.ts";
import type { Constant, Type, Value } from "../ir/types.ts";
import { flattenBig, rebuildBig, typesOfBig } from "./bigint-arithmetic.ts";
import { type Bounds, hullOf, isWithin, widened } from "./bigint-bounds.ts";
import { toBig } from "./bigints.ts";
import type { Context } from "./context.ts";
import { negativeZeroOf } from "./integer-arithmetic.ts";
import { toReal, toWhole, truth } from "./numbers.ts";
import { newStruct } from "./objects.ts";
import {
  ABSENT,
  type BigIntVal,
  bool,
  DOUBLE,
  FROZEN_ORIGINS,
  isBigInt,
  isBoolean,
  isNumeric,
  type Memory,
  type Numeric,
  type Rank,
  type Reference,
  rankOf,
  real,
  type Slot,
  type Struct,
  unusable,
  type Val,
  WHOLE,
} from "./values.ts";
import { valuesOfView, viewFrom } from "./views.ts";

/** Values with one tag can share IR values. */
type Form = { readonly tag: string } & (
  | { readonly kind: "bool" }
  /** A whole number that may be -0 takes a second IR value. */
  | { readonly kind: "number"; readonly rank: Rank; readonly signedZero: boolean }
  | { readonly kind: "bigint"; readonly bounds: Bounds }
  | {
      readonly kind: "struct";
      readonly tuple: boolean;
      readonly fields: ReadonlyMap<string, JoinType>;
      readonly origins: ReadonlySet<string>;
      readonly prototype: Struct | undefined;
    }
  /** Of one array. Each of the numbers that describe it is a constant, or else takes an IR value. */
  | { readonly kind: "view"; readonly of: Memory; readonly constants: readonly (Constant | undefined)[] }
  /** To one place in the elements of one array. Its index takes an IR value. */
  | { readonly kind: "reference"; readonly to: Reference }
  /** Told apart by identity alone. */
  | { readonly kind: "fixed"; readonly val: Val }
);

/** Several forms make a union. */
export type JoinType = readonly Form[];

/** What a slot holds on the path in question. */
export type Reader = (slot: Slot) => Val;

export const CURRENT: Reader = (slot) => slot.value;

const MAX_STRUCT_DEPTH = 16;
/** A constant object with more fields than this is passed by identity, not copied. */
const MAX_COPIED_FIELDS = 16;

function fixed(val: Val): JoinType {
  if (val === ABSENT) return [{ kind: "fixed", tag: "absent", val }];
  const name = "key" in val ? val.key : val.kind === "known" ? `${typeof val.value} ${val.value}` : "";
  return [{ kind: "fixed", tag: `${val.kind} ${name}`, val }];
}

function isUnusable(type: JoinType): boolean {
  return type[0]!.kind === "fixed" && type[0]!.val.kind === "unusable";
}

function structTag(struct: Struct): string {
  return JSON.stringify([struct.tuple, struct.prototype?.key, ...[...struct.fields.keys()].sort()]);
}

function viewTag({ key, view }: Memory): string {
  return `view ${view!.axes.length} ${key}`;
}

function referenceTag({ array, path }: Reference): string {
  return `reference ${array.key} ${path}`;
}

function isCopied(struct: Struct): boolean {
  return struct.origins !== FROZEN_ORIGINS || (struct.fields.size <= MAX_COPIED_FIELDS && !struct.lookUp);
}

function numberType(rank: Rank, signedZero = false): JoinType {
  return [{ kind: "number", tag: "number", rank, signedZero }];
}

/** `rename` gives the name under which an origin is known after the join. */
export function joinTypeOf(
  cx: Context,
  val: Val,
  read: Reader,
  rename = (origin: string): string => origin,
  depth = 0,
): JoinType {
  if (isBoolean(val)) return [{ kind: "bool", tag: "bool" }];
  if (isNumeric(val)) return numberType(rankOf(val), negativeZeroOf(val) !== undefined);
  if (isBigInt(val)) {
    const bounds = widened(val.kind === "known" ? { lo: val.value, hi: val.value } : val);
    return [{ kind: "bigint", tag: "bigint", bounds }];
  }
  if (val.kind === "union")
    return val.options.map((option) => joinTypeOf(cx, option, read, rename, depth)).reduce(leastUpperBound);
  if (val.kind === "text")
    return fixed(unusable("A string with values in it cannot pass out of a branch or around a loop."));
  if (val.kind === "reference") return [{ kind: "reference", tag: referenceTag(val), to: val }];
  if (val.kind === "memory" && val.view) {
    const constants = valuesOfView(val.view).map((value) => (value.kind === "constant" ? value : undefined));
    return [{ kind: "view", tag: viewTag(val), of: val, constants }];
  }
  if (val.kind !== "struct" || !isCopied(val)) return fixed(val);
  if (depth > MAX_STRUCT_DEPTH) {
    cx.refuse(
      `Objects are nested deeper than the limit of ${MAX_STRUCT_DEPTH}: a kernel cannot build a linked structure.`,
    );
  }
  cx.spend(val.fields.size);
  cx.spendSteps(val.origins.size);
  const fields = new Map(
    [...val.fields].map(([name, slot]) => [name, joinTypeOf(cx, read(slot), read, rename, depth + 1)]),
  );
  const { tuple, prototype } = val;
  return [
    { kind: "struct", tag: structTag(val), tuple, prototype, fields, origins: new Set([...val.origins].map(rename)) },
  ];
}

function joinForms(a: Form, b: Form): Form {
  if (a.kind === "number" && b.kind === "number")
    return b.rank > a.rank || (a.rank === WHOLE && b.signedZero && !a.signedZero) ? b : a;
  if (a.kind === "bigint" && b.kind === "bigint")
    return isWithin(b.bounds, a.bounds) ? a : { ...a, bounds: hullOf(a.bounds, b.bounds) };
  if (a.kind === "view" && b.kind === "view") {
    const constants = a.constants.map((own, at) => (own?.value === b.constants[at]?.value ? own : undefined));
    return constants.every((own, at) => own === a.constants[at]) ? a : { ...a, constants };
  }
  if (a.kind !== "struct" || b.kind !== "struct") return a;
  const fields = new Map([...a.fields].map(([name, type]) => [name, leastUpperBound(type, b.fields.get(name)!)]));
  const origins = new Set([...a.origins, ...b.origins]);
  const same = origins.size === a.origins.size && [...fields].every(([name, type]) => type === a.fields.get(name));
  return same ? a : { ...a, fields, origins };
}

/** Gives `a` itself if it already covers `b`. */
export function leastUpperBound(a: JoinType, b: JoinType): JoinType {
  if (isUnusable(a)) return a;
  if (isUnusable(b)) return b;
  const forms = [...a];
  for (const form of b) {
    const at = forms.findIndex(({ tag }) => tag === form.tag);
    if (at < 0) forms.push(form);
    else forms[at] = joinForms(forms[at]!, form);
  }
  return forms.every((form, at) => form === a[at]) ? a : forms;
}

/** The type with its number no longer whole; itself if it is so already. */
export function withFractions(type: JoinType): JoinType {
  return type.some(({ kind }) => kind === "number") ? leastUpperBound(type, numberType(DOUBLE)) : type;
}

function selectorOf(type: JoinType, form: number): Value[] {
  return type.length === 1 ? [] : [constant(type.length === 2 ? "bool" : "i32", form)];
}

/** Whether a union's selector picks this option. */
export function picks(cx: Context, selector: Value, option: number): Value {
  if (selector.type !== "bool") return cx.b.op("eq", selector, option);
  return option === 1 ? selector : cx.b.op("not", selector);
}

function typesOfForm(cx: Context, form: Form): Type[] {
  if (form.kind === "struct") return [...form.fields.values()].flatMap((type) => typesOf(cx, type));
  if (form.kind === "number")
    return form.rank !== WHOLE ? [cx.typeOf(form.rank)] : form.signedZero ? ["i64", "bool"] : ["i64"];
  if (form.kind === "bigint") return typesOfBig(form.bounds);
  if (form.kind === "reference") return ["i64"];
  if (form.kind === "view") return form.constants.flatMap((own) => (own ? [] : ["i64" as const]));
  return form.kind === "bool" ? ["bool"] : [];
}

export function typesOf(cx: Context, type: JoinType): Type[] {
  return [...selectorOf(type, 0).map(({ type }) => type), ...type.flatMap((form) => typesOfForm(cx, form))];
}

function flattenNumber(cx: Context, val: Numeric, { rank, signedZero }: Form & { kind: "number" }): Value[] {
  if (rank !== WHOLE) return [toReal(cx, val, cx.typeOf(rank))];
  const { value } = toWhole(cx, val);
  return signedZero ? [value, negativeZeroOf(val) ?? FALSE] : [value];
}

function tagOf(val: Val): string {
  if (isBoolean(val)) return "bool";
  if (isNumeric(val)) return "number";
  if (isBigInt(val)) return "bigint";
  if (val.kind === "reference") return referenceTag(val);
  if (val.kind === "memory" && val.view) return viewTag(val);
  return val.kind === "struct" && isCopied(val) ? structTag(val) : fixed(val)[0]!.tag;
}

export function columnsOf(rows: readonly Value[][]): Value[][] {
  return rows[0]!.map((_, column) => rows.map((row) => row[column]!));
}

/** Chooses the candidate whose condition holds, else the first. Each condition is worked out once. */
export function selecting(cx: Context, condition: (at: number) => Value): (candidates: readonly Value[]) => Value {
  const conditions: Value[] = [];
  return (candidates) =>
    candidates.reduce((rest, own, at) => {
      conditions[at] ??= condition(at);
      return cx.b.select(conditions[at], own, rest);
    });
}

/** The IR values for `val`, in the order of `typesOf`. The type must cover it. */
export function flatten(cx: Context, val: Val, type: JoinType, read: Reader): Value[] {
  if (isUnusable(type)) return [];
  if (val.kind === "union") {
    const rows = val.options.map((option) => flatten(cx, option, type, read));
    return columnsOf(rows).map(selecting(cx, (at) => picks(cx, val.selector, at)));
  }
  const tag = tagOf(val);
  const values = type.flatMap((form): Value[] => {
    if (form.tag !== tag) return typesOfForm(cx, form).map((type) => constant(type, 0));
    if (form.kind === "bool") return [truth(cx, val)];
    if (form.kind === "number") return flattenNumber(cx, val as Numeric, form);
    if (form.kind === "bigint") return flattenBig(toBig(cx, val as BigIntVal), form.bounds);
    if (form.kind === "fixed") return [];
    if (form.kind === "reference") return [(val as Reference).index];
    if (form.kind === "view") return valuesOfView((val as Memory).view!).filter((_, at) => !form.constants[at]);
    return [...form.fields].flatMap(([name, field]) =>
      flatten(cx, read((val as Struct).fields.get(name)!), field, read),
    );
  });
  const chosen = type.findIndex((form) => form.tag === tag);
  return [...selectorOf(type, chosen), ...values];
}

/** A loop's types come from an earlier reading, so their arrays and functions are looked up again. */
function current(cx: Context, val: Val): Val {
  if (!("key" in val) || val.kind === "builtin") return val;
  const why =
    "A typed array, a function or a class that is made inside a loop cannot be kept for its next round. Make it before the loop.";
  return (
    cx.identities.get(val.key) ?? cx.state.lasting.get(val.key) ?? { ...unusable(why), unroll: cx.open.at(-1)?.loop }
  );
}

/** The value after the join. `next` gives its IR values in the order of `typesOf`. */
export function rebuild(cx: Context, type: JoinType, next: () => Value): Val {
  const selector = type.length > 1 ? next() : undefined;
  const options = type.map((form): Val => {
    if (form.kind === "bool") return bool(next());
    if (form.kind === "bigint") return rebuildBig(cx, form.bounds, next);
    if (form.kind === "fixed") return current(cx, form.val);
    if (form.kind === "reference") return { ...form.to, array: current(cx, form.to.array) as Memory, index: next() };
    if (form.kind === "view") {
      const [array, view] = [current(cx, form.of), viewFrom(form.constants.map((own) => own ?? next()))];
      return array.kind === "memory" ? { ...array, view } : array;
    }
    if (form.kind === "struct") {
      const fields = [...form.fields].map(([name, field]): [string, Val] => [name, rebuild(cx, field, next)]);
      const prototype =
        form.prototype?.origins === FROZEN_ORIGINS ? form.prototype : form.prototype && current(cx, form.prototype);
      if (prototype && prototype.kind !== "struct") return prototype;
      return newStruct(cx, form.tuple, fields, form.origins, prototype);
    }
    if (form.rank !== WHOLE) return real(next(), form.rank);
    return { kind: "whole", value: next(), negativeZero: form.signedZero ? next() : undefined };
  });
  if (!selector) return options[0]!;
  if (selector.kind === "constant") return options[selector.value]!;
  return options.find(({ kind }) => kind === "unusable") ?? { kind: "union", selector, options };
}
