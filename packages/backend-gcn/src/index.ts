import type { Plugin } from "@offload-ts/core/plugin";
import { openLibhsa } from "./driver/libhsa.ts";
import { createPlugin } from "./plugin.ts";

/** AMD GPUs, through the installed HSA runtime. */
const plugin: Plugin = createPlugin({ name: "gcn", open: async () => [await openLibhsa()] });

export default plugin;
