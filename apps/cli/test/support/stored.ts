import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/**
 * What the first release's `offload compile bundles/kernels.js --target sm_80,gfx90a,wgsl,wasm` wrote. It stands for
 * the bundles that users keep, so it is never built again: a new version of the format adds a file beside it.
 */
export const VERSION_1 = gunzipSync(readFileSync(new URL("../bundles/version-1.offload.gz", import.meta.url)));

export function indexOf(bundle) {
  const bytes = Buffer.from(bundle);
  return JSON.parse(bytes.toString("utf8", 28, 28 + bytes.readUint32LE(20)));
}
