/** A loop kernel: the lanes are neighbouring work items. */

import { Affine, type Term } from "../analysis/affine.ts";
import { CONSECUTIVE, guess, type Shape, UNIFORM } from "../analysis/shapes.ts";
import { ALONE, differingIn, type Seeds, Uniformity } from "../analysis/uniformity.ts";
import { Builder } from "../ir/builder.ts";
import type { Input, KernelIR, Type } from "../ir/types.ts";
import { contains, isLoop, sizeOf } from "../ir/walk.ts";
import { emitJammed, partition } from "../passes/jam.ts";
import { after } from "../stages.ts";
import { literal } from "./builder.ts";
import { coordinatesOf, type Form, launchInput } from "./chunks.ts";
import { costFormula, costOf, isBounded } from "./cost.ts";
import { quotient, sum } from "./formula.ts";
import { needsPacing } from "./pacing.ts";
import { SLOTS } from "./plan.ts";
import { bytesOfElement } from "./storage.ts";
import { findStreaming } from "./streaming.ts";
import { emitSweep, planSweep, type Sweep } from "./sweep.ts";
import type { LaneValue, Layout, Target } from "./types.ts";

const JAMMED_ROWS = 4;
/** Jamming makes several times the code, so it is for short bodies, where it leaves at most this share of the cost. */
const MAX_JAMMED_STATEMENTS = 300;
const WORTH_JAMMING = 0.7;

function costOfItem({ interior, narrow }: Sweep, rows: number, target: Target): number {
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

/** The sweep of several rows at once, if they share a loop or touch neighbours, and that is much quicker than `single`. */
function planJammed(ir: KernelIR, single: Sweep, seeds: Seeds, target: Target): Sweep | undefined {
  const most = target.alwaysVectors ? Number.POSITIVE_INFINITY : MAX_JAMMED_STATEMENTS;
  if (ir.rank === 1 || sizeOf(ir.body) > most || contains(ir.body, ({ kind }) => kind === "atomic")) return undefined;
  const uniformity = new Uniformity(
    ir.body,
    differingIn((input) => isRowIndex(ir, input)),
  );
  const parts = partition(ir.body, uniformity);
  if (!parts || !(parts.together.some(isLoop) || runsDown(ir))) return undefined;
  const b = new Builder(ir.nextId);
  const rows = Array.from(
    { length: JAMMED_ROWS },
    (_, row) => (input: Input, type: Type) =>
      isRowIndex(ir, input) ? b.op("add", b.input(input, type), row) : undefined,
  );
  emitJammed(b, ir, { ...parts, uniformity }, rows);
  if (sizeOf(b.list) > most) return undefined;
  const jammed = planSweep(
    after("jam-rows", { ...ir, body: b.list, nextId: b.nextId }),
    seeds,
    target,
    Number.POSITIVE_INFINITY,
  );
  const share = costOfItem(jammed, JAMMED_ROWS, target) / costOfItem(single, 1, target);
  return target.alwaysVectors || share <= WORTH_JAMMING ? jammed : undefined;
}

export function loopForm(ir: KernelIR, target: Target, wanted: Layout): Form {
  const axes = ([0, 1, 2] as const).slice(0, ir.rank);
  const fastest = ir.rank - 1;
  const shapeOf = (input: Input): Shape => {
    if (input.what !== "index" || input.axis > fastest) return UNIFORM;
    // Flat, `i * columns + j` is still consecutive, as these guesses will find.
    if (wanted === "flat") return guess(input.axis === fastest ? 1 : 0);
    return input.axis === fastest ? CONSECUTIVE : UNIFORM;
  };
  const seeds: Seeds = { input: shapeOf };
  const planned = planSweep(ir, wanted === "scalar" ? ALONE : seeds, target, Number.POSITIVE_INFINITY);
  const { wide, narrow, interior } = planned;
  // A reduction's steps must not depend on where an array happens to lie.
  const mayStream = target.streams && ir.reductions.length === 0;
  const streaming = mayStream ? findStreaming(interior.body, interior.analysis) : undefined;
  const paced = needsPacing(ir, interior);
  const sweep = { ...planned, interior: { ...interior, streaming }, paced };
  const jammed = wanted === "rows" ? planJammed(ir, planned, seeds, target) : undefined;
  const usual = jammed ?? planned;
  const layout = usual.narrow === 1 ? "scalar" : wanted;
  const rowsAtOnce = jammed ? JAMMED_ROWS : 1;
  return {
    schedule: {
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
    rows(surroundings, [row, end], columns) {
      const b = surroundings.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1), (axis) => b.slot(SLOTS.range + axis, "i64"));
      const coordinates = (first: LaneValue, lanes: number): LaneValue[] => {
        if (layout !== "flat") return ofRow.with(fastest, first);
        const position = b.op("add", b.convert(first, "i32"), b.iota(lanes));
        return coordinatesOf(b, position, axes, (axis) => b.slot(SLOTS.range + axis, "i32"));
      };
      const emit = (chosen: Sweep): void =>
        emitSweep(surroundings, chosen, columns, (first, lanes) => {
          const index = coordinates(first, lanes);
          return {
            privates: { pitch: lanes, first: literal("i32", 0) },
            inputs: (input, type) => launchInput(b, input, type) ?? index["axis" in input ? input.axis : 0]!,
          };
        });
      if (!jammed) {
        emit(sweep);
        return literal("i64", 1);
      }
      const leftInPlane = b.op("sub", b.slot(SLOTS.range + fastest - 1, "i64"), ofRow[fastest - 1]!);
      const areEnough = b.op("le", JAMMED_ROWS, b.op("min", b.op("sub", end, row), leftInPlane));
      b.if(
        areEnough,
        () => emit(jammed),
        () => emit(sweep),
      );
      return b.select(areEnough, literal("i64", JAMMED_ROWS), literal("i64", 1));
    },
  };
}
