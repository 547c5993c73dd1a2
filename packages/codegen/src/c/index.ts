/** C for gcc and clang, from the lane IR. */
import { type KernelIR, offThread } from "@offload-ts/compiler/ir";
import { type LaneFacts, type Layout, toLanes, withoutCode } from "@offload-ts/compiler/lanes";
import type { Phases } from "@offload-ts/core/internal";
import { emitC } from "./emit.ts";
import { type Isa, targetOf } from "./isa.ts";

export { ENTRY, FLAGS, WORKER } from "./abi.ts";
export { emitC } from "./emit.ts";
export { type Isa, targetOf } from "./isa.ts";

function* lowerToC(ir: KernelIR, isa: Isa, layout: Layout): Phases<{ lanes: LaneFacts; source: string }> {
  const lanes = toLanes(ir, targetOf(isa), layout);
  yield;
  return { lanes: withoutCode(lanes), source: emitC(lanes, isa) };
}

export const generateC = offThread(lowerToC, "codegen/dist/c/index.js");
