/**
 * Reductions over records: "argmin", "argmax" and `{ identity, combine }`. Together their numbers are the fields of one
 * record. After the body comes a loop that stands for all the combining, so that analyses find what a field may hold:
 *
 *     total = given
 *     loop { left = total; right = total; contribute left; total = combine(left, right) }
 *
 * `field` statements mark those values, and `combineInPasses` makes real code of the pieces between them.
 */
import { constant } from "../ir/fold.ts";
import type { StatementOf, Type, Value, Variable } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import type { ArgOperator, Combiner, Identity, Output } from "../reductions.ts";
import { call } from "./calls.ts";
import type { Context } from "./context.ts";
import { completes, settle } from "./flow.ts";
import { numeric, toReal, toWhole, truth, whole } from "./numbers.ts";
import { getField, newStruct } from "./objects.ts";
import { dereference } from "./references.ts";
import { bool, describe, isBoolean, type Rank, rankOf, rankOfConstant, real, type Val, WHOLE } from "./values.ts";

type Path = NonNullable<Output["path"]>;

/** One number or boolean of the record. */
class Field {
  readonly path: Path;
  readonly identity: Value;
  /** What the work item gives. */
  readonly given: Variable;
  readonly #cx: Context;
  readonly #key: string;
  /** Undefined for a boolean. */
  readonly #rank: Rank | undefined;

  constructor(cx: Context, name: string | undefined, path: Path, identity: number | boolean) {
    [this.#cx, this.path, this.#key] = [cx, path, JSON.stringify([name, path])];
    const rank =
      typeof identity === "boolean" ? undefined : (cx.state.fieldRanks.get(this.#key) ?? rankOfConstant(identity));
    const type: Type = rank === undefined ? "bool" : rank === WHOLE ? "i64" : cx.typeOf(rank);
    this.#rank = rank;
    this.identity = constant(type, Number(identity));
    this.given = cx.b.variable(type);
    cx.b.set(this.given, this.identity);
  }

  valOf(value: Value): Val {
    if (this.#rank === undefined) return bool(value);
    return this.#rank === WHOLE ? whole(this.#cx, value) : real(value, this.#rank);
  }

  /** A number of a higher rank than the field's makes the kernel be read again, with that rank. */
  valueOf(val: Val, owner: string): Value {
    const cx: Context = this.#cx;
    if (this.#rank === undefined) {
      if (isBoolean(val)) return truth(cx, val);
      cx.fail(`${owner} gives ${describe(val)} where the identity has a boolean. Compare it, or use \`Boolean\`.`);
    }
    const number = numeric(cx, val);
    if (rankOf(number) <= this.#rank)
      return this.#rank === WHOLE ? toWhole(cx, number).value : toReal(cx, number, cx.typeOf(this.#rank));
    const { fieldRanks } = cx.state;
    fieldRanks.set(this.#key, Math.max(rankOf(number), fieldRanks.get(this.#key) ?? WHOLE) as Rank);
    cx.stale = true;
    return this.identity;
  }
}

/** Lists have a value for each field. */
export interface RecordReduction {
  readonly fields: readonly Field[];
  /** But for their names. */
  readonly outputs: readonly Output[];
  readonly isOrdered: boolean;
  give(val: Val, item: Value): Value[];
  combine(left: readonly Value[], right: readonly Value[]): Value[];
  /** Gives the launch's total to the outputs, of which `first` is the first. */
  finish(total: readonly Value[], first: number): void;
}

function textOf(identity: number | boolean): string {
  return Object.is(identity, -0) ? "-0" : String(Number(identity));
}

/** An index of -1 stands for no work item, so the value needs no infinity and may stay whole. */
export function argReduction(cx: Context, name: string | undefined, operator: ArgOperator): RecordReduction {
  const { b } = cx;
  const [value, index] = [new Field(cx, name, ["value"], 0), new Field(cx, name, ["index"], -1)];
  const op = operator === "argmin" ? "min" : "max";
  const isNumber = (x: Value): Value => b.op("eq", x, x);
  const beats = (x: Value, y: Value): Value => {
    const isBetter = op === "min" ? b.op("lt", x, y) : b.op("lt", y, x);
    return x.type === "i64" ? isBetter : b.op("or", isBetter, b.op("and", b.op("ne", x, x), isNumber(y)));
  };
  return {
    fields: [value, index],
    outputs: [
      { path: value.path, op, type: value.identity.type as Output["type"] },
      { path: index.path, op: "max", type: "i64", empty: "-1" },
    ],
    isOrdered: false,
    give: (val, item) => [value.valueOf(val, "The body"), item],
    combine(left, right) {
      const [[x, i], [y, j]] = [left, right] as [[Value, Value], [Value, Value]];
      const wins = b.op("or", beats(y, x), b.op("and", b.op("lt", j, i), b.op("not", beats(x, y))));
      const takes = b.op("or", b.op("lt", i, 0), b.op("and", b.op("le", 0, j), wins));
      return [b.select(takes, y, x), b.select(takes, j, i)];
    },
    finish([x, i], first) {
      b.if(b.op("le", 0, i!), () => b.contribute(first, x!));
      b.contribute(first + 1, i!);
    },
  };
}

function entriesOf(identity: object): [string | number, Identity][] {
  return Array.isArray(identity) ? [...identity.entries()] : Object.entries(identity);
}

function leavesOf(identity: Identity, path: Path = []): [Path, number | boolean][] {
  if (typeof identity !== "object") return [[path, identity]];
  return entriesOf(identity).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** The parts of a value, which must have the identity's shape. */
function flatten(cx: Context, identity: Identity, given: Val, owner: string): Val[] {
  if (typeof identity !== "object") return [given];
  const [val, entries, isTuple] = [dereference(cx, settle(cx, given)), entriesOf(identity), Array.isArray(identity)];
  const show = (keys: readonly unknown[], tuple: boolean): string =>
    tuple ? `an array of ${keys.length}` : `{ ${keys.join(", ")} }`;
  const keys = entries.map(([key]) => String(key));
  if (val.kind !== "struct" || val.fields.size !== keys.length || !keys.every((key) => val.fields.has(key))) {
    const found = val.kind === "struct" ? show([...val.fields.keys()], val.tuple) : describe(val);
    cx.fail(`${owner} gives ${found} where the identity has ${show(keys, isTuple)}. Give it the identity's shape.`);
  }
  return entries.flatMap(([key, inner]) => flatten(cx, inner, getField(cx, val, String(key)), owner));
}

/** The inverse of `flatten`. It takes the parts off the list. */
function rebuild(cx: Context, identity: Identity, parts: Val[]): Val {
  if (typeof identity !== "object") return parts.shift()!;
  const fields = entriesOf(identity).map(([key, inner]) => [String(key), rebuild(cx, inner, parts)] as const);
  return newStruct(cx, Array.isArray(identity), fields);
}

export function customReduction(
  cx: Context,
  name: string | undefined,
  { identity }: Combiner,
  fn: Val,
): RecordReduction {
  const { b } = cx;
  const leaves = leavesOf(identity);
  const fields = leaves.map(([path, leaf]) => new Field(cx, name, path, leaf));
  const valuesOf = (val: Val, owner: string): Value[] =>
    flatten(cx, identity, val, owner).map((part, at) => fields[at]!.valueOf(part, owner));
  const valOf = (values: readonly Value[]): Val =>
    rebuild(
      cx,
      identity,
      values.map((value, at) => fields[at]!.valOf(value)),
    );
  // The total is contributed once, so any operator that keeps a lone value's bits will do.
  const outputs = leaves.map(([path, leaf], at): Output => {
    const { type } = fields[at]!.identity;
    const empty = textOf(leaf);
    if (type === "bool") return { path, empty, op: "or", type: "i32", boolean: true };
    return { path, empty, op: "min", type: type as Output["type"] };
  });
  return {
    fields,
    outputs,
    isOrdered: true,
    give: (val) => valuesOf(val, "The body"),
    combine: (left, right) => valuesOf(call(cx, fn, "combine", [valOf(left), valOf(right)]), "`combine`"),
    finish(total, first) {
      for (const [at, value] of total.entries())
        b.contribute(first + at, value.type === "bool" ? b.select(value, constant("i32", 1), 0) : value);
    },
  };
}

type Marker = Pick<StatementOf<"field">, "role" | "field" | "ordered" | "optional">;

function mark({ b }: Context, marker: Marker, type: Type, ...args: Value[]): Value {
  const result = b.temp(type);
  b.emit({ kind: "field", ...marker, args, results: [result], at: b.at });
  return result;
}

/** The work item's number in the launch. */
export function itemNumber(cx: Context): Value {
  return mark(cx, { role: "item", field: 0 }, "i64");
}

/** Emits the loop, for each reduction and the position of its first output. It is `optional` for an item to give one. */
export function emitCombining(cx: Context, reductions: ReadonlyMap<RecordReduction, number>, optional: boolean): void {
  const { b } = cx;
  const fields = [...reductions.keys()].flatMap((reduction) => reduction.fields);
  const totals = fields.map(({ given }, field) => {
    const total = b.variable(given.type);
    b.set(total, mark(cx, { role: "given", field }, given.type, b.get(given)));
    return total;
  });
  const partOf = ({ fields: own }: RecordReduction, values: readonly Value[]): Value[] =>
    own.map((field) => values[fields.indexOf(field)]!);
  const ordered = [...reductions.keys()].some(({ isOrdered }) => isOrdered);

  function trip(): void {
    const held = totals.map((total) => b.get(total));
    const operand = (role: "left" | "right"): Value[] =>
      fields.map(({ identity }, field) =>
        mark(cx, { role, field, ordered, optional }, identity.type, held[field]!, identity),
      );
    const left = operand("left");
    for (const [reduction, first] of reductions) reduction.finish(partOf(reduction, left), first);
    const right = operand("right");
    const combined = [...reductions.keys()].flatMap((each) => each.combine(partOf(each, left), partOf(each, right)));
    if (contains(b.list, ({ kind }) => kind === "random"))
      cx.fail("`combine` calls `Math.random`, so it is not associative. Draw the numbers in the body.");
    const results = combined.map((value, field) => mark(cx, { role: "combined", field }, value.type, value));
    for (const [field, result] of results.entries()) b.set(totals[field]!, result);
  }
  b.loop(() => completes(cx, trip));
}
