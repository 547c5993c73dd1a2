import { type GridTarget, toGrid } from "@offload-ts/compiler/grid";
import {
  after,
  type Body,
  Builder,
  contains,
  isLoop,
  type KernelIR,
  mapBodies,
  rewrite,
  type Statement,
  usesF64,
  walk,
} from "@offload-ts/compiler/ir";
import { atOnce, type Phases } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import { longestLogLine } from "../gpu/signature.ts";
import { atomicReadTest } from "../gpu/waiting.ts";
import { teamBytesOf } from "./arrays.ts";
import { declareArrays } from "./bindings.ts";
import { Control } from "./control.ts";
import { insertFences } from "./fences.ts";
import { libraryFor } from "./library.ts";
import { reducer, scratchWords, usesSubgroups } from "./reductions.ts";
import { BINDING, ENTRY_NAME, MAX_TEAMS, type WgslKernel } from "./signature.ts";
import { FAULT_CLAIM, Statements } from "./statements.ts";
import { collective, keepTogether } from "./together.ts";
import { typeName } from "./values.ts";

export interface WgslTarget {
  /** The most team memory that a kernel can ask for. Every device has 16384 bytes. */
  readonly teamMemoryBytes: number;
  /** The device has the feature `subgroups`, and WGSL has `subgroup_id`. */
  readonly subgroups: boolean;
}

const GRID: Omit<GridTarget, "teamMemoryBytes"> = {
  threads: 256,
  subgroupWidth: 32,
  maxTeams: [MAX_TEAMS, MAX_TEAMS, MAX_TEAMS],
  accessBytes: 16,
  unrollsArithmetic: true,
  emulatesF64: true,
  hasInstruction: (fn, type) => fn === "fmod" && type === "f64",
};

/** WGSL allows 127 levels, and Dawn counts a branch as two. */
const MAX_DEPTH = 62;

const STATUS_TO_READ = `@group(0) @binding(${BINDING.status}) var<uniform> status: Status;

struct Status { stopped: u32 }`;

const STATUS_TO_WRITE = `@group(0) @binding(${BINDING.status}) var<storage, read_write> status: Status;

struct Status {
  stopped: u32, tag: u32, site: u32, low: u32, high: u32, claim: atomic<u32>, @size(8) lines: atomic<u32>,
  reports: array<u32>,
}`;

function failFunction(stopsAtBarriers: boolean): string {
  return `fn fail(site: u32, low: u32, high: u32) {${stopsAtBarriers ? "\n  failed = 1u;" : ""}
  if (atomicExchange(&status.claim, 1u) != 0u) { return; }
  status.tag = params.tag;
  status.site = site;
  status.low = low;
  status.high = high;
  status.stopped = 1u;
}`;
}

function isFault({ kind }: Statement): boolean {
  return kind === "fault";
}

/** Compiles a kernel to a WGSL module with one entry. Throws `UNSUPPORTED` for one that WebGPU cannot run. */
export function emitWgsl(kernel: KernelIR, target: WgslTarget): WgslKernel {
  return atOnce(emitWgslInPhases(kernel, target));
}

export function* emitWgslInPhases(kernel: KernelIR, target: WgslTarget): Phases<WgslKernel> {
  if (usesF64(kernel)) {
    throw unsupported(kernel, 'computes in f64, which WGSL lacks. Give it f32 parameters, or the option real: "f32"');
  }
  const {
    ir: grid,
    layout,
    source,
    joined,
  } = yield* toGrid(kernel, { ...GRID, teamMemoryBytes: target.teamMemoryBytes - 256 });
  const ir = after("insert-fences", insertFences(grid));
  yield;
  const { threads, reductions } = grid;
  const builder = new Builder(ir.nextId);
  const canFault = contains(ir.body, isFault);
  const together = keepTogether(builder, canFault ? { ...ir, body: endWaits(builder, ir) } : ir);
  const { body, stops } = together;
  const stopsAtBarriers = stops.size > 0;
  const logLineWords = longestLogLine(ir);
  const reports = canFault || reductions.length > 0 || logLineWords > 0;
  const subgroups = target.subgroups && reductions.some(usesSubgroups);
  const inParts = layout.kind === "teams" || (layout.kind === "tiles" && !layout.reduces);
  const ordersGlobals = barriersOrderGlobals(ir.body);

  yield;
  const statements = new Statements({ ...ir, body }, { inParts, stops, ordersGlobals, subgroups, logLineWords });
  const isStopped = "(status.stopped != 0u)";
  const [poll, stopped] = reports && collective(body).size > 0 ? statements.vote(isStopped) : [[], isStopped];
  const control = new Control(statements, together);
  control.list(body, !stopsAtBarriers);
  if (control.deepest > MAX_DEPTH) {
    throw unsupported(ir, `nests ${control.deepest} levels deep in WGSL, which allows ${MAX_DEPTH}. Flatten it`);
  }

  const teamSize = threads[0] * threads[1] * threads[2];
  const scratch = scratchWords(reductions, teamSize);
  const ownBytes =
    teamBytesOf(scratch) + teamBytesOf(Number(statements.hasVoted)) + teamBytesOf(Number(stopsAtBarriers));
  const team = statements.arrays.team(target.teamMemoryBytes - ownBytes);
  const teamMemoryBytes = team.bytes + ownBytes;
  if (teamMemoryBytes > target.teamMemoryBytes) {
    const need = `${teamMemoryBytes} bytes of team memory, ${ownBytes} of them for its checks and reductions`;
    throw unsupported(ir, `needs ${need}, and this GPU has ${target.teamMemoryBytes}. Use less`);
  }

  const builtIns = [
    "@builtin(local_invocation_id) thread: vec3u, @builtin(local_invocation_index) local: u32,",
    "@builtin(workgroup_id) team: vec3u, @builtin(num_workgroups) teams: vec3u,",
    ...(subgroups ? ["@builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32,"] : []),
  ];
  const variables = [...statements.variables.values()].map(({ id, type }) => `var v${id}: ${typeName(type)};`);
  const entry = [
    `@compute @workgroup_size(${threads.join(", ")})\nfn ${ENTRY_NAME}(\n  ${builtIns.join("\n  ")}\n) {`,
    ...[...poll, `if ${stopped} { return; }`, ...variables].map((line) => `  ${line}`),
    control.lines.join("\n"),
    "}",
  ].join("\n");
  const { declarations, tables } = statements.arrays.constants();
  const code = [entry, ...reductions.map((reduction, at) => reducer(reduction, at, teamSize, subgroups))];
  const head = [
    ...(subgroups ? ["enable subgroups;"] : []),
    `@group(0) @binding(${BINDING.params}) var<uniform> params: Params;`,
    `struct Params {\n${[...statements.slots.keys()].map((name) => `  ${name}: u32,\n`).join("")}}`,
    reports ? STATUS_TO_WRITE : STATUS_TO_READ,
    ...(statements.hasVoted ? ["var<workgroup> vote: u32;"] : []),
    ...(stopsAtBarriers ? ["var<workgroup> failed: u32;"] : []),
    ...(scratch > 0 ? [`var<workgroup> scratch: array<u32, ${scratch}>;`] : []),
    ...code,
    ...(statements.slots.has("tag") ? [failFunction(stopsAtBarriers)] : []),
    ...libraryFor(code.join("\n")),
    ...team.declarations,
    ...statements.arrays.private(),
    ...declarations,
  ]
    .join("\n\n")
    .concat("\n");

  const arrays = statements.arrays.params(source, joined);
  return {
    text: head + declareArrays(arrays, { buffers: arrays.map((_, at) => at), fourItems: false }),
    signature: {
      layout,
      threads,
      slots: [...statements.slots.values()],
      arrays,
      arraysAt: head.length,
      alignment: ir.aligned ? GRID.accessBytes : 1,
      tables,
      reports,
      reductions: reductions.map(({ type }) => type),
      logLineWords,
      teamMemoryBytes,
      subgroups,
    },
  };
}

function unsupported({ name }: KernelIR, problem: string): OffloadError {
  return new OffloadError("UNSUPPORTED", `The kernel "${name}" ${problem}.`);
}

/** A loop that reads atomically may be waiting for a thread that has faulted, so it faults too, unreported. */
function endWaits(builder: Builder, ir: KernelIR): Body {
  const reads = atomicReadTest(ir);
  return rewrite(ir.body, (statement) => {
    if (!isLoop(statement) || !contains(statement.body, reads)) return [statement];
    const poll = builder.collect(() => {
      const claimed = builder.load(FAULT_CLAIM, { kind: "constant", type: "u32", value: 0 });
      builder.if(builder.op("ne", claimed, 0), () => builder.fault(0));
    });
    return [mapBodies(statement, (round) => [...poll, ...round])];
  });
}

/** Whether an access to a global array that may be written can come before a barrier. */
function barriersOrderGlobals(body: Body): boolean {
  const isShared = (statement: Statement): boolean =>
    "array" in statement && statement.array.space === "global" && !statement.array.readOnly;
  let [accessed, found] = [false, false];
  walk(body, (statement) => {
    const repeats = isLoop(statement) && contains(statement.body, ({ kind }) => kind === "barrier");
    accessed ||= isShared(statement) || (repeats && contains([statement], isShared));
    found ||= accessed && statement.kind === "barrier";
  });
  return found;
}
