import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/**
 * These stand for the bundles that users keep, so they are never built again: a new version of the format adds a file.
 * Each is what `offload compile bundles/SOURCE --target sm_80,gfx90a,wgsl,wasm` wrote.
 */
function stored(version) {
  return gunzipSync(readFileSync(new URL(`../bundles/version-${version}.offload.gz`, import.meta.url)));
}

/** Of kernels.js. */
export const VERSION_1 = stored(1);
/** Of kernels-2.js. */
export const VERSION_2 = stored(2);
/** Of kernels-3.js. */
export const VERSION_3 = stored(3);

export function indexOf(bundle) {
  const bytes = Buffer.from(bundle);
  return JSON.parse(bytes.toString("utf8", 28, 28 + bytes.readUint32LE(20)));
}
