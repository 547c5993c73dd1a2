import { OPERATORS } from "./operators.ts";
import { print, typeName } from "./print.ts";
import { isInteger, isReal, machineType, typeOfElement } from "./scalar-types.ts";
import { bodiesOf, type Node } from "./tree.ts";
import type { KernelIR, Statement, Type } from "./types.ts";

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
    case "uniformLoad":
    case "atomic": {
      const { element, implicit } = statement.array;
      const type = statement.kind === "atomic" && implicit && args[1] === "i64" ? "i64" : typeOfElement(element);
      return isInteger(args[0]!) && all([...args.slice(1), ...results].map(machineType), type);
    }
    case "shuffle":
    case "collective":
      return args[0] === results[0] && all(args.slice(1), "u32") && ir.threads !== undefined;
    case "copyAsync":
      return args.slice(0, 2).every(isInteger) && args[2] === "bool";
    case "loadMatrices":
      return isInteger(args[0]!) && results.length === 4 && all(results, "u32");
    case "multiplyMatrices":
      return args.length === 10 && all(args.slice(0, 6), "u32") && all([...args.slice(6), ...results], "f32");
    case "if":
      return all(args, "bool");
    case "for": {
      const step = statement.args[2];
      return isInteger(results[0]!) && all(args, results[0]) && (step.kind === "temp" || step.value !== 0);
    }
    case "fault":
    case "log":
    case "arrivals":
    case "clock":
      return all([...args, ...results], "u32");
    case "contribute":
      // Wide IR does not list its reductions yet.
      return ir.reductions.length === 0 || all(args, ir.reductions[statement.reduction]?.type);
    default:
      return true;
  }
}

/** A kernel in either IR. */
interface Code<S> {
  readonly body: readonly S[];
  readonly arrays: readonly { readonly id: number }[];
  readonly nextId: number;
}

/** Throws if code breaks a rule of scope, or if a statement is not `wellTyped`. */
export function verifyCode<S extends Node<S>, C extends Code<S>>(
  code: C,
  wellTyped: (statement: S) => boolean,
  print: (code: C) => string,
): void {
  const defined = new Set<number>();
  const visible = new Map<number, string>();
  const arrays = new Set(code.arrays.map((array) => array.id));

  function fail(problem: string, statement: S): never {
    const shown = print({ ...code, arrays: [], reductions: [], body: [statement] }).split("\n")[1];
    throw new Error(`Bad IR, ${problem}: ${shown}\n${print(code)}`);
  }

  function define(id: number, type: string, statement: S): void {
    if (defined.has(id) || id >= code.nextId) fail(`id ${id} is not fresh`, statement);
    defined.add(id);
    visible.set(id, type);
  }

  function check(body: readonly S[]): void {
    for (const statement of body) {
      const { kind, args, results, array, label } = statement;
      for (const arg of args) {
        if (arg.kind === "temp" && visible.get(arg.id) !== typeName(arg)) fail(`%${arg.id} is not in scope`, statement);
      }
      if (!wellTyped(statement)) fail("wrong types", statement);
      if (array && array.id >= 0 && !arrays.has(array.id)) fail("an unlisted array", statement);
      if (kind === "exit" && visible.get(label!) !== "label") fail("no such label", statement);
      if (["exit", "fault", "halt"].includes(kind) && statement !== body.at(-1)) fail("not last", statement);
      if (statement.body) define(label!, "label", statement);
      for (const result of results) define(result.id, typeName(result), statement);
      bodiesOf(statement).forEach(check);
      if (statement.body) for (const id of [label!, ...results.map(({ id }) => id)]) visible.delete(id);
    }
    for (const statement of body) for (const result of statement.results) visible.delete(result.id);
  }

  check(code.body);
}

/** Throws if the IR breaks a rule of its types or scopes. */
export function verify(ir: KernelIR): void {
  verifyCode(ir, (statement: Statement) => typesFit(statement, ir), print);
}
