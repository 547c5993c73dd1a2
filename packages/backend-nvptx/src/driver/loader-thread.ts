/**
 * Loads modules on a thread of its own, since the driver takes a tenth of a second to compile an ordinary kernel. The
 * call needs a current context, which belongs to a thread, so Node's shared pool cannot make it.
 */
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Loader } from "./api.ts";

/** It is text, so that no bundler has a second entry point to find. */
const PROGRAM = `
const { parentPort, workerData } = require("node:worker_threads");
const library = require(workerData.koffi).load(workerData.library);
const setCurrent = library.func("int cuCtxSetCurrent(uint64)");
const load = library.func("int cuModuleLoadData(_Out_ uint64 *, const void *)");
parentPort.on("message", ({ context, image }) => {
  const module = [0];
  const status = setCurrent(context) || load(module, image);
  setCurrent(0);
  parentPort.postMessage(status === 0 ? module[0] : undefined);
});`;

/** `koffi` is the path of that package. */
export function startLoader(library: string, koffi: string): Loader {
  let worker: Worker | undefined;
  try {
    worker = new Worker(PROGRAM, { eval: true, execArgv: [], workerData: { library, koffi } });
    worker.on("error", () => (worker = undefined)).unref();
  } catch {
    // A permission may forbid threads.
  }
  return {
    async load(context, image) {
      if (worker === undefined) return undefined;
      worker.ref();
      try {
        worker.postMessage({ context, image });
        return (await once(worker, "message"))[0];
      } catch {
        return undefined;
      } finally {
        worker?.unref();
      }
    },
    async close() {
      await worker?.terminate();
    },
  };
}
