import { emitC, targetOf } from "@offload-ts/codegen/c";
import { emitPtx } from "@offload-ts/codegen/ptx";
import { emitWgsl } from "@offload-ts/codegen/wgsl";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { toLanes } from "@offload-ts/compiler/lanes";
import type { Listing } from "../messages.ts";
import type { Recorded } from "./recorder.ts";

function orReason(emit: () => string): string {
  try {
    return emit();
  } catch (error) {
    return (error as Error).message.replace(/^/gm, "// ");
  }
}

/** The code of each kernel that was launched: for a usual WebGPU adapter, for `sm_90`, and for AVX2. */
export function listingsOf(kernels: Iterable<Recorded>): Listing[] {
  return [...kernels].flatMap(({ name, program, onGrid }) => {
    if (program === undefined) return [];
    const [ir, scheduled] = [program.ir, onGrid!.ir] as [KernelIR, KernelIR];
    return {
      kernel: name,
      wgsl: orReason(() => emitWgsl(scheduled, { teamMemoryBytes: 32 * 1024 }).text),
      ptx: orReason(() => emitPtx(scheduled, { capability: 90, teamMemoryBytes: 227 * 1024 }).text),
      c: orReason(() => emitC(toLanes(ir, targetOf("avx2"), "rows"), "avx2")),
    };
  });
}
