import type { Builder } from "../ir/builder.ts";
import type { Body, Input, Statement, Temp, Value, Variable } from "../ir/types.ts";
import { mapArgs, mapBodies } from "../ir/walk.ts";

/** The value that stands for an input in the new kernel; undefined keeps the input. */
export type Inputs = (input: Input) => Value | undefined;

/** Emits copies of statements for one work item, with fresh ids. */
export class Copier {
  readonly #builder: Builder;
  readonly #inputs: Inputs;
  readonly #values = new Map<number, Value>();
  readonly #variables = new Map<number, Variable>();
  readonly #labels = new Map<number, number>();

  constructor(builder: Builder, inputs: Inputs) {
    this.#builder = builder;
    this.#inputs = inputs;
  }

  value(value: Value): Value {
    return value.kind === "temp" ? this.#values.get(value.id)! : value;
  }

  bind(temp: Temp, value: Value): void {
    this.#values.set(temp.id, value);
  }

  variable({ id, type }: Variable): Variable {
    if (!this.#variables.has(id)) this.#variables.set(id, this.#builder.variable(type));
    return this.#variables.get(id)!;
  }

  label(label: number): number {
    return this.#labels.get(label)!;
  }

  /** Each copy of a block or loop has a label of its own. */
  bindLabel(label: number, copy: number): void {
    this.#labels.set(label, copy);
  }

  body(body: Body): void {
    for (const statement of body) this.statement(statement);
  }

  statement(statement: Statement): void {
    const builder = this.#builder;
    const replacement = statement.kind === "input" ? this.#inputs(statement.input) : undefined;
    if (replacement !== undefined) {
      const [result] = statement.results as readonly [Temp];
      this.bind(result, builder.convert(replacement, result.type));
      return;
    }

    if ("body" in statement) this.bindLabel(statement.label, builder.id());
    const copy = mapBodies(
      mapArgs(statement, (value) => this.value(value)),
      (inner) => builder.collect(() => this.body(inner)),
    );
    const results = statement.results.map((result) => {
      const fresh = builder.temp(result.type);
      this.bind(result, fresh);
      return fresh;
    });
    builder.emit({
      ...copy,
      results,
      ...("variable" in statement && { variable: this.variable(statement.variable) }),
      ...("label" in statement && { label: this.label(statement.label) }),
    } as Statement);
  }
}
