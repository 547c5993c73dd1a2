import { amdTarget } from "./amd-target.ts";
import { readElf, SECTION_TYPE } from "./elf.ts";
import type { Label, Reader } from "./reader.ts";

const EM_CUDA = 190;
export const EM_AMDGPU = 224;
/** The tools' own note is short. A longer one is something else, or is damaged. */
const MAX_NOTE_BYTES = 1024;

/** A cubin or an AMD code object, with its target. The plugin that loads it checks the rest. */
export function labelOfElf(file: Reader): Label {
  if (file.u8(4) !== 2 || file.u8(5) !== 1) throw file.refusal("is ELF, but not 64-bit and little-endian");
  const [abiVersion, machine, flags] = [file.u8(8), file.u16(18), file.u32(48)];
  if (machine === EM_AMDGPU) return { format: "hsaco", target: amdTarget(flags, abiVersion + 2) };
  if (machine === EM_CUDA) return { format: "cubin", target: cudaTarget(file, abiVersion, flags) };
  throw file.refusal(
    `is ELF for machine ${machine}, which is no GPU. Build the device code alone: nvcc -cubin, or hipcc --genco`,
  );
}

function cudaTarget(file: Reader, abiVersion: number, flags: number): string {
  if (abiVersion < 8) return `sm_${flags & 0xff}${flags & 0x800 ? "a" : ""}`;
  const base = `sm_${(flags >> 8) & 0xff}`;
  // CUDA 13 gives sm_90 and sm_90a the same flags, but keeps ptxas's arguments in a note.
  const { sections } = readElf(file.data, (problem) => file.refusal(`is cut short or damaged: ${problem}`));
  for (const { data } of sections.filter(({ type }) => type === SECTION_TYPE.NOTE)) {
    const [, named, suffix] =
      /-arch (sm_\d+)([af]?)/.exec(String.fromCharCode(...data.subarray(0, MAX_NOTE_BYTES))) ?? [];
    if (named === base) return base + suffix;
  }
  return base + (flags & 0x8 ? "a" : "");
}
