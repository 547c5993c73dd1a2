import { type Body, type Statement, type Value, walk } from "@offload-ts/compiler/ir";
import type { Writer } from "./writer.ts";

/** How far an index is followed back through its definitions. */
const MAX_DEPTH = 5;
/** Times the largest element, this still fits an instruction. */
const MAX_OFFSET = 2 ** 20;

/** A value that is `base` plus `offset`, modulo 2^32. The base is emitted only when it is asked for. */
interface Split {
  readonly base: () => string;
  readonly offset: number;
}

/**
 * Takes the constant part out of an index, so that `x[i]` and `x[i + 32]` share one address and differ in the
 * instruction's offset. ptxas cannot do that, since for all it knows the sum wraps.
 */
export class Indices {
  readonly #writer: Writer;
  readonly #definitions = new Map<number, Extract<Statement, { kind: "compute" }>>();

  constructor(writer: Writer, body: Body) {
    this.#writer = writer;
    walk(body, (statement) => {
      if (statement.kind !== "compute") return;
      const [result] = statement.results;
      if (isWord(result) && statement.args.every(isWord)) this.#definitions.set(result.id, statement);
    });
  }

  /**
   * A register and a number of elements that add up to an index. An `i32` index in range is not negative, so taking
   * a small positive number from it cannot wrap.
   */
  split(index: Value): [register: string, offset: number] {
    const { base, offset } = this.#split(index, index.type === "i32" ? MAX_DEPTH : 0);
    return offset > 0 && offset <= MAX_OFFSET ? [base(), offset] : [this.#writer.inRegister(index), 0];
  }

  #split(value: Value, depth: number): Split {
    const writer = this.#writer;
    const whole = { base: () => writer.inRegister(value), offset: 0 };
    const definition = value.kind === "temp" && depth > 0 ? this.#definitions.get(value.id) : undefined;
    if (definition === undefined) return whole;

    const { op, args } = definition;
    const commutes = op === "add" || op === "mul";
    const [a, b] = (commutes && args[0]!.kind === "constant" ? args.toReversed() : args) as [Value, Value];
    if (op === "convert") return this.#split(a, depth);
    if (!commutes && op !== "sub") return whole;

    const left = this.#split(a, depth - 1);
    const sign = op === "sub" ? -1 : 1;
    if (op === "mul") {
      if (b.kind !== "constant" || left.offset === 0) return whole;
      const base = (): string => writer.define("i32", "mul.lo.s32", left.base(), b.value | 0);
      return { base, offset: Math.imul(left.offset, b.value) };
    }
    if (b.kind === "constant") return { base: left.base, offset: (left.offset + sign * b.value) | 0 };
    const right = this.#split(b, depth - 1);
    if (left.offset === 0 && right.offset === 0) return whole;
    const base = (): string => writer.define("i32", `${op}.s32`, left.base(), right.base());
    return { base, offset: (left.offset + sign * right.offset) | 0 };
  }
}

function isWord({ type }: Value): boolean {
  return type === "i32" || type === "u32";
}
