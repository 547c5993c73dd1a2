/** A loop kernel as `blockPanels` leaves it: the lanes are the columns of a panel, and the body goes down its rows. */
import { CONSECUTIVE, UNIFORM } from "../../analysis/shapes.ts";
import type { Seeds } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import type { Input, KernelIR } from "../../ir/types.ts";
import type { Axis } from "../../schedule/types.ts";
import { costFormula } from "../analysis/cost-model.ts";
import { isBounded } from "../analysis/counted-loops.ts";
import { product, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue, Target } from "../ir/types.ts";
import { PANEL_ROWS, type Panels } from "../nest/panels.ts";
import { SLOTS } from "../plan.ts";
import { requestFor, type ScheduleRequest } from "../schedule.ts";
import { coordinatesOf, launchInput, type Mapping } from "./mapping.ts";
import { emitVectorLoop, planVectorLoop } from "./vector-loop.ts";

export function mapPanels(
  ir: KernelIR,
  target: Target,
  { axis, jam, interleave }: Panels,
  request: ScheduleRequest,
): Mapping {
  const fastest = (ir.rank - 1) as Axis;
  const others = ([0, 1] as const).filter((each) => each < fastest && each !== axis);
  const axes = [...others, axis, fastest];
  const seeds: Seeds = { input: (input) => (input.what === "index" && input.axis === fastest ? CONSECUTIVE : UNIFORM) };
  const loop = planVectorLoop(ir, seeds, target, { ...requestFor(request, 0), interleave, adaptive: false });
  const { wide, narrow, interior } = loop;
  return {
    geometry: {
      layout: "rows",
      axes,
      wide,
      narrow,
      rowsAtOnce: jam,
      inPanels: true,
      cost: product(sum(1, costFormula(interior, narrow, target)), 1 / (narrow * jam)),
      bounded: isBounded(interior.body, interior.loops),
    },
    jam,
    loops: [loop],
    privateCopies: wide,
    rows(context, [row, end], columns) {
      const b = context.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1));
      const leftInPlane = b.op("sub", b.slot(SLOTS.range + axis, "i64"), ofRow[axis]!);
      const rows = b.op("min", b.op("min", b.op("sub", end, row), leftInPlane), CPU.panels.maxRows);
      emitVectorLoop(context, loop, columns, (first, lanes) => {
        const index = ofRow.with(fastest, first);
        const own = (input: Input): LaneValue =>
          input.what === PANEL_ROWS.what ? rows : index["axis" in input ? input.axis : 0]!;
        return {
          privates: { pitch: lanes, first: literal("i32", 0) },
          inputs: (input, type) => launchInput(b, input, type) ?? own(input),
        };
      });
      return rows;
    },
  };
}
