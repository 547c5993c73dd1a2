import type { GlobalArray, Input, KernelIR, Statement, Temp, Type, Value, Variable } from "@offload-ts/compiler/ir";
import { atomicReadTest } from "../gpu/waiting.ts";
import { type Access, Arrays, operationOf } from "./arrays.ts";
import type { Steps } from "./control.ts";
import { conversion, operation } from "./operators.ts";
import { LOG_LINE, MAX_LOG_LINES, type Slot } from "./signature.ts";
import { bitcast, operand, typeName, wordOf } from "./values.ts";

/** A load from it tells whether any thread has faulted. */
export const FAULT_CLAIM: GlobalArray = {
  ...{ id: -1, name: "", element: "u32", space: "global" },
  ...{ param: -1, group: -1, readOnly: false },
};

export interface Surroundings {
  /** The launch may be dispatched in parts. */
  readonly inParts: boolean;
  /** These barriers are made by the test for a fault. */
  readonly stops: ReadonlySet<Statement>;
  /** A barrier must order accesses to global arrays too. */
  readonly ordersGlobals: boolean;
  readonly subgroups: boolean;
  readonly logLineWords: number;
}

/** Writes the statements that are not control flow, and keeps track of what they need declared. */
export class Statements implements Steps {
  readonly arrays: Arrays;
  readonly variables = new Map<number, Variable>();
  /** By the name of their member of the parameter block. */
  readonly slots = new Map<string, Slot>([["zero", { what: "zero" }]]);
  hasVoted = false;
  readonly #surroundings: Surroundings;
  readonly #params: KernelIR["params"];
  readonly #isRead: (atomic: Statement) => boolean;

  constructor(ir: KernelIR, surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.arrays = new Arrays(ir.body);
    this.#params = ir.params;
    this.#isRead = atomicReadTest(ir);
  }

  /** The expression for a word of the parameter block. */
  slot(slot: Slot): string {
    const name = "param" in slot ? `${slot.what}${slot.param}` : slot.what;
    this.slots.set(name, slot);
    return `params.${name}`;
  }

  vote(condition: string): [string[], string] {
    this.hasVoted = true;
    return [[`if (local == 0u) { vote = u32(${condition}); }`], "(workgroupUniformLoad(&vote) != 0u)"];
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
        return this.#access(statement);
      case "fault":
        this.slot({ what: "tag" });
        return [`fail(${statement.site}u, ${statement.args.map(wordOf).join(", ")});`];
      case "log":
        return this.#log(statement.site, statement.args);
      case "barrier": {
        const { ordersGlobals, stops } = this.#surroundings;
        return [
          ...(ordersGlobals ? ["storageBarrier();"] : []),
          ...(stops.has(statement) ? [] : ["workgroupBarrier();"]),
        ];
      }
      case "contribute": {
        this.slot({ what: "partials" });
        const team = "(team.z * teams.y + team.y) * teams.x + team.x, teams.x * teams.y * teams.z";
        const subgroup = this.#surroundings.subgroups ? ", subgroup, subgroups" : "";
        return [`reduce${statement.reduction}(${operand(statement.args[0])}, local, ${team}${subgroup});`];
      }
      default:
        throw new TypeError(`WGSL has no ${statement.kind} statement`);
    }
  }

  #variable(variable: Variable): string {
    this.variables.set(variable.id, variable);
    return `v${variable.id}`;
  }

  #compute({ op, args, results: [result] }: Statement & { kind: "compute" }): string[] {
    const last = args.at(-1)!;
    const operands = args.map((arg, at) => (invitesFolding(op, args, at) ? `opaque(${operand(arg)})` : operand(arg)));
    const lines: string[] = [];
    // WGSL refuses a constant expression that overflows or divides by zero, even in a branch that never runs.
    if (last.kind === "constant" && (args.every(({ kind }) => kind === "constant") || isRefused(op, last.value))) {
      lines.push(`let k${result.id} = ${operands.pop()};`);
      operands.push(`k${result.id}`);
    }
    const exact = op === "div" && last.kind === "constant" && last.type === "f32" && hasExactInverse(last.value);
    const text = exact ? operands.join(" / ") : operation(op, last.type, operands, result.type);
    return [...lines, define(result, text)];
  }

  #input(input: Input, type: Type): string {
    if (!("axis" in input)) return this.#param(input.what, input.param, type);
    const name = { thread: "thread", team: "team", extent: "teams" }[input.what as "thread" | "team" | "extent"];
    let text = `${name}.${"xyz"[input.axis]}`;
    if (this.#surroundings.inParts && text === "team.x") text += ` + ${this.slot({ what: "firstTeam" })}`;
    if (this.#surroundings.inParts && text === "teams.x") text = this.slot({ what: "teams" });
    return conversion(text, "u32", type);
  }

  #param(what: "scalar" | "length", param: number, type: Type): string {
    const word = this.slot({ what, param });
    if (what === "length" ? type === "i64" : type === "f64")
      return `vec2u(${word}, ${this.slot({ what: `${what}High`, param })})`;
    const declared = what === "length" ? "u32" : (this.#params[param]!.type as Type);
    if (declared === "bool") return conversion(word, "u32", type);
    return conversion(bitcast(word, "u32", declared), declared, type);
  }

  #access(statement: Access): string[] {
    const { array, args, results } = statement;
    const [result] = results as readonly Temp[];
    if (array === FAULT_CLAIM) return [define(result!, "atomicLoad(&status.claim)")];
    if (array.space === "global") this.slot({ what: "offset", param: array.param });
    const kind = operationOf(statement, this.#isRead(statement));
    const values = args.slice(1).map(operand);
    const cell = this.arrays.cell(array, wordOf(args[0]));
    if (cell !== undefined) return [result === undefined ? `${cell} = ${values[0]};` : define(result, cell)];
    const operands = [wordOf(args[0]), ...(kind === "store4" ? [`vec4(${values.join(", ")})`] : values)];
    const call = `${this.arrays.use(array, kind)}(${operands.join(", ")})`;
    if (result === undefined || kind === "tally") return [`${call};`];
    if (kind !== "load4") return [define(result, call)];
    return [`let run${result.id} = ${call};`, ...results.map((each, at) => define(each, `run${result.id}[${at}]`))];
  }

  #log(site: number, values: readonly Value[]): string[] {
    const put = (position: number, word: string): string => `  status.reports[at + ${position}u] = ${word};`;
    return [
      "{",
      "  let line = atomicAdd(&status.lines, 1u);",
      `  let at = ${this.slot({ what: "log" })} + line * ${this.#surroundings.logLineWords}u;`,
      `  if (line < ${MAX_LOG_LINES}u) {`,
      ...[
        put(LOG_LINE.mark, `${site + 1}u`),
        put(LOG_LINE.count, `${values.length}u`),
        ...values.map((value, at) => put(LOG_LINE.values + at, wordOf(value))),
      ].map((line) => `  ${line}`),
      "  }",
      "}",
    ];
  }
}

function define(result: Temp, text: string): string {
  return `let t${result.id}: ${typeName(result.type)} = ${text};`;
}

/**
 * Drivers take `x * 0`, `x + 0`, `x - x` and `x / x` for what they are with ordinary numbers, and replace a known divisor
 * by its rounded reciprocal.
 */
function invitesFolding(op: string, args: readonly Value[], at: number): boolean {
  const arg = args[at]!;
  if (arg.type !== "f32" || !["add", "sub", "mul", "div", "mulAdd"].includes(op)) return false;
  if (arg.kind === "constant")
    return Object.is(arg.value, 0) || (op === "div" && at === 1 && !hasExactInverse(arg.value));
  return (op === "sub" || op === "div") && at === 1 && operand(arg) === operand(args[0]!);
}

function isRefused(op: string, right: number): boolean {
  if (op === "div" || op === "rem") return right === 0;
  return (op === "shl" || op === "shr") && (right < 0 || right > 31);
}

function hasExactInverse(value: number): boolean {
  const exponent = Math.log2(Math.abs(value));
  return Math.abs(exponent) < 126 && 2 ** Math.round(exponent) === Math.abs(value);
}
