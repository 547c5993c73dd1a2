/** A loop kernel: the lanes are neighbouring work items. */
import type { Input, KernelIR } from "../ir/types.ts";
import { ALONE, type Seeds } from "./analysis.ts";
import { literal } from "./builder.ts";
import { coordinatesOf, type Form, launchInput } from "./chunks.ts";
import { costOf, isBounded } from "./cost.ts";
import { SLOTS } from "./plan.ts";
import { CONSECUTIVE, guess, type Shape, UNIFORM } from "./shapes.ts";
import { bytesOfElement } from "./storage.ts";
import { findStreaming } from "./streaming.ts";
import { emitSweep, planSweep } from "./sweep.ts";
import type { LaneValue, Layout, Target } from "./types.ts";

export function loopForm(ir: KernelIR, target: Target, wanted: Layout): Form {
  const axes = ([0, 1, 2] as const).slice(0, ir.rank);
  const fastest = ir.rank - 1;
  const shapeOf = (input: Input): Shape => {
    if (input.what !== "index" || input.axis > fastest) return UNIFORM;
    // Flat, `i * columns + j` is still consecutive, as these guesses will find.
    if (wanted === "flat") return guess(input.axis === fastest ? 1 : 0);
    return input.axis === fastest ? CONSECUTIVE : UNIFORM;
  };
  const seeds: Seeds = { input: shapeOf, differs: (array) => array.space === "private" };
  const planned = planSweep(ir.body, wanted === "scalar" ? ALONE : seeds, target, Number.POSITIVE_INFINITY);
  const { wide, narrow, interior } = planned;
  // A reduction's steps must not depend on where an array happens to lie.
  const mayStream = target.streams && ir.reductions.length === 0;
  const streaming = mayStream ? findStreaming(ir.body, interior.analysis) : undefined;
  const sweep = { ...planned, interior: { ...interior, streaming } };
  const layout = narrow === 1 ? "scalar" : wanted;
  const stepCost = costOf(interior, narrow, target);
  return {
    schedule: {
      layout,
      axes,
      wide,
      narrow,
      cost: (launch) => (1 + stepCost(launch)) / narrow,
      bounded: isBounded(ir.body, interior.loops),
      streamed: streaming && { param: streaming.main.param, elementBytes: bytesOfElement(streaming.main.element) },
    },
    widths: [wide, narrow],
    privateCopies: wide,
    row(surroundings, row, columns) {
      const b = surroundings.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1), (axis) => b.slot(SLOTS.range + axis, "i64"));
      const coordinates = (first: LaneValue, lanes: number): LaneValue[] => {
        if (layout !== "flat") return ofRow.with(fastest, first);
        const position = b.op("add", b.convert(first, "i32"), b.iota(lanes));
        return coordinatesOf(b, position, axes, (axis) => b.slot(SLOTS.range + axis, "i32"));
      };
      emitSweep(surroundings, sweep, columns, (first, lanes) => {
        const index = coordinates(first, lanes);
        return {
          privates: { pitch: lanes, first: literal("i32", 0) },
          inputs: (input, type) => launchInput(b, input, type) ?? index["axis" in input ? input.axis : 0]!,
        };
      });
    },
  };
}
