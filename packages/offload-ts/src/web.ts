/** Takes the place of `index.ts` in a browser bundle, and has its types. The compiler is a separate download here. */
import type { Runtime, RuntimeOptions } from "@offload-ts/core";
import { createRuntimeFrom } from "@offload-ts/core/internal";
import { CATALOG } from "./catalog.ts";

export { helper, kernel } from "@offload-ts/compiler/lazy";
export { kernelFromImages, loadBundle, OffloadError, struct } from "@offload-ts/core";

export function createRuntime(options?: RuntimeOptions): Promise<Runtime> {
  return createRuntimeFrom(CATALOG, options);
}
