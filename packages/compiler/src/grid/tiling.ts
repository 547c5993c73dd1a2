/**
 * Applies a loop kernel's schedule as far as its code and the target allow, or else gives each work item a thread. The
 * checks and integer types that are left depend on earlier launches, so no choice that rests on them may change a bit.
 */
import { productIn } from "../analysis/products.ts";
import { GPU } from "../costs.ts";
import type { Builder } from "../ir/builder.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, KernelIR } from "../ir/types.ts";
import { contains, sizeOf } from "../ir/walk.ts";
import { blockSums } from "../passes/block-sums.ts";
import { isF64Arithmetic } from "../passes/resource-sharing.ts";
import { canSpread } from "../passes/spreading.ts";
import { unrollShortLoops } from "../passes/unroll-short-loops.ts";
import type { Blocks, Fragments, Spread } from "../schedule/types.ts";
import { canBlock, emitBlocks, fitBlocks, shiftsOf } from "./blocks.ts";
import { ownedRunsOf, planCoarsening } from "./coarsening.ts";
import { layoutsOf } from "./fragment-operands.ts";
import { emitFragments, fitFragments, threadsOf } from "./fragments.ts";
import { emitItems } from "./items.ts";
import type { GridTarget } from "./layout.ts";
import type { TileLayout } from "./plan.ts";
import { emitSpread } from "./spread.ts";
import { planStaging } from "./staged-operands.ts";
import { stagingOf } from "./staging.ts";
import { transpositionOf } from "./transposition.ts";

/** What each thread of a team runs. */
export interface Tiling {
  readonly layout: TileLayout;
  /** The size of a team. */
  readonly threads: number;
  readonly body: Body;
  readonly ownedRuns?: ReadonlySet<number> | undefined;
}

/** Team memory that staging leaves to privatised arrays and reductions. */
const RESERVED_BYTES = 10 * 1024;

/** Whether copies of the kernel's code would take too long to compile. */
export function isBulky({ body }: KernelIR, { emulatesF64 }: GridTarget): boolean {
  return emulatesF64 === true && contains(body, (each) => isF64Arithmetic(each) || each.kind === "math");
}

/** Whether the way in which items are dealt to threads shows in the launch's result. Blocks may change no bit of that. */
function roundsAcrossItems({ reductions }: KernelIR): boolean {
  return reductions.some(({ op, type }) => isReal(type) && (op === "add" || op === "mul"));
}

/** Runs a pass with the builder's ids. */
function within(b: Builder, pass: (ir: KernelIR) => KernelIR, ir: KernelIR): KernelIR {
  const result = pass({ ...ir, nextId: b.nextId });
  b.nextId = result.nextId;
  return result;
}

function spread(b: Builder, ir: KernelIR, given: Spread, plain: TileLayout, target: GridTarget): Tiling | undefined {
  if (!canSpread(ir.body)) return undefined;
  const schedule = { ...given, threads: Math.min(given.threads, target.threads) };
  const places = target.threads / schedule.threads;
  const layout = { ...plain, threads: places, subgroupWidth: Math.min(target.subgroupWidth, places) };
  const unrolls = !isBulky(ir, target) && sizeOf(ir.body) <= GPU.spread.maxUnrolledStatements;
  const body = b.collect(() => emitSpread(b, ir, layout, { ...schedule, unrolls }, target));
  return { layout, threads: target.threads, body };
}

function blocks(b: Builder, ir: KernelIR, given: Blocks, plain: TileLayout, target: GridTarget): Tiling | undefined {
  if (roundsAcrossItems(ir) || isBulky(ir, target)) return undefined;
  const flat = given.depth > 0 ? within(b, unrollShortLoops, ir) : ir;
  const schedule = fitBlocks(flat, given);
  const room = target.teamMemoryBytes - (plain.reduces ? RESERVED_BYTES : 0);
  const staging = planStaging(flat, schedule, room, target.teamAccesses === "vectors");
  const cooperative = staging ? stagingOf(b, staging) : transpositionOf(b, flat, schedule, room);
  if (!canBlock(ir, schedule, cooperative)) return undefined;
  const shifts = shiftsOf(ir.rank, schedule);
  const layout = { ...plain, threads: 2 ** shifts.reduce((sum, shift) => sum + shift), shifts };
  const threads = schedule.threads[0] * schedule.threads[1];
  const body = b.collect(() => emitBlocks(b, ir, layout, schedule, cooperative, { ...target, threads }));
  return { layout, threads, body };
}

function fragments(
  b: Builder,
  ir: KernelIR,
  given: Fragments,
  plain: TileLayout,
  target: GridTarget,
): Tiling | undefined {
  const product = roundsAcrossItems(ir) ? undefined : productIn(ir, given.axes);
  if (!product || !target.matrixUnits) return undefined;
  const layouts = layoutsOf(ir, product, given);
  const shape = fitFragments(given, layouts, target.matrixUnits.teamMemoryBytes - (plain.reduces ? RESERVED_BYTES : 0));
  const shifts = shiftsOf(ir.rank, { axes: given.axes, threads: shape.subgroups, items: shape.items });
  const layout = { ...plain, threads: 2 ** shifts.reduce((sum, shift) => sum + shift), shifts };
  const body = b.collect(() => emitFragments(b, ir, layout, { ...given, shape }, product, layouts));
  return { layout, threads: threadsOf(shape), body };
}

function items(b: Builder, ir: KernelIR, plain: TileLayout, target: GridTarget): Tiling {
  const coarsening = isBulky(ir, target) ? undefined : planCoarsening(ir, target.accessBytes);
  const layout = { ...plain, items: coarsening?.items ?? 1 };
  const body = b.collect(() => emitItems(b, ir, layout, coarsening));
  return { layout, threads: target.threads, body, ownedRuns: coarsening && ownedRunsOf(coarsening) };
}

export function tile(b: Builder, ir: KernelIR, target: GridTarget, reduces: boolean): Tiling {
  const { rank, schedule } = ir;
  const { threads, teams, subgroupWidth, maxTeams } = target;
  const plain: TileLayout = {
    kind: "tiles",
    rank,
    threads,
    items: 1,
    reduces,
    subgroupWidth,
    maxTeams,
    ...(teams && { teams }),
  };
  const shared = schedule?.kind === "spread" && spread(b, ir, schedule, plain, target);
  if (shared) return shared;
  const onUnits = schedule?.kind === "fragments" && fragments(b, ir, schedule, plain, target);
  if (onUnits) return onUnits;
  const tiled = schedule?.kind === "fragments" ? schedule.otherwise : schedule;
  // The other ways copy items with variables of their own, which a loop's marks would not name.
  const blocked = within(b, blockSums, ir);
  return (tiled?.kind === "blocks" && blocks(b, blocked, tiled, plain, target)) || items(b, blocked, plain, target);
}
