import { isReal } from "../ir/operators.ts";
import { type Input, type KernelIR, type Operator, PITCH_MULTIPLE, type Statement, type Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import type { Divergence } from "../passes/divergence.ts";

/** What is known of an index when a thread's items are neighbours, the first at a multiple of their number. */
export interface Runs {
  /** It goes up by one from each item to the next. */
  steps(index: Value): boolean;
  /** It mostly does, as an index does that is clamped or wraps around. */
  follows(index: Value): boolean;
  /** For the first item it is a multiple of the number of items. */
  aligned(index: Value): boolean;
}

const FOLLOWING: readonly Operator[] = ["convert", "add", "sub", "min", "max", "select", "rem", "and", "abs"];

/** `items` is a power of two, so both facts survive wrapping. */
export function alignedRuns(
  { body, multiples = [] }: Pick<KernelIR, "body" | "multiples">,
  { varies }: Divergence,
  isItem: (input: Input) => boolean,
  items: number,
): Runs {
  const stepping = new Set<number>();
  const following = new Set<number>();
  /** A power of two, at most `items`, that divides the first item's value. */
  const factors = new Map<number, number>();
  const steps = (value: Value): boolean => value.kind === "temp" && stepping.has(value.id);
  const follows = (value: Value): boolean => value.kind === "temp" && following.has(value.id);

  function factor(value: Value): number {
    if (value.kind === "temp") return factors.get(value.id) ?? 1;
    let found = items;
    while (found > 1 && value.value % found !== 0) found /= 2;
    return found;
  }

  function learn(statement: Statement): { steps?: boolean; factor?: number } {
    if (statement.kind === "input") {
      const { input } = statement;
      if (input.what === "scalar" && multiples.includes(input.param)) return { factor: PITCH_MULTIPLE };
      return isItem(input) ? { steps: true, factor: items } : {};
    }
    if (statement.kind !== "compute" || statement.args.some((arg) => isReal(arg.type))) return {};
    const [a, b] = statement.args as readonly [Value, Value];
    switch (statement.op) {
      case "convert":
        return { steps: steps(a), factor: factor(a) };
      case "add":
        return { steps: varies(a) ? steps(a) && !varies(b) : steps(b), factor: Math.min(factor(a), factor(b)) };
      case "sub":
        return { steps: steps(a) && !varies(b), factor: Math.min(factor(a), factor(b)) };
      case "mul":
        return { factor: Math.min(items, factor(a) * factor(b)) };
      case "shl":
        return { factor: Math.min(items, factor(a) * (b.kind === "constant" ? 2 ** b.value : 1)) };
      default:
        return {};
    }
  }

  walk(body, (statement) => {
    const [result] = statement.results;
    if (result === undefined || isReal(result.type)) return;
    const facts = learn(statement);
    if (facts.steps) stepping.add(result.id);
    const keeps = statement.kind === "compute" && FOLLOWING.includes(statement.op) && statement.args.some(follows);
    if (facts.steps || keeps) following.add(result.id);
    if (facts.factor !== undefined) factors.set(result.id, facts.factor);
  });
  return { steps, follows, aligned: (index) => factor(index) >= items };
}
