/** Lays a kernel's work items over a grid of teams. */
import type { Dim3, Param } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, MathFunction, RealType, Statement } from "../ir/types.ts";
import { arraysIn, contains } from "../ir/walk.ts";
import { isF64Arithmetic } from "../passes/resource-sharing.ts";
import { accumulate } from "./accumulate.ts";
import { planCoarsening } from "./coarsening.ts";
import { foldTeams } from "./fold-teams.ts";
import { GRID_SCALARS, type GridLayout, type TileLayout } from "./plan.ts";
import { planPrivateCopies, privatise } from "./privatisation.ts";
import { tile } from "./tile.ts";

/** What the passes need to know of a GPU. */
export interface GridTarget {
  /** The size of a loop kernel's teams: a power of two. */
  readonly threads: number;
  /** A power of two, and at most `threads`. */
  readonly subgroupWidth: number;
  /** A `shuffle` reaches within aligned runs of this many threads: a power of two. Without it there are no shuffles. */
  readonly shuffleWidth?: number | undefined;
  /** The most teams along x, y and z. */
  readonly maxTeams: Dim3;
  /** The widest load or store, up to 16; 0 to join none. */
  readonly accessBytes: number;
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
  const finish = (layout: GridLayout, body: Body, scalars: readonly string[], joined = new Set<Statement>()) => {
    const params = [...ir.params, ...scalars.map((name): Param => ({ name, array: false, type: "u32" }))];
    const threads: Dim3 = ir.threads ?? [target.threads, 1, 1];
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
    if (ir.reductions.length === 0) return finish({ kind: "teams" }, ir.body, []);
    return finish(
      { kind: "folded" },
      builder.collect(() => foldTeams(builder, ir)),
      GRID_SCALARS.slice(0, 3),
    );
  }

  const coarsening = isBulky(ir, target) ? undefined : planCoarsening(ir, target.accessBytes);
  const copies = planPrivateCopies(builder, ir.body);
  const { threads, subgroupWidth, maxTeams } = target;
  const items = coarsening?.items ?? 1;
  const reduces = ir.reductions.length > 0 || copies.length > 0;
  const layout: TileLayout = { kind: "tiles", rank: ir.rank, threads, items, reduces, subgroupWidth, maxTeams };
  const tiled = builder.collect(() => tile(builder, ir, layout, coarsening));
  return finish(layout, privatise(builder, tiled, copies, threads), GRID_SCALARS, new Set(coarsening?.joined));
}
