import { startThread } from "@offload-ts/compiler/ir";
import type { Runtime, RuntimeOptions } from "@offload-ts/core";
import { createRuntimeFrom } from "@offload-ts/core/internal";
import { CATALOG } from "./catalog.ts";

export { helper, type KernelOptions, kernel, type LoopItem, type TeamItem } from "@offload-ts/compiler";
export type * from "@offload-ts/core";
export { kernelFromImages, loadBundle, OffloadError, struct } from "@offload-ts/core";

/**
 * Finds the machine's devices, without starting them.
 *
 * @example
 * const device = (await createRuntime()).device();
 * await device.run(saxpy, y.length, { a: 2, x, y });
 */
export function createRuntime(options?: RuntimeOptions): Promise<Runtime> {
  // The compiler's thread takes about as long to start as the devices do to be found.
  startThread();
  return createRuntimeFrom(CATALOG, options);
}
