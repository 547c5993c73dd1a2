import type { Dim3 } from "@offload-ts/core/plugin";
import type { GridTarget } from "../grid/layout.ts";
import type { GridLayout } from "../grid/plan.ts";
import type { KernelIR, Reduction } from "../ir/types.ts";

export type TeamIR = KernelIR & { readonly threads: Dim3 };

/** The facts of a GPU, and of the compiler that comes next, that decide the passes of `toMachine`. */
export interface MachineTarget extends GridTarget {
  /**
   * What a thread may do apart from the others. `independent` threads halt anywhere, and barriers count those that are
   * left. In `lockstep`, one that halts or leaves a loop is held until the rest of its subgroup has caught up. In
   * `structured` code, the next compiler must be able to prove that the whole team reaches each barrier.
   */
  readonly divergence: "independent" | "lockstep" | "structured";
  /** How threads take turns at the host's stop flag. Without it, they cannot reach the host's memory at all. */
  readonly polling?: "clock" | "lock";
  /** The next compiler regroups real arithmetic, and folds it as if there were no NaN and no -0. */
  readonly reassociates?: boolean;
  /** A store to part of a word or a vector may write all of it. */
  readonly widensStores?: boolean;
  /** An atomic sum of `f32` in global memory flushes subnormals. */
  readonly flushesAtomicSums?: boolean;
  /** The next compiler leaves addressing modes, division by constants and the form of loop tests to this one. */
  readonly isAssembly?: boolean;
  /** The next compiler miscompiles chains of integer minima and maxima. */
  readonly miscompilesClamps?: boolean;
}

/** What the host must know of a kernel, on every target. It is plain data. */
export interface KernelInterface {
  readonly layout: GridLayout;
  readonly threads: Dim3;
  /** Each array must start at a multiple of this. */
  readonly alignment: number;
  readonly canFault: boolean;
  readonly reductions: readonly Reduction["type"][];
  /** The words from one log line to the next; 0 for a kernel that does not log. */
  readonly logLineWords: number;
}

export interface MachineKernel {
  /** It has no `fault`, `log` or `contribute`, and its shuffles are of `u32`. Only `structured` code has a `for`. */
  readonly ir: TeamIR;
  readonly signature: KernelInterface;
}
