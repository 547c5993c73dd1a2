import { missingEntry } from "@offload-ts/backend-kit";
import {
  type ArrayArgument,
  type Dim3,
  type Entry,
  type Launch,
  OffloadError,
  type Param,
  type Span,
} from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, roundUp, USAGE } from "../constants.ts";
import type { Device } from "../device.ts";
import { type Binding, checkLength, type Match, matchParams } from "../images/parameters.ts";
import { type ComputeEntry, reflect } from "../images/reflect.ts";
import { Memory } from "../memory/memory.ts";
import { copyWithin } from "../memory/transfer.ts";
import { BuildCache, compileShader, createPipeline, type Pipeline } from "../pipeline.ts";
import type { Stream } from "../stream.ts";

/** Each set of values for an entry's `override` constants has a pipeline. */
const MAX_PIPELINES = 256;

/** A binding cannot be empty. */
const EMPTY_ARRAY_BYTES = 16;

interface MatchedEntry extends Match, Pick<ComputeEntry, "threads"> {
  /** The bindings of each group, up to the last that it uses. */
  readonly groups: readonly (readonly Binding[])[];
}

/** WGSL that was written elsewhere. */
export class ForeignModule {
  readonly #device: Device;
  readonly #module: GPUShaderModule;
  readonly #entries: ReadonlyMap<string, ComputeEntry>;
  readonly #matched = new WeakMap<Entry, MatchedEntry>();
  readonly #pipelines = new BuildCache<Pipeline>(MAX_PIPELINES);

  private constructor(device: Device, module: GPUShaderModule, text: string) {
    this.#device = device;
    this.#module = module;
    this.#entries = reflect(text);
  }

  static async load(device: Device, text: string): Promise<ForeignModule> {
    return new ForeignModule(device, await compileShader(device, "The WGSL image", text, "IMAGE"), text);
  }

  unload(): void {}

  launch(launch: Launch<Memory>, stream: Stream): Promise<void> | void {
    const { name } = launch.entry;
    const entry = this.#entryFor(launch.entry);
    const { bindings } = entry;
    const constants = constantsOf(launch, entry);
    checkShape(launch, this.#device.limits.maxComputeWorkgroupsPerDimension);
    for (const binding of bindings) checkLength(launch, binding);
    checkOverlap(launch, bindings);
    const pipeline = this.#pipelines.get(`${name} ${JSON.stringify(constants)}`, () => {
      const groups = entry.groups.map((group) => new Map(group.map(({ binding, kind }) => [binding, { type: kind }])));
      const compute = { module: this.#module, entryPoint: name, constants };
      return createPipeline(this.#device, `The entry "${name}"`, compute, groups, "IMAGE");
    });
    const proceed = (ready: Pipeline): void => {
      if (!this.#device.isStopped(launch)) submit(launch, entry, ready, stream);
    };
    return pipeline instanceof Promise ? pipeline.then(proceed) : proceed(pipeline);
  }

  #entryFor(declared: Entry): MatchedEntry {
    const known = this.#matched.get(declared);
    if (known !== undefined) return known;
    const entry = this.#entries.get(declared.name);
    if (entry === undefined) throw missingEntry(declared.name, [...this.#entries.keys()]);
    const { bindings, constants } = matchParams(declared, entry);
    const [count, most] = [(bindings.at(-1)?.group ?? 0) + 1, this.#device.limits.maxBindGroups];
    if (count > most)
      throw new OffloadError("UNSUPPORTED", `it uses @group(${count - 1}), and the device has ${most} groups`);
    const groups = Array.from({ length: count }, (_, at) => bindings.filter(({ group }) => group === at));
    const matched = { bindings, constants, groups, threads: entry.threads };
    this.#matched.set(declared, matched);
    return matched;
  }
}

/** The values of `override` constants: those that are arguments, and those that give the entry the launch's team size. */
function constantsOf(launch: Launch<Memory>, entry: MatchedEntry): Record<string, number> {
  const [threads, own] = [launch.threads as Dim3, entry.threads];
  const constants = new Map([...entry.constants].map(([key, param]) => [key, launch.args[param] as number]));
  for (const [axis, size] of own.entries()) {
    if (typeof size === "string" && !constants.has(size)) constants.set(size, threads[axis]!);
  }
  const sizes = own.map((size) => (typeof size === "string" ? constants.get(size) : size));
  if (sizes.every((size, axis) => size === undefined || size === threads[axis])) return Object.fromEntries(constants);
  const problem = `[${threads.join(", ")}] threads, but its @workgroup_size is (${sizes.map((size) => size ?? "?").join(", ")})`;
  throw new OffloadError("ARGUMENT", `"${launch.entry.name}" was launched with ${problem}. Launch it with that.`);
}

function checkShape({ entry, range, sharedBytes }: Launch<Memory>, mostTeams: number): void {
  if (sharedBytes > 0) {
    const message = `"${entry.name}" was launched with sharedBytes, which WGSL cannot reach. Declare a var<workgroup>.`;
    throw new OffloadError("ARGUMENT", message);
  }
  if (range.some((teams) => teams > mostTeams)) {
    const teams = `[${range.join(", ")}] teams, and WGSL from elsewhere can have ${mostTeams} along an axis`;
    throw new OffloadError("UNSUPPORTED", `it has ${teams}. Split the launch`);
  }
}

function spanAt({ args }: Launch<Memory>, { param }: Binding): Span<Memory> | undefined {
  return (args[param] as ArrayArgument<Memory>).span;
}

/** Copies could stand in for such arrays, but would not see each other's stores. */
function checkOverlap(launch: Launch<Memory>, bindings: readonly Binding[]): void {
  for (const written of bindings.filter(({ kind }) => kind === "storage")) {
    for (const other of bindings.filter(({ kind }) => kind !== "uniform")) {
      const [a, b] = [spanAt(launch, written), spanAt(launch, other)];
      if (other === written || a === undefined || a.memory !== b?.memory) continue;
      if (a.offset >= b.offset + b.bytes || b.offset >= a.offset + a.bytes) continue;
      const names = [written, other].map(({ param }) => launch.entry.params[param]!.name).join(" and ");
      throw new OffloadError(
        "UNSUPPORTED",
        `${names} overlap, which WebGPU forbids where one is read_write. Pass a copy`,
      );
    }
  }
}

function valueBytes(
  { type }: Param,
  { layout, pieces }: Binding,
  value: number | bigint,
): ArrayBufferView<ArrayBuffer> {
  if (typeof value === "number") {
    return type === "f32" ? Float32Array.of(value) : type === "f64" ? Float64Array.of(value) : Uint32Array.of(value);
  }
  const data = new Uint8Array(roundUp(layout.bytes, 4));
  for (const { from, to, bytes } of pieces ?? [{ from: 0, to: 0, bytes: 8 }]) {
    for (let at = 0; at < bytes; at++) data[to + at] = Number((value >> BigInt(8 * (from + at))) & 0xffn);
  }
  return data;
}

/** A buffer for this launch alone. An array is copied to it on the device, by a shader if it is not whole words. */
function uniformFor(launch: Launch<Memory>, binding: Binding, stream: Stream): Memory {
  const param = launch.entry.params[binding.param]!;
  const usage = USAGE.UNIFORM | USAGE.COPY_DST | (param.array ? USAGE.STORAGE : 0);
  const memory = new Memory(stream.device, binding.layout.bytes, usage);
  if (param.array) {
    const span = spanAt(launch, binding)!;
    const bytes = Math.min(span.bytes, binding.layout.bytes);
    copyWithin(stream, { memory, offset: 0, bytes }, { ...span, bytes });
  } else {
    const [buffer, data] = [memory.buffer(stream), valueBytes(param, binding, launch.args[binding.param] as number)];
    stream.watch("Uploading", ({ queue }) => queue.writeBuffer(buffer, 0, data));
  }
  return memory;
}

/** The shader sees each array from its first element to its last, so one that cannot be bound so goes through a copy. */
function submit(launch: Launch<Memory>, { bindings, groups }: MatchedEntry, ready: Pipeline, stream: Stream): void {
  const own: Memory[] = [];
  const copies: [original: Span<Memory>, copy: Span<Memory>][] = [];

  function bind(binding: Binding): Span<Memory> {
    if (binding.kind === "uniform") {
      const memory = uniformFor(launch, binding, stream);
      own.push(memory);
      return { memory, offset: 0, bytes: memory.bytes };
    }
    const span = spanAt(launch, binding);
    const clashes = (other: Binding): boolean =>
      other !== binding &&
      other.kind !== "uniform" &&
      spanAt(launch, other)?.memory === span?.memory &&
      [other.kind, binding.kind].includes("storage");
    if (span && span.offset % BINDING_ALIGNMENT === 0 && span.bytes % 4 === 0 && !bindings.some(clashes)) return span;
    const memory = new Memory(stream.device, span?.bytes ?? 1);
    const copy = { memory, offset: 0, bytes: span?.bytes ?? EMPTY_ARRAY_BYTES };
    own.push(memory);
    if (span !== undefined) copyWithin(stream, copy, span);
    if (span !== undefined && binding.kind === "storage") copies.push([span, copy]);
    return copy;
  }

  const what = `Binding the arguments of "${launch.entry.name}"`;
  const bindGroups = [ready.layout, ...ready.laterLayouts!].map((layout, group) => {
    const entries = groups[group]!.map((binding) => {
      const { memory, offset, bytes } = bind(binding);
      return { binding: binding.binding, resource: { buffer: memory.buffer(stream), offset, size: roundUp(bytes, 4) } };
    });
    return stream.watch(what, (gpu) => gpu.createBindGroup({ layout, entries }));
  });
  stream.dispatchGroups(ready.pipeline, bindGroups, launch.range);
  for (const [original, copy] of copies) copyWithin(stream, original, copy);
  for (const memory of own) stream.freeAfterSubmit(memory);
}
