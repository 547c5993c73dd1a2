import type { Catalog } from "@offload-ts/core/internal";

function refuse(): Promise<never> {
  return Promise.reject(new Error("a GPU's own driver needs Node; in a browser, use the plugin webgpu"));
}

/** Takes the place of `drivers.ts` in a browser bundle. The names stay, so that asking for one gives the reason. */
export const DRIVERS: Catalog = { plugins: { nvptx: refuse, gcn: refuse }, defaults: [] };
