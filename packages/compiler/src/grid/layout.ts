/** Lays a kernel's work items over a grid of teams. */
import type { Dim3, Param } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import type { Body, HalfConversion, KernelIR, MathFunction, RealType, Reduction, Type } from "../ir/types.ts";
import { arraysIn } from "../ir/walk.ts";
import { accumulate } from "./accumulate.ts";
import { foldTeams } from "./fold-teams.ts";
import { GRID_SCALARS, type GridLayout } from "./plan.ts";
import { planPrivateCopies, privatise } from "./privatisation.ts";
import { tile } from "./tiling.ts";

/** What the passes need to know of a GPU. */
export interface GridTarget {
  /** The size of a loop kernel's teams: a power of two. */
  readonly threads: number;
  /** The most teams that a loop kernel gets, where the user has chosen. */
  readonly teams?: number | undefined;
  /** A power of two, and at most `threads`. */
  readonly subgroupWidth: number;
  /** A `shuffle` reaches within aligned runs of this many threads: a power of two. Without it there are no shuffles. */
  readonly shuffleWidth?: number | undefined;
  /** The `collective` statements across a subgroup, other than scans, that the emitter takes as they are. */
  readonly reducesSubgroups?: (op: Reduction["op"], type: Type) => boolean;
  /** How much team memory a schedule may use. */
  readonly teamMemoryBytes: number;
  /** It has the statements of matrix units, and their schedule may use this much team memory: 48 KiB or more. */
  readonly matrixUnits?: { readonly teamMemoryBytes: number } | undefined;
  /** The most teams along x, y and z. */
  readonly maxTeams: Dim3;
  /** The widest load or store, up to 16; 0 to join none. */
  readonly accessBytes: number;
  /** Two neighbours are joined too, where there are no four. */
  readonly joinsPairs?: boolean;
  /** That holds for team memory too: for any array, or for one that is only ever stored to as whole vectors. */
  readonly teamAccesses?: "any" | "vectors";
  /** Loops that load nothing are unrolled too, since the next compiler does badly on them. */
  readonly unrollsArithmetic?: boolean;
  /** Memory has only 32-bit words, and each f64 operation is a long routine, so code that has some is not copied. */
  readonly emulatesF64?: boolean;
  /** Those that the emitter takes as they are. */
  readonly halfConversions?: readonly HalfConversion[];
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
  /** By id, the arrays in which no two threads store to one aligned run of four elements, unless they race. */
  readonly ownedRuns?: ReadonlySet<number> | undefined;
}

export function layOut(ir: KernelIR, target: GridTarget): GridKernel {
  const b = new Builder(ir.nextId);
  function teamKernel(threads: Dim3, work: Body, scalars: readonly string[]): GridKernel["ir"] {
    const params = [...ir.params, ...scalars.map((name): Param => ({ name, array: false, type: "u32" }))];
    const body = accumulate(b, work, ir.reductions);
    return { ...ir, params, threads, rank: 3, body, arrays: arraysIn(body), nextId: b.nextId };
  }

  if (ir.threads === undefined) {
    const copies = planPrivateCopies(b, ir);
    const strides = ir.reductions.length + copies.length > 0 || target.teams !== undefined;
    const { layout, threads, body, ownedRuns } = tile(b, ir, target, strides);
    return { ir: teamKernel([threads, 1, 1], privatise(b, body, copies, threads), GRID_SCALARS), layout, ownedRuns };
  }
  if (ir.reductions.length === 0) return { ir: teamKernel(ir.threads, ir.body, []), layout: { kind: "teams" } };
  const folded = b.collect(() => foldTeams(b, ir));
  return { ir: teamKernel(ir.threads, folded, GRID_SCALARS.slice(0, 3)), layout: { kind: "folded" } };
}
