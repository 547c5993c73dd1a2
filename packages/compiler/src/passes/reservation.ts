import type { Builder } from "../ir/builder.ts";
import { constant, FALSE, TRUE } from "../ir/fold.ts";
import { isReal, TYPES, wideTypeOfElement } from "../ir/scalar-types.ts";
import type { ArrayRef, StatementOf, Value, Variable } from "../ir/types.ts";

/** As compare-and-swap compares: NaN is itself, and -0 is not 0. */
export function haveSameBits(b: Builder, x: Value, y: Value): Value {
  const bits = (value: Value): Value =>
    isReal(value.type) ? b.bitcast(value, TYPES[value.type].bits === 32 ? "i32" : "i64") : value;
  return b.op("eq", bits(x), bits(y));
}

/** Load-linked and store-conditional on one element, by compare-and-swap. Its start is emitted where it is made. */
export class Reservation {
  readonly #b: Builder;
  readonly #seen: Variable;
  readonly #isLinked: Variable;

  constructor(b: Builder, { element }: ArrayRef) {
    [this.#b, this.#seen, this.#isLinked] = [b, b.variable(wideTypeOfElement(element)), b.variable("bool")];
    b.set(this.#seen, constant(this.#seen.type, 0));
    b.set(this.#isLinked, FALSE);
  }

  /** The first reads atomically. Later ones give the same, or what a failed store found. */
  load({ array, args, results, at }: StatementOf<"load">): void {
    const [b, zero] = [this.#b, constant(this.#seen.type, 0)];
    b.at = at;
    b.if(b.op("not", b.get(this.#isLinked)), () =>
      b.set(this.#seen, b.atomic("compareExchange", array, args[0], zero, zero)),
    );
    b.set(this.#isLinked, TRUE);
    b.define(results[0]!, b.get(this.#seen));
  }

  /** `fail` emits what follows if the element no longer holds what was loaded. */
  store({ array, args: [index, value], at }: StatementOf<"store">, fail: () => void): void {
    const b = this.#b;
    b.at = at;
    const expected = b.get(this.#seen);
    b.if(b.op("not", haveSameBits(b, value!, expected)), () => {
      const found = b.atomic("compareExchange", array, index, value!, expected);
      b.set(this.#seen, found);
      b.if(b.op("not", haveSameBits(b, found, expected)), fail);
    });
  }
}
