/** A team kernel: one processor thread runs a whole team, phase by phase, and the lanes are neighbouring threads. */

import { CONSECUTIVE, guess, type Shape, UNIFORM } from "../../analysis/shapes.ts";
import { ALONE, type Seeds } from "../../analysis/uniformity.ts";
import type { Input, KernelIR } from "../../ir/types.ts";
import { costFormula } from "../analysis/cost-model.ts";
import { isBounded } from "../analysis/counted-loops.ts";
import { product, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue, Layout, Target } from "../ir/types.ts";
import { requestFor, type ScheduleRequest } from "../schedule.ts";
import { hasBarrier, type Phases, splitAtBarriers } from "./fission.ts";
import { coordinatesOf, launchInput, type Mapping } from "./mapping.ts";
import type { Context } from "./predication.ts";
import { THREAD_NUMBER } from "./scalar-expansion.ts";
import { emitVectorLoop, planVectorLoop, type VectorLoop } from "./vector-loop.ts";

const AXES = [2, 1, 0] as const;
const FINISHED = -1;

export function mapTeamKernel(ir: KernelIR, target: Target, layout: Layout, request: ScheduleRequest): Mapping {
  const threads = ir.threads!;
  const size = threads[0] * threads[1] * threads[2];
  const spanned = AXES.filter((axis) => threads[axis] > 1);
  const fastest = spanned.at(-1) ?? 0;
  // Masking half of a vector is still quicker than gathering all of it.
  const flat = spanned.length > 1 && threads[fastest] * 2 < target.vectorBytes / 4;
  const columns = flat ? size : threads[fastest];
  const shapeOf = (input: Input): Shape => {
    if (input.what === THREAD_NUMBER.what) return CONSECUTIVE;
    if (input.what !== "thread" || threads[input.axis] === 1) return UNIFORM;
    if (flat) return guess(input.axis === fastest ? 1 : 0);
    return input.axis === fastest ? CONSECUTIVE : UNIFORM;
  };
  const seeds: Seeds = { input: shapeOf };
  const plan = (code: Pick<KernelIR, "body" | "nextId">, region: number): VectorLoop =>
    planVectorLoop(code, layout === "scalar" ? ALONE : seeds, target, requestFor(request, region), columns);
  const whole = plan(ir, 0);
  const phases = hasBarrier(ir.body) ? splitAtBarriers(ir) : undefined;
  const loops = phases?.bodies.map((body, at) => plan({ body, nextId: phases.nextId }, at)) ?? [whole];
  // Private arrays that must outlive a barrier hold every thread's elements, and room for a step's idle lanes.
  const privateCopies = Math.max(...loops.map(({ wide }) => wide)) + (phases ? size : 0);
  const stepCost = costFormula(whole.interior, whole.narrow, target);
  const steps = (size / columns) * Math.ceil(columns / whole.narrow);

  function emitPhase(context: Context, loop: VectorLoop, team: readonly LaneValue[]): void {
    const b = context.builder;
    const extentOf = (axis: number): LaneValue => literal("i32", threads[axis]!);
    b.count(literal("i32", 0), literal("i32", size / columns), (row) => {
      emitVectorLoop(context, loop, [literal("i64", 0), literal("i64", columns)], (first, lanes) => {
        const column = b.convert(first, "i32");
        const number = b.op("add", b.op("mul", row, columns), column);
        const thread = flat
          ? coordinatesOf(b, b.op("add", column, b.iota(lanes)), spanned, extentOf)
          : coordinatesOf(b, row, spanned.slice(0, -1), extentOf).with(fastest, column);
        const own = ({ what, axis }: Extract<Input, { axis: number }>): LaneValue =>
          what === "team" ? team[axis]! : what === "thread" ? thread[axis]! : number;
        return {
          privates: phases ? { pitch: privateCopies, first: number } : { pitch: lanes, first: literal("i32", 0) },
          inputs: (input, type) => launchInput(b, input, type) ?? own(input as Extract<Input, { axis: number }>),
        };
      });
    });
  }

  function emitPhases(context: Context, { next, handovers }: Phases, team: readonly LaneValue[]): void {
    const { builder: b, storage } = context;
    const only = literal("i32", 0);
    b.store(storage.of(next), only, literal("i32", 0));
    b.loop((done) => {
      const phase = b.load(storage.of(next), only);
      b.exitUnless(b.op("ne", phase, FINISHED), done);
      b.poll();
      b.store(storage.of(next), only, literal("i32", FINISHED));
      loops.forEach((loop, number) => {
        b.if(b.op("eq", phase, number), () => emitPhase(context, loop, team));
      });
      for (const { from, to } of handovers) b.store(storage.of(to), only, b.load(storage.of(from), only));
    });
  }

  return {
    geometry: {
      layout,
      axes: AXES,
      wide: 1,
      narrow: 1,
      rowsAtOnce: 1,
      cost: product(steps, sum(1, stepCost)),
      bounded: isBounded(whole.edge.body, whole.edge.loops),
    },
    jam: 1,
    loops,
    privateCopies,
    rows(context, [row], bounds) {
      const b = context.builder;
      const ofRow = coordinatesOf(b, row, AXES.slice(0, -1));
      b.count(...bounds, (column) => {
        const team = ofRow.with(0, column);
        b.poll();
        if (phases) emitPhases(context, phases, team);
        else emitPhase(context, whole, team);
      });
      return literal("i64", 1);
    },
  };
}
