import { OffloadError } from "@offload-ts/core/plugin";
import { amdTarget, EM_AMDGPU } from "@offload-ts/formats";
import {
  type Elf,
  type ElfSymbol,
  findNote,
  type Relocation,
  readElf,
  readRelocations,
  readSegments,
  readSymbols,
  SECTION_TYPE,
  type Segment,
  SYMBOL_SECTION,
  SYMBOL_TYPE,
} from "@offload-ts/formats/elf";
import { parseTargetId, type TargetId } from "./target.ts";

/** `R_AMDGPU_*`. */
export const RELOCATION = {
  NONE: 0,
  ABS32_LO: 1,
  ABS32_HI: 2,
  ABS64: 3,
  REL32: 4,
  REL64: 5,
  ABS32: 6,
  GOTPCREL: 7,
  GOTPCREL32_LO: 8,
  GOTPCREL32_HI: 9,
  REL32_LO: 10,
  REL32_HI: 11,
  RELATIVE64: 13,
  REL16: 14,
} as const;

/** A linked AMD code object, whose symbols and relocations all lie within its segments. */
export interface CodeObject extends Elf {
  readonly version: 4 | 5 | 6;
  readonly target: TargetId;
  readonly segments: readonly Segment[];
  /** What a loader sees. */
  readonly dynamicSymbols: readonly ElfSymbol[];
  /** Local ones too; empty in a stripped file. */
  readonly symbols: readonly ElfSymbol[];
  readonly relocations: readonly Relocation[];
  /** The names of those that it exports. */
  readonly variables: readonly string[];
  /** The memory that it takes once loaded. */
  readonly loadedBytes: number;
  /** The MessagePack of its `NT_AMDGPU_METADATA` note. */
  readonly metadata: Uint8Array;
}

const ELFOSABI_AMDGPU_HSA = 64;
const ET_DYN = 3;
const NT_AMDGPU_METADATA = 32;
/** Code reaches its variables by 32-bit offsets. */
const MAX_LOADED_BYTES = 2 ** 32;

export function malformed(problem: string): OffloadError {
  return new OffloadError("IMAGE", `The AMD code object is malformed: ${problem}. Build or copy it again.`);
}

function refuse(problem: string): never {
  throw new OffloadError("IMAGE", `The image cannot be loaded on an AMD GPU: ${problem}.`);
}

function relocationBytes(type: number): number {
  if (type === RELOCATION.ABS64 || type === RELOCATION.REL64 || type === RELOCATION.RELATIVE64) return 8;
  return type === RELOCATION.REL16 ? 2 : 4;
}

function checkAddresses({ relocations, dynamicSymbols, loadedBytes }: CodeObject): void {
  const known = new Set<number>(Object.values(RELOCATION));
  for (const { type, address } of relocations) {
    if (!known.has(type)) throw malformed(`it has a relocation of the unknown type ${type}`);
    if (address + relocationBytes(type) > loadedBytes) throw malformed("a relocation lies outside its segments");
  }
  for (const { name, type, section, value, bytes } of dynamicSymbols) {
    const placed = section !== SYMBOL_SECTION.UNDEFINED && section !== SYMBOL_SECTION.ABSOLUTE;
    if (placed && type !== SYMBOL_TYPE.NOTYPE && value + bytes > loadedBytes) {
      throw malformed(`the symbol ${JSON.stringify(name)} lies outside its segments`);
    }
  }
}

/** Throws `IMAGE` for anything but a well-formed code object of version 4 to 6. */
export function readCodeObject(file: Uint8Array): CodeObject {
  const elf = readElf(file, malformed);
  if (elf.machine !== EM_AMDGPU || elf.osAbi !== ELFOSABI_AMDGPU_HSA) {
    refuse(`it is ELF for machine ${elf.machine} and OS ABI ${elf.osAbi}. Build it with --target=amdgcn-amd-amdhsa`);
  }
  const version = elf.abiVersion + 2;
  if (version !== 4 && version !== 5 && version !== 6) {
    refuse(`its code object version is ${version}, and 4 to 6 are supported. Build it with -mcode-object-version=5`);
  }
  if (elf.type !== ET_DYN) refuse("it is not a linked code object. Link it with ld.lld -shared");
  const target = parseTargetId(amdTarget(elf.flags, version));
  if (!target) refuse(`it is for the unknown processor 0x${(elf.flags & 0xff).toString(16)}`);
  const segments = readSegments(elf);
  const last = segments.at(-1);
  if (!last) throw malformed("it has no segment to load");
  const loadedBytes = last.address + last.bytes;
  if (loadedBytes > MAX_LOADED_BYTES) refuse(`it takes ${loadedBytes} bytes, and the most is ${MAX_LOADED_BYTES}`);
  const metadata = findNote(elf, "AMDGPU", NT_AMDGPU_METADATA);
  if (!metadata) throw malformed("it has no metadata note");

  const [symbols, dynamicSymbols] = [readSymbols(elf, SECTION_TYPE.SYMTAB), readSymbols(elf, SECTION_TYPE.DYNSYM)];
  const relocations = readRelocations(elf, symbols, dynamicSymbols);
  const variables = dynamicSymbols.flatMap(({ type, name }) =>
    type === SYMBOL_TYPE.OBJECT && !name.endsWith(".kd") ? name : [],
  );
  const linked = { segments, symbols, dynamicSymbols, relocations, variables };
  const object: CodeObject = { ...elf, ...linked, version, target, loadedBytes, metadata };
  checkAddresses(object);
  return object;
}
