/** Lanes run a counted loop as a plain one, under masks. This is what they still know of it. */

import { CPU } from "../../costs.ts";
import { isWord } from "../../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, Value } from "../../ir/types.ts";
import { bodiesOf, contains, definitionsIn, walk } from "../../ir/walk.ts";
import { constantTrips, type LoweredLoop, lowerCountedLoops } from "../../passes/counted-loops.ts";
import { type Formula, folded } from "../formula.ts";

export interface Counted extends LoweredLoop {
  /** The most trips, where the launch tells. */
  readonly trips: Formula | undefined;
  /** The same, where it is a constant. */
  readonly fixedTrips: number | undefined;
  /** It goes up by one, in 32 bits. */
  readonly isUnit: boolean;
}

export type Loops = ReadonlyMap<Statement, Counted>;

export function lowerLoops(code: Pick<KernelIR, "body" | "nextId">): { body: Body; loops: Loops } {
  const lowered = new Map<number, LoweredLoop>();
  const { body } = lowerCountedLoops(code, () => true, lowered);
  const definitions = definitionsIn(body);

  function formulaOf(value: Value, depth: number): Formula | undefined {
    if (value.kind === "constant") return value.value;
    const definition = definitions.get(value.id);
    if (definition?.kind === "input") {
      const { input } = definition;
      if ("param" in input) return { kind: "param", param: input.param };
      return input.what === "extent" ? { kind: "extent", axis: input.axis } : undefined;
    }
    if (definition?.kind !== "compute" || depth > CPU.searchDepth) return undefined;
    const args = definition.args.map((arg) => formulaOf(arg, depth + 1));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    const types = definition.args.map(({ type }) => type);
    return { kind: "compute", op: definition.op, args, types, result: value.type };
  }

  const loops = new Map<Statement, Counted>();
  walk(body, (statement) => {
    const loop = statement.kind === "loop" && lowered.get(statement.label);
    if (!loop) return;
    const { args, results } = loop.original;
    const [from, to, step] = args.map((arg) => formulaOf(arg, 0));
    const isKnown = from !== undefined && to !== undefined && typeof step === "number";
    loops.set(statement, {
      ...loop,
      trips: isKnown ? folded({ kind: "trips", from, to, step }, [from, to]) : undefined,
      fixedTrips: constantTrips(loop.original) ?? loop.original.maxTrips,
      isUnit: step === 1 && isWord(results[0].type),
    });
  });
  return { body, loops };
}

export function hasLoop(body: Body): boolean {
  return contains(body, (statement) => statement.kind === "loop");
}

export function isBounded(body: Body, loops: Loops): boolean {
  return !contains(body, (statement) => statement.kind === "loop" && loops.get(statement)?.trips === undefined);
}

/** The most statements that a list can run, as far as constants tell. */
function lengthOf(body: Body, loops: Loops): number {
  return body.reduce((sum, statement) => {
    const inside = bodiesOf(statement).reduce((all, inner) => all + lengthOf(inner, loops), 0);
    const trips = statement.kind === "loop" ? (loops.get(statement)?.fixedTrips ?? Number.POSITIVE_INFINITY) : 0;
    return sum + 1 + (1 + trips) * Math.max(inside, Number.MIN_VALUE);
  }, 0);
}

/** Whether each trip of a loop tests that the launch has not been stopped. */
export function needsPoll(loop: Statement, loops: Loops): boolean {
  return lengthOf([loop], loops) > CPU.polling.perItem;
}

/** How many trips of a loop may run between two such tests. */
export function tripsBetweenPolls(trip: Body, loops: Loops): number {
  return Math.floor(CPU.polling.perItem / lengthOf(trip, loops));
}

/** How many work items may run between two such tests: a power of two, or less than 1. */
export function itemsBetweenPolls(body: Body, loops: Loops): number {
  return 2 ** Math.floor(Math.log2(CPU.polling.perStrip / (1 + lengthOf(body, loops))));
}
