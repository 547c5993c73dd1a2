import type { Builder } from "../ir/builder.ts";
import { TYPES } from "../ir/scalar-types.ts";
import type { LocalArray, Type, Value } from "../ir/types.ts";
import { fromWords, wordsOf } from "../sites.ts";

/** Values of any type in team memory, as 32-bit words. Each word has a plane, so neighbouring threads' words are neighbours. */
export class TeamBuffer {
  readonly #b: Builder;
  readonly #type: Type;
  readonly #planes: readonly number[];
  readonly #array: LocalArray;

  /** Each use of a transient one must end in a barrier. */
  constructor(b: Builder, type: Type, count: number, lifetime: "transient" | "lasting") {
    this.#b = b;
    this.#type = type;
    this.#planes = TYPES[type].bits > 32 ? [0, count] : [0];
    const length = count * this.#planes.length;
    const array: LocalArray = { id: b.id(), name: "exchange", space: "team", element: "u32", length };
    this.#array = lifetime === "transient" ? { ...array, transient: true } : array;
  }

  load(index: Value): Value {
    const b = this.#b;
    const words = this.#planes.map((plane) => b.load(this.#array, b.op("add", index, plane)));
    return fromWords(b, words, this.#type);
  }

  store(index: Value, value: Value): void {
    const b = this.#b;
    for (const [at, word] of wordsOf(b, value).entries())
      b.store(this.#array, b.op("add", index, this.#planes[at]!), word);
  }
}
