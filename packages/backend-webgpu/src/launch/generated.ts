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
import { roundUp } from "../flags.ts";
import { Memory } from "../memory/memory.ts";
import { Builds, compileShader, createPipeline, type Pipeline } from "../pipeline.ts";
import type { Ticket } from "../status.ts";
import { PARAM_BYTES, type Stream } from "../stream.ts";
import { type Arrangement, arrange, type Room } from "./placement.ts";

/** WebGPU does not tell how many teams run at once. This fills the largest GPUs, and costs the small ones little. */
const RESIDENT_TEAMS = { hardware: 1024, software: 16 };
const KEPT_GROUPS = 128;

/** A launch that may be aborted goes in slices, which grow or shrink until each takes about this long. */
const SLICE_MS = 25;
const MAX_GROWTH = 8;

/** What launches on the same arrays have in common. */
interface Setup extends Pipeline {
  readonly spans: readonly Span<Memory>[];
  readonly fourItems: boolean;
  readonly arrangement: Arrangement<Memory>;
  /** By parameter: the elements before the array in its binding. */
  readonly offsets: readonly number[];
  readonly variant: string;
  group?: { readonly handle: GPUBindGroup; readonly memories: readonly Memory[]; readonly ids: readonly number[] };
}

function variantOf({ buffers, fourItems }: Placement): string {
  return `${buffers} ${fourItems}`;
}

/** A kernel that we compiled. It has a pipeline for each way in which its arrays have shared buffers. */
export class GeneratedModule {
  readonly #device: Device;
  readonly #kernel: WgslKernel;
  readonly #signature: Signature;
  readonly #room: Room;
  readonly #residentTeams: number;
  readonly #tables: Memory | undefined;
  #tablesId: number | undefined;
  readonly #block: Uint32Array;
  readonly #reals: Float32Array;
  readonly #pipelines = new Builds<Pipeline>();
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
    this.#block = new Uint32Array(roundUp(signature.slots.length, 4));
    this.#reals = new Float32Array(this.#block.buffer);
    this.#tables = signature.tables.length > 0 ? new Memory(device, 4 * signature.tables.length) : undefined;
    const bindings = limits.maxStorageBuffersPerShaderStage - Number(signature.reports) - (this.#tables ? 1 : 0);
    this.#room = { bindings, bindingBytes: limits.maxStorageBufferBindingSize };
    checkRoom("bytes of parameters", this.#block.byteLength, PARAM_BYTES);
    checkRoom("bytes of team memory", signature.teamMemoryBytes, limits.maxComputeWorkgroupStorageSize);
    checkRoom("threads in a team", volume(signature.threads), limits.maxComputeInvocationsPerWorkgroup);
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

    const { arrays, alignment } = this.#signature;
    const spans = arrays.map(({ param }) => ({ ...this.#spanOf(launch, param) }));
    if (spans.some(({ offset }) => offset % alignment !== 0)) {
      throw new OffloadError(
        "UNSUPPORTED",
        `its WGSL was built for arrays that start at multiples of ${alignment} bytes`,
      );
    }
    const arrangement = arrange(spans, this.#room);
    const offsets: number[] = [];
    for (const [at, { param, element }] of arrays.entries())
      offsets[param] = arrangement.offsets[at]! / elementBytes(element);
    const placement = { buffers: arrangement.buffers, fourItems };
    const variant = variantOf(placement);
    const proceed = (pipeline: Pipeline): Promise<void> | void => {
      const setup = { ...pipeline, spans, fourItems, arrangement, offsets, variant };
      this.#setups = [setup, ...this.#setups.slice(0, 1)];
      return this.#submit(launch, plan, setup, stream);
    };
    const pipeline = this.#pipelines.get(variant, () => this.#build(launch.entry.name, placement));
    return pipeline instanceof Promise ? pipeline.then(proceed) : proceed(pipeline);
  }

  /** Builds the pipeline for the usual case, in which each array has a buffer to itself. */
  async prepare({ entry, range }: Pick<Launch, "entry" | "range">): Promise<void> {
    const spans = this.#signature.arrays.map(() => ({ memory: { bytes: 1 }, offset: 0, bytes: 1 }));
    const placement = { buffers: arrange(spans, this.#room).buffers, fourItems: this.#planFor(range).fourItems };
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
    return (args[param] as ArrayArgument<Memory>).span ?? { memory: this.#device.nothing, offset: 0, bytes: 1 };
  }

  #fits({ spans }: Setup, launch: Launch<Memory>): boolean {
    const { arrays } = this.#signature;
    for (let at = 0; at < arrays.length; at++) {
      const [now, then] = [this.#spanOf(launch, arrays[at]!.param), spans[at]!];
      if (now.memory !== then.memory || now.offset !== then.offset || now.bytes !== then.bytes) return false;
    }
    return true;
  }

  async #build(name: string, placement: Placement): Promise<Pipeline> {
    const { arrays, reports } = this.#signature;
    const bindings = new Map<number, GPUBufferBindingLayout>([
      [BINDING.params, { type: "uniform", hasDynamicOffset: true }],
      [BINDING.status, { type: reports ? "storage" : "uniform" }],
    ]);
    if (this.#tables !== undefined) bindings.set(BINDING.tables, { type: "read-only-storage" });
    for (const buffer of placement.buffers) {
      const written = arrays.some((array, at) => placement.buffers[at] === buffer && isWritten(array));
      bindings.set(BINDING.arrays + buffer, { type: written ? "storage" : "read-only-storage" });
    }
    const what = `The WGSL of "${name}"`;
    const module = await compileShader(this.#device, what, bindArrays(this.#kernel, placement), "DRIVER");
    return createPipeline(this.#device, what, { module, entryPoint: ENTRY_NAME }, bindings, "DRIVER");
  }

  #submit(launch: Launch<Memory>, plan: GridPlan, setup: Setup, stream: Stream): Promise<void> | void {
    if (this.#device.isStopped(launch)) return;
    if (launch.signal !== undefined && canSlice(this.#signature))
      return this.#submitSlices(launch, plan, setup, stream);
    this.#dispatch(launch, plan, setup, stream, 0, plan.teams[0]);
  }

  async #submitSlices(launch: Launch<Memory>, plan: GridPlan, setup: Setup, stream: Stream): Promise<void> {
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
    const ticket = signature.reports ? stream.status.reserve(signature, volume(teams), launch) : undefined;
    const group = this.#groupFor(setup, stream, scratch);
    for (const { memory, offset, bytes, at } of gathered) stream.copy(scratch!, at, memory, offset, bytes);
    for (let first = start; first < end; first += MAX_TEAMS) {
      this.#fillBlock(launch, plan, setup, ticket, first);
      const part: Dim3 = [Math.min(end - first, MAX_TEAMS), teams[1], teams[2]];
      stream.dispatch(setup.pipeline, group, this.#block, part);
    }
    for (const { memory, offset, bytes, at, arrays } of gathered) {
      if (arrays.some((array) => isWritten(signature.arrays[array]!))) stream.copy(memory, offset, scratch!, at, bytes);
    }
    if (signature.logLineWords > 0) stream.status.collect();
  }

  #fillBlock(
    { args, entry }: Launch<Memory>,
    plan: GridPlan,
    setup: Setup,
    ticket: Ticket | undefined,
    first: number,
  ): void {
    const { slots } = this.#signature;
    const block = this.#block;
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      switch (slot.what) {
        case "scalar":
          if (slot.param >= args.length) block[at] = plan.scalars[slot.param - args.length]!;
          else if (entry.params[slot.param]!.type === "f64") block[at] = wordOfDouble(args[slot.param] as number, 0);
          else (entry.params[slot.param]!.type === "f32" ? this.#reals : block)[at] = args[slot.param] as number;
          break;
        case "scalarHigh":
          block[at] = wordOfDouble(args[slot.param] as number, 1);
          break;
        case "length":
        case "lengthHigh":
          block[at] = (args[slot.param] as ArrayArgument).length / (slot.what === "length" ? 1 : 2 ** 32);
          break;
        case "offset":
          block[at] = setup.offsets[slot.param]!;
          break;
        case "firstTeam":
          block[at] = first;
          break;
        case "teams":
          block[at] = plan.teams[0];
          break;
        case "zero":
          break;
        default:
          block[at] = ticket![slot.what];
      }
    }
  }

  #groupFor(setup: Setup, stream: Stream, scratch: Memory | undefined): GPUBindGroup {
    const last = setup.group;
    const isCurrent =
      last?.memories[0] === stream.status.memory && (scratch === undefined || last.memories.includes(scratch));
    if (isCurrent && last.memories.every(({ id }, at) => id === last.ids[at])) return last.handle;

    const { direct, scratchBytes } = setup.arrangement;
    const status = stream.status.memory;
    const whole = (memory: Memory, bytes: number): Span<Memory> => ({ memory, offset: 0, bytes });
    const spans = new Map([
      [BINDING.status, whole(status, this.#signature.reports ? status.bytes : 16)],
      [BINDING.params, whole(stream.params, this.#block.byteLength)],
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

const double = new Float64Array(1);
const wordsOfDouble = new Uint32Array(double.buffer);

function wordOfDouble(value: number, word: 0 | 1): number {
  double[0] = value;
  return wordsOfDouble[word]!;
}

/** A launch's partial results and its count of log lines are each reported once. */
function canSlice({ slots, reductions, logLineWords }: Signature): boolean {
  return reductions.length === 0 && logLineWords === 0 && slots.some(({ what }) => what === "firstTeam");
}

function volume([x, y, z]: Dim3): number {
  return x * y * z;
}

function checkRoom(what: string, wanted: number, most: number): void {
  if (wanted > most)
    throw new OffloadError("UNSUPPORTED", `it has ${wanted} ${what}, and the device's limit is ${most}`);
}
