import { type KernelIR, offThread } from "@offload-ts/compiler/ir";
import { type LaneFacts, type Layout, toLanes, withoutCode } from "@offload-ts/compiler/lanes";
import type { Phases } from "@offload-ts/core/internal";
import { emitWasm, WASM_TARGET } from "./emit.ts";
import type { WasmKernel } from "./layout.ts";

export { emitWasm, WASM_TARGET } from "./emit.ts";
export { FRAME, JOB, LOG_RECORDS, type WasmKernel } from "./layout.ts";

/** For a memory that is `shared` or not. */
export function* lowerToWasm(
  ir: KernelIR,
  layout: Layout,
  shared: boolean,
): Phases<{ lanes: LaneFacts; wasm: WasmKernel }> {
  const lanes = toLanes(ir, WASM_TARGET, layout);
  yield;
  return { lanes: withoutCode(lanes), wasm: emitWasm(lanes, shared) };
}

export const generateWasm = offThread(lowerToWasm, "codegen/dist/wasm/index.js");
