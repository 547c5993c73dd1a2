import { type GridTarget, insertPolls, toGrid } from "@offload-ts/compiler/grid";
import { contains, type KernelIR, type LocalArray } from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import { Locations } from "../gpu/locations.ts";
import { ENTRY_NAME, longestLogLine, type Signature } from "../gpu/signature.ts";
import { Indices } from "./indices.ts";
import { hasInstruction } from "./math.ts";
import { Memory } from "./memory.ts";
import { NAN_MIN_CAPABILITY } from "./operators.ts";
import { Reports } from "./reports.ts";
import { emitStatements } from "./statements.ts";
import { teamSize, WARP_SIZE } from "./team.ts";
import { Writer } from "./writer.ts";

export interface PtxTarget {
  /** 90 for sm_90; 70 or more. */
  readonly capability: number;
  /** The most team memory that a kernel can ask for. */
  readonly teamMemoryBytes: number;
}

export interface PtxKernel {
  readonly text: string;
  /** The oldest architecture that runs the text. */
  readonly target: string;
  readonly signature: Signature;
}

const GRID: GridTarget = {
  threads: 256,
  subgroupWidth: WARP_SIZE,
  shuffleWidth: WARP_SIZE,
  maxTeams: [2 ** 31 - 1, 65535, 65535],
  accessBytes: 16,
  teamAccesses: "any",
  teamMemoryBytes: 48 * 1024,
  hasInstruction,
};

const MAX_PARAM_BYTES = 4096;

/** Compiles a kernel to a PTX module with one entry. Throws `UNSUPPORTED` for one that the target has no room for. */
export function emitPtx(kernel: KernelIR, target: PtxTarget): PtxKernel {
  return atOnce(emitPtxInPhases(kernel, target));
}

export function* emitPtxInPhases(kernel: KernelIR, { capability, teamMemoryBytes }: PtxTarget): Phases<PtxKernel> {
  const grid = yield* toGrid(kernel, GRID);
  const canFault = contains(grid.ir.body, (statement) => statement.kind === "fault");
  const polled = insertPolls(grid);
  const { layout } = grid;
  const { ir } = polled;
  const { threads, reductions } = ir;
  const checkpoints = canFault ? "all" : polled.checkpoints;
  const logLineWords = longestLogLine(ir);
  const warps = Math.ceil(teamSize(threads) / WARP_SIZE);
  const scratch: LocalArray = { id: ir.nextId, name: "", space: "team", element: "f64", length: warps };

  const writer = new Writer();
  const locations = new Locations(ir.sources);
  const reports = new Reports(writer, logLineWords, layout.kind === "tiles" ? ["x"] : ["x", "y", "z"]);
  const arrays = reductions.length > 0 && warps > 1 ? [...ir.arrays, scratch] : ir.arrays;
  const memory = new Memory(writer, new Indices(writer, ir.body), arrays);
  emitStatements(ir, { writer, memory, reports, locations, capability, threads, canFault, checkpoints, scratch });
  checkRoom(ir, "team memory", memory.teamBytes, teamMemoryBytes);
  checkRoom(ir, "parameters", writer.paramBytes, MAX_PARAM_BYTES);

  // The oldest version and target that have these instructions, so that old drivers and new GPUs both take them.
  const target = capability >= NAN_MIN_CAPABILITY ? `sm_${NAN_MIN_CAPABILITY}` : "sm_70";
  // Sources go by number, never by their names.
  const files = ir.sources.map((_, source) => `.file ${source + 1} "source${source}"`);
  const text = [
    [".version 7.0", `.target ${target}`, ".address_size 64", ...files, ...memory.outer, ""],
    [`.visible .entry ${ENTRY_NAME}(`, writer.paramDeclarations().join(",\n"), ")", `.maxntid ${threads.join(", ")}`],
    // Left to itself, ptxas takes a few registers too many for a second team.
    ir.schedule?.kind === "blocks" ? [`.minnctapersm ${Math.max(1, 512 / teamSize(threads))}`] : [],
    ["{", ...writer.registerDeclarations(), ...memory.inner],
    writer.lines,
    ["}", ""],
  ]
    .flat()
    .join("\n");
  const signature: Signature = {
    layout,
    threads,
    sharedBytes: memory.dynamicBytes,
    slots: writer.slots,
    paramBytes: writer.paramBytes,
    alignment: ir.aligned ? GRID.accessBytes : 1,
    canFault,
    reductions: reductions.map(({ type }) => type),
    logLineWords,
  };
  return { text, target, signature };
}

function checkRoom(ir: KernelIR, what: string, bytes: number, most: number): void {
  if (bytes <= most) return;
  const message = `The kernel "${ir.name}" needs ${bytes} bytes of ${what}, and this GPU has ${most}. Use less.`;
  throw new OffloadError("UNSUPPORTED", message);
}
