import type { Builder } from "./builder.ts";
import { sameValue } from "./fold.ts";
import type { Body, Input, Statement, StatementOf, Temp, Type, Value, Variable } from "./types.ts";
import { leaves, mapArgs, mapBodies } from "./walk.ts";

/** What a copy has in place of the original's. By default it has the same inputs, and shares all variables. */
export interface Substitution {
  input?(input: Input, type: Type): Value | undefined;
  /** Whether the copy has a variable of its own for this one. */
  renames?(variable: Variable): boolean;
  /** What is copied in place of a statement. */
  adapt?(statement: Statement): Statement;
}

/**
 * Emits copies of statements with fresh ids, folding what has become constant. Temps and labels from outside the copied
 * code stay as they are, unless they are bound.
 */
export class Cloner {
  readonly #builder: Builder;
  readonly #substitution: Substitution;
  readonly #values = new Map<number, Value>();
  readonly #pinned = new Set<number>();
  readonly #variables = new Map<number, Variable>();
  readonly #labels = new Map<number, number>();

  constructor(builder: Builder, substitution: Substitution = {}) {
    this.#builder = builder;
    this.#substitution = substitution;
  }

  value(value: Value): Value {
    return (value.kind === "temp" && this.#values.get(value.id)) || value;
  }

  bind(temp: Temp, value: Value): this {
    this.#values.set(temp.id, value);
    return this;
  }

  /** Binds a temp of the copied code, and leaves out the statement that defines it. */
  assume(temp: Temp, value: Value): this {
    this.#pinned.add(temp.id);
    return this.bind(temp, value);
  }

  bindLabel(label: number, copy: number): this {
    this.#labels.set(label, copy);
    return this;
  }

  /** `held` is what variables hold, as far as the straight run of statements so far shows. */
  body(body: Body, held = new Map<number, Value>()): void {
    for (const statement of body) {
      if (leaves(this.#builder.list)) return;
      this.statement(statement, held);
    }
  }

  statement(original: Statement, held = new Map<number, Value>()): void {
    const builder = this.#builder;
    const [result] = original.results;
    if (result && this.#pinned.has(result.id)) return;
    const statement = mapArgs(this.#substitution.adapt?.(original) ?? original, (arg) => this.value(arg));
    builder.at = statement.at;
    const known = this.#folded(statement, held);
    if (known) {
      this.bind(result!, known);
    } else if (statement.kind === "if" && statement.args[0].kind === "constant") {
      this.body(statement.args[0].value ? statement.yes : statement.no, held);
    } else if (statement.kind === "if") {
      this.#branch(statement, held);
    } else {
      builder.emit(this.#renamed(statement));
      if (statement.kind === "set") held.set(statement.variable.id, statement.args[0]);
      else if ("body" in statement) held.clear();
    }
  }

  #branch({ args: [condition], yes, no }: StatementOf<"if">, held: Map<number, Value>): void {
    const [afterYes, afterNo] = [new Map<number, Value>(), new Map<number, Value>()];
    this.#builder.if(
      condition,
      () => this.body(yes, afterYes),
      () => this.body(no, afterNo),
    );
    held.clear();
    for (const [id, value] of afterYes) if (afterNo.has(id) && sameValue(value, afterNo.get(id)!)) held.set(id, value);
  }

  #folded(statement: Statement, held: ReadonlyMap<number, Value>): Value | undefined {
    const builder = this.#builder;
    if (statement.kind === "compute") return builder.compute(statement.op, statement.results[0].type, statement.args);
    if (statement.kind === "get") return held.get(statement.variable.id);
    if (statement.kind !== "input") return undefined;
    const { type } = statement.results[0];
    const given = this.#substitution.input?.(statement.input, type);
    return given && builder.convert(given, type);
  }

  #renamed(statement: Statement): Statement {
    const builder = this.#builder;
    const results = statement.results.map((result) => {
      const fresh = builder.temp(result.type);
      this.bind(result, fresh);
      return fresh;
    });
    if ("body" in statement) this.bindLabel(statement.label, builder.id());
    return {
      ...mapBodies(statement, (inner) => builder.collect(() => this.body(inner))),
      results,
      ...("variable" in statement && { variable: this.#variable(statement.variable) }),
      ...("label" in statement && { label: this.#labels.get(statement.label) ?? statement.label }),
    } as Statement;
  }

  #variable(variable: Variable): Variable {
    if (!this.#substitution.renames?.(variable)) return variable;
    if (!this.#variables.has(variable.id)) this.#variables.set(variable.id, this.#builder.variable(variable.type));
    return this.#variables.get(variable.id)!;
  }
}
