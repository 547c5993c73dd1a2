/** A loop kernel as `interchange` leaves it: the vector loop goes along a wide panel of work items once for each stage. */
import { CONSECUTIVE, UNIFORM } from "../../analysis/shapes.ts";
import type { Seeds } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import type { Input, KernelIR } from "../../ir/types.ts";
import { costFormula } from "../analysis/cost-model.ts";
import { isBounded } from "../analysis/counted-loops.ts";
import { product, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue, Target } from "../ir/types.ts";
import type { Interchange } from "../nest/interchange.ts";
import { STAGE } from "../nest/stages.ts";
import { requestFor, type ScheduleRequest } from "../schedule.ts";
import { type Bounds, coordinatesOf, launchInput, type Mapping } from "./mapping.ts";
import type { Context } from "./predication.ts";
import { emitVectorLoop, planVectorLoop } from "./vector-loop.ts";

export function mapColumns(ir: KernelIR, target: Target, nest: Interchange, request: ScheduleRequest): Mapping {
  const [axes, fastest] = [([0, 1, 2] as const).slice(0, ir.rank), ir.rank - 1];
  const seeds: Seeds = { input: (input) => (input.what === "index" && input.axis === fastest ? CONSECUTIVE : UNIFORM) };
  const loop = planVectorLoop(ir, seeds, target, { ...requestFor(request, 0), adaptive: false });
  const { wide, narrow, interior } = loop;
  // A masked step at the panel's end reaches past it.
  const pitch = CPU.interchange.maxColumns + narrow;

  function emitPanel(context: Context, ofRow: readonly LaneValue[], panel: Bounds): void {
    const b = context.builder;
    const [suspended, stages, zero] = [context.storage.of(nest.suspended), b.variable("u32"), literal("u32", 0)];
    b.set(stages, zero);
    b.loop((done) => {
      const stage = b.get(stages);
      b.poll();
      b.store(suspended, zero, zero);
      emitVectorLoop(context, loop, panel, (first) => {
        const index = ofRow.with(fastest, first);
        const own = (input: Input): LaneValue =>
          input.what === STAGE.what ? stage : index["axis" in input ? input.axis : 0]!;
        return {
          privates: { pitch, first: b.convert(b.op("sub", first, panel[0]), "i32") },
          inputs: (input, type) => launchInput(b, input, type) ?? own(input),
        };
      });
      b.exitUnless(b.op("ne", b.load(suspended, zero), 0), done);
      b.set(stages, b.op("add", stage, 1));
    });
  }

  return {
    geometry: {
      layout: "rows",
      axes,
      wide,
      narrow,
      rowsAtOnce: 1,
      isInterchanged: true,
      cost: product(sum(1, costFormula(interior, narrow, target)), 1 / narrow),
      bounded: isBounded(interior.body, interior.loops),
    },
    jam: 1,
    loops: [loop],
    privateCopies: pitch,
    rows(context, [row], [from, to]) {
      const [b, { maxColumns }] = [context.builder, CPU.interchange];
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1));
      const panelAt = (first: LaneValue): Bounds => [first, b.op("min", b.op("add", first, maxColumns), to)];
      b.count(from, to, (first) => emitPanel(context, ofRow, panelAt(first)), maxColumns);
      return literal("i64", 1);
    },
  };
}
