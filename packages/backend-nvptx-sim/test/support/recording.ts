/** How results are stored in ../recorded: a digest where they must be exact, and the values where they need not be. */
import { digest } from "./build.ts";
import { bitsOf } from "./edge-values.ts";

function base64(array) {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString("base64");
}

export function formRecord({ result, approximate }, values) {
  if (approximate) return base64(bitsOf(result) === 64 ? values : Uint32Array.from(values, Number));
  return digest(values);
}

export function kernelRecord({ approximate }, bytes) {
  if (approximate === undefined) return digest(bytes);
  return base64(bytes.subarray(0, (approximate.count * bitsOf(approximate.type)) / 8));
}
