import type { Catalog } from "@offload-ts/core/internal";
import { DRIVERS } from "#drivers";

/** The short names. A plugin is imported only when a runtime asks for it. */
export const CATALOG: Catalog = {
  plugins: {
    ...DRIVERS.plugins,
    webgpu: () => import("@offload-ts/backend-webgpu"),
    cpu: () => import("@offload-ts/backend-cpu"),
    "nvptx-sim": () => import("@offload-ts/backend-nvptx-sim"),
    "gcn-sim": () => import("@offload-ts/backend-gcn-sim"),
  },
  defaults: [...DRIVERS.defaults, "webgpu", "cpu"],
};
