import type { Host } from "@offload-ts/core/plugin";
import type { CpuDriver } from "../device.ts";

/** Takes the place of `index.ts` in a browser bundle. */
export function findNative(_host: Host): Promise<CpuDriver> {
  return Promise.reject(new Error("native code needs Node; here kernels run as WebAssembly"));
}
