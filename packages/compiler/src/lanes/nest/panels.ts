/**
 * Register and cache blocking. A work item becomes a column of a panel, which is many rows tall:
 *
 *     for each stage of the loop's trips
 *       pack the loads that all the rows share
 *       for each few rows, unrolled and jammed
 *         what comes before the loop; the stage's trips; then set their variables aside, or do what comes after the loop
 *
 * Each of the original items makes its trips in their order, so no result changes.
 */
import { Affine, constantOf } from "../../analysis/affine.ts";
import { slicer } from "../../analysis/slices.ts";
import { differingIn, Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import { Cloner } from "../../ir/cloner.ts";
import { writes } from "../../ir/effects.ts";
import { constant } from "../../ir/fold.ts";
import type { Body, Input, KernelIR, Statement, StatementOf, Type, Value } from "../../ir/types.ts";
import { arraysIn, contains, definitionsIn, isLoop, rewrite, walk } from "../../ir/walk.ts";
import { blockSums } from "../../passes/block-sums.ts";
import { emitJammed, partition } from "../../passes/jam.ts";
import { tripsOf } from "../../passes/unroll.ts";
import { expandedSize } from "../../passes/unroll-short-loops.ts";
import type { Axis } from "../../schedule/types.ts";
import { expectedTrips, expecting } from "../analysis/counted-loops.ts";
import { MAX_FIELDS, type Target } from "../ir/types.ts";
import { requestFor, type ScheduleRequest } from "../schedule.ts";
import { Aside, carriedBy, wordsIn } from "./aside.ts";
import {
  depthFor,
  emitPackedTrip,
  emitPacking,
  emitStages,
  indexAt,
  type Operand,
  operandsOf,
  type Packed,
  type Stage,
  withBuffers,
} from "./packing.ts";

type For = StatementOf<"for">;

/** The loop that is cut into stages, and the loads of it that the rows share. */
interface Staged {
  readonly loop: For;
  readonly operands: readonly Operand[];
}

export interface Panels {
  /** The axis along which a panel's rows lie. */
  readonly axis: Axis;
  /** A register block has this many rows, of this many vectors. */
  readonly jam: number;
  readonly interleave: number;
  /** The trips in a stage, or 0 if nothing is packed. */
  readonly depth: number;
  readonly staged: Staged | undefined;
}

/** The panel's number of rows, at most `CPU.panels.maxRows`. The index along its axis is that of its first row. */
export const PANEL_ROWS = { what: "rows", axis: 0 } as unknown as Input;
/** A row's number in its panel. Jamming replaces it. */
const ROW = { what: "row", axis: 0 } as unknown as Input;

const NEGATIVE_ZERO = constant("f32", -0);

function seedsAlong(axis: Axis) {
  return differingIn((input) => input === ROW || (input.what === "index" && input.axis === axis));
}

/** The first loop, if it loads something that the rows share. What comes before it is run again in each stage. */
function findStaged(ir: KernelIR, axis: Axis): Staged | undefined {
  const { body, rank } = ir;
  const sliceOf = slicer(body);
  const at = body.findIndex((each) => contains([each], isLoop));
  const loop = body[at];
  if (loop?.kind !== "for" || sliceOf(loop.args)?.axes.size !== 0) return undefined;
  const operands = operandsOf(ir, loop, sliceOf).filter(
    ({ slice }) => slice.axes.has(rank - 1) && !slice.axes.has(axis),
  );
  return operands.length > 0 && operands.length <= CPU.packing.maxOperands ? { loop, operands } : undefined;
}

function proposeDepth(ir: KernelIR, { loop, operands }: Staged, axis: Axis, lanes: number): number {
  const affine = new Affine(ir);
  const isStrided = ({ load, slice }: Operand): boolean =>
    slice.axes.has(axis) && affine.strideAlong(affine.of(load.args[0]), loop.results[0].id) > MAX_FIELDS;
  const most = operandsOf(ir, loop, undefined, affine).some(isStrided) ? CPU.panels.stridedDepth : Infinity;
  return Math.min(depthFor(operands, lanes), most);
}

/** Undefined unless the rows go round a loop together before they have any effect, and share some of what it loads into the lanes. */
export function planPanels(ir: KernelIR, target: Target, request: ScheduleRequest): Panels | undefined {
  const [sliceOf, fastest] = [slicer(ir.body), ir.rank - 1];
  const loops = ir.body.filter(isLoop);
  const shares = [0, 0];
  walk(loops, (load) => {
    const axes = load.kind === "load" ? sliceOf(load.args)?.axes : undefined;
    if (axes?.has(fastest)) for (let axis = 0; axis < fastest; axis++) shares[axis]! += Number(!axes.has(axis));
  });
  const axis = shares.lastIndexOf(Math.max(...shares)) as Axis;
  if (shares[axis] === 0 || contains(ir.body, ({ kind }) => kind === "atomic")) return undefined;
  const parts = partition(ir.body, new Uniformity(ir.body, seedsAlong(axis)));
  if (!parts?.together.includes(loops[0]!) || contains(ir.body.slice(0, ir.body.indexOf(loops[0]!) + 1), writes))
    return undefined;

  const { maxJam, maxStatements, spareRegisters } = CPU.panels;
  const words = Math.max(1, ...loops.map((loop) => wordsIn(carriedBy(loop, ir.body))));
  const across = target.registers / 8;
  const { interleave = [4, 2].find((each) => each * words <= across) ?? 1 } = requestFor(request, 0);
  const registers = target.registers - across - (target.jit ? 3 : 1) * spareRegisters;
  const staged = request.depth === 0 ? undefined : findStaged(ir, axis);
  const fitting = (vectors: number): number =>
    Math.floor(Math.min(registers / (vectors * words), maxStatements / expandedSize(ir.body)));
  if (fitting(1) < 2) return undefined;
  const { jam = Math.max(1, Math.min(staged ? maxJam : CPU.jamming.rows, fitting(interleave))) } = request;
  const lanes = (interleave * target.vectorBytes) / 4;
  const depth = staged
    ? Math.min(request.depth ?? proposeDepth(ir, staged, axis, lanes), staged.loop.sums?.block ?? Infinity)
    : 0;
  return { axis, jam, interleave, depth, staged };
}

/**
 * Strength reduction: a row's scalar that moves on by a constant gets a 64-bit index, which folds into its address.
 * Every index that is used lies below 2^31, so adding the steps without wrapping gives the same.
 */
function widenedIndices(b: Builder, ir: KernelIR, loop: For, stage: Stage): Map<Statement, (trip: Value) => Value> {
  const [affine, inside] = [new Affine(ir), definitionsIn([loop])];
  const indices = new Map<Statement, (trip: Value) => Value>();
  for (const operand of operandsOf(ir, loop, undefined, affine)) {
    const { coefficient, rest } = affine.along(affine.of(operand.load.args[0]), loop.results[0].id) ?? {};
    const stride = (constantOf(coefficient) ?? Number.NaN) * constantOf(affine.of(loop.args[2]))!;
    if (operand.slice.axes.has(ir.rank - 1) || !(Math.abs(stride) < 2 ** 16)) continue;
    if (rest!.terms.some(({ atoms }) => atoms.some((atom) => inside.has(atom)))) continue;
    const first = b.convert(indexAt(b, loop, operand, stage.first), "i64");
    indices.set(operand.load, (trip) => b.op("add", first, b.op("mul", trip, stride)));
  }
  return indices;
}

/** Emits what one row does in a stage. */
function emitRow(
  b: Builder,
  ir: KernelIR,
  { staged, depth, jam }: Panels,
  packed: readonly Packed[],
  stage: Stage,
  finish: (rest: Body) => void,
  { wideIndices }: Target,
): void {
  const { loop } = staged!;
  const at = ir.body.indexOf(loop);
  const carried = carriedBy(loop, ir.body);
  const sums = carried.filter(({ id }) => loop.sums?.variables.some((each) => each.id === id));
  const totals = sums.map(() => b.variable("f32"));
  const kept = [...carried, ...totals];
  const [aside, row] = [new Aside(b, kept, "team", CPU.panels.maxRows + jam), b.input(ROW, "u32")];
  const isResumed = b.op("ne", stage.first, 0);

  b.emitAll(ir.body.slice(0, at));
  b.if(isResumed, () => aside.restore(carried, row));
  const indices = wideIndices ? widenedIndices(b, ir, loop, stage) : undefined;
  const emitTrip = (trip: Value): void => {
    const adapt = (each: Statement): Statement =>
      indices?.has(each) ? ({ ...each, args: [indices.get(each)!(trip)] } as Statement) : each;
    emitPackedTrip(new Cloner(b, { adapt }), b, loop, packed, stage, trip);
  };
  const count = b.convert(stage.count, wideIndices ? "i64" : "u32");
  b.for([0, count], emitTrip, { maxTrips: depth, ...expecting(expectedTrips(loop)) });

  // Blocked summation, as `blockSums` does it: a block is a whole number of stages.
  for (const [position, sum] of sums.entries()) {
    const total = totals[position]!;
    b.set(total, NEGATIVE_ZERO);
    b.if(isResumed, () => aside.restore([total], row));
    const endsBlock = b.op("eq", b.op("and", b.op("add", stage.first, depth), loop.sums!.block - 1), 0);
    const [partial, earlier] = [b.get(sum), b.get(total)];
    const both = b.op("add", earlier, partial);
    b.set(total, b.select(endsBlock, both, earlier));
    b.set(sum, b.select(stage.isLast, both, b.select(endsBlock, NEGATIVE_ZERO, partial)));
  }
  b.if(
    stage.isLast,
    () => finish(ir.body.slice(at + 1)),
    () => aside.save(kept, row),
  );
}

/** Rows past the panel's end stand in for its last row, up to their first effect. So there is no remainder loop. */
export function blockPanels(ir: KernelIR, panels: Panels, target: Target): KernelIR {
  const { axis, jam, depth, staged } = panels;
  const b = new Builder(ir.nextId);
  const rows = b.input(PANEL_ROWS, "u32");
  const finish = (rest: Body): void => b.if(b.op("lt", b.input(ROW, "u32"), rows), () => b.emitAll(rest));

  function emitRows(row: Body): void {
    const { body, nextId } = blockSums({ ...ir, body: row, nextId: b.nextId });
    b.nextId = nextId;
    const uniformity = new Uniformity(body, seedsAlong(axis));
    const emitBlock = (first: Value): void => {
      const inputsOf = (offset: number) => (input: Input, type: Type) => {
        if (input === ROW) return b.op("add", first, offset);
        if (input.what !== "index" || input.axis !== axis) return undefined;
        const own = b.op("min", b.op("add", first, offset), b.op("sub", rows, 1));
        return b.op("add", b.input(input, type), b.convert(own, type));
      };
      const inputs = [...Array(jam).keys()].map(inputsOf);
      emitJammed(b, { ...ir, body }, { ...partition(body, uniformity)!, uniformity }, inputs);
    };
    b.for([0, rows, jam], emitBlock, { strips: true });
  }

  if (staged) {
    const bounds = new Cloner(b);
    bounds.body(slicer(ir.body)(staged.loop.args)!.statements);
    const loop = { ...staged.loop, args: staged.loop.args.map((arg) => bounds.value(arg)) } as unknown as For;
    // While the rows are jammed, they share the buffers as a team would.
    const packed = withBuffers(b, staged.operands, "team", depth);
    const isSpeculated = contains(ir.body, ({ kind }) => kind === "fault");
    emitStages(b, tripsOf(b, loop), depth, (stage) => {
      emitPacking(b, loop, packed, stage, isSpeculated);
      emitRows(b.collect(() => emitRow(b, ir, panels, packed, stage, finish, target)));
    });
  } else {
    const effects = ir.body.findIndex((each) => contains([each], writes));
    const at = effects < 0 ? ir.body.length : effects;
    emitRows([...ir.body.slice(0, at), ...b.collect(() => finish(ir.body.slice(at)))]);
  }
  const body = rewrite(b.list, (each) => [
    "array" in each && each.array.space === "team" ? { ...each, array: { ...each.array, space: "private" } } : each,
  ]);
  return { ...ir, body, arrays: arraysIn(body), nextId: b.nextId };
}
