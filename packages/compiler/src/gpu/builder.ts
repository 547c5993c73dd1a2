import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { threadNumber } from "../ir/teams.ts";
import type { ArrayRef, Body, Scope, Statement, StatementOf, Temp, Type, Value } from "../ir/types.ts";
import { arraysIn, contains, rewrite } from "../ir/walk.ts";
import type { ImplicitArray, ImplicitScalar } from "./abi.ts";
import type { TeamIR } from "./target.ts";

/**
 * `stopped` is for a target that does not poll: a copy of the error word that can be read without an atomic. `halted`
 * and `vote` are single words of team memory.
 */
type ArrayName = ImplicitArray | "stopped" | "halted" | "vote";

function word(value: Value | number): Value {
  return typeof value === "number" ? constant("u32", value) : value;
}

/** Rewrites a kernel, giving it each implicit parameter when that is first used. */
export class KernelBuilder extends Builder {
  readonly #ir: TeamIR;
  readonly #params: TeamIR["params"][number][];
  readonly #arrays: Map<string, ArrayRef>;

  constructor(ir: TeamIR) {
    super(ir.nextId);
    this.#ir = ir;
    this.#params = [...ir.params];
    this.#arrays = new Map(ir.arrays.filter(({ implicit }) => implicit).map((array) => [array.name, array]));
  }

  /** The kernel with another body. */
  finish(body: Body = this.list): TeamIR {
    return { ...this.#ir, params: this.#params, body, arrays: arraysIn(body), nextId: this.nextId };
  }

  /** The kernel with each statement of a kind replaced by what `rule` emits. It stays if that is nothing. */
  expand<Kind extends Statement["kind"]>(kind: Kind, rule: (statement: StatementOf<Kind>) => void): TeamIR {
    if (!contains(this.#ir.body, (statement) => statement.kind === kind)) return this.#ir;
    const body = rewrite(this.#ir.body, (statement) => {
      if (statement.kind !== kind) return [statement];
      this.at = statement.at;
      const replacement = this.collect(() => rule(statement as StatementOf<Kind>));
      return replacement.length > 0 ? replacement : [statement];
    });
    return this.finish(body);
  }

  scalar(name: ImplicitScalar, type: Type = "u32"): Temp {
    return this.input({ what: "scalar", param: this.#param(name, false) }, type);
  }

  array(name: ArrayName): ArrayRef {
    if (this.#arrays.has(name)) return this.#arrays.get(name)!;
    const base = { id: this.id(), name, element: "u32", implicit: true } as const;
    const param = name === "halted" || name === "vote" ? undefined : this.#param(name, true);
    const array: ArrayRef =
      param === undefined
        ? { ...base, space: "team", length: 1 }
        : { ...base, space: "global", param, group: param, readOnly: false };
    this.#arrays.set(name, array);
    return array;
  }

  read(name: ArrayName, index: number, scope?: Scope): Temp {
    return this.result("u32", { kind: "load", array: this.array(name), args: [word(index)], scope });
  }

  write(name: ArrayName, index: Value | number, value: Value | number, scope?: Scope): void {
    this.emit({ kind: "store", array: this.array(name), args: [word(index), word(value)], results: [], scope });
  }

  exchange(name: ArrayName, index: number, value: Value | number): Temp {
    return this.atomic("exchange", this.array(name), word(index), word(value));
  }

  setWord(name: "halted" | "vote", condition: Value): void {
    this.write(name, 0, this.select(condition, word(1), 0));
  }

  /** It is a barrier too, and the next compiler knows the answer to be uniform. */
  isSet(name: "halted" | "vote"): Value {
    return this.op("ne", this.result("u32", { kind: "uniformLoad", array: this.array(name), args: [word(0)] }), 0);
  }

  /** Emits a statement that has one result. */
  result(type: Type, statement: Partial<Statement>): Temp {
    const result = this.temp(type);
    this.emit({ args: [], at: this.at, ...statement, results: [result] } as Statement);
    return result;
  }

  inFirstThread(build: () => void): void {
    this.if(this.op("eq", threadNumber(this, this.#ir.threads), 0), build);
  }

  unlikely(condition: Value, build: () => void): void {
    this.emit({ kind: "if", args: [condition], results: [], yes: this.collect(build), no: [], unlikely: true });
  }

  halt(): void {
    this.emit({ kind: "halt", args: [], results: [] });
  }

  #param(name: string, array: boolean): number {
    const known = this.#params.findIndex((param) => param.implicit && param.name === name);
    return known >= 0 ? known : this.#params.push({ name, array, type: "u32", implicit: true }) - 1;
  }
}
