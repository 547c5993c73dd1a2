import type { Catalog } from "@offload-ts/core/plugin";

/** The short names. A plugin is imported only when a runtime asks for it. */
export const CATALOG: Catalog = {
  plugins: {
    nvptx: () => import("@offload-ts/backend-nvptx"),
    cpu: () => import("@offload-ts/backend-cpu"),
    "nvptx-sim": () => import("@offload-ts/backend-nvptx-sim"),
  },
  defaults: ["nvptx", "cpu"],
};
