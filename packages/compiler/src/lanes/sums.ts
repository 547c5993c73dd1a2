/** Indices as sums of multiples, which shows when two of them are a constant apart, however they were spelt. */
import type { Body, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { isInteger } from "./shapes.ts";

/** It holds for the low 32 bits, which are all that an index has where there are vectors. */
export interface Sum {
  /** Each temp's factor, by its id. */
  readonly terms: ReadonlyMap<number, number>;
  readonly constant: number;
}

const MAX_TERMS = 12;

function scaled({ terms, constant }: Sum, factor: number): Sum {
  const products = [...terms].map(([id, own]) => [id, Math.imul(own, factor)] as const);
  return { terms: new Map(products), constant: Math.imul(constant, factor) };
}

function added(x: Sum, y: Sum): Sum {
  const terms = new Map(x.terms);
  for (const [id, factor] of y.terms) {
    const sum = ((terms.get(id) ?? 0) + factor) | 0;
    if (sum === 0) terms.delete(id);
    else terms.set(id, sum);
  }
  return { terms, constant: (x.constant + y.constant) | 0 };
}

/** Equal for sums that differ only in their constants. */
export function keyOfTerms({ terms }: Sum): string {
  return `${[...terms].sort(([a], [b]) => a - b)}`;
}

export class Sums {
  private readonly definitions = new Map<number, Statement>();
  private readonly known = new Map<number, Sum>();

  constructor(body: Body) {
    const inputs = new Map<string, Sum>();
    walk(body, (statement) => {
      for (const { id } of statement.results) this.definitions.set(id, statement);
      if (statement.kind !== "input") return;
      // Copies of one input are one term.
      const [key, [result]] = [JSON.stringify(statement.input), statement.results];
      if (!inputs.has(key)) inputs.set(key, this.of(result));
      this.known.set(result.id, inputs.get(key)!);
    });
  }

  definitionOf(value: Value): Statement | undefined {
    return value.kind === "temp" ? this.definitions.get(value.id) : undefined;
  }

  of(value: Value): Sum {
    if (value.kind === "constant") return { terms: new Map(), constant: value.value | 0 };
    if (!this.known.has(value.id)) {
      const sum = this.expanded(value);
      this.known.set(
        value.id,
        sum && sum.terms.size <= MAX_TERMS ? sum : { terms: new Map([[value.id, 1]]), constant: 0 },
      );
    }
    return this.known.get(value.id)!;
  }

  private expanded(value: Value): Sum | undefined {
    const definition = this.definitionOf(value);
    if (definition?.kind !== "compute" || !definition.args.every(({ type }) => isInteger(type))) return undefined;
    const [x, y] = definition.args as [Value, Value];
    switch (definition.op) {
      case "convert":
        return this.of(x);
      case "add":
        return added(this.of(x), this.of(y));
      case "sub":
        return added(this.of(x), scaled(this.of(y), -1));
      case "mul":
        if (x.kind === "constant") return scaled(this.of(y), x.value);
        return y.kind === "constant" ? scaled(this.of(x), y.value) : undefined;
      case "shl":
        return y.kind === "constant" && y.value >= 0 && y.value < 32 ? scaled(this.of(x), 2 ** y.value) : undefined;
      default:
        return undefined;
    }
  }
}
