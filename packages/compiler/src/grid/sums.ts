/** Sees 32-bit integers as sums of multiples, which shows that `(i + 1) + n` lies next to `n + i`. */
import { type Body, type KernelIR, PITCH_MULTIPLE, type Statement, type Value } from "../ir/types.ts";
import { mapBodies, walk } from "../ir/walk.ts";

/** Modulo 2^32. */
export interface Sum {
  /** Temps by id, in order, each with its weight. */
  readonly terms: readonly (readonly [id: number, weight: number])[];
  readonly offset: number;
  /** Equal for sums that differ only in their offsets. */
  readonly key: string;
}

const MAX_TERMS = 6;
/** Larger factors are of no use. */
const MAX_FACTOR = 16;

export function isWord({ type }: Value): boolean {
  return type === "i32" || type === "u32";
}

function sumOf(terms: Sum["terms"], offset: number): Sum {
  return { terms, offset: offset | 0, key: terms.join(" ") };
}

function scaled({ terms, offset }: Sum, by: number): Sum {
  const products = terms.map(([id, weight]) => [id, Math.imul(weight, by)] as const);
  return sumOf(
    products.filter(([, weight]) => weight !== 0),
    Math.imul(offset, by),
  );
}

function added(a: Sum, b: Sum): Sum {
  if (b.terms.length === 0) return { ...a, offset: (a.offset + b.offset) | 0 };
  const weights = new Map(a.terms);
  for (const [id, weight] of b.terms) weights.set(id, ((weights.get(id) ?? 0) + weight) | 0);
  const terms = [...weights].filter(([, weight]) => weight !== 0).sort(([left], [right]) => left - right);
  return sumOf(terms, a.offset + b.offset);
}

/** The largest power of two that divides a number. */
function lowestBit(value: number): number {
  return (value | MAX_FACTOR) & -(value | MAX_FACTOR);
}

export class Sums {
  readonly #sums = new Map<number, Sum>();
  /** For a temp that is no sum, a power of two that divides it. */
  readonly #factors = new Map<number, number>();

  constructor({ body, multiples = [] }: Pick<KernelIR, "body" | "multiples">) {
    walk(body, (statement) => {
      const [result] = statement.results;
      if (result === undefined || !isWord(result)) return;
      if (statement.kind === "input" && statement.input.what === "scalar") {
        if (multiples.includes(statement.input.param)) this.#factors.set(result.id, PITCH_MULTIPLE);
      } else if (statement.kind === "compute" && statement.args.every(isWord)) {
        this.#learn(statement);
      }
    });
  }

  of(value: Value): Sum {
    if (value.kind === "constant") return sumOf([], value.value);
    return this.#sums.get(value.id) ?? sumOf([[value.id, 1]], 0);
  }

  /** A power of two that divides the sum without its offset. */
  factorOf({ terms }: Sum): number {
    return Math.min(MAX_FACTOR, ...terms.map(([id, weight]) => lowestBit(weight) * (this.#factors.get(id) ?? 1)));
  }

  #learn({ op, args, results: [{ id }] }: Statement & { kind: "compute" }): void {
    const [a, b] = args.map((arg) => this.of(arg)) as [Sum, Sum];
    const factor = (sum: Sum): number => Math.min(this.factorOf(sum), lowestBit(sum.offset));
    let sum: Sum | undefined;
    if (op === "convert") sum = a;
    else if (op === "add") sum = added(a, b);
    else if (op === "sub") sum = added(a, scaled(b, -1));
    else if (op === "mul" && b.terms.length === 0) sum = scaled(a, b.offset);
    else if (op === "mul" && a.terms.length === 0) sum = scaled(b, a.offset);
    else if (op === "shl" && b.terms.length === 0 && b.offset >>> 0 < 32) sum = scaled(a, 1 << b.offset);
    else if (op === "mul") this.#factors.set(id, Math.min(MAX_FACTOR, factor(a) * factor(b)));
    else if (op === "and") this.#factors.set(id, Math.max(factor(a), factor(b)));
    if (sum !== undefined && sum.terms.length <= MAX_TERMS) this.#sums.set(id, sum);
  }
}

/** Computes each sum once, however it is spelt, so that `simplify` can share what neighbouring items make of it. */
export function shareSums(ir: KernelIR): KernelIR {
  const sums = new Sums(ir);
  const available = new Map<string, Value>();

  function visit(list: Body): Body {
    const own: string[] = [];
    const shared = list.map((statement): Statement => {
      const [result] = statement.results;
      if (result === undefined || !isWord(result)) return mapBodies(statement, visit);
      const { key, offset } = sums.of(result);
      const name = `${key} ${offset}`;
      const earlier = available.get(name);
      if (earlier !== undefined && statement.kind === "compute")
        return { ...statement, op: "convert", args: [earlier] };
      available.set(name, result);
      own.push(name);
      return statement;
    });
    for (const name of own) available.delete(name);
    return shared;
  }

  return { ...ir, body: visit(ir.body) };
}
