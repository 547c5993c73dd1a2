import { typeOfElement } from "./builder.ts";
import { isComparison, isReal } from "./operators.ts";
import { print } from "./print.ts";
import type { Body, KernelIR, Operator, Statement, Type } from "./types.ts";
import { bodiesOf } from "./walk.ts";

const REAL_ONLY: readonly Operator[] = ["sqrt", "floor", "ceil", "trunc", "nearest", "fence", "mulAdd"];
const INTEGER_ONLY: readonly Operator[] = ["rem", "shl", "shr", "clz", "mulHigh"];
const LOGICAL: readonly Operator[] = ["and", "or", "xor", "not"];

function isInteger(type: Type | undefined): boolean {
  return type === "i32" || type === "u32" || type === "i64";
}

function operatorFits(op: Operator, args: readonly Type[], result: Type): boolean {
  const first = args[0]!;
  if (op === "select") return first === "bool" && args[1] === result && args[2] === result;
  if (op === "convert") return first !== "bool" && result !== "bool";
  if (op === "toInt32") return isReal(first) && result === "i32";
  if (op === "bitcast") return isReal(first) !== isReal(result) && first.slice(1) === result.slice(1);
  if (args.some((type) => type !== first) || result !== (isComparison(op) ? "bool" : first)) return false;
  if (LOGICAL.includes(op)) return !isReal(first);
  if (REAL_ONLY.includes(op)) return isReal(first);
  return INTEGER_ONLY.includes(op) ? isInteger(first) : first !== "bool";
}

function typesFit(statement: Statement, ir: KernelIR): boolean {
  const args = statement.args.map((arg) => arg.type);
  const results = statement.results.map((result) => result.type);
  const all = (types: readonly Type[], wanted: Type | undefined): boolean => types.every((type) => type === wanted);
  switch (statement.kind) {
    case "compute":
      return operatorFits(statement.op, args, results[0]!);
    case "math":
      return isReal(results[0]!) && all(args, results[0]);
    case "get":
    case "set":
      return all([...args, ...results], statement.variable.type);
    case "load":
    case "store":
    case "atomic":
      return isInteger(args[0]) && all([...args.slice(1), ...results], typeOfElement(statement.array.element));
    case "if":
      return all(args, "bool");
    case "fault":
    case "log":
      return all(args, "u32");
    case "contribute":
      return all(args, ir.reductions[statement.reduction]?.type);
    default:
      return true;
  }
}

/** Throws if the IR breaks a rule of its types or scopes. For tests of passes. */
export function verify(ir: KernelIR): void {
  const defined = new Set<number>();
  const visible = new Map<number, Type | "label">();
  const arrays = new Set(ir.arrays.map((array) => array.id));

  function fail(problem: string, statement: Statement): never {
    const shown = print({ ...ir, arrays: [], reductions: [], body: [statement] }).split("\n")[1];
    throw new Error(`Bad IR, ${problem}: ${shown}\n${print(ir)}`);
  }

  function define(id: number, type: Type | "label", statement: Statement): void {
    if (defined.has(id) || id >= ir.nextId) fail(`id ${id} is not fresh`, statement);
    defined.add(id);
    visible.set(id, type);
  }

  function check(body: Body): void {
    for (const statement of body) {
      for (const arg of statement.args) {
        if (arg.kind === "temp" && visible.get(arg.id) !== arg.type) fail(`%${arg.id} is not in scope`, statement);
      }
      if (!typesFit(statement, ir)) fail("wrong types", statement);
      if ("array" in statement && !arrays.has(statement.array.id)) fail("an unlisted array", statement);
      if (statement.kind === "exit" && visible.get(statement.label) !== "label") fail("no such label", statement);
      if (["exit", "fault"].includes(statement.kind) && statement !== body.at(-1)) fail("not last", statement);
      if ("body" in statement) define(statement.label, "label", statement);
      bodiesOf(statement).forEach(check);
      if ("body" in statement) visible.delete(statement.label);
      for (const result of statement.results) define(result.id, result.type, statement);
    }
    for (const statement of body) for (const result of statement.results) visible.delete(result.id);
  }

  check(ir.body);
}
