import type { KernelIR } from "./ir/types.ts";
import type { Output } from "./reductions.ts";
import type { Site } from "./sites.ts";

/** IR, wide or narrow, with the tables that the host needs to explain its faults and finish its reductions. */
export interface KernelModule {
  readonly ir: KernelIR;
  readonly sites: readonly Site[];
  readonly outputs: readonly Output[];
}
