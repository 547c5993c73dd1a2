import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { usableCores } from "./cores.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  get threads() {
    return usableCores();
  },
  spawn(source, onMessage, onFailure) {
    const script = `const port = require("node:worker_threads").parentPort;
      port.on("message", (${source})((message) => port.postMessage(message)));`;
    // The program's own flags and NODE_OPTIONS would bring its loaders and preloaded modules along.
    const worker = new Worker(script, { eval: true, execArgv: [], env: {}, name: "offload-ts" });
    worker.on("message", onMessage).on("error", (error) => onFailure(String(error)));
    const onExit = (code: number): void => onFailure(`exit code ${code}`);
    worker.on("exit", onExit);
    worker.unref();
    return {
      post: (message) => worker.postMessage(message),
      keepAlive: (wanted) => (wanted ? worker.ref() : worker.unref()),
      terminate: () => worker.off("exit", onExit).terminate(),
    };
  },
  nextTurn: () => setImmediate(),
};
