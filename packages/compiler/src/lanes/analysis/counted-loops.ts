/** Lanes run a counted loop as a plain one, under masks. This is what they still know of it. */

import { CPU } from "../../costs.ts";
import { isWord } from "../../ir/scalar-types.ts";
import type { Body, KernelIR, LoopHints, Statement, StatementOf, Value } from "../../ir/types.ts";
import { bodiesOf, contains, definitionsIn, rewrite, walk } from "../../ir/walk.ts";
import { constantTrips, type LoweredLoop, lowerCountedLoops } from "../../passes/counted-loops.ts";
import { type Formula, folded } from "../formula.ts";

type For = StatementOf<"for">;

/** What the cost model is told of a loop. It is noted before the nest is rewritten, and copies of a loop keep it. */
export interface Expectation extends LoopHints {
  /** For one work item, over all the loop's strips. Undefined where the launch does not tell. */
  readonly expectedTrips?: Formula | undefined;
  /** It runs once for many trips of other loops. */
  readonly isSeldom?: true;
  /** It has one trip, which leaves nothing in variables, and is better made by each vector of a step in turn. */
  readonly byVector?: true;
  /** The ids of the arrays whose later elements it asks for. */
  readonly prefetched?: readonly number[];
}

export const SELDOM: Expectation = { expectedTrips: 0, isSeldom: true };

export const BY_VECTOR: Expectation = { ...SELDOM, byVector: true };

export function expecting(trips: Formula | undefined): Expectation {
  return { expectedTrips: trips };
}

export function expectedTrips(loop: For & Expectation): Formula | undefined {
  return loop.strips ? 0 : loop.expectedTrips;
}

export function estimateTrips(ir: KernelIR): KernelIR {
  const definitions = definitionsIn(ir.body);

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

  const body = rewrite(ir.body, (loop) => {
    if (loop.kind !== "for") return [loop];
    const [from, to, step] = loop.args.map((arg) => formulaOf(arg, 0));
    const isKnown = from !== undefined && to !== undefined && typeof step === "number";
    return [isKnown ? { ...loop, ...expecting(folded({ kind: "trips", from, to, step }, [from, to])) } : loop];
  });
  return { ...ir, body };
}

export interface Counted extends LoweredLoop {
  /** The most trips, where the launch tells. */
  readonly trips: Formula | undefined;
  /** A constant that they never pass. */
  readonly fixedTrips: number | undefined;
  /** It goes up by one, in 32 bits. */
  readonly isUnit: boolean;
  /** It is the loop around strips, or runs seldom, so it does not set the pace. */
  readonly isMinor: boolean;
  readonly byVector: boolean;
  readonly startsFromMemory: boolean;
  readonly prefetched: readonly number[];
}

export type Loops = ReadonlyMap<Statement, Counted>;

export function lowerLoops(code: Pick<KernelIR, "body" | "nextId">): { body: Body; loops: Loops } {
  const lowered = new Map<number, LoweredLoop>();
  const { body } = lowerCountedLoops(code, () => true, lowered);
  const loops = new Map<Statement, Counted>();
  const loaded = new Set<number>();
  walk(body, (statement) => {
    if (statement.kind === "load") loaded.add(statement.results[0]!.id);
    const loop = statement.kind === "loop" && lowered.get(statement.label);
    if (!loop) return;
    const original: For & Expectation = loop.original;
    const { args, results } = original;
    loops.set(statement, {
      ...loop,
      trips: constantTrips(original) ?? expectedTrips(original),
      fixedTrips: constantTrips(original) ?? original.maxTrips,
      isUnit: args[2].kind === "constant" && args[2].value === 1 && isWord(results[0].type),
      isMinor: Boolean(original.strips || original.isSeldom),
      byVector: Boolean(original.byVector),
      prefetched: original.prefetched ?? [],
      startsFromMemory: args[0].kind === "temp" && loaded.has(args[0].id),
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
