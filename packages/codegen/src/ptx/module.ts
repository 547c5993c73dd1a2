import { type MachineTarget, toMachine } from "@offload-ts/compiler/grid";
import { contains, type KernelIR } from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import type { LoopGrid } from "@offload-ts/core/plugin";
import { OffloadError } from "@offload-ts/core/plugin";
import { ENTRY_NAME, type Signature } from "../gpu/signature.ts";
import { Memory } from "./memory.ts";
import { NAN_MIN_CAPABILITY } from "./operators.ts";
import { emitStatements } from "./statements.ts";
import { Writer } from "./writer.ts";

export interface PtxTarget {
  /** 90 for sm_90; 70 or more. */
  readonly capability: number;
  /** The most team memory that a kernel can ask for. */
  readonly teamMemoryBytes: number;
  readonly loopGrid?: LoopGrid | undefined;
}

export interface PtxKernel {
  readonly text: string;
  /** The oldest architecture that runs the text. */
  readonly target: string;
  readonly signature: Signature;
}

const MACHINE: MachineTarget = {
  threads: 256,
  subgroupWidth: 32,
  shuffleWidth: 32,
  maxTeams: [2 ** 31 - 1, 65535, 65535],
  accessBytes: 16,
  joinsPairs: true,
  teamAccesses: "any",
  teamMemoryBytes: 48 * 1024,
  // The hardware's other approximations lose more than 4 units in the last place somewhere in their range.
  hasInstruction: (fn, type) => fn === "exp" && type === "f32",
  divergence: "independent",
  polling: "clock",
  flushesAtomicSums: true,
  isAssembly: true,
  miscompilesClamps: true,
};

/** The first generation that converts to bf16. */
const BF16_CAPABILITY = 80;

/** The first that has `cp.async`, and `mma` of 16 trips. */
const MATRIX_CAPABILITY = 80;

const MAX_PARAM_BYTES = 4096;
/** `redux.sync` came with `min.NaN`. */
const REDUX_CAPABILITY = NAN_MIN_CAPABILITY;

/** Compiles a kernel to a PTX module with one entry. Throws `UNSUPPORTED` for one that the target has no room for. */
export function emitPtx(kernel: KernelIR, target: PtxTarget): PtxKernel {
  return atOnce(emitPtxInPhases(kernel, target));
}

export function* emitPtxInPhases(kernel: KernelIR, options: PtxTarget): Phases<PtxKernel> {
  const { capability, teamMemoryBytes, loopGrid } = options;
  const { ir, signature } = yield* toMachine(kernel, {
    ...MACHINE,
    threads: loopGrid?.threads ?? MACHINE.threads,
    teams: loopGrid?.teams,
    matrixUnits:
      capability >= MATRIX_CAPABILITY && teamMemoryBytes >= MACHINE.teamMemoryBytes ? { teamMemoryBytes } : undefined,
    halfConversions: capability >= BF16_CAPABILITY ? ["toF16", "fromF16", "toBF16"] : ["toF16", "fromF16"],
    reducesSubgroups: (op, type) =>
      type === "bool" || (capability >= REDUX_CAPABILITY && op !== "mul" && (type === "i32" || type === "u32")),
  });
  const writer = new Writer(ir, capability);
  const memory = new Memory(writer, ir.arrays);
  emitStatements(writer, memory, ir);
  const { slots, paramBytes } = writer;
  checkRoom(ir, "team memory", memory.teamBytes, teamMemoryBytes);
  checkRoom(ir, "parameters", paramBytes, MAX_PARAM_BYTES);

  // The oldest version and target that have these instructions, so that old drivers and new GPUs both take them.
  const target = capability >= NAN_MIN_CAPABILITY ? `sm_${NAN_MIN_CAPABILITY}` : "sm_70";
  // Sources go by number, never by their names.
  const files = ir.sources.map((_, source) => `.file ${source + 1} "source${source}"`);
  // Fragments take all the registers that a thread can have.
  const residentThreads = contains(ir.body, ({ kind }) => kind === "multiplyMatrices") ? 256 : 512;
  const text = [
    [".version 7.0", `.target ${target}`, ".address_size 64", ...files, ...memory.outer, ""],
    [
      `.visible .entry ${ENTRY_NAME}(`,
      writer.paramDeclarations().join(",\n"),
      ")",
      `.maxntid ${ir.threads.join(", ")}`,
      // Left to itself, ptxas takes a few registers too many for a second team.
      ...("shifts" in signature.layout ? [`.minnctapersm ${Math.ceil(residentThreads / ir.threads[0])}`] : []),
    ],
    ["{", ...writer.registerDeclarations(), ...memory.inner],
    writer.lines,
    ["}", ""],
  ]
    .flat()
    .join("\n");
  return { text, target, signature: { ...signature, sharedBytes: memory.dynamicBytes, slots, paramBytes } };
}

function checkRoom(ir: KernelIR, what: string, bytes: number, most: number): void {
  if (bytes <= most) return;
  const message = `The kernel "${ir.name}" needs ${bytes} bytes of ${what}, and this GPU has ${most}. Use less.`;
  throw new OffloadError("UNSUPPORTED", message);
}
