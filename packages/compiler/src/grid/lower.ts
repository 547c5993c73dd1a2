import type { Dim3, Param } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import type { KernelIR } from "../ir/types.ts";
import { simplify } from "../passes/simplify.ts";
import { accumulate } from "./accumulate.ts";
import { foldTeams } from "./fold-teams.ts";
import { GRID_SCALARS, type GridLayout, type TileLayout } from "./plan.ts";
import { planSideBySide } from "./side-by-side-plan.ts";
import { tile } from "./tile.ts";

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
}

export interface GridKernel {
  /**
   * A team kernel, whose parameters are the user's followed by one `u32` for each of a plan's `scalars`. Its only
   * `contribute` statements are the last of its body, one for each reduction, and every thread reaches them: the
   * emitter combines them across the team, in a fixed order, into one partial result.
   */
  readonly ir: KernelIR & { readonly threads: Dim3 };
  readonly layout: GridLayout;
}

/** Turns any kernel into one that a GPU can launch as `planGrid` says. Call `expandMath` first. */
export function toGrid(ir: KernelIR, target: GridTarget): GridKernel {
  const reduces = ir.reductions.length > 0;
  if (ir.threads !== undefined && !reduces) return { ir: { ...ir, threads: ir.threads }, layout: { kind: "teams" } };

  const builder = new Builder(ir.nextId);
  let layout: GridLayout = { kind: "folded" };
  if (ir.threads !== undefined) {
    foldTeams(builder, ir);
  } else {
    const together = planSideBySide(builder, ir, target.accessBytes);
    const { threads, subgroupWidth, maxTeams } = target;
    const items = together?.items ?? 1;
    layout = { kind: "tiles", rank: ir.rank, threads, items, reduces, subgroupWidth, maxTeams } satisfies TileLayout;
    tile(builder, ir, layout, together);
  }

  const added = GRID_SCALARS.slice(0, layout.kind === "folded" ? 3 : undefined);
  const params = [...ir.params, ...added.map((name): Param => ({ name, array: false, type: "u32" }))];
  const threads = ir.threads ?? [target.threads, 1, 1];
  const body = accumulate(builder, builder.list, ir.reductions);
  return { ir: { ...simplify({ ...ir, params, threads, rank: 3, body, nextId: builder.nextId }), threads }, layout };
}
