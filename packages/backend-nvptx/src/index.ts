import { totalmem } from "node:os";
import { isMainThread } from "node:worker_threads";
import type { Plugin } from "@offload-ts/core/plugin";
import { openLibcuda } from "./driver/libcuda.ts";
import { createPlugin } from "./plugin.ts";

/** NVIDIA GPUs, through the installed driver. */
const plugin: Plugin = createPlugin({
  name: "nvptx",
  open: () => openLibcuda(),
  // A worker can be ended at any moment, which frees its arrays with no chance to unpin them.
  maxRegisteredBytes: isMainThread ? Math.min(4 * 2 ** 30, Math.floor(totalmem() / 8)) : 0,
});

export default plugin;
