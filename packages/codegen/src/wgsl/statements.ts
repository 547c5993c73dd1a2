import type { TeamIR } from "@offload-ts/compiler/grid";
import {
  type Input,
  type Statement,
  type StatementOf,
  type Temp,
  type Type,
  usedTemps,
  type Variable,
} from "@offload-ts/compiler/ir";
import { type Access, Memory, operationOf } from "./memory.ts";
import { conversion, operation } from "./operators.ts";
import type { Slot } from "./signature.ts";
import { bitcast, operand, typeName, wordOf } from "./values.ts";

/** The member of the status buffer that holds an element of each implicit array. `start` gives a position in `reports`. */
const STATUS_MEMBERS: Readonly<Record<string, (index: string, start: (what: "log" | "partials") => string) => string>> =
  {
    stopped: () => "stopped",
    errorWord: () => "claim",
    logCounter: () => "lines",
    faultRecord: (index) => `record[${index}]`,
    logLines: (index, start) => `reports[${start("log")} + ${index}]`,
    partials: (index, start) => `reports[${start("partials")} + ${index}]`,
  };

/** Writes the statements that are not control flow, and keeps track of what they need declared. */
export class Statements {
  readonly memory: Memory;
  readonly variables = new Map<number, Variable>();
  /** By the name of their member of the parameter block. */
  readonly slots = new Map<string, Slot>([["zero", { what: "zero" }]]);
  readonly #params: TeamIR["params"];
  readonly #used: ReadonlySet<number>;
  readonly #inParts: boolean;

  /** With `inParts`, the launch may be dispatched in parts. */
  constructor(ir: TeamIR, inParts: boolean) {
    this.memory = new Memory(ir);
    this.#params = ir.params;
    this.#used = usedTemps(ir.body);
    this.#inParts = inParts;
  }

  /** The expression for a word of the parameter block. */
  slot(slot: Slot): string {
    const name = "param" in slot ? `${slot.what}${slot.param}` : slot.what;
    this.slots.set(name, slot);
    return `params.${name}`;
  }

  step(statement: Statement): readonly string[] {
    const [result] = statement.results;
    switch (statement.kind) {
      case "compute":
        return this.#compute(statement);
      case "math":
        return [define(result!, `${statement.fn}_double(${statement.args.map(operand).join(", ")})`)];
      case "input":
        return [define(result!, this.#input(statement.input, result!.type))];
      case "get":
        return [define(result!, this.#variable(statement.variable))];
      case "set":
        return [`${this.#variable(statement.variable)} = ${operand(statement.args[0])};`];
      case "load":
      case "store":
      case "atomic":
        return statement.array.implicit && statement.array.space === "global"
          ? this.#status(statement)
          : this.#access(statement);
      case "uniformLoad":
        return [
          define(
            result!,
            `workgroupUniformLoad(&${this.memory.cell(statement.array, wordOf(statement.args[0]), false)})`,
          ),
        ];
      case "barrier":
        return [...(statement.teamArraysOnly ? [] : ["storageBarrier();"]), "workgroupBarrier();"];
      case "shuffle": {
        const [value, source] = statement.args.map(operand);
        const call = source
          ? `shuffle(${value}, ${source}, number, is_full, width)`
          : `butterfly(${value}, ${statement.mask}u, number, is_full)`;
        return [define(result!, call)];
      }
      case "halt":
        return ["return;"];
      default:
        throw new TypeError(`WGSL has no ${statement.kind} statement`);
    }
  }

  #variable(variable: Variable): string {
    this.variables.set(variable.id, variable);
    return `v${variable.id}`;
  }

  #compute({ op, args, results: [result] }: StatementOf<"compute">): string[] {
    const last = args.at(-1)!;
    const operands = args.map(operand);
    const lines: string[] = [];
    // WGSL refuses a constant expression that overflows or divides by zero, even in a branch that never runs.
    if (last.kind === "constant" && (args.every(({ kind }) => kind === "constant") || isRefused(op, last.value))) {
      lines.push(`let k${result.id} = ${operands.pop()};`);
      operands.push(`k${result.id}`);
    }
    return [...lines, define(result, operation(op, last.type, operands, result.type))];
  }

  #input(input: Input, type: Type): string {
    if (!("axis" in input)) return this.#param(input.what, input.param, type);
    const name = { thread: "thread", team: "team", extent: "teams" }[input.what as "thread" | "team" | "extent"];
    let text = `${name}.${"xyz"[input.axis]}`;
    if (this.#inParts && text === "team.x") text += ` + ${this.slot({ what: "firstTeam" })}`;
    if (this.#inParts && text === "teams.x") text = this.slot({ what: "teams" });
    return conversion(text, "u32", type);
  }

  #param(what: "scalar" | "length", param: number, type: Type): string {
    const { implicit, name, type: own } = this.#params[param]!;
    const word = this.slot(implicit ? ({ what: name } as Slot) : { what, param });
    if (what === "length" ? type === "i64" : own.endsWith("64"))
      return `vec2u(${word}, ${this.slot({ what: `${what}High`, param })})`;
    const declared = what === "length" ? "u32" : (own as Type);
    if (declared === "bool") return conversion(word, "u32", type);
    return conversion(bitcast(word, "u32", declared), declared, type);
  }

  #access(statement: Access): string[] {
    const { array, args, results } = statement;
    const [result] = results as readonly Temp[];
    if (array.space === "global") this.slot({ what: "offset", param: array.param });
    const kind = operationOf(statement, result !== undefined && this.#used.has(result.id));
    const values = args.slice(1).map(operand);
    const cell = this.memory.cell(array, wordOf(args[0]), kind.endsWith("4"));
    const given = kind === "store4" ? [`vec4(${values.join(", ")})`] : values;
    if (cell !== undefined && result === undefined) return [`${cell} = ${given[0]};`];
    const call = cell ?? `${this.memory.use(array, kind)}(${[wordOf(args[0]), ...given].join(", ")})`;
    if (result === undefined || kind === "tally") return [`${call};`];
    if (kind !== "load4") return [define(result, call)];
    return [`let run${result.id} = ${call};`, ...results.map((each, at) => define(each, `run${result.id}[${at}]`))];
  }

  #status(statement: Access): string[] {
    const { array, args, results, scope } = statement;
    const [index, values] = [wordOf(args[0]), args.slice(1).map(operand)];
    const cell = (at: number): string =>
      `status.${STATUS_MEMBERS[array.name]!(at > 0 ? `${index} + ${at}u` : index, (what) => this.slot({ what }))}`;
    if (statement.kind === "store") return values.map((value, at) => `${cell(at)} = ${value};`);
    if (statement.kind === "load") return [define(results[0]!, scope ? `atomicLoad(&${cell(0)})` : cell(0))];
    return [define(results[0]!, `atomic${statement.op === "add" ? "Add" : "Exchange"}(&${cell(0)}, ${values[0]})`)];
  }
}

function define(result: Temp, text: string): string {
  return `let t${result.id}: ${typeName(result.type)} = ${text};`;
}

function isRefused(op: string, right: number): boolean {
  if (op === "div" || op === "rem") return right === 0;
  return (op === "shl" || op === "shr") && (right < 0 || right > 31);
}
