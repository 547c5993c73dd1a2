import type { PartialLists } from "@offload-ts/backend-kit/builtins";
import {
  BINDING,
  bindArrays,
  ENTRY_NAME,
  isWritten,
  MAX_TEAMS,
  type Placement,
  type Signature,
  type WgslKernel,
} from "@offload-ts/codegen/wgsl";
import { type GridPlan, planGrid, runsSideBySide } from "@offload-ts/compiler/grid";
import {
  type ArrayArgument,
  type Dim3,
  elementBytes,
  type Launch,
  OffloadError,
  type Span,
} from "@offload-ts/core/plugin";
import type { Device } from "../device.ts";
import { Memory } from "../memory/memory.ts";
import { BuildCache, compileShader, createPipeline, type Pipeline } from "../pipeline.ts";
import { PARAM_BYTES, type Stream } from "../stream.ts";
import { ParamBlock } from "./param-block.ts";
import { type Arrangement, arrange, type BindingLimits } from "./placement.ts";

/** WebGPU does not tell how many teams run at once. This fills the largest GPUs, and costs the small ones little. */
const RESIDENT_TEAMS = { hardware: 1024, software: 16 };
const KEPT_GROUPS = 128;
/** WGSL lets an implementation refuse more, and no limit tells whether it will. */
const ASSURED_PRIVATE_BYTES = 8192;

/** A launch that may be aborted goes in slices, which grow or shrink until each takes about this long. */
const SLICE_MS = 25;
/** In such a launch, a team with private copies to merge takes no more tiles than this, since a slice is whole teams. */
const TILES_IN_SLICE = 32;
const MAX_GROWTH = 8;

/** What launches on the same arrays have in common. */
interface Setup extends Pipeline {
  readonly spans: readonly Span<Memory>[];
  readonly fourItems: boolean;
  readonly arrangement: Arrangement<Memory>;
  /** The gathered ranges that the kernel writes, and so are copied back. */
  readonly scattered: Arrangement<Memory>["gathered"];
  /** By parameter: the elements before the array in its binding. */
  readonly offsets: readonly number[];
  readonly variant: string;
  group?: { readonly handle: GPUBindGroup; readonly memories: readonly Memory[]; readonly ids: readonly number[] };
}

/** The buffers through which a kernel gets its parameters and reports: a stream's, or a graph's. */
export interface Channel {
  readonly status: Memory;
  readonly params: Memory;
}

/** A launch that is one dispatch, ready for a graph. */
export interface Recorded {
  readonly pipeline: GPUComputePipeline;
  readonly teams: Dim3;
  /** Its parameter block, which is good until the module's next launch. */
  block(launch: Launch<Memory>, tag: number): Uint32Array;
  group(stream: Stream, channel: Channel): GPUBindGroup;
}

function variantOf({ buffers, fourItems }: Placement): string {
  return `${buffers} ${fourItems}`;
}

/** A kernel that we compiled. It has a pipeline for each way in which its arrays have shared buffers. */
export class GeneratedModule {
  readonly #device: Device;
  readonly #kernel: WgslKernel;
  readonly #signature: Signature;
  readonly #limits: BindingLimits;
  readonly #residentTeams: number;
  readonly #tables: Memory | undefined;
  #tablesId: number | undefined;
  readonly #params: ParamBlock;
  readonly #pipelines = new BuildCache<Pipeline>();
  readonly #groups = new Map<string, GPUBindGroup>();
  #planned: { readonly range: Dim3; readonly plan: GridPlan; readonly fourItems: boolean } | undefined;
  /** The two latest, since many programs swap two arrays at each step. */
  #setups: Setup[] = [];

  constructor(device: Device, kernel: WgslKernel) {
    const { signature } = kernel;
    const { limits, subgroups } = device.found;
    this.#device = device;
    this.#kernel = kernel;
    this.#signature = signature;
    this.#residentTeams = RESIDENT_TEAMS[device.found.isSoftware ? "software" : "hardware"];
    this.#params = new ParamBlock(signature.slots);
    this.#tables = signature.tables.length > 0 ? new Memory(device, 4 * signature.tables.length) : undefined;
    const bindings = limits.maxStorageBuffersPerShaderStage - Number(signature.reports) - (this.#tables ? 1 : 0);
    this.#limits = { bindings, bindingBytes: limits.maxStorageBufferBindingSize };
    checkLimit("bytes of parameters", this.#params.words.byteLength, PARAM_BYTES);
    checkLimit("bytes of team memory", signature.teamMemoryBytes, limits.maxComputeWorkgroupStorageSize);
    checkLimit("threads in a team", volume(signature.threads), limits.maxComputeInvocationsPerWorkgroup);
    if (signature.subgroups && !subgroups) throw new OffloadError("UNSUPPORTED", "its WGSL needs subgroups");
  }

  unload(): void {
    this.#tables?.free();
  }

  launch(launch: Launch<Memory>, stream: Stream): Promise<void> | void {
    const { plan, fourItems } = this.#planFor(launch.range);
    for (const setup of this.#setups) {
      if (setup.fourItems === fourItems && this.#fits(setup, launch)) return this.#submit(launch, plan, setup, stream);
    }
    return this.#launchNew(launch, plan, fourItems, stream);
  }

  partialsOf(range: Dim3): PartialLists {
    return { types: this.#signature.reductions, count: volume(this.#planFor(range).plan.teams) };
  }

  /** Its partial results come first among the channel's reports. */
  async record(launch: Launch<Memory>): Promise<Recorded> {
    const { plan, fourItems } = this.#planFor(launch.range);
    const setup = await this.#setUp(launch, fourItems);
    if (this.#signature.logLineWords > 0 || setup.arrangement.scratchBytes > 0 || plan.teams[0] > MAX_TEAMS) {
      throw new OffloadError("UNSUPPORTED", `"${launch.entry.name}" takes more than one dispatch`);
    }
    return {
      pipeline: setup.pipeline,
      teams: plan.teams,
      block: (next, tag) => this.#params.fill(next, plan, setup.offsets, { tag, partials: 0, log: 0 }, 0),
      group: (stream, channel) => currentGroup(setup, channel.status, undefined) ?? this.#bind(setup, stream, channel),
    };
  }

  /** The slow paths are methods of their own, so that the fast ones capture nothing and allocate no closure context. */
  #launchNew(launch: Launch<Memory>, plan: GridPlan, fourItems: boolean, stream: Stream): Promise<void> | void {
    const proceed = (setup: Setup): Promise<void> | void => {
      this.#setups = [setup, ...this.#setups.slice(0, 1)];
      return this.#submit(launch, plan, setup, stream);
    };
    const setup = this.#setUp(launch, fourItems);
    return setup instanceof Promise ? setup.then(proceed) : proceed(setup);
  }

  #setUp(launch: Launch<Memory>, fourItems: boolean): Promise<Setup> | Setup {
    const { arrays, alignment } = this.#signature;
    const spans = arrays.map(({ param }) => ({ ...this.#spanOf(launch, param) }));
    if (spans.some(({ offset }) => offset % alignment !== 0)) {
      throw new OffloadError(
        "UNSUPPORTED",
        `its WGSL was built for arrays that start at multiples of ${alignment} bytes`,
      );
    }
    const arrangement = arrange(spans, this.#limits);
    const offsets: number[] = [];
    for (const [at, { param, element }] of arrays.entries())
      offsets[param] = arrangement.offsets[at]! / elementBytes(element);
    const scattered = arrangement.gathered.filter((range) => range.arrays.some((at) => isWritten(arrays[at]!)));
    const placement = { buffers: arrangement.buffers, fourItems };
    const variant = variantOf(placement);
    const complete = (pipeline: Pipeline): Setup => ({
      ...pipeline,
      spans,
      fourItems,
      arrangement,
      scattered,
      offsets,
      variant,
    });
    const pipeline = this.#pipelines.get(variant, () => this.#build(launch.entry.name, placement));
    return pipeline instanceof Promise ? pipeline.then(complete) : complete(pipeline);
  }

  /** Builds the pipeline for the usual case, in which each array has a buffer to itself. */
  async prepare({ entry, range }: Pick<Launch, "entry" | "range">): Promise<void> {
    const spans = this.#signature.arrays.map(() => ({ memory: { bytes: 1 }, offset: 0, bytes: 1 }));
    const placement = { buffers: arrange(spans, this.#limits).buffers, fourItems: this.#planFor(range).fourItems };
    await this.#pipelines.get(variantOf(placement), () => this.#build(entry.name, placement));
  }

  #planFor(range: Dim3): { readonly plan: GridPlan; readonly fourItems: boolean } {
    const last = this.#planned;
    if (last?.range[0] === range[0] && last.range[1] === range[1] && last.range[2] === range[2]) return last;
    const { layout } = this.#signature;
    const plan = planGrid(layout, range, this.#residentTeams);
    const joins = this.#signature.arrays.some(({ operations }) => operations.some((name) => name.endsWith("4")));
    this.#planned = { range: [range[0], range[1], range[2]], plan, fourItems: joins && runsSideBySide(plan) };
    return this.#planned;
  }

  #spanOf({ args }: Launch<Memory>, param: number): Span<Memory> {
    return (args[param] as ArrayArgument<Memory>).span ?? { memory: this.#device.placeholder, offset: 0, bytes: 1 };
  }

  #fits({ spans }: Setup, launch: Launch<Memory>): boolean {
    const { arrays } = this.#signature;
    for (let at = 0; at < arrays.length; at++) {
      const now = this.#spanOf(launch, arrays[at]!.param);
      const then = spans[at]!;
      if (now.memory !== then.memory || now.offset !== then.offset || now.bytes !== then.bytes) return false;
    }
    return true;
  }

  async #build(name: string, placement: Placement): Promise<Pipeline> {
    const { arrays, reports, privateBytes = 0 } = this.#signature;
    const bindings = new Map<number, GPUBufferBindingLayout>([
      [BINDING.params, { type: "uniform", hasDynamicOffset: true }],
      [BINDING.status, { type: reports ? "storage" : "uniform" }],
    ]);
    if (this.#tables !== undefined) bindings.set(BINDING.tables, { type: "read-only-storage" });
    for (const buffer of placement.buffers) {
      const written = arrays.some((array, at) => placement.buffers[at] === buffer && isWritten(array));
      bindings.set(BINDING.arrays + buffer, { type: written ? "storage" : "read-only-storage" });
    }
    const mayBeRefused = privateBytes > ASSURED_PRIVATE_BYTES;
    const excess = `, with ${privateBytes} bytes of private arrays where WebGPU assures ${ASSURED_PRIVATE_BYTES},`;
    const what = `The WGSL of "${name}"${mayBeRefused ? excess : ""}`;
    const code = mayBeRefused ? "UNSUPPORTED" : "DRIVER";
    const module = await compileShader(this.#device, what, bindArrays(this.#kernel, placement), code);
    return createPipeline(this.#device, what, { module, entryPoint: ENTRY_NAME }, [bindings], code);
  }

  #submit(launch: Launch<Memory>, plan: GridPlan, setup: Setup, stream: Stream): Promise<void> | void {
    if (this.#device.isStopped(launch)) return;
    if (launch.signal !== undefined && canSlice(this.#signature)) return this.#submitSlices(launch, setup, stream);
    this.#dispatch(launch, plan, setup, stream, 0, plan.teams[0]);
  }

  async #submitSlices(launch: Launch<Memory>, setup: Setup, stream: Stream): Promise<void> {
    const plan = planGrid(this.#signature.layout, launch.range, this.#residentTeams, TILES_IN_SLICE);
    const [columns, y, z] = plan.teams;
    const least = Math.ceil(this.#residentTeams / (y * z));
    for (let first = 0, width = least; !this.#device.isStopped(launch); ) {
      const [start, end] = [performance.now(), Math.min(first + width, columns)];
      this.#dispatch(launch, plan, setup, stream, first, end);
      if (end === columns) return;
      await stream.drain();
      first = end;
      width = Math.max(least, Math.floor(width * Math.min(SLICE_MS / (performance.now() - start), MAX_GROWTH)));
    }
  }

  /** Runs the teams from `start` up to `end` along x. */
  #dispatch(launch: Launch<Memory>, plan: GridPlan, setup: Setup, stream: Stream, start: number, end: number): void {
    const signature = this.#signature;
    const { gathered, scratchBytes } = setup.arrangement;
    const { teams } = plan;
    const scratch = scratchBytes > 0 ? stream.scratch(scratchBytes) : undefined;
    const reservation = signature.reports ? stream.status.reserve(signature, volume(teams), launch) : undefined;
    const status = stream.status.memory;
    const group =
      currentGroup(setup, status, scratch) ?? this.#bind(setup, stream, { status, params: stream.params }, scratch);
    for (const { memory, offset, bytes, at } of gathered) stream.copy(scratch!, at, memory, offset, bytes);
    for (let first = start; first < end; first += MAX_TEAMS) {
      const width = Math.min(end - first, MAX_TEAMS);
      const params = this.#params.fill(launch, plan, setup.offsets, reservation, first);
      stream.dispatch(setup.pipeline, group, params, width === teams[0] ? teams : [width, teams[1], teams[2]]);
    }
    for (const { memory, offset, bytes, at } of setup.scattered) stream.copy(memory, offset, scratch!, at, bytes);
    if (signature.logLineWords > 0) stream.status.collect();
  }

  #bind(setup: Setup, stream: Stream, { status, params }: Channel, scratch?: Memory): GPUBindGroup {
    const { direct, scratchBytes } = setup.arrangement;
    const whole = (memory: Memory, bytes: number): Span<Memory> => ({ memory, offset: 0, bytes });
    const spans = new Map([
      [BINDING.status, whole(status, this.#signature.reports ? status.bytes : 16)],
      [BINDING.params, whole(params, this.#params.words.byteLength)],
      ...direct.map((span, at): [number, Span<Memory>] => [BINDING.arrays + at, span]),
    ]);
    if (scratch !== undefined) spans.set(BINDING.arrays + direct.length, whole(scratch, scratchBytes));
    if (this.#tables !== undefined) spans.set(BINDING.tables, whole(this.#uploadTables(stream), this.#tables.bytes));

    const key = `${setup.variant} ${[...spans.values()].map(({ memory, offset, bytes }) => `${memory.id} ${offset} ${bytes}`)}`;
    let handle = this.#groups.get(key);
    if (handle === undefined) {
      const entries = [...spans].map(([binding, { memory, offset, bytes }]) => ({
        binding,
        resource: { buffer: memory.buffer(stream), offset, size: bytes },
      }));
      handle = stream.watch("Binding a kernel's arrays", (gpu) =>
        gpu.createBindGroup({ layout: setup.layout, entries }),
      );
      if (this.#groups.size === KEPT_GROUPS) this.#groups.delete(this.#groups.keys().next().value!);
      this.#groups.set(key, handle);
    }
    const memories = [...spans.values()].map(({ memory }) => memory);
    setup.group = { handle, memories, ids: memories.map(({ id }) => id) };
    return handle;
  }

  #uploadTables(stream: Stream): Memory {
    const tables = this.#tables!;
    if (this.#tablesId === tables.id) return tables;
    const buffer = tables.buffer(stream);
    stream.watch("Uploading", ({ queue }) => queue.writeBuffer(buffer, 0, Uint32Array.from(this.#signature.tables)));
    this.#tablesId = tables.id;
    return tables;
  }
}

/** The setup's last bind group, if it is for this status buffer and none of its buffers has been replaced. */
function currentGroup({ group }: Setup, status: Memory, scratch: Memory | undefined): GPUBindGroup | undefined {
  if (group?.memories[0] !== status || (scratch && !group.memories.includes(scratch))) return undefined;
  for (let at = 0; at < group.ids.length; at++) if (group.memories[at]!.id !== group.ids[at]) return undefined;
  return group.handle;
}

/** A launch's partial results and its count of log lines are each reported once. */
function canSlice({ slots, reductions, logLineWords }: Signature): boolean {
  return reductions.length === 0 && logLineWords === 0 && slots.some(({ what }) => what === "firstTeam");
}

function volume([x, y, z]: Dim3): number {
  return x * y * z;
}

function checkLimit(what: string, wanted: number, most: number): void {
  if (wanted > most)
    throw new OffloadError("UNSUPPORTED", `it has ${wanted} ${what}, and the device's limit is ${most}`);
}
