import type { Catalog } from "@offload-ts/core/plugin";

/** The short names. A plugin is imported only when a runtime asks for it. */
export const CATALOG: Catalog = {
  plugins: {
    nvptx: () => import("@offload-ts/backend-nvptx"),
    gcn: () => import("@offload-ts/backend-gcn"),
    cpu: () => import("@offload-ts/backend-cpu"),
    "nvptx-sim": () => import("@offload-ts/backend-nvptx-sim"),
    "gcn-sim": () => import("@offload-ts/backend-gcn-sim"),
  },
  defaults: ["nvptx", "gcn", "cpu"],
};
