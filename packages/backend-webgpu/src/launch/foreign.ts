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
import { checkLength, checkResource } from "../images/parameters.ts";
import { type ComputeEntry, type Resource, reflect } from "../images/reflect.ts";
import { Memory } from "../memory/memory.ts";
import { copyWithin } from "../memory/transfer.ts";
import { BuildCache, compileShader, createPipeline, type Pipeline } from "../pipeline.ts";
import type { Stream } from "../stream.ts";

/** A binding cannot be empty. */
const EMPTY_ARRAY_BYTES = 16;

/** WGSL that was written elsewhere. An entry has its parameters in group 0, each at the binding of its position. */
export class ForeignModule {
  readonly #device: Device;
  readonly #module: GPUShaderModule;
  readonly #entries: ReadonlyMap<string, ComputeEntry>;
  readonly #checked = new WeakSet<Entry>();
  readonly #pipelines = new BuildCache<Pipeline>();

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
    const constants = checkShape(launch, entry, this.#device.limits.maxComputeWorkgroupsPerDimension);
    for (const resource of entry.resources) checkLength(launch, resource);
    checkOverlap(launch, entry.resources);
    const pipeline = this.#pipelines.get(`${name} ${launch.threads}`, () => {
      const bindings = new Map(entry.resources.map(({ binding, kind }) => [binding!, { type: kind! }]));
      const compute = { module: this.#module, entryPoint: name, constants };
      return createPipeline(this.#device, `The entry "${name}"`, compute, bindings, "IMAGE");
    });
    const proceed = (ready: Pipeline): void => {
      if (!this.#device.isStopped(launch)) submit(launch, entry.resources, ready, stream);
    };
    return pipeline instanceof Promise ? pipeline.then(proceed) : proceed(pipeline);
  }

  #entryFor(declared: Entry): ComputeEntry {
    const entry = this.#entries.get(declared.name);
    if (entry === undefined) throw missingEntry(declared.name, [...this.#entries.keys()]);
    if (!this.#checked.has(declared)) for (const resource of entry.resources) checkResource(declared, resource);
    this.#checked.add(declared);
    return entry;
  }
}

/** Returns the override constants that give the entry the launch's team size. */
function checkShape(launch: Launch<Memory>, { threads: own }: ComputeEntry, mostTeams: number): Record<string, number> {
  const { entry, range, sharedBytes } = launch;
  const threads = launch.threads as Dim3;
  const constants: Record<string, number> = Object.create(null);
  for (const [axis, size] of own.entries()) if (typeof size === "string") constants[size] = threads[axis]!;
  if (own.some((size, axis) => size !== undefined && (constants[size] ?? size) !== threads[axis])) {
    const sizes = `[${threads.join(", ")}] threads, but its @workgroup_size is (${own.map((size) => size ?? "?").join(", ")})`;
    throw new OffloadError("ARGUMENT", `"${entry.name}" was launched with ${sizes}. Launch it with that.`);
  }
  if (sharedBytes > 0) {
    const message = `"${entry.name}" was launched with sharedBytes, which WGSL cannot reach. Declare a var<workgroup>.`;
    throw new OffloadError("ARGUMENT", message);
  }
  if (range.some((teams) => teams > mostTeams)) {
    const teams = `[${range.join(", ")}] teams, and WGSL from elsewhere can have ${mostTeams} along an axis`;
    throw new OffloadError("UNSUPPORTED", `it has ${teams}. Split the launch`);
  }
  return { ...constants };
}

function spanAt({ args }: Launch<Memory>, { binding }: Resource): Span<Memory> | undefined {
  return (args[binding!] as ArrayArgument<Memory>).span;
}

/** Copies could stand in for such arrays, but would not see each other's stores. */
function checkOverlap(launch: Launch<Memory>, resources: readonly Resource[]): void {
  for (const written of resources.filter(({ kind }) => kind === "storage")) {
    for (const other of resources) {
      const [a, b] = [spanAt(launch, written), spanAt(launch, other)];
      if (other === written || a === undefined || a.memory !== b?.memory) continue;
      if (a.offset >= b.offset + b.bytes || b.offset >= a.offset + a.bytes) continue;
      const names = [written, other].map(({ binding }) => launch.entry.params[binding!]!.name).join(" and ");
      throw new OffloadError(
        "UNSUPPORTED",
        `${names} overlap, which WebGPU forbids where one is read_write. Pass a copy`,
      );
    }
  }
}

function scalarBytes({ type, structBytes = 8 }: Param, value: number | bigint): ArrayBufferView<ArrayBuffer> {
  if (typeof value === "bigint") {
    return Uint8Array.from({ length: roundUp(structBytes, 4) }, (_, at) => Number((value >> BigInt(8 * at)) & 0xffn));
  }
  return type === "f32" ? Float32Array.of(value) : type === "f64" ? Float64Array.of(value) : Uint32Array.of(value);
}

/** The shader sees each array from its first element to its last, so one that cannot be bound so goes through a copy. */
function submit(launch: Launch<Memory>, resources: readonly Resource[], ready: Pipeline, stream: Stream): void {
  const { device } = stream;
  const own: Memory[] = [];
  const copies: [original: Span<Memory>, copy: Span<Memory>][] = [];

  function bind(resource: Resource): Span<Memory> {
    if (resource.kind === "uniform") {
      const memory = new Memory(device, resource.layout.bytes, USAGE.UNIFORM | USAGE.COPY_DST);
      const data = scalarBytes(launch.entry.params[resource.binding!]!, launch.args[resource.binding!] as number);
      const buffer = memory.buffer(stream);
      stream.watch("Uploading", ({ queue }) => queue.writeBuffer(buffer, 0, data));
      own.push(memory);
      return { memory, offset: 0, bytes: memory.bytes };
    }
    const span = spanAt(launch, resource);
    const clashes = (other: Resource): boolean =>
      other !== resource &&
      spanAt(launch, other)?.memory === span?.memory &&
      [other.kind, resource.kind].includes("storage");
    if (span && span.offset % BINDING_ALIGNMENT === 0 && span.bytes % 4 === 0 && !resources.some(clashes)) return span;
    const copy = { memory: new Memory(device, span?.bytes ?? 1), offset: 0, bytes: span?.bytes ?? EMPTY_ARRAY_BYTES };
    own.push(copy.memory);
    if (span !== undefined) copyWithin(stream, copy, span);
    if (span !== undefined && resource.kind === "storage") copies.push([span, copy]);
    return copy;
  }

  const entries = resources.map((resource) => {
    const { memory, offset, bytes } = bind(resource);
    return { binding: resource.binding!, resource: { buffer: memory.buffer(stream), offset, size: roundUp(bytes, 4) } };
  });
  const what = `Binding the arguments of "${launch.entry.name}"`;
  const group = stream.watch(what, (gpu) => gpu.createBindGroup({ layout: ready.layout, entries }));
  stream.dispatch(ready.pipeline, group, undefined, launch.range);
  for (const [original, copy] of copies) copyWithin(stream, original, copy);
  for (const memory of own) stream.freeAfterSubmit(memory);
}
