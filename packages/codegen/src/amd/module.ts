import { type GridLayout, insertPolls, toGrid } from "@offload-ts/compiler/grid";
import type { KernelIR, Reduction } from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import type { Dim3 } from "@offload-ts/core/plugin";
import { ENTRY_NAME, longestLogLine } from "../gpu/signature.ts";
import { declareArray } from "./memory.ts";
import { emitStatements } from "./statements.ts";
import { Team } from "./team.ts";
import { type AmdSlot, Unit } from "./unit.ts";

export interface AmdTarget {
  /** 32 or 64: what clang chooses for the processor. */
  readonly waveSize: number;
}

/** How the host calls the kernel. It is plain data; the parameters' offsets are in the code object's metadata. */
export interface AmdSignature {
  readonly layout: GridLayout;
  readonly threads: Dim3;
  readonly slots: readonly AmdSlot[];
  /** Each array must start at a multiple of this. */
  readonly alignment: number;
  readonly canFault: boolean;
  readonly reductions: readonly Reduction["type"][];
  /** The words from one log line to the next; 0 for a kernel that does not log. */
  readonly logLineWords: number;
}

export interface AmdKernel {
  /** C for clang's amdgcn target, with no header and no device library. It needs `flags`. */
  readonly text: string;
  readonly flags: readonly string[];
  readonly signature: AmdSignature;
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
#define RELAXED __ATOMIC_RELAXED
enum { WORKGROUP = 3, AGENT = 4, SYSTEM = 5 };
INLINE void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}`;

const THREADS = 256;
const ACCESS_BYTES = 16;

export function emitAmd(kernel: KernelIR, target: AmdTarget): AmdKernel {
  return atOnce(emitAmdInPhases(kernel, target));
}

export function* emitAmdInPhases(kernel: KernelIR, { waveSize }: AmdTarget): Phases<AmdKernel> {
  // A dispatch counts threads, not teams, in 32 bits.
  const maxTeams: Dim3 = [2 ** 31 / THREADS, 65535, 65535];
  const grid = yield* toGrid(kernel, {
    threads: THREADS,
    subgroupWidth: waveSize,
    shuffleWidth: waveSize,
    maxTeams,
    teamMemoryBytes: 48 * 1024,
    accessBytes: ACCESS_BYTES,
  });
  const { ir, checkpoints } = insertPolls(grid);
  const { layout } = grid;
  const { threads } = ir;
  const logLineWords = longestLogLine(ir);
  const unit = new Unit();
  for (const array of ir.arrays) declareArray(unit, array);
  const team = new Team(unit, ir, waveSize, checkpoints);
  emitStatements(unit, team, ir, logLineWords);

  const size = threads[0] * threads[1] * threads[2];
  const text = [
    PRELUDE,
    ...unit.outer.values(),
    '__attribute__((amdgpu_kernel, visibility("protected")))',
    `void ${ENTRY_NAME}(${unit.params.join(", ")}) {`,
    ...unit.lines,
    "}\n",
  ].join("\n");
  const reductions = ir.reductions.map(({ type }) => type);
  const alignment = ir.aligned ? ACCESS_BYTES : 1;
  // C has no attribute for this, which lets a small team's threads have more registers.
  const flags = [
    ...FLAGS,
    "-Xclang",
    "-default-function-attr",
    "-Xclang",
    `amdgpu-flat-work-group-size=${size},${size}`,
  ];
  return {
    text,
    flags,
    signature: { layout, threads, slots: unit.slots, alignment, canFault: team.canFault, reductions, logLineWords },
  };
}
