import { writes } from "../ir/effects.ts";
import type { Body, Statement, Value } from "../ir/types.ts";
import { bodiesOf, walk } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";

/** Def-use chains, and the place of each statement. */
export class Uses {
  readonly #users = new MultiMap<number, Statement>();
  readonly #definitions = new MultiMap<number, Statement>();
  readonly #places = new Map<Statement, { position: number; writesBefore: number }>();
  readonly #parents = new Map<Statement, Statement>();
  readonly #writes: Statement[] = [];

  constructor(body: Body) {
    walk(body, (statement) => {
      this.#places.set(statement, { position: this.#places.size, writesBefore: this.#writes.length });
      if (writes(statement)) this.#writes.push(statement);
      for (const arg of statement.args) if (arg.kind === "temp") this.#users.add(arg.id, statement);
      for (const { id } of statement.results) this.#definitions.add(id, statement);
      if ("variable" in statement)
        (statement.kind === "get" ? this.#users : this.#definitions).add(statement.variable.id, statement);
      for (const inner of bodiesOf(statement).flat()) this.#parents.set(inner, statement);
    });
  }

  usersOf(statement: Statement): readonly Statement[] {
    return this.#users.get(statement.kind === "set" ? statement.variable.id : (statement.results[0]?.id ?? -1)) ?? [];
  }

  /** The statement that gives a temp, or those that set a variable. */
  definitionsOf(value: Value | { readonly id: number }): readonly Statement[] {
    return ("id" in value && this.#definitions.get(value.id)) || [];
  }

  /** In the order of the text. */
  positionOf(statement: Statement): number {
    return this.#places.get(statement)!.position;
  }

  /** From the start of one statement to the start of a later one. */
  writesBetween(first: Statement, last: Statement): readonly Statement[] {
    return this.#writes.slice(this.#places.get(first)!.writesBefore, this.#places.get(last)!.writesBefore);
  }

  /** Whether the second comes later, and not in the other side of a branch. */
  mayPrecede(first: Statement, second: Statement): boolean {
    const [from, to] = [this.pathTo(first), this.pathTo(second)];
    const depth = from.findIndex((each, at) => each !== to[at]);
    const sides = depth > 0 ? bodiesOf(from[depth - 1]!) : [];
    const areApart = sides.some((side) => side.includes(from[depth]!) !== side.includes(to[depth]!));
    return !areApart && this.positionOf(first) < this.positionOf(second);
  }

  /** The statements around one, from the outermost, and then itself. */
  pathTo(statement: Statement): Statement[] {
    const parent = this.#parents.get(statement);
    return parent ? [...this.pathTo(parent), statement] : [statement];
  }
}
