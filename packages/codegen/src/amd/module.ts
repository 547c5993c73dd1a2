import { type KernelInterface, teamSize, toMachine } from "@offload-ts/compiler/grid";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import type { LoopGrid } from "@offload-ts/core/plugin";
import { ENTRY_NAME, type TypedSlot } from "../gpu/signature.ts";
import { declareArray } from "./memory.ts";
import { emitStatements } from "./statements.ts";
import { Writer } from "./writer.ts";

/** Team memory beside the kernel's own: a word for its checkpoints, and a total for each of up to 32 wavefronts. */
export const RESERVED_TEAM_BYTES = 16 + 32 * 8;

export interface AmdTarget {
  /** 32 or 64: what clang chooses for the processor. */
  readonly waveSize: number;
  /** Its arrays may be in memory where the only atomics that work are the integer sum, the exchange and compare-and-swap. */
  readonly onlyPcieAtomics?: boolean;
  readonly loopGrid?: LoopGrid | undefined;
}

export interface AmdKernel {
  /** C for clang's amdgcn target, with no header and no device library. It needs `flags`. */
  readonly text: string;
  readonly flags: readonly string[];
  /** The parameters' offsets are in the code object's metadata. */
  readonly signature: KernelInterface & { readonly slots: readonly TypedSlot[] };
}

const FLAGS = [
  "-x",
  "c",
  "-O3",
  "-ffp-contract=off",
  "-fno-math-errno",
  "-fno-strict-aliasing",
  "-fbracket-depth=1024",
  "-gline-tables-only",
  "-w",
  // With this rewrite on, clang 19 drops the masks from `(a & 0xffffff) * (b & 0xffffff) + c` in 64 bits.
  "-mllvm",
  "-amdgpu-codegenprepare-mul24=0",
];

const PRELUDE = `#if __clang_major__ < 17
#error "clang 17 or later is needed, for a correctly rounded square root"
#endif
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64; typedef float f32; typedef double f64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
#define GLOBAL __attribute__((address_space(1)))
#define TEAM __attribute__((address_space(3)))
#define CONSTANT __attribute__((address_space(4)))
#define SHARED static __attribute__((loader_uninitialized)) TEAM
#define INLINE static inline __attribute__((always_inline, nodebug))
enum { RELAXED = __ATOMIC_RELAXED, ACQUIRE = __ATOMIC_ACQUIRE, RELEASE = __ATOMIC_RELEASE };
enum { WORKGROUP = 3, AGENT = 4, SYSTEM = 5 };
INLINE void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
INLINE u32 lane(void) { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
INLINE u32 shuffle(u32 value, u32 source) { return __builtin_amdgcn_ds_bpermute(source % WAVE_SIZE * 4, value); }
enum { NOT_EQUAL = 33 };
INLINE _Bool any(_Bool vote) { return (u32)(__builtin_amdgcn_uicmp(vote, 0, NOT_EQUAL) >> (lane() & 32)) != 0; }
INLINE u32 opaque(u32 value) { asm volatile("" : "+v"(value)); return value; }
#if __clang_major__ == 17
// Its f32 root is approximate, and flushes subnormals. The f64 root, rounded again, is the correctly rounded one.
INLINE f32 exact_sqrtf(f32 value) { f64 wide = value; asm("" : "+v"(wide)); return __builtin_sqrt(wide); }
#define __builtin_sqrtf exact_sqrtf
#endif`;

const THREADS = 256;

export function emitAmd(kernel: KernelIR, target: AmdTarget): AmdKernel {
  return atOnce(emitAmdInPhases(kernel, target));
}

export function* emitAmdInPhases(
  kernel: KernelIR,
  { waveSize, onlyPcieAtomics = false, loopGrid }: AmdTarget,
): Phases<AmdKernel> {
  const threads = loopGrid?.threads ?? THREADS;
  const { ir, signature } = yield* toMachine(kernel, {
    threads,
    teams: loopGrid?.teams,
    subgroupWidth: waveSize,
    shuffleWidth: waveSize,
    reducesSubgroups: (_op, type) => type === "bool",
    // A dispatch counts threads, not teams, in 32 bits.
    maxTeams: [2 ** 31 / Math.max(threads, THREADS), 65535, 65535],
    accessBytes: 16,
    teamMemoryBytes: 48 * 1024,
    halfConversions: ["toF16", "fromF16"],
    divergence: "lockstep",
    polling: "lock",
  });
  const writer = new Writer(ir, onlyPcieAtomics);
  for (const array of ir.arrays) declareArray(writer, array);
  emitStatements(writer, ir);

  const text = [
    `#define WAVE_SIZE ${waveSize}`,
    PRELUDE,
    ...writer.outer.values(),
    '__attribute__((amdgpu_kernel, visibility("protected")))',
    `void ${ENTRY_NAME}(${[...writer.params.keys()].join(", ")}) {`,
    ...writer.lines,
    "}\n",
  ].join("\n");
  // C has no attribute for this, which lets a small team's threads have more registers.
  const size = teamSize(ir.threads);
  const attribute = ["-Xclang", "-default-function-attr", "-Xclang", `amdgpu-flat-work-group-size=${size},${size}`];
  return { text, flags: [...FLAGS, ...attribute], signature: { ...signature, slots: [...writer.params.values()] } };
}
