import type { Target } from "@offload-ts/compiler/lanes";

/** "generic" is 16-byte vectors in nothing but the compilers' own vector language. */
export type Isa = "generic" | "sse4" | "avx2" | "avx512" | "neon";

export function vectorBytesOf(isa: Isa): number {
  return isa === "avx512" ? 64 : isa === "avx2" ? 32 : 16;
}

/** Where there is no such instruction, fusing would be a slow library call. */
export function fuses(isa: Isa): boolean {
  return isa !== "generic" && isa !== "sse4";
}

export function targetOf(isa: Isa): Target {
  return {
    vectorBytes: vectorBytesOf(isa),
    registers: isa === "avx512" || isa === "neon" ? 32 : 16,
    halfConversions: isa === "generic" || isa === "sse4" ? [] : ["toF16", "fromF16"],
    narrowLanes: true,
    wideIndices: true,
    prefetches: true,
    streams: isa === "sse4" || isa === "avx2" || isa === "avx512",
  };
}
