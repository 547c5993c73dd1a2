import { totalmem } from "node:os";
import { isMainThread } from "node:worker_threads";
import type { Plugin } from "@offload-ts/core/plugin";
import { openLibhsa } from "./driver/libhsa.ts";
import { createPlugin } from "./plugin.ts";

/** AMD GPUs, through the installed HSA runtime. */
const plugin: Plugin = createPlugin({
  name: "gcn",
  open: async () => [await openLibhsa()],
  // A worker can be ended at any moment, which frees its arrays with no chance to unlock them.
  maxRegisteredBytes: isMainThread ? Math.min(4 * 2 ** 30, Math.floor(totalmem() / 8)) : 0,
});

export default plugin;
