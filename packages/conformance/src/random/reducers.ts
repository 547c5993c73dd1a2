/** The operators of reductions, and values that suit them. */
import { HASH, type ReduceOperator, type Reducer } from "../harness/plain.ts";
import { numberKind, valueWithin } from "./declarations.ts";
import { condition } from "./expressions.ts";
import type { Scope } from "./scope.ts";
import { fixed, type Tree } from "./tree.ts";

interface Choice<R> {
  readonly reducer: R;
  /** Of the result. */
  readonly kind: "whole" | "real" | "bool";
  contribution(at: Scope): Tree;
}

const ON_REALS = ["+", "min", "max"] as const;
const ON_WHOLES = ["+", "+", "*", "min", "max", "&", "|", "^", "&&", "||"] as const;

export function operatorFor(scope: Scope): Choice<ReduceOperator> {
  const kind = numberKind(scope);
  const reducer = scope.plan.choices.pick<ReduceOperator>(kind === "real" ? ON_REALS : ON_WHOLES);
  if (reducer === "&&" || reducer === "||") return { reducer, kind: "bool", contribution: (at) => condition(at, 2) };
  if (reducer === "*") return { reducer, kind, contribution: (at) => fixed("$0 ? -1 : 1", condition(at, 2)) };
  return { reducer, kind, contribution: (at) => valueWithin(at, kind, reducer === "+" ? 38 : 52) };
}

export function reducerFor(scope: Scope): Omit<Choice<Reducer>, "kind"> {
  const { choices } = scope.plan;
  if (choices.chance(0.75)) return operatorFor(scope);
  const reducer = choices.pick<Reducer>(["argmin", "argmax", HASH]);
  const spelling = reducer === HASH ? "{ hash: $0 | 0, power: 31 }" : "$0";
  return { reducer, contribution: (at) => fixed(spelling, valueWithin(at, "whole", 52)) };
}
