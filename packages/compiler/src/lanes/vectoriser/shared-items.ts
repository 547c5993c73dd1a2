/** A loop kernel whose lanes share each work item, as `spreadTrips` leaves it. A thread takes the items in turn. */
import { CONSECUTIVE, UNIFORM } from "../../analysis/shapes.ts";
import { differingIn, type Seeds, Uniformity } from "../../analysis/uniformity.ts";
import { countMentions, variablesSetIn } from "../../analysis/variables.ts";
import { CPU } from "../../costs.ts";
import { Builder } from "../../ir/builder.ts";
import { TYPES } from "../../ir/scalar-types.ts";
import type { Input, KernelIR, Type } from "../../ir/types.ts";
import { contains, isLoop, sizeOf, walk } from "../../ir/walk.ts";
import { emitJammed, partition } from "../../passes/jam.ts";
import { after } from "../../stages.ts";
import { costFormula } from "../analysis/cost-model.ts";
import { isBounded } from "../analysis/counted-loops.ts";
import { analyse, codeOf } from "../analysis/region.ts";
import { product, sum } from "../formula.ts";
import { literal } from "../ir/builder.ts";
import type { LaneValue, Target } from "../ir/types.ts";
import { CHUNK, type Slices } from "../nest/slices.ts";
import { LANE } from "../nest/spread-trips.ts";
import { STAGE } from "../nest/stages.ts";
import { SLOTS } from "../plan.ts";
import type { ScheduleRequest } from "../schedule.ts";
import { coordinatesOf, launchInput, type Mapping } from "./mapping.ts";
import { emitStep } from "./predication.ts";
import type { VectorLoop } from "./vector-loop.ts";

const AMONG_LANES: Seeds = { input: ({ what }) => (what === LANE.what ? CONSECUTIVE : UNIFORM), combines: true };

/** How many items to jam: a few, if a short body's loop loads something that they share, and their sums fit in registers. */
function proposeJam({ body }: KernelIR, amongItems: Uniformity, lanes: number, target: Target): number {
  const mentions = countMentions(body);
  let [isShared, words] = [false, 1];
  walk(body, (loop) => {
    if (!isLoop(loop)) return;
    const inLoop = countMentions(loop.body);
    const carried = [...variablesSetIn(loop.body).values()].filter(
      (each) => !amongItems.isUniform(each) && inLoop(each).set < mentions(each).set,
    );
    isShared ||=
      carried.length > 0 && contains(loop.body, (each) => each.kind === "load" && amongItems.isUniform(each.args[0]));
    words = Math.max(
      words,
      carried.reduce((all, { type }) => all + Math.ceil(TYPES[type].bits / 32), 0),
    );
  });
  const fits = (items: number): boolean =>
    (items * words * lanes * 4) / target.vectorBytes <= target.registers / 2 &&
    items * sizeOf(body) <= CPU.sharing.maxJammedStatements;
  return (isShared && [CPU.jamming.rows, 2].find(fits)) || 1;
}

function jamItems(
  ir: KernelIR,
  lanes: number,
  target: Target,
  wanted?: number,
): { ir: KernelIR; jam: number } | undefined {
  const isOwn = (input: Input): boolean => input.what === "index" && input.axis === ir.rank - 1;
  // They would share what were their private arrays.
  if (contains(ir.body, (each) => each.kind === "atomic" || ("array" in each && each.array.space === "team")))
    return undefined;
  const uniformity = new Uniformity(ir.body, differingIn(isOwn));
  const parts = partition(ir.body, uniformity);
  const isWorthIt = parts !== undefined && !contains(parts.apart, isLoop);
  const jam = wanted ?? (isWorthIt ? proposeJam(ir, uniformity, lanes, target) : 1);
  if (!parts || jam === 1) return undefined;
  const b = new Builder(ir.nextId);
  const inputsOf = (item: number) => (input: Input, type: Type) =>
    isOwn(input) ? b.op("add", b.input(input, type), item) : undefined;
  emitJammed(b, ir, { ...parts, uniformity }, [...Array(jam).keys()].map(inputsOf));
  return { ir: after("jam-items", { ...ir, body: b.list, nextId: b.nextId }), jam };
}

export function mapSharedItems(
  ir: KernelIR,
  target: Target,
  { lanes, slices }: { lanes: number; slices: Slices | undefined },
  request: ScheduleRequest,
): Mapping {
  const axes = ([0, 1, 2] as const).slice(0, ir.rank);
  const plan = (code: KernelIR): VectorLoop => {
    const region = analyse(codeOf(code), AMONG_LANES, target);
    return { interior: region, edge: region, wide: lanes, narrow: target.vectorBytes / 4 };
  };
  const jammed = jamItems(ir, lanes, target, slices ? 1 : request.jam);
  const jam = jammed?.jam ?? 1;
  const loops = jammed ? [plan(ir), plan(jammed.ir)] : [plan(ir)];
  const { interior, narrow } = loops.at(-1)!;
  return {
    geometry: {
      layout: "rows",
      axes,
      wide: jam,
      narrow: 1,
      rowsAtOnce: 1,
      phases: slices && { count: slices.phases, ownLists: slices.results.length },
      cost: product(sum(1, costFormula(interior, narrow, target)), lanes / narrow / jam),
      bounded: isBounded(interior.body, interior.loops),
    },
    jam,
    loops,
    privateCopies: 1,
    results: slices?.results,
    rows(context, [row], [from, to]) {
      const b = context.builder;
      const ofRow = coordinatesOf(b, row, axes.slice(0, -1));
      const stepOf = (loop: VectorLoop) => (first: LaneValue) => {
        const index = ofRow.with(ir.rank - 1, first);
        const own = (input: Input): LaneValue => {
          if (input.what === STAGE.what) return b.slot(SLOTS.phase, "i32");
          if (input.what === CHUNK.what) return context.chunk;
          return input.what === "index" ? index[input.axis]! : literal("i32", 0);
        };
        b.poll();
        emitStep(context, loop.interior, {
          mask: literal("bool", 1, lanes),
          privates: { pitch: 1, first: literal("i32", 0) },
          inputs: (input, type) => launchInput(b, input, type) ?? own(input),
        });
      };
      const rest = jammed ? b.op("sub", to, b.op("rem", b.op("sub", to, from), jam)) : from;
      if (jammed) b.count(from, rest, stepOf(loops[1]!), jam);
      b.count(rest, to, stepOf(loops[0]!));
      return literal("i64", 1);
    },
  };
}
