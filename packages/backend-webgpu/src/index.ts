/// <reference types="@webgpu/types" preserve="true" />

import { refuseOptions, spanOf } from "@offload-ts/backend-kit";
import type { DeviceArray } from "@offload-ts/core";
import { OffloadError, type Plugin } from "@offload-ts/core/plugin";
import { openGpu } from "#platform";
import type { ErrorScope } from "./device.ts";
import { borrowDevice, findAdapter } from "./discovery.ts";
import { createPlugin } from "./plugin.ts";

/** The best adapter of `navigator.gpu`, or in Node of the `webgpu` package. */
const plugin: Plugin = createPlugin(async () => findAdapter(await openGpu()));

export default plugin;

/**
 * The plugin on a device that the program already has. The device's own limits hold, and closing the runtime does not
 * destroy it.
 *
 * @example
 * const runtime = await createRuntime({ plugins: [pluginOn(gpuDevice), "cpu"] });
 */
export function pluginOn(device: GPUDevice, ...extra: []): Plugin {
  refuseOptions("pluginOn", extra);
  if (typeof device?.createComputePipeline !== "function") {
    throw new OffloadError("ARGUMENT", "pluginOn takes a GPUDevice, as from await adapter.requestDevice().");
  }
  return createPlugin(async () => borrowDevice(device));
}

/**
 * Where a `DeviceArray` lies, for drawing from it without a copy. It holds until the array is freed.
 *
 * @example
 * const { buffer, offset, size } = await bufferOf(positions);
 * pass.setVertexBuffer(0, buffer, offset, size);
 */
export async function bufferOf(array: DeviceArray, ...extra: []): Promise<Required<GPUBufferBinding>> {
  refuseOptions("bufferOf", extra);
  const span = await spanOf(array);
  const { Memory } = await import("./lazy.ts");
  const memory = span?.memory;
  if (span === undefined || !(memory instanceof Memory)) {
    throw new OffloadError("ARGUMENT", "bufferOf takes a DeviceArray of a WebGPU device, with at least one element.");
  }
  let scope: ErrorScope | undefined;
  const buffer = await memory.device.whenReady(() => memory.buffer({ expect: (made) => (scope = made) }));
  const error = await scope;
  if (error !== undefined) throw error;
  return { buffer, offset: span.offset, size: span.bytes };
}
