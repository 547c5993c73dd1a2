/** Lets `OFFLOAD_DUMP`, and tests, see the code after each pass. */

import { print } from "./ir/print.ts";
import type { KernelIR } from "./ir/types.ts";
import { verify } from "./ir/verify.ts";
import { printLanes } from "./lanes/ir/print.ts";
import type { LaneKernel } from "./lanes/ir/types.ts";
import { verifyLanes } from "./lanes/ir/verify.ts";

/** A kernel after a pass, in whichever form that left it. */
export interface Stage {
  readonly kernel: string;
  readonly pass: string;
  print(): string;
  /** Throws if the code breaks a rule of its form. */
  verify(): void;
}

export const stageObservers = new Set<(stage: Stage) => void>();

export function report(stage: Stage): void {
  for (const observe of stageObservers) observe(stage);
}

/** Reports the IR that a pass gave, and hands it on. */
export function after<IR extends KernelIR>(pass: string, ir: IR): IR {
  report({ kernel: ir.name, pass, print: () => print(ir), verify: () => verify(ir) });
  return ir;
}

export function afterLanes(pass: string, kernel: LaneKernel): LaneKernel {
  report({ kernel: kernel.name, pass, print: () => printLanes(kernel), verify: () => verifyLanes(kernel) });
  return kernel;
}
