import { OffloadError } from "@offload-ts/core/plugin";
import { COMPUTE_STAGE } from "./constants.ts";
import { type Device, messageOf } from "./device.ts";

/** The buffers of group 0, by binding number. */
export type Bindings = ReadonlyMap<number, GPUBufferBindingLayout>;

export interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
}

export function createLayouts(gpu: GPUDevice, bindings: Bindings): [GPUBindGroupLayout, GPUPipelineLayout] {
  const entries = [...bindings].map(([binding, buffer]) => ({ binding, buffer, visibility: COMPUTE_STAGE }));
  const layout = gpu.createBindGroupLayout({ entries });
  return [layout, gpu.createPipelineLayout({ bindGroupLayouts: [layout] })];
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
  bindings: Bindings,
  errorCode: ShaderErrorCode,
): Promise<Pipeline> {
  const [[layout, whole], scope] = device.watch(what, (gpu) => createLayouts(gpu, bindings));
  const error = await scope;
  if (error !== undefined) throw withCode(error, errorCode);
  try {
    return { layout, pipeline: await device.gpu.createComputePipelineAsync({ layout: whole, compute }) };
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

  get(key: string, build: () => Promise<T>): T | Promise<T> {
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    const building = build();
    this.#known.set(key, building);
    building.then(
      (value) => this.#known.set(key, value),
      () => this.#known.delete(key),
    );
    return building;
  }
}
