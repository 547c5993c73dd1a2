import type { AmdTarget } from "@offload-ts/codegen/amd";
import { generationOf, type TargetId } from "./images/target.ts";

/** Those that can turn xnack on, and lack LLVM's feature `agent-scope-fine-grained-remote-memory-atomics`. */
const LOSES_FINE_GRAINED_ATOMICS = /^gfx(8\w\w|90\w|101\w)$/;

/** What the generator must know of a target. Only with xnack on can a kernel's arrays be in fine-grained memory. */
export function codeTargetOf(target: TargetId): AmdTarget {
  return {
    waveSize: generationOf(target) < 10 ? 64 : 32,
    onlyPcieAtomics: target.xnack !== false && LOSES_FINE_GRAINED_ATOMICS.test(target.processor),
  };
}
