/**
 * Packing: copies what a loop loads, for some of its trips, into a private array. The lanes' elements of such an array are
 * neighbours, so an operand that was strided or transposed is gathered once, and then read in the order of memory.
 */
import { Affine } from "../../analysis/affine.ts";
import { type Slice, slicer } from "../../analysis/slices.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import { Cloner } from "../../ir/cloner.ts";
import { constant, sameValue } from "../../ir/fold.ts";
import { isWord, TYPES } from "../../ir/scalar-types.ts";
import type { Body, Element, GlobalArray, KernelIR, LocalArray, StatementOf, Value } from "../../ir/types.ts";
import { arraysIn, contains, escapesFrom, isLoop, mapBodies } from "../../ir/walk.ts";
import { inductionAt, tripsOf } from "../../passes/unroll.ts";
import { BY_VECTOR, expectedTrips, expecting, SELDOM } from "../analysis/counted-loops.ts";
import { MAX_FIELDS } from "../ir/types.ts";

type For = StatementOf<"for">;

/** A load that each trip makes, of an element that nothing writes, at an index that can be worked out anywhere. */
export interface Operand {
  readonly load: StatementOf<"load"> & { readonly array: GlobalArray };
  readonly slice: Slice;
  /** Neighbouring work items' elements lie far apart. */
  readonly isGathered: boolean;
}

export interface Packed extends Operand {
  readonly buffer: LocalArray;
}

/** Some trips of a loop that follow one another. Both are `u32`. */
export interface Stage {
  readonly first: Value;
  readonly count: Value;
  readonly isLast: Value;
}

export function operandsOf(ir: KernelIR, loop: For, sliceOf = slicer(ir.body), affine = new Affine(ir)): Operand[] {
  const isRegular = isWord(loop.results[0].type) && loop.args[2].kind === "constant";
  if (!isRegular || escapesFrom(loop.body).size > 0) return [];
  return loop.body.flatMap((load) => {
    if (load.kind !== "load" || load.array.space !== "global" || !load.array.readOnly) return [];
    const slice = sliceOf(load.args);
    if (!slice) return [];
    const stride = affine.strideAlongAxis(affine.of(load.args[0]), ir.rank - 1);
    return [{ load: load as Operand["load"], slice, isGathered: slice.axes.has(ir.rank - 1) && stride > MAX_FIELDS }];
  });
}

/** The trips in a stage: a power of two, such that the buffers of that many lanes stay in the second cache. */
export function depthFor(operands: readonly Operand[], lanes: number): number {
  const bytes = operands.reduce((sum, { load }) => sum + TYPES[load.results[0]!.type].bits / 8, 0);
  const { maxBytes, maxDepth } = CPU.packing;
  return Math.min(maxDepth, 2 ** Math.floor(Math.log2(maxBytes / (bytes * lanes))));
}

export function withBuffers(
  b: Builder,
  operands: readonly Operand[],
  space: LocalArray["space"],
  depth: number,
): Packed[] {
  return operands.map((operand) => {
    const element = operand.load.results[0]!.type as Element;
    return { ...operand, buffer: { id: b.id(), name: "packed", space, element, length: depth } };
  });
}

/** Strip mining. There is a stage even for no trips. */
export function emitStages(b: Builder, trips: Value, depth: number, build: (stage: Stage) => void): void {
  const later = b.op("shr", b.op("sub", b.op("max", trips, 1), 1), Math.log2(depth));
  const emitStage = (number: Value): void => {
    const first = b.op("mul", number, depth);
    build({ first, count: b.op("min", b.op("sub", trips, first), depth), isLast: b.op("eq", number, later) });
  };
  b.for([0, b.op("add", later, 1)], emitStage, { strips: true });
}

/** Emits an operand's index in a trip. */
export function indexAt(b: Builder, loop: For, { load, slice }: Operand, trip: Value): Value {
  const cloner = new Cloner(b).bind(loop.results[0], inductionAt(b, loop, trip));
  cloner.body(slice.statements);
  return cloner.value(load.args[0]);
}

function isInRange(b: Builder, { param }: GlobalArray, index: Value): Value {
  // No array that vectors touch has 2^31 elements, so a negative word is out of range too.
  const own = isWord(index.type) ? b.convert(index, "u32") : index;
  return b.op("and", b.op("le", 0, own), b.op("lt", own, b.input({ what: "length", param }, own.type)));
}

/** Where a check may come first, a load `isSpeculated`: what is out of range is left out, and the check reports it. */
export function emitPacking(
  b: Builder,
  loop: For,
  packed: readonly Packed[],
  stage: Stage,
  isSpeculated: boolean,
): void {
  for (const operand of packed) {
    const { array } = operand.load;
    const pack = (trip: Value): void => {
      const index = indexAt(b, loop, operand, b.op("add", stage.first, trip));
      const copy = (): void => b.store(operand.buffer, trip, b.load(array, index));
      if (isSpeculated) b.if(isInRange(b, array, index), copy);
      else copy();
    };
    const packAll = (): void => b.for([0, stage.count], pack, { maxTrips: operand.buffer.length, ...SELDOM });
    if (operand.isGathered) b.for([0, 1], packAll, BY_VECTOR);
    else packAll();
  }
}

/** Emits a trip of a stage, whose packed operands come from their buffers. */
export function emitPackedTrip(
  cloner: Cloner,
  b: Builder,
  loop: For,
  packed: readonly Packed[],
  { first }: Stage,
  trip: Value,
): void {
  const place = b.convert(trip, "u32");
  cloner.bind(loop.results[0], inductionAt(b, loop, b.op("add", first, place)));
  for (const statement of loop.body) {
    const operand = packed.find(({ load }) => load === statement);
    if (operand) cloner.bind(operand.load.results[0]!, b.load(operand.buffer, place));
    else cloner.body([statement]);
  }
}

/**
 * Packs what an inner loop would gather afresh in each trip of the loops around it, as a point's coordinates are for
 * each centroid. A tag tells which stage the buffers hold, so a loop of one stage is packed once. Sums are blocked already.
 */
export function packInvariants(
  ir: KernelIR,
  lanes: number,
  wanted: number | undefined,
): { ir: KernelIR; depth: number } {
  const isNested = contains(ir.body, (outer) => isLoop(outer) && contains(outer.body, isLoop));
  if (wanted === 0 || !isNested) return { ir, depth: 0 };
  const b = new Builder(ir.nextId);
  const [sliceOf, affine] = [slicer(ir.body), new Affine(ir)];
  const start: Body[] = [];
  let depth = 0;

  function pack(loop: For, around: readonly StatementOf<"loop" | "for">[]): Body {
    const outer = around.filter((each) => each.kind === "loop" || !each.strips);
    const avoids = (loops: typeof around, values: readonly Value[]): boolean => {
      const slice = sliceOf(values);
      const used = slice && [...values, ...slice.statements.flatMap(({ args }) => args)];
      return used?.every((value) => !loops.some(({ results }) => results[0] && sameValue(results[0], value))) ?? false;
    };
    const isUniform = avoids(outer, loop.args) && sliceOf(loop.args)!.axes.size === 0;
    if (outer.length === 0 || !isUniform || contains(loop.body, isLoop)) return [loop];
    const operands = operandsOf(ir, loop, sliceOf, affine).filter(
      (each) => each.isGathered && avoids(around, each.load.args),
    );
    if (operands.length === 0 || start.length === CPU.packing.maxLoops) return [loop];
    depth ||= wanted ?? depthFor(operands, lanes);
    const packed = withBuffers(b, operands, "private", depth);
    const tag = b.variable("i64");
    start.push(b.collect(() => b.set(tag, constant("i64", 2 ** 53))));
    const isSpeculated = contains(loop.body, ({ kind }) => kind === "fault");
    return b.collect(() =>
      emitStages(b, tripsOf(b, loop), depth, (stage) => {
        const from = b.convert(inductionAt(b, loop, stage.first), "i64");
        b.if(b.op("ne", b.get(tag), from), () => emitPacking(b, loop, packed, stage, isSpeculated));
        b.set(tag, from);
        const emitTrip = (trip: Value): void => emitPackedTrip(new Cloner(b), b, loop, packed, stage, trip);
        b.for([0, stage.count], emitTrip, { maxTrips: depth, ...expecting(expectedTrips(loop)) });
      }),
    );
  }

  function visit(list: Body, around: readonly StatementOf<"loop" | "for">[]): Body {
    return list.flatMap((statement) => {
      const packed = statement.kind === "for" ? pack(statement, around) : [statement];
      const inside = isLoop(statement) ? [...around, statement] : around;
      return packed[0] === statement ? [mapBodies(statement, (inner) => visit(inner, inside))] : packed;
    });
  }

  const visited = visit(ir.body, []);
  const body = [...start.flat(), ...visited];
  return { ir: depth ? { ...ir, body, arrays: arraysIn(body), nextId: b.nextId } : ir, depth };
}
