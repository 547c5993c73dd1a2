import { OffloadError } from "@offload-ts/core/plugin";

/** Stands in for `clang.ts` outside Node. */
export function buildCodeObject(): Promise<Uint8Array> {
  throw new OffloadError(
    "UNSUPPORTED",
    "Compiling a kernel for an AMD GPU needs clang, and so Node. Give a code object that is already built.",
  );
}
