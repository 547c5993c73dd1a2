import type { Target } from "@offload-ts/compiler/lanes";

/** "generic" is 16-byte vectors in nothing but the compilers' own vector language. */
export const ISAS = ["generic", "sse4", "avx2", "avx512", "neon"] as const;

export type Isa = (typeof ISAS)[number];

/** Defines `OFFLOAD_ISA` as the position in {@link ISAS} of the best one that the compiler's flags allow. */
export const DETECT_ISA = `#if defined __AVX512F__ && defined __AVX512VL__ && defined __AVX512BW__ && defined __AVX512DQ__ \\
    && defined __AVX512CD__ && defined __FMA__
#define OFFLOAD_ISA ${ISAS.indexOf("avx512")}
#elif defined __AVX2__ && defined __FMA__
#define OFFLOAD_ISA ${ISAS.indexOf("avx2")}
#elif defined __SSE4_1__
#define OFFLOAD_ISA ${ISAS.indexOf("sse4")}
#elif defined __aarch64__ && defined __ARM_NEON
#define OFFLOAD_ISA ${ISAS.indexOf("neon")}
#else
#define OFFLOAD_ISA ${ISAS.indexOf("generic")}
#endif`;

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
    strides: true,
    wideIndices: true,
    streams: isa === "sse4" || isa === "avx2" || isa === "avx512",
    has: (op) => op !== "mulHigh",
  };
}
