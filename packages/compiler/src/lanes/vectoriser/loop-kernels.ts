/** A loop kernel: the lanes are neighbouring work items. */

import { Affine, type Term } from "../../analysis/affine.ts";
import { CONSECUTIVE, guess, type Shape, UNIFORM } from "../../analysis/shapes.ts";
import { ALONE, differingIn, type Seeds, Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import type { Input, KernelIR, Type } from "../../ir/types.ts";
import { contains, isLoop, sizeOf } from "../../ir/walk.ts";
import { emitJammed, partition } from "../../passes/jam.ts";
import { after } from "../../stages.ts";
import { costFormula, costOf, isBounded } from "../analysis/cost-model.ts";
import { quotient, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue, Layout, Target } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import { needsPacing } from "./adaptive-scalarisation.ts";
import { coordinatesOf, launchInput, type Mapping } from "./chunks.ts";
import { bytesOfElement } from "./storage.ts";
import { findStreaming } from "./streaming.ts";
import { emitVectorLoop, planVectorLoop, type VectorLoop } from "./vector-loop.ts";

function costOfItem({ interior, narrow }: VectorLoop, rows: number, target: Target): number {
  return (1 + costOf(interior, narrow, target)) / (narrow * rows);
}

/** Whether some index goes up by one from each row to the next. */
function runsDown(ir: KernelIR): boolean {
  const affine = new Affine(ir);
  const isRow = ({ atoms, coefficient }: Term): boolean => {
    const definition = affine.definitionOf(atoms[0]!);
    return coefficient === 1 && atoms.length === 1 && definition?.kind === "input" && isRowIndex(ir, definition.input);
  };
  return contains(ir.body, (each) => {
    if (each.kind !== "load" && each.kind !== "store") return false;
    const { terms } = affine.of(each.args[0]);
    return terms.length > 1 && terms.some(isRow);
  });
}

function isRowIndex({ rank }: KernelIR, input: Input): boolean {
  return input.what === "index" && input.axis === rank - 2;
}

/** The loop of several rows at once, if they share a loop or touch neighbours, and that is much quicker than `single`. */
function planJammed(ir: KernelIR, single: VectorLoop, seeds: Seeds, target: Target): VectorLoop | undefined {
  const most = target.alwaysVectors ? Number.POSITIVE_INFINITY : CPU.jamming.maxStatements;
  if (ir.rank === 1 || sizeOf(ir.body) > most || contains(ir.body, ({ kind }) => kind === "atomic")) return undefined;
  const uniformity = new Uniformity(
    ir.body,
    differingIn((input) => isRowIndex(ir, input)),
  );
  const parts = partition(ir.body, uniformity);
  if (!parts || !(parts.together.some(isLoop) || runsDown(ir))) return undefined;
  const b = new Builder(ir.nextId);
  const rows = Array.from(
    { length: CPU.jamming.rows },
    (_, row) => (input: Input, type: Type) =>
      isRowIndex(ir, input) ? b.op("add", b.input(input, type), row) : undefined,
  );
  emitJammed(b, ir, { ...parts, uniformity }, rows);
  if (sizeOf(b.list) > most) return undefined;
  const jammed = planVectorLoop(
    after("jam-rows", { ...ir, body: b.list, nextId: b.nextId }),
    seeds,
    target,
    Number.POSITIVE_INFINITY,
  );
  const share = costOfItem(jammed, CPU.jamming.rows, target) / costOfItem(single, 1, target);
  return target.alwaysVectors || share <= CPU.jamming.maxShare ? jammed : undefined;
}

export function mapLoopKernel(ir: KernelIR, target: Target, wanted: Layout): Mapping {
  const axes = ([0, 1, 2] as const).slice(0, ir.rank);
  const fastest = ir.rank - 1;
  const shapeOf = (input: Input): Shape => {
    if (input.what !== "index" || input.axis > fastest) return UNIFORM;
    // Flat, `i * columns + j` is still consecutive, as these guesses will find.
    if (wanted === "flat") return guess(input.axis === fastest ? 1 : 0);
    return input.axis === fastest ? CONSECUTIVE : UNIFORM;
  };
  const seeds: Seeds = { input: shapeOf };
  const planned = planVectorLoop(ir, wanted === "scalar" ? ALONE : seeds, target, Number.POSITIVE_INFINITY);
  const { wide, narrow, interior } = planned;
  // A reduction's steps must not depend on where an array happens to lie.
  const mayStream = target.streams && ir.reductions.length === 0;
  const streaming = mayStream ? findStreaming(interior.body, interior.analysis) : undefined;
  const paced = needsPacing(ir, interior);
  const loop = { ...planned, interior: { ...interior, streaming }, paced };
  const jammed = wanted === "rows" ? planJammed(ir, planned, seeds, target) : undefined;
  const usual = jammed ?? planned;
  const layout = usual.narrow === 1 ? "scalar" : wanted;
  const rowsAtOnce = jammed ? CPU.jamming.rows : 1;
  return {
    geometry: {
      layout,
      axes,
      wide: usual.wide,
      narrow: usual.narrow,
      rowsAtOnce,
      runsDown: jammed !== undefined && runsDown(ir),
      cost: quotient(sum(1, costFormula(usual.interior, usual.narrow, target)), usual.narrow * rowsAtOnce),
      bounded: isBounded(interior.body, interior.loops),
      streamed: streaming && { param: streaming.main.param, elementBytes: bytesOfElement(streaming.main.element) },
    },
    widths: [wide, narrow, usual.wide, usual.narrow, ...(paced ? [1] : [])],
    privateCopies: wide,
    rows(context, [row, end], columns) {
      const b = context.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1), (axis) => b.slot(SLOTS.range + axis, "i64"));
      const coordinates = (first: LaneValue, lanes: number): LaneValue[] => {
        if (layout !== "flat") return ofRow.with(fastest, first);
        const position = b.op("add", b.convert(first, "i32"), b.iota(lanes));
        return coordinatesOf(b, position, axes, (axis) => b.slot(SLOTS.range + axis, "i32"));
      };
      const emit = (chosen: VectorLoop): void =>
        emitVectorLoop(context, chosen, columns, (first, lanes) => {
          const index = coordinates(first, lanes);
          return {
            privates: { pitch: lanes, first: literal("i32", 0) },
            inputs: (input, type) => launchInput(b, input, type) ?? index["axis" in input ? input.axis : 0]!,
          };
        });
      if (!jammed) {
        emit(loop);
        return literal("i64", 1);
      }
      const leftInPlane = b.op("sub", b.slot(SLOTS.range + fastest - 1, "i64"), ofRow[fastest - 1]!);
      const areEnough = b.op("le", CPU.jamming.rows, b.op("min", b.op("sub", end, row), leftInPlane));
      b.if(
        areEnough,
        () => emit(jammed),
        () => emit(loop),
      );
      return b.select(areEnough, literal("i64", CPU.jamming.rows), literal("i64", 1));
    },
  };
}
