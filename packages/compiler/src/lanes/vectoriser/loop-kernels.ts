/** A loop kernel: the lanes are neighbouring work items. */

import { Affine, type Term } from "../../analysis/affine.ts";
import { CONSECUTIVE, guess, type Shape, UNIFORM } from "../../analysis/shapes.ts";
import { ALONE, differingIn, type Seeds, Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import type { Body, Input, KernelIR, Type } from "../../ir/types.ts";
import { contains, isLoop, sizeOf } from "../../ir/walk.ts";
import { emitJammed, partition } from "../../passes/jam.ts";
import { after } from "../../stages.ts";
import { costFormula, costOf } from "../analysis/cost-model.ts";
import { isBounded } from "../analysis/counted-loops.ts";
import { product, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import { bytesOfElement, type LaneValue, type Layout, type Target } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import { requestFor, type ScheduleRequest } from "../schedule.ts";
import { coordinatesOf, launchInput, type Mapping } from "./mapping.ts";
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

/** Unroll-and-jam of rows. Unless it is asked for, it is for short bodies whose rows share a loop or touch neighbours. */
function jamRows(ir: KernelIR, count: number, isAskedFor: boolean): KernelIR | undefined {
  const isTooLong = (body: Body): boolean => !isAskedFor && sizeOf(body) > CPU.jamming.maxStatements;
  if (count === 1 || ir.rank === 1 || isTooLong(ir.body) || contains(ir.body, ({ kind }) => kind === "atomic"))
    return undefined;
  const seeds = differingIn((input) => isRowIndex(ir, input));
  const uniformity = new Uniformity(ir.body, seeds);
  const parts = partition(ir.body, uniformity);
  if (!parts || !(isAskedFor || parts.together.some(isLoop) || runsDown(ir))) return undefined;
  const b = new Builder(ir.nextId);
  const inputsOf = (row: number) => (input: Input, type: Type) =>
    isRowIndex(ir, input) ? b.op("add", b.input(input, type), row) : undefined;
  emitJammed(b, ir, { ...parts, uniformity }, [...Array(count).keys()].map(inputsOf));
  return isTooLong(b.list) ? undefined : after("jam-rows", { ...ir, body: b.list, nextId: b.nextId });
}

export function mapLoopKernel(ir: KernelIR, target: Target, wanted: Layout, request: ScheduleRequest): Mapping {
  const axes = ([0, 1, 2] as const).slice(0, ir.rank);
  const fastest = ir.rank - 1;
  const shapeOf = (input: Input): Shape => {
    if (input.what !== "index" || input.axis > fastest) return UNIFORM;
    // Flat, `i * columns + j` is still consecutive, as these guesses will find.
    if (wanted === "flat") return guess(input.axis === fastest ? 1 : 0);
    return input.axis === fastest ? CONSECUTIVE : UNIFORM;
  };
  const seeds: Seeds = { input: shapeOf };
  const planned = planVectorLoop(ir, wanted === "scalar" ? ALONE : seeds, target, requestFor(request, 0));
  // A reduction's steps must not depend on where an array happens to lie.
  const streaming = target.streams && ir.reductions.length === 0 ? findStreaming(planned.interior) : undefined;
  const single = { ...planned, streaming };
  const { jam = CPU.jamming.rows } = request;
  const rows = wanted === "rows" ? jamRows(ir, jam, request.jam !== undefined) : undefined;
  const candidate = rows && planVectorLoop(rows, seeds, target, requestFor(request, 1));
  const share = candidate && costOfItem(candidate, jam, target) / costOfItem(single, 1, target);
  const jammed = request.jam || share! <= CPU.jamming.maxShare ? candidate : undefined;
  const { wide, narrow, interior } = jammed ?? single;
  const layout = narrow === 1 ? "scalar" : wanted;
  const rowsAtOnce = jammed ? jam : 1;
  return {
    geometry: {
      layout,
      axes,
      wide,
      narrow,
      rowsAtOnce,
      runsDown: jammed !== undefined && runsDown(ir),
      cost: product(sum(1, costFormula(interior, narrow, target)), 1 / (narrow * rowsAtOnce)),
      bounded: isBounded(interior.body, interior.loops),
      streamed: streaming && { param: streaming.main.param, elementBytes: bytesOfElement(streaming.main.element) },
    },
    jam: rowsAtOnce,
    loops: jammed ? [single, jammed] : [single],
    privateCopies: single.wide,
    rows(context, [row, end], columns) {
      const b = context.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1));
      const coordinates = (first: LaneValue, lanes: number): LaneValue[] => {
        if (layout !== "flat") return ofRow.with(fastest, first);
        return coordinatesOf(b, b.op("add", b.convert(first, "i32"), b.iota(lanes)), axes);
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
        emit(single);
        return literal("i64", 1);
      }
      const leftInPlane = b.op("sub", b.slot(SLOTS.range + fastest - 1, "i64"), ofRow[fastest - 1]!);
      const areEnough = b.op("le", jam, b.op("min", b.op("sub", end, row), leftInPlane));
      b.if(
        areEnough,
        () => emit(jammed),
        () => emit(single),
      );
      return b.select(areEnough, literal("i64", jam), literal("i64", 1));
    },
  };
}
