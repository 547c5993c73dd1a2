/** Vectorisation. This is the frame of every lane kernel: claiming chunks, and walking over their rows. */
import { CPU } from "../../costs.ts";
import type { KernelIR } from "../../ir/types.ts";
import { AtomicUpdates } from "../atomics.ts";
import { LaneBuilder, literal, withBody } from "../ir/builder.ts";
import type { LaneKernel, LaneValue, Layout, Target } from "../ir/types.ts";
import type { Arrangement } from "../nest/arrange.ts";
import { SLOTS } from "../plan.ts";
import type { ScheduleRequest } from "../schedule.ts";
import { startOccupancy } from "./adaptive-scalarisation.ts";
import { mapColumns } from "./column-kernels.ts";
import { mapLoopKernel } from "./loop-kernels.ts";
import type { Bounds, Mapping } from "./mapping.ts";
import { mapPanels } from "./panel-kernels.ts";
import { partialTypeOf, Reductions } from "./reductions.ts";
import { mapSharedItems } from "./shared-items.ts";
import { Storage } from "./storage.ts";
import { mapTeamKernel } from "./team-kernels.ts";

function walkRows(b: LaneBuilder, [from, to]: Bounds, emitRows: (rows: Bounds) => LaneValue): void {
  const next = b.variable("i64");
  b.set(next, from);
  b.loop((label) => {
    const row = b.get(next);
    b.exitUnless(b.op("lt", row, to), label);
    b.set(next, b.op("add", row, emitRows([row, to])));
  });
}

function emitChunks(b: LaneBuilder, ir: KernelIR, mapping: Mapping): void {
  const { geometry, loops, privateCopies, results = [], rows } = mapping;
  const size = (slot: number): LaneValue => b.slot(slot, "i64");
  const teamSize = (ir.threads ?? []).reduce((product, threads) => product * threads, 1);
  const workItems = b.op("mul", b.op("mul", b.slot(SLOTS.columns, "f64"), b.slot(SLOTS.rows, "f64")), teamSize);
  const storage = new Storage(b, privateCopies);
  for (const [at, array] of results.entries()) storage.keepInPartials(array, ir.reductions.length + at);
  const atomics = new AtomicUpdates(b, storage, ir.body, workItems);
  const widths = loops.flatMap(({ wide, narrow, scalar }) => (scalar ? [wide, narrow, 1] : [wide, narrow]));
  b.loop((done) => {
    const chunk = b.claim();
    b.exitUnless(b.op("le", 0, chunk), done);
    const number = geometry.phases ? b.op("div", chunk, CPU.slices.count) : chunk;
    const span = (op: "div" | "rem", length: number, limit: number): Bounds => {
      const tile = b.convert(b.op(op, number, b.slot(SLOTS.across, "i32")), "i64");
      const from = b.op("mul", tile, size(length));
      return [from, b.op("min", b.op("add", from, size(length)), size(limit))];
    };
    const columns = span("rem", SLOTS.width, SLOTS.columns);
    const reductions = new Reductions(b, ir.reductions, widths);
    const context = { builder: b, chunk, storage, atomics, reductions, occupancy: startOccupancy(b, ir.reductions) };
    const emitRows = (bounds: Bounds): LaneValue => rows(context, bounds, columns);
    if (geometry.axes.length === 1 || geometry.layout === "flat") emitRows([literal("i64", 0), literal("i64", 1)]);
    else walkRows(b, span("div", SLOTS.height, SLOTS.rows), emitRows);
    reductions.finish(chunk);
  });
  atomics.merge();
}

function mappingOf(ir: KernelIR, nest: Arrangement, target: Target, layout: Layout, request: ScheduleRequest): Mapping {
  if ("lanes" in nest) return mapSharedItems(ir, target, nest, request);
  if (nest.traversal === "panels") return mapPanels(ir, target, nest, request);
  if (nest.traversal === "columns") return mapColumns(ir, target, nest, request);
  return (ir.threads ? mapTeamKernel : mapLoopKernel)(ir, target, layout, request);
}

export function vectorise(
  ir: KernelIR,
  nest: Arrangement,
  target: Target,
  layout: Layout,
  request: ScheduleRequest,
): LaneKernel {
  const mapping = mappingOf(ir, nest, target, layout, request);
  const b = new LaneBuilder(target, ir.params);
  emitChunks(b, ir, mapping);
  const { geometry, jam, loops, results = [] } = mapping;
  const regions = loops.map(({ wide, narrow, scalar }) => ({
    width: narrow,
    interleave: wide / narrow,
    adaptive: !!scalar,
  }));
  const facts = {
    partials: [...ir.reductions.map(partialTypeOf), ...results.map(() => "i32" as const)],
    schedule: { traversal: nest.traversal, jam, depth: nest.depth, regions },
    geometry,
  };
  return withBody({ name: ir.name, nextId: b.nextId, scratchBytes: b.scratchBytes, ...facts }, b.body);
}
