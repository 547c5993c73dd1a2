import { OffloadError } from "@offload-ts/core/plugin";
import { type Device, messageOf } from "./device.ts";
import { COMPUTE_STAGE } from "./flags.ts";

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

/** Whose fault it is when a shader does not compile: the driver's or ours, or that of the user's image. */
export type Blame = "DRIVER" | "IMAGE";

export async function compileShader(
  device: Device,
  what: string,
  code: string,
  blame: Blame,
): Promise<GPUShaderModule> {
  const [module, verdict] = device.watch(what, (gpu) => gpu.createShaderModule({ code }));
  const error = await verdict;
  if (error !== undefined) throw blamed(error, blame);
  return module;
}

export async function createPipeline(
  device: Device,
  what: string,
  compute: GPUProgrammableStage,
  bindings: Bindings,
  blame: Blame,
): Promise<Pipeline> {
  const [[layout, whole], verdict] = device.watch(what, (gpu) => createLayouts(gpu, bindings));
  const error = await verdict;
  if (error !== undefined) throw blamed(error, blame);
  try {
    return { layout, pipeline: await device.gpu.createComputePipelineAsync({ layout: whole, compute }) };
  } catch (cause) {
    throw new OffloadError(blame, `${what} was refused by WebGPU: ${messageOf(cause)}`, { cause });
  }
}

function blamed(error: OffloadError, blame: Blame): OffloadError {
  return error.code === "DRIVER" ? new OffloadError(blame, error.message) : error;
}

/** Makes each value once, though several queues ask at once. One that failed is tried again. */
export class Builds<T extends object> {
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
