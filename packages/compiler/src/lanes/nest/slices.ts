/**
 * Splits a few long work items among threads. Each marked loop is cut into slices, whose results are combined in order. A
 * launch then has a phase for each such loop, in which a chunk is one slice of one item, and a last phase for what follows.
 * A loop that cannot have a phase makes its slices in turn, so how a sum is grouped never depends on what checks are left.
 */
import { variablesSetIn } from "../../analysis/variables.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import { constant } from "../../ir/fold.ts";
import { isReal } from "../../ir/scalar-types.ts";
import type { Body, Input, KernelIR, LocalArray, LoopReduction, Value, Variable } from "../../ir/types.ts";
import { arraysIn, mapBodies } from "../../ir/walk.ts";
import { isSpread, type SpreadLoop } from "../../passes/spreading.ts";
import { inductionAt, tripsOf } from "../../passes/unroll.ts";
import { fromWords, wordsOf } from "../../sites.ts";
import { MAX_CHUNKS } from "../ir/types.ts";
import { wordsIn } from "./aside.ts";
import { emitAlong, findPath, STAGE } from "./stages.ts";

export interface Slices {
  readonly phases: number;
  /** Each holds one word of every chunk's result, from one phase to the next. */
  readonly results: readonly LocalArray[];
}

/** The number of the chunk. Its low bits are the slice's. */
export const CHUNK = { what: "chunk", axis: 0 } as unknown as Input;

/** A loop's reductions: what each slice starts from, and the combination of the slices so far. */
class Totals {
  readonly variables: readonly Variable[];
  readonly #b: Builder;
  readonly #reductions: readonly LoopReduction[];
  readonly #starts = new Map<Variable, Value>();
  readonly #totals = new Map<Variable, Variable>();

  constructor(b: Builder, loop: SpreadLoop) {
    const live = variablesSetIn(loop.body);
    [this.#b, this.#reductions] = [b, loop.reductions.filter(({ variable }) => live.has(variable.id))];
    for (const { variable, op, companions = [] } of this.#reductions) {
      for (const each of [variable, ...companions].filter(({ id }) => live.has(id))) {
        const [before, total] = [b.get(each), b.variable(each.type)];
        const isIdempotent = op !== "add" && op !== "xor";
        this.#starts.set(each, isIdempotent ? before : constant(each.type, isReal(each.type) ? -0 : 0));
        this.#totals.set(each, total);
        b.set(total, before);
      }
    }
    this.variables = [...this.#totals.keys()];
  }

  startSlice(): void {
    for (const [variable, start] of this.#starts) this.#b.set(variable, start);
  }

  /** Takes in the slice whose results the variables hold. */
  addSlice(): void {
    const b = this.#b;
    for (const { variable, op, companions } of this.#reductions) {
      const [own, total] = [b.get(variable), b.get(this.#totals.get(variable)!)];
      if (!companions) {
        b.set(this.#totals.get(variable)!, b.op(op, total, own));
        continue;
      }
      const isBetter = op === "min" ? b.op("lt", own, total) : b.op("lt", total, own);
      for (const each of [variable, ...companions]) {
        const kept = this.#totals.get(each);
        if (kept) b.set(kept, b.select(isBetter, b.get(each), b.get(kept)));
      }
    }
  }

  finish(): void {
    for (const [variable, total] of this.#totals) this.#b.set(variable, this.#b.get(total));
  }
}

function emitSlice(b: Builder, loop: SpreadLoop, totals: Totals, slice: Value): void {
  const { count, unit } = CPU.slices;
  const trips = tripsOf(b, loop);
  const length = b.op("mul", b.op("add", b.op("shr", trips, Math.log2(count * unit)), 1), unit);
  // The product may wrap only where the slice is past the end.
  const number = b.convert(slice, trips.type);
  const isPast = b.op("lt", b.op("div", trips, length), number);
  const first = b.select(isPast, trips, b.op("mul", number, length));
  const left = b.op("sub", trips, first);
  const end = b.select(b.op("le", left, length), loop.args[1], inductionAt(b, loop, b.op("add", first, length)));
  totals.startSlice();
  b.emit({ ...loop, args: [b.select(b.op("eq", left, 0), end, inductionAt(b, loop, first)), end, loop.args[2]] });
}

/** The slices stay marked, for the lanes to share. */
export function sliceLoops(ir: KernelIR): [KernelIR, Slices] {
  const { count } = CPU.slices;
  const b = new Builder(ir.nextId);
  const path = findPath(ir, isSpread);
  const phases = 1 + path.filter(isSpread).length;
  const [phase, chunk] = [b.input(STAGE, "u32"), b.input(CHUNK, "u32")];
  const ownSlice = b.op("and", chunk, count - 1);
  const results: LocalArray[] = [];

  function emitPhase(loop: SpreadLoop, start: Value, end: number): Value {
    const totals = new Totals(b, loop);
    const newList = (): LocalArray => ({
      id: b.id(),
      name: "results",
      space: "team",
      element: "i32",
      length: MAX_CHUNKS,
    });
    const lists = totals.variables.map((each) => Array.from({ length: wordsIn([each]) }, newList));
    results.push(...lists.flat());
    b.if(b.op("eq", phase, start), () => {
      emitSlice(b, loop, totals, ownSlice);
      for (const [at, variable] of totals.variables.entries())
        for (const [word, value] of wordsOf(b, b.get(variable)).entries())
          b.store(lists[at]![word]!, chunk, b.convert(value, "i32"));
      b.exit(end);
    });
    const first = b.op("sub", chunk, ownSlice);
    b.for([0, count], (slice) => {
      const load = (list: LocalArray): Value => b.convert(b.load(list, b.op("add", first, slice)), "u32");
      for (const [at, each] of totals.variables.entries()) b.set(each, fromWords(b, lists[at]!.map(load), each.type));
      totals.addSlice();
    });
    totals.finish();
    return b.op("add", start, 1);
  }

  function inTurn(list: Body): Body {
    return list.flatMap((loop) => {
      if (!isSpread(loop)) return mapBodies(loop, inTurn);
      return b.collect(() => {
        const totals = new Totals(b, loop);
        const emitOne = (slice: Value): void => {
          emitSlice(b, loop, totals, slice);
          totals.addSlice();
        };
        b.for([0, count], emitOne, { strips: true });
        totals.finish();
      });
    });
  }

  b.block((end) => {
    const isSpare = b.op("ne", ownSlice, 0);
    b.if(b.op("and", isSpare, b.op("eq", phase, phases - 1)), () => b.exit(end));
    emitAlong(b, path, ir.body, {
      emitLoop: (loop, start) => emitPhase(loop as SpreadLoop, start, end),
      leaveUnlessDue: (start) => b.if(b.op("or", isSpare, b.op("ne", phase, start)), () => b.exit(end)),
      adapt: inTurn,
    });
  });
  return [
    { ...ir, body: b.list, arrays: arraysIn(b.list), nextId: b.nextId },
    { phases, results },
  ];
}
