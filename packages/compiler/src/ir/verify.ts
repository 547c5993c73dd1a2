import { terminates } from "./effects.ts";
import { OPERATORS } from "./operators.ts";
import { print } from "./print.ts";
import { isInteger, isReal, typeOfElement } from "./scalar-types.ts";
import type { Body, KernelIR, Statement, Type } from "./types.ts";
import { bodiesOf } from "./walk.ts";

function typesFit(statement: Statement, ir: KernelIR): boolean {
  const args = statement.args.map((arg) => arg.type);
  const results = statement.results.map((result) => result.type);
  const all = (types: readonly Type[], wanted: Type | undefined): boolean => types.every((type) => type === wanted);
  switch (statement.kind) {
    case "compute":
      return OPERATORS[statement.op].signature(args, results[0]!);
    case "math":
      return isReal(results[0]!) && all(args, results[0]);
    case "get":
    case "set":
      return all([...args, ...results], statement.variable.type);
    case "load":
    case "store":
    case "atomic":
      return isInteger(args[0]!) && all([...args.slice(1), ...results], typeOfElement(statement.array.element));
    case "shuffle":
      return all(args, results[0]) && ir.threads !== undefined;
    case "if":
      return all(args, "bool");
    case "for": {
      const step = statement.args[2];
      return isInteger(results[0]!) && all(args, results[0]) && (step.kind === "temp" || step.value !== 0);
    }
    case "fault":
    case "log":
      return all(args, "u32");
    case "contribute":
      // Wide IR does not list its reductions yet.
      return ir.reductions.length === 0 || all(args, ir.reductions[statement.reduction]?.type);
    default:
      return true;
  }
}

/** Throws if the IR breaks a rule of its types or scopes. */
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
      if ("array" in statement && statement.array.id >= 0 && !arrays.has(statement.array.id))
        fail("an unlisted array", statement);
      if (statement.kind === "exit" && visible.get(statement.label) !== "label") fail("no such label", statement);
      if (terminates(statement) && statement !== body.at(-1)) fail("not last", statement);
      if ("body" in statement) define(statement.label, "label", statement);
      for (const result of statement.results) define(result.id, result.type, statement);
      bodiesOf(statement).forEach(check);
      if ("body" in statement)
        for (const id of [statement.label, ...statement.results.map(({ id }) => id)]) visible.delete(id);
    }
    for (const statement of body) for (const result of statement.results) visible.delete(result.id);
  }

  check(ir.body);
}
