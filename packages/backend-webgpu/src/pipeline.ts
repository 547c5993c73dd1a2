import { OffloadError } from "@offload-ts/core/plugin";
import { COMPUTE_STAGE } from "./constants.ts";
import { type Device, messageOf } from "./device.ts";

/** The buffers of a group, by binding number. */
export type Bindings = ReadonlyMap<number, GPUBufferBindingLayout>;

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  /** That of group 0. */
  readonly layout: GPUBindGroupLayout;
  readonly laterLayouts?: readonly GPUBindGroupLayout[];
}

export function createLayouts(gpu: GPUDevice, groups: readonly Bindings[]): [GPUBindGroupLayout[], GPUPipelineLayout] {
  const layouts = groups.map((bindings) => {
    const entries = [...bindings].map(([binding, buffer]) => ({ binding, buffer, visibility: COMPUTE_STAGE }));
    return gpu.createBindGroupLayout({ entries });
  });
  return [layouts, gpu.createPipelineLayout({ bindGroupLayouts: layouts })];
}

/** Why a shader may not compile: a fault of the driver's or ours, a fault in the user's image, or a limit. */
export type ShaderErrorCode = "DRIVER" | "IMAGE" | "UNSUPPORTED";

export async function compileShader(
  device: Device,
  what: string,
  code: string,
  errorCode: ShaderErrorCode,
): Promise<GPUShaderModule> {
  const [module, scope] = device.watch(what, (gpu) => gpu.createShaderModule({ code }));
  const error = await scope;
  if (error !== undefined) throw withCode(error, errorCode);
  return module;
}

export async function createPipeline(
  device: Device,
  what: string,
  compute: GPUProgrammableStage,
  groups: readonly Bindings[],
  errorCode: ShaderErrorCode,
): Promise<Pipeline> {
  const [[[layout, ...laterLayouts], whole], scope] = device.watch(what, (gpu) => createLayouts(gpu, groups));
  const error = await scope;
  if (error !== undefined) throw withCode(error, errorCode);
  try {
    const pipeline = await device.gpu.createComputePipelineAsync({ layout: whole, compute });
    return { pipeline, layout: layout!, laterLayouts };
  } catch (cause) {
    throw new OffloadError(errorCode, `${what} was refused by WebGPU: ${messageOf(cause)}`, { cause });
  }
}

function withCode(error: OffloadError, errorCode: ShaderErrorCode): OffloadError {
  return error.code === "DRIVER" ? new OffloadError(errorCode, error.message) : error;
}

/** Makes each value once, though several queues ask at once. One that failed is tried again. */
export class BuildCache<T extends object> {
  readonly #known = new Map<string, T | Promise<T>>();
  readonly #capacity: number;

  /** Past `capacity` values, the oldest is forgotten. */
  constructor(capacity = Infinity) {
    this.#capacity = capacity;
  }

  get(key: string, build: () => Promise<T>): T | Promise<T> {
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    const building = build();
    if (this.#known.size >= this.#capacity) this.#known.delete(this.#known.keys().next().value!);
    this.#known.set(key, building);
    building.then(
      (value) => this.#known.has(key) && this.#known.set(key, value),
      () => this.#known.delete(key),
    );
    return building;
  }
}
