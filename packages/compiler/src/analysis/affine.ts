/**
 * Affine analysis. An integer is seen as a polynomial over atoms, which are the temps that are no sum or product. So an
 * index is affine in work items and induction variables, with coefficients that may be symbolic, as `n` is in
 * `i * n + k`; and two indices are a constant apart, or not, however they were spelt.
 */
import { isInteger } from "../ir/scalar-types.ts";
import { type KernelIR, PITCH_MULTIPLE, type Statement, type StatementOf, type Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";

export interface Term {
  /** The ids of the atoms that are multiplied, in order. There is at least one. */
  readonly atoms: readonly number[];
  readonly coefficient: number;
}

export interface Form {
  /** In a fixed order, and none with a coefficient of 0. */
  readonly terms: readonly Term[];
  readonly offset: number;
  /** Equal for forms that differ only in their offsets. */
  readonly key: string;
}

/** Wide IR has exact `i64` arithmetic. After `narrow`, a form holds for the low 32 bits, which an index lies in. */
export type Arithmetic = "exact" | "modular";

const MAX_TERMS = 12;
const MAX_DEGREE = 4;
/** No access is wider than this many elements. */
const MAX_ALIGNMENT = 16;

function lowestBit(value: number): number {
  return (value | MAX_ALIGNMENT) & -(value | MAX_ALIGNMENT);
}

export class Affine {
  readonly #modular: boolean;
  readonly #forms = new Map<number, Form>();
  readonly #definitions = new Map<number, Statement>();
  /** For an atom, a power of two that divides it. */
  readonly #alignments = new Map<number, number>();

  constructor({ body, multiples = [] }: Pick<KernelIR, "body" | "multiples">, arithmetic: Arithmetic = "modular") {
    this.#modular = arithmetic === "modular";
    const inputs = new Map<string, Form>();
    walk(body, (statement) => {
      for (const { id } of statement.results) this.#definitions.set(id, statement);
      const [result] = statement.results;
      if (result === undefined || !isInteger(result.type)) return;
      if (statement.kind === "input") {
        // Copies of one input are one atom.
        const { input } = statement;
        const name = Object.values(input).join();
        if (!inputs.has(name)) inputs.set(name, this.of(result));
        this.#forms.set(result.id, inputs.get(name)!);
        if (input.what === "scalar" && multiples.includes(input.param)) this.#alignments.set(result.id, PITCH_MULTIPLE);
      } else if (statement.kind === "for") {
        const [start, , step] = statement.args;
        this.#alignments.set(result.id, Math.min(this.#divisorOf(start), this.#divisorOf(step)));
      } else if (statement.kind === "compute" && statement.args.every(({ type }) => isInteger(type))) {
        this.#learn(statement);
      }
    });
  }

  of(value: Value): Form {
    if (value.kind === "constant") return this.#form([], value.value);
    return this.#forms.get(value.id) ?? this.#form([{ atoms: [value.id], coefficient: 1 }], 0);
  }

  /** The statement that defines a temp or an atom. */
  definitionOf(value: Value | number): Statement | undefined {
    if (typeof value === "number") return this.#definitions.get(value);
    return value.kind === "temp" ? this.#definitions.get(value.id) : undefined;
  }

  add(a: Form, b: Form, times = 1): Form {
    const scaled = b.terms.map(({ atoms, coefficient }) => ({ atoms, coefficient: this.#times(coefficient, times) }));
    return this.#form([...a.terms, ...scaled], a.offset + this.#times(b.offset, times));
  }

  multiply(a: Form, b: Form): Form {
    const withOffset = ({ terms, offset }: Form): Term[] => [...terms, { atoms: [], coefficient: offset }];
    const products = withOffset(a).flatMap((x) =>
      withOffset(b).map((y) => ({
        atoms: [...x.atoms, ...y.atoms].sort((left, right) => left - right),
        coefficient: this.#times(x.coefficient, y.coefficient),
      })),
    );
    return this.#form(products.slice(0, -1), products.at(-1)!.coefficient);
  }

  /** Writes a form as `coefficient * atom + rest`. Undefined if it has a higher power of the atom. */
  along(form: Form, atom: number): { coefficient: Form; rest: Form } | undefined {
    const factors = form.terms
      .filter(({ atoms }) => atoms.includes(atom))
      .map(({ atoms, coefficient }) => ({ atoms: atoms.toSpliced(atoms.indexOf(atom), 1), coefficient }));
    if (factors.some(({ atoms }) => atoms.includes(atom))) return undefined;
    const symbolic = factors.filter(({ atoms }) => atoms.length > 0);
    const others = form.terms.filter(({ atoms }) => !atoms.includes(atom));
    return {
      coefficient: this.#form(symbolic, factors.find(({ atoms }) => atoms.length === 0)?.coefficient ?? 0),
      rest: this.#form(others, form.offset),
    };
  }

  /** The size of an atom's coefficient, if that is a constant other than 0; else `Infinity`. */
  strideAlong(form: Form, atom: number): number {
    return Math.abs(constantOf(this.along(form, atom)?.coefficient) || Infinity);
  }

  /** The same for the work item's index along an axis. */
  strideAlongAxis(form: Form, axis: number): number {
    const atom = atomsOf(form).find((each) => {
      const definition = this.#definitions.get(each);
      return definition?.kind === "input" && definition.input.what === "index" && definition.input.axis === axis;
    });
    return atom === undefined ? Infinity : this.strideAlong(form, atom);
  }

  /** A power of two that divides a form without its offset. `assumed` tells one for atoms, besides what is known. */
  alignmentOf({ terms }: Form, assumed: (atom: number) => number = () => 1): number {
    const ofAtom = (atom: number): number => Math.max(this.#alignments.get(atom) ?? 1, assumed(atom));
    const ofTerm = ({ atoms, coefficient }: Term): number =>
      atoms.reduce((all, atom) => all * ofAtom(atom), lowestBit(coefficient));
    return Math.min(MAX_ALIGNMENT, ...terms.map(ofTerm));
  }

  #divisorOf(value: Value): number {
    const form = this.of(value);
    return Math.min(this.alignmentOf(form), lowestBit(form.offset));
  }

  #times(a: number, b: number): number {
    return this.#modular ? Math.imul(a, b) : a * b;
  }

  #form(given: readonly Term[], offset: number): Form {
    const fit = (value: number): number => (this.#modular ? value | 0 : value + 0);
    const byAtoms = new Map<string, Term>();
    for (const { atoms, coefficient } of given) {
      const name = atoms.join("*");
      byAtoms.set(name, { atoms, coefficient: fit(coefficient + (byAtoms.get(name)?.coefficient ?? 0)) });
    }
    const named = [...byAtoms].filter(([, { coefficient }]) => coefficient !== 0).sort(([a], [b]) => (a < b ? -1 : 1));
    return {
      terms: named.map(([, term]) => term),
      offset: fit(offset),
      key: named.map(([name, { coefficient }]) => `${coefficient}:${name}`).join(" "),
    };
  }

  #learn(statement: StatementOf<"compute">): void {
    const { op, args, results } = statement;
    const { id, type } = results[0];
    const form = this.#modular || type === "i64" ? this.#expand(statement) : undefined;
    const isSmall = ({ atoms, coefficient }: Term): boolean =>
      atoms.length <= MAX_DEGREE && Number.isSafeInteger(coefficient);
    if (form && form.terms.length <= MAX_TERMS && form.terms.every(isSmall) && Number.isSafeInteger(form.offset)) {
      this.#forms.set(id, form);
    } else if (op === "and") {
      this.#alignments.set(id, Math.max(...args.map((arg) => this.#divisorOf(arg))));
    }
  }

  #expand({ op, args }: StatementOf<"compute">): Form | undefined {
    const [a, b] = args as [Value, Value];
    switch (op) {
      case "convert":
        return this.of(a);
      case "add":
      case "sub":
        return this.add(this.of(a), this.of(b), op === "add" ? 1 : -1);
      case "neg":
        return this.multiply(this.of(a), this.#form([], -1));
      case "mul":
        return this.multiply(this.of(a), this.of(b));
      case "shl":
        if (b.kind !== "constant" || b.value < 0 || b.value >= 32) return undefined;
        return this.multiply(this.of(a), this.#form([], 2 ** b.value));
      default:
        return undefined;
    }
  }
}

/** A form's value, if it has no terms. */
export function constantOf(form: Form | undefined): number | undefined {
  return form?.terms.length === 0 ? form.offset : undefined;
}

export function atomsOf({ terms }: Form): number[] {
  return terms.flatMap(({ atoms }) => atoms);
}
