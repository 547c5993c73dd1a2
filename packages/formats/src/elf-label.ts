/** It reads only headers, and does without `elf.ts`, which would then be in every page that has core. */
import { amdTarget } from "./amd-target.ts";
import type { Label, Reader } from "./reader.ts";

export const ELF_MAGIC = "\x7fELF";

const EM_CUDA = 190;
export const EM_AMDGPU = 224;
const SHT_NOTE = 7;
const SECTION_HEADER_BYTES = 64;
/** The tools' own note is short. A longer one is something else, or is damaged. */
const MAX_NOTE_BYTES = 1024;

/** A cubin or an AMD code object, with its target. The plugin that loads it checks the rest. */
export function labelOfElf(file: Reader): Label {
  if (file.u8(4) !== 2 || file.u8(5) !== 1) throw file.refusal("is ELF, but not 64-bit and little-endian");
  const [abiVersion, machine, flags] = [file.u8(8), file.u16(18), file.u32(48)];
  if (machine === EM_AMDGPU) return { format: "hsaco", target: amdTarget(flags, abiVersion + 2) };
  if (machine === EM_CUDA) return { format: "cubin", target: cudaTarget(file, abiVersion, flags) };
  throw file.refusal(
    `is ELF for machine ${machine}, which is no GPU. Build the device code alone: nvcc -fatbin, or hipcc --genco`,
  );
}

function cudaTarget(file: Reader, abiVersion: number, flags: number): string {
  if (abiVersion < 8) return `sm_${flags & 0xff}${flags & 0x800 ? "a" : ""}`;
  const base = `sm_${(flags >> 8) & 0xff}`;
  // CUDA 13 gives sm_90 and sm_90a the same flags, but keeps ptxas's arguments in a note.
  const [table, count] = [file.u64(40), file.u16(60)];
  for (let header = table; header < table + count * SECTION_HEADER_BYTES; header += SECTION_HEADER_BYTES) {
    if (file.u32(header + 4) !== SHT_NOTE) continue;
    const note = file.text(file.u64(header + 24), Math.min(file.u64(header + 32), MAX_NOTE_BYTES));
    const [, named, suffix] = /-arch (sm_\d+)([af]?)/.exec(note) ?? [];
    if (named === base) return base + suffix;
  }
  return base + (flags & 0x8 ? "a" : "");
}
