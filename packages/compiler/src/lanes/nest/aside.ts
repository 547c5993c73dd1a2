/** Where a work item sets its variables aside from one stage of a loop to the next. */
import { countMentions, localTo, variablesSetIn } from "../../analysis/variables.ts";
import type { Builder } from "../../ir/builder.ts";
import { TYPES } from "../../ir/scalar-types.ts";
import type { Body, LocalArray, Value, Variable } from "../../ir/types.ts";
import { fromWords, wordsOf } from "../../sites.ts";

export function wordsIn(variables: readonly Variable[]): number {
  return variables.reduce((sum, { type }) => sum + Math.ceil(TYPES[type].bits / 32), 0);
}

/** The variables that a loop of `kernel` sets, and that other code mentions. */
export function carriedBy(loop: { readonly body: Body }, kernel: Body): Variable[] {
  const isLocal = localTo(loop.body, countMentions(kernel));
  return [...variablesSetIn(loop.body).values()].filter((each) => !isLocal(each));
}

export class Aside {
  readonly #b: Builder;
  readonly #kept: readonly Variable[];
  readonly #array: LocalArray;

  /** It has room for that many `rows` of the variables. */
  constructor(b: Builder, kept: readonly Variable[], space: LocalArray["space"], rows: number) {
    [this.#b, this.#kept] = [b, kept];
    this.#array = { id: b.id(), name: "aside", space, element: "u32", length: wordsIn(kept) * rows };
  }

  save(variables: readonly Variable[], row: Value): void {
    const b = this.#b;
    for (const variable of variables)
      for (const [word, value] of wordsOf(b, b.get(variable)).entries())
        b.store(this.#array, this.#placeOf(variable, word, row), value);
  }

  restore(variables: readonly Variable[], row: Value): void {
    const b = this.#b;
    for (const variable of variables) {
      const load = (_: unknown, word: number): Value => b.load(this.#array, this.#placeOf(variable, word, row));
      b.set(variable, fromWords(b, Array.from({ length: wordsIn([variable]) }, load), variable.type));
    }
  }

  #placeOf(variable: Variable, word: number, row: Value): Value {
    const [b, kept] = [this.#b, this.#kept];
    return b.op("add", b.op("mul", row, wordsIn(kept)), wordsIn(kept.slice(0, kept.indexOf(variable))) + word);
  }
}
