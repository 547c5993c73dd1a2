import type { Catalog } from "@offload-ts/core/internal";

/** The plugins that call a GPU's own driver, which only Node can do. */
export const DRIVERS: Catalog = {
  plugins: {
    nvptx: () => import("@offload-ts/backend-nvptx"),
    gcn: () => import("@offload-ts/backend-gcn"),
  },
  defaults: ["nvptx", "gcn"],
};
