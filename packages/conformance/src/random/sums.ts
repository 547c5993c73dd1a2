/** The oracle's rule for an f32 variable that a loop only adds to: the loop may leave it with the sum in any grouping. */
import type { Oracle, Value, View } from "./oracle.ts";
import { ANYTHING, Real } from "./reals.ts";
import type { Scope } from "./scope.ts";
import { type Tree, tree } from "./tree.ts";

const LARGEST = 3.4e38;

/** Shows the oracle each real variable where a loop starts, and wherever it ends. */
export function summing({ plan, variables }: Scope, loop: Tree): Tree {
  const names = variables.filter(({ kind, mutable }) => kind === "real" && mutable).map(({ name }) => name);
  if (plan.real !== "f32" || names.length === 0) return loop;
  const enter = names.map((name) => `${name} = o.sums.start(${name})`).join(", ");
  const leave = names.map((name, at) => `${name} = o.sums.total(starts[${at}], ${name});`).join(" ");
  const checked = `{ const starts = [${enter}]; try { ${loop.checked} } finally { ${leave} } }`;
  return tree(loop.kind, [loop.plain, checked], loop.parts);
}

/** The value of a number's last bit that is set. */
function lastPlaceOf(value: number): number {
  let place = 2 ** Math.ceil(Math.log2(Math.abs(value)));
  while (value % place !== 0) place /= 2;
  return place;
}

/** Every sum of the terms in some grouping, of which `inOrder` is one. */
function anyGrouping(terms: readonly Real[], inOrder: Real): Real {
  const sum = (of: (term: Real) => number): number => terms.reduce((total, term) => total + of(term), 0);
  const size = sum((term) => (term.isFinite ? Math.max(-term.low, term.high) : 0));
  if (size > LARGEST || inOrder === ANYTHING) return ANYTHING;
  if (!inOrder.isFinite) return inOrder;
  // Multiples of one power of two add up exactly, as long as 24 bits hold them all.
  if (terms.every(({ isPoint, low }) => isPoint && (low === 0 || size <= 2 ** 24 * lastPlaceOf(low)))) return inOrder;
  const error = (terms.length - 1) * 2 ** -24 * size * 1.001;
  return new Real(Math.fround(sum(({ low }) => low) - error), Math.fround(sum(({ high }) => high) + error));
}

export class Sums {
  readonly #oracle: Oracle;
  /** What each sum was made of. A copy of a value has that alone. */
  readonly #addends = new WeakMap<Real, readonly Real[]>();
  readonly #stored = new WeakSet<Real>();

  constructor(oracle: Oracle) {
    this.#oracle = oracle;
  }

  add(a: Real, b: Real): Real {
    return this.#madeOf(this.#oracle.reals.add(a, b), a, b);
  }

  /** A loop that stores a running total in an argument does not only add. */
  stored({ isArgument }: View, value: Value): void {
    if (isArgument && value instanceof Real) this.#stored.add(value);
  }

  /** A copy, which tells the variable from others that hold the same. */
  start(value: Value): Value {
    if (!(value instanceof Real) || value === ANYTHING) return value;
    return this.#madeOf(new Real(value.low, value.high, value.unrounded), value);
  }

  total(start: Value, end: Value): Value {
    const terms = start instanceof Real && end instanceof Real ? this.#termsOf(end, start, new Set()) : undefined;
    if (!terms || terms.length < 3) return end;
    const exact = terms.map((term) => term.unrounded ?? term);
    const total = anyGrouping(exact, end as Real);
    return total === end ? end : this.#madeOf(total, end as Real);
  }

  #madeOf(result: Real, ...addends: Real[]): Real {
    if (result !== ANYTHING) this.#addends.set(result, addends);
    return result;
  }

  /** Undefined unless additions alone lead from `start` to the value. */
  #termsOf(value: Real, start: Real, seen: Set<Real>): Real[] | undefined {
    if (seen.has(value) || this.#stored.has(value)) return undefined;
    if (value === start) return [start];
    seen.add(value);
    const addends = this.#addends.get(value) ?? [];
    for (const [at, running] of addends.entries()) {
      const terms = this.#termsOf(running, start, seen);
      if (terms) return [...terms, ...addends.toSpliced(at, 1)];
    }
    return undefined;
  }
}
