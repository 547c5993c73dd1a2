import { openLibhsa } from "./driver/libhsa.ts";
import { createPlugin, type GcnPlugin } from "./plugin.ts";

/** AMD GPUs, through the installed HSA runtime. */
const plugin: GcnPlugin = createPlugin({ name: "gcn", open: async () => [await openLibhsa()] });

export default plugin;
