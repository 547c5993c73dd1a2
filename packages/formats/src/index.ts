import { ELF_MAGIC, labelOfElf } from "./elf-label.ts";
import { BUNDLE_MAGIC } from "./offload-bundle.ts";
import type { Label, Reader } from "./reader.ts";

export { AMD_PROCESSORS, amdTarget } from "./amd-target.ts";
export { EM_AMDGPU } from "./elf-label.ts";
export { entriesOfFatBinary, type PackedEntry } from "./fat-binary.ts";
export { entriesOf } from "./offload-bundle.ts";
export { readPtx as labelOfText } from "./ptx.ts";
export type { Reader } from "./reader.ts";

/** How plugins get the data of each format. Any other format is its plugin's own business. */
export const ENCODINGS: ReadonlyMap<string, "text" | "binary"> = new Map([
  ["ptx", "text"],
  ["wgsl", "text"],
  ["cubin", "binary"],
  ["hsaco", "binary"],
] as const);

/** The format of a bundle's code for the CPU. */
export const CPU_FORMAT = "wasm";

/** For messages: the files that tell their own format, and a format that needs a label. */
export const RECOGNISED =
  "PTX (which begins with .version), a cubin, a fat binary, an AMD code object, a clang offload bundle";
export const UNRECOGNISED = "wgsl";

/** Files that people have to hand and that we do not read, with the way to one that we do. */
const NEAR_MISSES = {
  CCOB: "is a compressed offload bundle. Build it with --no-offload-compress",
  "BC\xc0\xde": "is LLVM bitcode. Build it into a code object or PTX, without -fgpu-rdc or -emit-llvm",
};

/** Undefined for a file that may be text. */
export function labelOfBinary(file: Reader): Label | undefined {
  for (const [magic, problem] of Object.entries(NEAR_MISSES)) {
    if (file.startsWith(magic)) throw file.refusal(problem);
  }
  return file.startsWith(ELF_MAGIC) ? labelOfElf(file) : undefined;
}

/** Whether it is a binary file that was read as text. */
export function wasBinary(text: string): boolean {
  // A fat binary's magic number is not UTF-8.
  return [ELF_MAGIC, BUNDLE_MAGIC, "P\ufffdU\ufffd"].some((magic) => text.startsWith(magic));
}
