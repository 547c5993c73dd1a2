/** Lays a kernel's work items over a grid of teams. */
import type { Dim3, Param } from "@offload-ts/core/plugin";
import { GPU } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, MathFunction, RealType, Statement } from "../ir/types.ts";
import { arraysIn, contains } from "../ir/walk.ts";
import { unrollShortLoops } from "../lanes/passes/unrolling.ts";
import { blockSums } from "../passes/block-sums.ts";
import { isF64Arithmetic } from "../passes/resource-sharing.ts";
import { accumulate } from "./accumulate.ts";
import { type Cooperative, canBlock, emitBlocks, shiftsOf } from "./blocks.ts";
import { planCoarsening } from "./coarsening.ts";
import { foldTeams } from "./fold-teams.ts";
import { emitItems } from "./items.ts";
import { GRID_SCALARS, type GridLayout, type TileLayout } from "./plan.ts";
import { planPrivateCopies, privatise } from "./privatisation.ts";
import { canSpread, emitSpread } from "./spread.ts";
import { planStaging, WIDE } from "./staged-operands.ts";
import { emitStaged } from "./staging.ts";
import { emitTransposed, planTransposition } from "./transposition.ts";

/** Team memory that staging leaves to privatised arrays and reductions. */
const RESERVED_BYTES = 10 * 1024;

/** What the passes need to know of a GPU. */
export interface GridTarget {
  /** The size of a loop kernel's teams: a power of two. */
  readonly threads: number;
  /** A power of two, and at most `threads`. */
  readonly subgroupWidth: number;
  /** A `shuffle` reaches within aligned runs of this many threads: a power of two. Without it there are no shuffles. */
  readonly shuffleWidth?: number | undefined;
  /** How much team memory a schedule may use. */
  readonly teamMemoryBytes: number;
  /** The most teams along x, y and z. */
  readonly maxTeams: Dim3;
  /** The widest load or store, up to 16; 0 to join none. */
  readonly accessBytes: number;
  /** That holds for team memory too: for any array, or for one that is only ever stored to as whole vectors. */
  readonly teamAccesses?: "any" | "vectors";
  /** Loops that load nothing are unrolled too, since the next compiler does badly on them. */
  readonly unrollsArithmetic?: boolean;
  /** Memory has only 32-bit words, and each f64 operation is a long routine, so code that has some is not copied. */
  readonly emulatesF64?: boolean;
  /** The `math` statements that the emitter takes as they are. */
  readonly hasInstruction?: (fn: MathFunction, type: RealType) => boolean;
}

export interface GridKernel {
  /**
   * A team kernel, whose parameters are the user's followed by one `u32` for each of a plan's `scalars`. Its only
   * `contribute` statements are the last of its body, one for each reduction, and every thread reaches them:
   * `toMachine` combines them across the team, in a fixed order, into one partial result.
   */
  readonly ir: KernelIR & { readonly threads: Dim3 };
  readonly layout: GridLayout;
  /** The kernel just before it was laid out, and those of its accesses that a thread's items make as one. */
  readonly source: KernelIR;
  readonly joined: ReadonlySet<Statement>;
}

/** Whether copies of the kernel's code would take too long to compile. */
export function isBulky({ body }: KernelIR, { emulatesF64 }: GridTarget): boolean {
  return emulatesF64 === true && contains(body, (each) => isF64Arithmetic(each) || each.kind === "math");
}

export function layOut(ir: KernelIR, target: GridTarget): Omit<GridKernel, "source"> {
  const builder = new Builder(ir.nextId);
  const finish = (
    layout: GridLayout,
    threads: Dim3,
    body: Body,
    scalars: readonly string[],
    joined: ReadonlySet<Statement> = new Set(),
  ) => {
    const params = [...ir.params, ...scalars.map((name): Param => ({ name, array: false, type: "u32" }))];
    const summing = accumulate(builder, body, ir.reductions);
    const laid = {
      params,
      threads,
      rank: 3,
      body: summing,
      arrays: arraysIn(summing),
      nextId: builder.nextId,
    } as const;
    return { ir: { ...ir, ...laid }, layout, joined };
  };
  if (ir.threads !== undefined) {
    if (ir.reductions.length === 0) return finish({ kind: "teams" }, ir.threads, ir.body, []);
    const blocked = blockSums(ir);
    builder.nextId = blocked.nextId;
    return finish(
      { kind: "folded" },
      ir.threads,
      builder.collect(() => foldTeams(builder, blocked)),
      GRID_SCALARS.slice(0, 3),
    );
  }

  const { schedule } = ir;
  const { subgroupWidth, maxTeams } = target;
  const copies = planPrivateCopies(builder, ir.body);
  const reduces = ir.reductions.length > 0 || copies.length > 0;
  const plain: TileLayout = {
    kind: "tiles",
    rank: ir.rank,
    threads: target.threads,
    items: 1,
    reduces,
    subgroupWidth,
    maxTeams,
  };
  const tiled = (
    layout: TileLayout,
    threads: number,
    emit: (layout: TileLayout) => void,
    joined?: ReadonlySet<Statement>,
  ) =>
    finish(
      layout,
      [threads, 1, 1],
      privatise(
        builder,
        builder.collect(() => emit(layout)),
        copies,
        threads,
      ),
      GRID_SCALARS,
      joined,
    );

  if (schedule?.kind === "spread" && canSpread(ir)) {
    const spread = { ...schedule, threads: Math.min(schedule.threads, target.threads) };
    const places = target.threads / spread.threads;
    const layout = { ...plain, threads: places, subgroupWidth: Math.min(subgroupWidth, places) };
    return tiled(layout, target.threads, () => emitSpread(builder, ir, layout, spread, target));
  }

  const blocked = blockSums({ ...ir, nextId: builder.nextId });
  builder.nextId = blocked.nextId;
  if (isBulky(ir, target))
    return tiled(plain, target.threads, (layout) => emitItems(builder, blocked, layout, undefined));
  if (schedule?.kind === "blocks" && canBlock(blocked, schedule)) {
    const flat = schedule.depth > 0 ? unrollShortLoops(blocked) : blocked;
    builder.nextId = flat.nextId;
    const room = target.teamMemoryBytes - (reduces ? RESERVED_BYTES : 0);
    const staging = planStaging(flat, schedule, room, target.teamAccesses === "vectors");
    const transposition = planTransposition(flat, schedule, room);
    let cooperative: Cooperative | undefined;
    if (staging) cooperative = { run: WIDE, emit: (item) => emitStaged(builder, staging, item) };
    else if (transposition) cooperative = { run: 1, emit: (item) => emitTransposed(builder, transposition, item) };
    const shifts = shiftsOf(ir.rank, schedule);
    const layout = { ...plain, threads: 2 ** shifts.reduce((sum, shift) => sum + shift), shifts };
    const threads = schedule.threads[0] * schedule.threads[1];
    if (cooperative || schedule.items[0] * schedule.items[1] <= GPU.blocks.maxUnstagedItems)
      return tiled(layout, threads, () => emitBlocks(builder, blocked, layout, schedule, cooperative));
  }
  const coarsening = planCoarsening(blocked, target.accessBytes);
  const layout = { ...plain, items: coarsening?.items ?? 1 };
  return tiled(layout, target.threads, () => emitItems(builder, blocked, layout, coarsening), coarsening?.joined);
}
