import { type MachineTarget, type TeamIR, teamSize, toMachine } from "@offload-ts/compiler/grid";
import { contains, type KernelIR, usesF64 } from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import type { LoopGrid } from "@offload-ts/core/plugin";
import { OffloadError } from "@offload-ts/core/plugin";
import { declareArrays } from "./bindings.ts";
import { Control } from "./control.ts";
import { libraryFor } from "./library.ts";
import { teamBytesOf } from "./memory.ts";
import { BINDING, ENTRY_NAME, MAX_TEAMS, type WgslKernel } from "./signature.ts";
import { Statements } from "./statements.ts";
import { typeName } from "./values.ts";

export interface WgslTarget {
  /** The most team memory that a kernel can ask for. Every device has 16384 bytes. */
  readonly teamMemoryBytes: number;
  /** The most threads in a team, if that may be under 256, as in compatibility mode. */
  readonly maxThreads?: number;
  readonly loopGrid?: LoopGrid | undefined;
  /** The device's least subgroup size, if it has the feature `subgroups` and its WGSL has `subgroup_id`. */
  readonly shuffleWidth?: number | undefined;
}

const MACHINE: Omit<MachineTarget, "teamMemoryBytes"> = {
  threads: 256,
  subgroupWidth: 32,
  maxTeams: [MAX_TEAMS, MAX_TEAMS, MAX_TEAMS],
  accessBytes: 16,
  teamAccesses: "vectors",
  unrollsArithmetic: true,
  emulatesF64: true,
  hasInstruction: (fn, type) => fn === "fmod" && type === "f64",
  divergence: "structured",
  reassociates: true,
  widensStores: true,
};

function teamSizeFor({ maxThreads = MACHINE.threads, loopGrid }: WgslTarget): number {
  return Math.min(loopGrid?.threads ?? MACHINE.threads, 2 ** Math.floor(Math.log2(maxThreads)));
}

/** WGSL allows 127 levels, and Dawn counts a branch as two. */
const MAX_DEPTH = 62;

const STATUS_TO_READ = `@group(0) @binding(${BINDING.status}) var<uniform> status: Status;

struct Status { stopped: u32 }`;

const STATUS_TO_WRITE = `@group(0) @binding(${BINDING.status}) var<storage, read_write> status: Status;

struct Status {
  stopped: u32, record: array<u32, 4>, claim: atomic<u32>, @size(8) lines: atomic<u32>,
  reports: array<u32>,
}`;

const GRID_BUILT_INS = "@builtin(workgroup_id) team: vec3u, @builtin(num_workgroups) teams: vec3u";

/**
 * WGSL defines no relation between a thread's index and its lane. So where all subgroups are full, threads are numbered
 * by subgroup and lane; and where they are not, a shuffle goes through team memory.
 */
function shufflingEntry({ threads }: TeamIR, width: number): { declarations: string; start: string } {
  const [[x, y], size] = [threads, teamSize(threads)];
  const declarations = `var<workgroup> lanes: array<u32, ${size}>;

fn exchange(value: u32, source: u32, number: u32) -> u32 {
  lanes[number] = value;
  workgroupBarrier();
  let other = lanes[min(source, ${size - 1}u)];
  workgroupBarrier();
  return other;
}

fn butterfly(value: u32, mask: u32, number: u32, is_full: bool) -> u32 {
  if (is_full) { return subgroupShuffleXor(value, mask); }
  return exchange(value, number ^ mask, number);
}

fn shuffle(value: u32, source: u32, number: u32, is_full: bool, width: u32) -> u32 {
  if (is_full) { return subgroupShuffle(value, source & (width - 1u)); }
  return exchange(value, source, number);
}`;
  const start = `(
  @builtin(local_invocation_index) index: u32, ${GRID_BUILT_INS},
  @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32,
  @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) width: u32,
) {
  let is_full = (width * subgroups == ${size}u) & (width >= ${width}u);
  let number = select(index, subgroup * width + lane, is_full) % ${size}u;
  let thread = vec3u(number % ${x}u, number / ${x}u % ${y}u, number / ${x * y}u);`;
  return { declarations, start };
}

/** Compiles a kernel to a WGSL module with one entry. Throws `UNSUPPORTED` for one that WebGPU cannot run. */
export function emitWgsl(kernel: KernelIR, target: WgslTarget): WgslKernel {
  return atOnce(emitWgslInPhases(kernel, target));
}

export function* emitWgslInPhases(kernel: KernelIR, target: WgslTarget): Phases<WgslKernel> {
  if (usesF64(kernel)) {
    throw unsupported(kernel, 'computes in f64, which WGSL lacks. Give it f32 parameters, or the option real: "f32"');
  }
  const { shuffleWidth } = target;
  const machine = yield* toMachine(kernel, {
    ...MACHINE,
    threads: teamSizeFor(target),
    teams: target.loopGrid?.teams,
    shuffleWidth,
    teamMemoryBytes: target.teamMemoryBytes - 256,
  });
  const { canFault, ...signature } = machine.signature;
  const [{ ir }, { layout, threads }] = [machine, signature];
  const reports = canFault || signature.reductions.length > 0 || signature.logLineWords > 0;
  const shuffling = contains(ir.body, ({ kind }) => kind === "shuffle") ? shufflingEntry(ir, shuffleWidth!) : undefined;

  const statements = new Statements(
    ir,
    layout.kind === "teams" || (layout.kind === "tiles" && signature.reductions.length === 0),
  );
  const { memory, slots } = statements;
  const control = new Control((statement) => statements.step(statement));
  control.list(ir.body, true);
  if (control.deepest > MAX_DEPTH) {
    throw unsupported(ir, `nests ${control.deepest} levels deep in WGSL, which allows ${MAX_DEPTH}. Flatten it`);
  }

  const laneBytes = shuffling ? teamBytesOf(teamSize(threads)) : 0;
  const team = memory.team(target.teamMemoryBytes - laneBytes);
  const teamMemoryBytes = team.bytes + laneBytes;
  if (teamMemoryBytes > target.teamMemoryBytes) {
    const added = ir.arrays.flatMap((each) => (each.space === "team" && (each.implicit || each.transient) ? each : []));
    const addedBytes = added.reduce((sum, { length }) => sum + teamBytesOf(length), laneBytes);
    const need = `${teamMemoryBytes} bytes of team memory, ${addedBytes} of them for its checks and reductions`;
    throw unsupported(ir, `needs ${need}, and this GPU has ${target.teamMemoryBytes}. Use less`);
  }

  const start = shuffling?.start ?? `(\n  @builtin(local_invocation_id) thread: vec3u, ${GRID_BUILT_INS},\n) {`;
  const entry = [
    `@compute @workgroup_size(${threads.join(", ")})\nfn ${ENTRY_NAME}${start}`,
    ...[...statements.variables.values()].map(({ id, type }) => `  var v${id}: ${typeName(type)};`),
    control.lines.join("\n"),
    "}",
  ].join("\n");
  const own = memory.private();
  const { declarations, tables } = memory.constants();
  const head = [
    ...(shuffling ? ["enable subgroups;", shuffling.declarations] : []),
    `@group(0) @binding(${BINDING.params}) var<uniform> params: Params;`,
    `struct Params {\n${[...slots.keys()].map((name) => `  ${name}: u32,\n`).join("")}}`,
    reports ? STATUS_TO_WRITE : STATUS_TO_READ,
    entry,
    ...libraryFor(entry),
    ...team.declarations,
    ...own.declarations,
    ...declarations,
  ]
    .join("\n\n")
    .concat("\n");

  const arrays = memory.params();
  const needs = { teamMemoryBytes, privateBytes: own.bytes, subgroups: shuffling !== undefined };
  return {
    text: head + declareArrays(arrays, { buffers: arrays.map((_, at) => at), fourItems: false }),
    signature: { ...signature, ...needs, slots: [...slots.values()], arrays, arraysAt: head.length, tables, reports },
  };
}

function unsupported({ name }: KernelIR, problem: string): OffloadError {
  return new OffloadError("UNSUPPORTED", `The kernel "${name}" ${problem}.`);
}
