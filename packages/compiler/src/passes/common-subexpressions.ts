/** Common subexpression elimination by scoped value numbering, with constant folding and propagation in the same walk. */

import { Affine } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { constant, FALSE, fold, keyOfValue, sameValue, TRUE } from "../ir/fold.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isReal, isWord } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf, Temp, Value } from "../ir/types.ts";
import { leaves, mapArgs, mapBodies, walk } from "../ir/walk.ts";

type Compute = StatementOf<"compute">;

/** Equal for statements that always give equal results; undefined for those that must run. */
function keyOf(statement: Statement): string | undefined {
  if (statement.results.length !== 1) return undefined;
  const args = statement.args.map(keyOfValue);
  const { type } = statement.results[0]!;
  switch (statement.kind) {
    case "compute":
      return `${statement.op} ${type} ${OPERATORS[statement.op].commutative ? args.sort() : args}`;
    case "math":
      return `${statement.fn} ${args}`;
    case "input":
      return `${statement.input.what} ${"axis" in statement.input ? statement.input.axis : statement.input.param} ${type}`;
    case "load": {
      const { array } = statement;
      return array.space === "constant" || (array.space === "global" && array.readOnly)
        ? `@${array.id} ${args}`
        : undefined;
    }
    default:
      return undefined;
  }
}

/** Variables that only ever get one constant. */
function constantVariables(body: Body): Map<number, Value | undefined> {
  const values = new Map<number, Value | undefined>();
  walk(body, (statement) => {
    if (statement.kind !== "set") return;
    const [{ id }, [value]] = [statement.variable, statement.args];
    const earlier = values.has(id) ? values.get(id) : value;
    values.set(id, value.kind === "constant" && earlier && sameValue(earlier, value) ? value : undefined);
  });
  return values;
}

function powerOfTwo(value: Value | undefined): number | undefined {
  if (value?.kind !== "constant" || !(value.value > 0)) return undefined;
  const exponent = Math.round(Math.log2(value.value));
  return 2 ** exponent === value.value && Math.abs(exponent) < 100 ? exponent : undefined;
}

/** Strength reduction and peepholes: a cheaper operation with the same result. */
function peephole(statement: Compute, definitions: ReadonlyMap<number, Compute>): Pick<Compute, "op" | "args"> | Value {
  const { op, args } = statement;
  const [a, b, c] = args as [Value, Value, Value];
  const { type } = statement.results[0];
  const inner = a.kind === "temp" ? definitions.get(a.id) : undefined;
  const exponent = powerOfTwo(b);
  if (exponent !== undefined) {
    if (op === "div" && isReal(type)) return { op: "mul", args: [a, constant(type, 2 ** -exponent)] };
    if (op === "div" && type === "u32") return { op: "shr", args: [a, constant(type, exponent)] };
    if (op === "rem" && type === "u32") return { op: "and", args: [a, constant(type, 2 ** exponent - 1)] };
  }
  if (op === "not" && inner?.op === "not") return inner.args[0]!;
  if (op === "convert" && inner?.op === "convert") {
    const source = inner.args[0]!;
    const keepsLowBits = ![source.type, a.type].some(isReal) && isWord(type);
    if (keepsLowBits || (source.type === "f32" && a.type === "f64")) return { op, args: [source] };
  }
  if (op === "select" && type === "bool") {
    if (c.kind === "constant" && !c.value) return { op: "and", args: [a, b] };
    if (b.kind === "constant" && b.value) return { op: "or", args: [a, c] };
    if (b.kind === "constant" && c.kind === "constant") return { op: "not", args: [a] };
  }
  if (op === "select" && inner?.op === "not") return { op, args: [inner.args[0]!, c, b] };
  return statement;
}

export function eliminateCommonSubexpressions(ir: KernelIR): KernelIR {
  const builder = new Builder(ir.nextId);
  const constants = constantVariables(ir.body);
  const definitions = new Map<number, Compute>();
  const replaced = new Map<number, Value>();
  /** Results by key, and what is known of conditions, here. `undo` lists them in order, to forget a list's own. */
  const available = new Map<string, Value>();
  const undo: string[] = [];

  function remember(key: string, value: Value): void {
    if (available.has(key)) return;
    available.set(key, value);
    undo.push(key);
  }

  function resolve(value: Value): Value {
    const current = (value.kind === "temp" && replaced.get(value.id)) || value;
    return (current.type === "bool" && available.get(keyOfValue(current))) || current;
  }

  function nested(body: Body, held = new Map<number, Value>(), condition?: Value, truth?: Value): Statement[] {
    const mark = undo.length;
    if (condition && truth) remember(keyOfValue(condition), truth);
    const list = builder.collect(() => visit(body, held));
    for (const key of undo.splice(mark)) available.delete(key);
    return list;
  }

  function simplified(statement: Statement): Statement | Value {
    if (statement.kind === "load" && statement.array.space === "constant" && statement.results.length === 1) {
      const [index] = statement.args;
      const known = index.kind === "constant" ? statement.array.data[index.value] : undefined;
      if (known !== undefined) return constant(statement.results[0]!.type, known);
    }
    if (statement.kind !== "compute") return statement;
    const better = peephole(statement, definitions);
    if (!("op" in better)) return better;
    return (
      fold(better.op, statement.results[0].type, better.args) ??
      (better === statement ? statement : { ...statement, ...better })
    );
  }

  /** Emits the statement, or gives the value that its result is already known to have. */
  function define(original: Statement, result: Temp): Value {
    const statement = simplified(original);
    if (statement.kind === "temp" || statement.kind === "constant") return statement;
    const key = keyOf(statement);
    if (key !== undefined && available.has(key)) return available.get(key)!;
    if (key !== undefined) remember(key, result);
    if (statement.kind === "compute") definitions.set(result.id, statement);
    builder.emit(statement);
    return result;
  }

  function branch(statement: StatementOf<"if">, held: Map<number, Value>): void {
    const [condition] = statement.args;
    if (condition.kind === "constant") {
      visit(condition.value ? statement.yes : statement.no, held);
      return;
    }
    const [yes, no] = [
      nested(statement.yes, new Map(held), condition, TRUE),
      nested(statement.no, new Map(held), condition, FALSE),
    ];
    builder.emit({ ...statement, yes, no });
    if (leaves(yes) !== leaves(no)) remember(keyOfValue(condition), leaves(yes) ? FALSE : TRUE);
    held.clear();
  }

  /** `held` is what variables hold, as far as this list's own straight run of statements shows. */
  function visit(body: Body, held: Map<number, Value>): void {
    for (const original of body) {
      if (leaves(builder.list)) return;
      const statement = mapArgs(original, resolve);
      if (statement.kind === "if") {
        branch(statement, held);
      } else if ("body" in statement) {
        builder.emit({ ...statement, body: nested(statement.body) });
        held.clear();
      } else if (statement.kind === "get") {
        const known = constants.get(statement.variable.id) ?? held.get(statement.variable.id);
        if (known) replaced.set(statement.results[0].id, known);
        else builder.emit(statement);
        held.set(statement.variable.id, known ?? statement.results[0]);
      } else if (statement.kind === "bounds") {
        const key = `bounds ${statement.args.map(keyOfValue)}`;
        if (!available.has(key)) builder.emit(statement);
        remember(key, TRUE);
      } else if (statement.results.length === 1) {
        replaced.set(statement.results[0]!.id, define(statement, statement.results[0]!));
      } else {
        if (statement.kind === "set") held.set(statement.variable.id, statement.args[0]);
        builder.emit(statement);
      }
    }
  }

  return { ...ir, body: nested(ir.body) };
}

/** The same for 32-bit integers that have one affine form, however they are spelt, as the indices of unrolled code do. */
export function eliminateCommonForms<IR extends KernelIR>(ir: IR): IR {
  const affine = new Affine(ir);
  const available = new Map<string, Value>();

  function visit(list: Body): Body {
    const own: string[] = [];
    const shared = list.map((statement): Statement => {
      const [result] = statement.results;
      if (result === undefined || !isWord(result.type) || statement.kind === "for") return mapBodies(statement, visit);
      const { key, offset } = affine.of(result);
      const name = `${key} ${offset}`;
      const earlier = available.get(name);
      if (earlier !== undefined)
        return statement.kind === "compute" ? { ...statement, op: "convert", args: [earlier] } : statement;
      available.set(name, result);
      own.push(name);
      return statement;
    });
    for (const name of own) available.delete(name);
    return shared;
  }

  return { ...ir, body: visit(ir.body) };
}
