import type { Phases } from "@offload-ts/core/internal";
import type { Dim3, Param } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, Statement } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import { isF64Arithmetic, shareF64Units } from "../passes/share-units.ts";
import { simplifyCopies } from "../passes/simplify.ts";
import { accumulate } from "./accumulate.ts";
import { loadEarly } from "./early-loads.ts";
import { foldTeams } from "./fold-teams.ts";
import { joinAccesses } from "./join.ts";
import { GRID_SCALARS, type GridLayout, type TileLayout } from "./plan.ts";
import { planSideBySide } from "./side-by-side-plan.ts";
import { shareSums } from "./sums.ts";
import { planTeamCopies, useTeamCopies } from "./team-copies.ts";
import { tile } from "./tile.ts";
import { unrollLoops } from "./unroll.ts";

/** What the pass needs to know of a GPU. */
export interface GridTarget {
  /** The size of a loop kernel's teams: a power of two. */
  readonly threads: number;
  /** A power of two, and at most `threads`. */
  readonly subgroupWidth: number;
  /** The most teams along x, y and z. */
  readonly maxTeams: Dim3;
  /** The widest load or store, up to 16; 0 to join none. */
  readonly accessBytes: number;
  /** Loops that load nothing are unrolled too, since the next compiler does badly on them. */
  readonly unrollsArithmetic?: boolean;
  /** Each f64 operation is a long routine, so code that has some is not copied. */
  readonly emulatesF64?: boolean;
}

export interface GridKernel {
  /**
   * A team kernel, whose parameters are the user's followed by one `u32` for each of a plan's `scalars`. Its only
   * `contribute` statements are the last of its body, one for each reduction, and every thread reaches them: the
   * emitter combines them across the team, in a fixed order, into one partial result.
   */
  readonly ir: KernelIR & { readonly threads: Dim3 };
  readonly layout: GridLayout;
  /** The accesses that items side by side make as one. Each stands for one of the given kernel's. */
  readonly joined: ReadonlySet<Statement>;
  /** By label, for the loops that the pass made to be short. */
  readonly mostRounds: ReadonlyMap<number, number>;
}

/** Turns any kernel into one that a GPU can launch as `planGrid` says. Call `expandMath` first. */
export function* toGrid(kernel: KernelIR, target: GridTarget): Phases<GridKernel> {
  const mostRounds = new Map<number, number>();
  const { ir: laid, layout, threads, joined } = layOut(kernel, target, mostRounds);
  yield;
  const itemShift = layout.kind === "tiles" ? kernel.params.length + GRID_SCALARS.indexOf("itemShift") : undefined;
  const rolled = { ir: laid, grouped: new Set<number>(), mostRounds: [] };
  const unrolling = isBulky(kernel, target) ? rolled : unrollLoops(laid, target.unrollsArithmetic === true, itemShift);
  const { ir: unrolled, grouped } = unrolling;
  for (const [label, rounds] of unrolling.mostRounds) mostRounds.set(label, rounds);
  yield;
  const simple = unrolled === kernel ? kernel : simplifyCopies(shareSums(unrolled));
  yield;
  const ordered = joinAccesses(loadEarly(simple, grouped), target.accessBytes);
  const ir = target.emulatesF64 ? shareF64Units(ordered) : ordered;
  yield;
  return { ir: { ...ir, threads }, layout, joined, mostRounds };
}

function isBulky({ body }: KernelIR, { emulatesF64 }: GridTarget): boolean {
  return emulatesF64 === true && contains(body, (each) => isF64Arithmetic(each) || each.kind === "math");
}

function layOut(
  ir: KernelIR,
  target: GridTarget,
  mostRounds: Map<number, number>,
): Pick<GridKernel, "layout" | "joined"> & { ir: KernelIR; threads: Dim3 } {
  const joined = new Set<Statement>();
  if (ir.threads !== undefined && ir.reductions.length === 0) {
    return { ir, threads: ir.threads, layout: { kind: "teams" }, joined };
  }

  const builder = new Builder(ir.nextId);
  let layout: GridLayout = { kind: "folded" };
  let body: Body;
  if (ir.threads !== undefined) {
    body = builder.collect(() => foldTeams(builder, ir));
  } else {
    const together = isBulky(ir, target) ? undefined : planSideBySide(builder, ir, target.accessBytes);
    const copies = planTeamCopies(builder, ir.body);
    const { threads, subgroupWidth, maxTeams } = target;
    const items = together?.items ?? 1;
    const reduces = ir.reductions.length > 0 || copies.length > 0;
    const tiles: TileLayout = { kind: "tiles", rank: ir.rank, threads, items, reduces, subgroupWidth, maxTeams };
    const tiled = builder.collect(() => tile(builder, ir, tiles, together));
    body = useTeamCopies(builder, tiled, copies, threads, mostRounds);
    layout = tiles;
    for (const access of together?.joined ?? []) joined.add(access);
  }

  const added = GRID_SCALARS.slice(0, layout.kind === "folded" ? 3 : undefined);
  const params = [...ir.params, ...added.map((name): Param => ({ name, array: false, type: "u32" }))];
  const threads = ir.threads ?? [target.threads, 1, 1];
  body = accumulate(builder, body, ir.reductions);
  return { ir: { ...ir, params, threads, rank: 3, body, nextId: builder.nextId }, threads, layout, joined };
}
