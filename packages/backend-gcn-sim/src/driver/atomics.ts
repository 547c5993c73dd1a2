/** Which atomic instructions work outside a GPU's own coarse-grained memory. On hardware, the others do nothing. */
import type { Region } from "@offload-ts/sim";
import type { DeviceFacts } from "../description.ts";
import { FAMILIES } from "../isa/families.ts";

const OVER_PCIE = /^(swap|cmpswap|add)_[biu]/;
const ON_REALS = /_b?f\d+$/;

/** Why an atomic, by its `accessName`, would be lost in that region; undefined if it works. */
export function atomicProblem(gpu: DeviceFacts, region: Region, name: string): string | undefined {
  if (!region.hostVisible) return undefined;
  const { remoteAtomics } = FAMILIES[gpu.target.processor];
  if (ON_REALS.test(name) && !remoteAtomics) return "fine-grained memory";
  // A managed page moves to the card before the card uses it.
  if (gpu.integrated || region.residency !== undefined) return undefined;
  if (!gpu.hostAtomics) return "host memory, over a link without atomics";
  return remoteAtomics || OVER_PCIE.test(name) ? undefined : "host memory, since PCIe has no such atomic";
}
