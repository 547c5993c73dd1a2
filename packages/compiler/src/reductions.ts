/** What a user's `reduce` becomes on the device. Core finishes it on the host. */
import { LOW_BITS, type Output, partsOf } from "@offload-ts/core/internal";
import type { Builder } from "./ir/builder.ts";
import type { Value } from "./ir/types.ts";

export { type Output, partsOf };

export const REDUCE_OPERATORS = {
  "+": "add",
  "*": "mul",
  min: "min",
  max: "max",
  "&": "and",
  "|": "or",
  "^": "xor",
  "&&": "and",
  "||": "or",
} as const;

export type ReduceOperator = keyof typeof REDUCE_OPERATORS;

export type LogicalOperator = "&&" | "||";

export function isReduceOperator(value: unknown): value is ReduceOperator {
  return typeof value === "string" && Object.hasOwn(REDUCE_OPERATORS, value);
}

export function isLogical(operator: unknown): operator is LogicalOperator {
  return operator === "&&" || operator === "||";
}

export function isBitwise(op: Output["op"]): boolean {
  return op === "and" || op === "or" || op === "xor";
}

export const ARG_OPERATORS = ["argmin", "argmax"] as const;

export type ArgOperator = (typeof ARG_OPERATORS)[number];

export type Identity = number | boolean | readonly Identity[] | { readonly [key: string]: Identity };

/** `{ identity, combine }`, but for its function. */
export interface Combiner {
  readonly identity: Identity;
}

/** One reduction of a kernel, as plain data. It has a name if it is one of a record. */
export interface NamedReducer {
  readonly name: string | undefined;
  readonly how: ReduceOperator | ArgOperator | Combiner;
}

export function contribute(b: Builder, outputs: readonly Output[], which: number, value: Value): void {
  const output = outputs[which]!;
  const first = outputs.slice(0, which).flatMap(partsOf).length;
  const parts = partsOf(output).map(({ type }) => b.convert(value, type));
  const shares = output.split ? [b.op("shr", parts[0]!, LOW_BITS), b.op("and", parts[0]!, 2 ** LOW_BITS - 1)] : parts;
  for (const [at, share] of shares.entries()) b.contribute(first + at, share);
}
