import { OffloadError } from "@offload-ts/core/plugin";

export const SECTION_TYPE = { SYMTAB: 2, STRTAB: 3, RELA: 4, NOTE: 7, NOBITS: 8, DYNSYM: 11 } as const;
const SECTION_FLAG = { WRITE: 1, ALLOC: 2, EXECUTE: 4 } as const;
export const SEGMENT_FLAG = { EXECUTE: 1, WRITE: 2 } as const;
export const SYMBOL_TYPE = { NOTYPE: 0, OBJECT: 1, FUNC: 2, SECTION: 3 } as const;
export const SYMBOL_BINDING = { LOCAL: 0, GLOBAL: 1, WEAK: 2 } as const;
export const SYMBOL_SECTION = { UNDEFINED: 0, ABSOLUTE: 0xfff1 } as const;

export interface Section {
  /** Cut at 64 bytes. */
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly link: number;
  readonly info: number;
  /** Empty for a section that takes no room in the file. */
  readonly data: Uint8Array;
}

/** A loadable segment: `data` at `address`, then zeros up to `bytes`. */
export interface Segment {
  readonly flags: number;
  readonly address: number;
  readonly bytes: number;
  readonly data: Uint8Array;
}

export interface ElfSymbol {
  readonly name: string;
  readonly type: number;
  readonly binding: number;
  /** The index of its section, or a `SYMBOL_SECTION`. */
  readonly section: number;
  readonly value: number;
  readonly bytes: number;
}

export interface Relocation {
  readonly type: number;
  readonly address: number;
  readonly symbol: ElfSymbol | undefined;
  readonly addend: bigint;
}

export interface Note {
  readonly owner: string;
  readonly type: number;
  readonly data: Uint8Array;
}

/** A 64-bit little-endian ELF file. Every `data` is a view of the file's own bytes. */
export interface Elf {
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly type: number;
  readonly machine: number;
  readonly flags: number;
  readonly sections: readonly Section[];
  readonly segments: readonly Segment[];
  /** What a loader sees. */
  readonly dynamicSymbols: readonly ElfSymbol[];
  /** Local ones too; empty in a stripped file. */
  readonly symbols: readonly ElfSymbol[];
  /** Those that apply to loaded memory, so not those of debugging information. */
  readonly relocations: readonly Relocation[];
  readonly notes: readonly Note[];
}

const HEADER_BYTES = 64;
const SECTION_BYTES = 64;
const SEGMENT_BYTES = 56;
const SYMBOL_BYTES = 24;
const RELOCATION_BYTES = 24;
const NOTE_HEADER_BYTES = 12;
const SECTION_NAME_BYTES = 64;
const LOADABLE = 1;
/** Names may share their bytes, so a small file could otherwise spell gigabytes of them. */
const NAME_BYTES_PER_FILE_BYTE = 8;

const utf8 = new TextDecoder();

export function malformed(problem: string): OffloadError {
  return new OffloadError("IMAGE", `The AMD code object is malformed: ${problem}. Build or copy it again.`);
}

function isElf(bytes: Uint8Array): boolean {
  return bytes[0] === 0x7f && bytes[1] === 0x45 && bytes[2] === 0x4c && bytes[3] === 0x46;
}

function slice(bytes: Uint8Array, offset: number, length: number, what: string): Uint8Array {
  if (offset + length > bytes.length) {
    throw malformed(`${what} takes bytes ${offset} to ${offset + length} of only ${bytes.length}`);
  }
  return bytes.subarray(offset, offset + length);
}

function fieldsOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A value past 2^53 is rounded, and then fails whichever bound it meets. */
function wide(fields: DataView, offset: number): number {
  return fields.getUint32(offset, true) + fields.getUint32(offset + 4, true) * 2 ** 32;
}

function table<T>(bytes: Uint8Array, entryBytes: number, read: (entry: DataView, index: number) => T): T[] {
  if (bytes.length % entryBytes !== 0) {
    throw malformed(`a table of ${entryBytes}-byte entries has ${bytes.length} bytes`);
  }
  return Array.from({ length: bytes.length / entryBytes }, (_, index) =>
    read(new DataView(bytes.buffer, bytes.byteOffset + index * entryBytes, entryBytes), index),
  );
}

function headerTable(file: Uint8Array, offsetAt: number, sizeAt: number, entryBytes: number, what: string): Uint8Array {
  const header = fieldsOf(file);
  const count = header.getUint16(sizeAt + 2, true);
  const stated = header.getUint16(sizeAt, true);
  if (count > 0 && stated !== entryBytes) throw malformed(`${what} has entries of ${stated} bytes, not ${entryBytes}`);
  return slice(file, wide(header, offsetAt), count * entryBytes, what);
}

function readSections(file: Uint8Array): Section[] {
  const entries = table(headerTable(file, 40, 58, SECTION_BYTES, "the section table"), SECTION_BYTES, (entry) => entry);
  const dataOf = (entry: DataView | undefined, what: string): Uint8Array =>
    entry === undefined || entry.getUint32(4, true) === SECTION_TYPE.NOBITS
      ? file.subarray(0, 0)
      : slice(file, wide(entry, 24), wide(entry, 32), what);
  const names = dataOf(entries[fieldsOf(file).getUint16(62, true)], "the table of section names");
  let total = 0;
  return entries.map((entry, index) => {
    const data = dataOf(entry, `section ${index}`);
    total += data.length;
    if (total > file.length) throw malformed("its sections overlap");
    const nameAt = entry.getUint32(0, true);
    return {
      name: utf8.decode(names.slice(nameAt, nameAt + SECTION_NAME_BYTES)).split("\0", 1)[0]!,
      type: entry.getUint32(4, true),
      flags: entry.getUint32(8, true),
      address: wide(entry, 16),
      link: entry.getUint32(40, true),
      info: entry.getUint32(44, true),
      data,
    };
  });
}

function readSegments(file: Uint8Array): Segment[] {
  let end = 0;
  return table(headerTable(file, 32, 54, SEGMENT_BYTES, "the segment table"), SEGMENT_BYTES, (entry) => entry)
    .filter((entry) => entry.getUint32(0, true) === LOADABLE)
    .map((entry, index) => {
      const data = slice(file, wide(entry, 8), wide(entry, 32), `segment ${index}`);
      const address = wide(entry, 16);
      const bytes = wide(entry, 40);
      if (data.length > bytes) throw malformed(`segment ${index} has more bytes in the file than in memory`);
      if (address < end) throw malformed(`segment ${index} starts before the end of the one before it`);
      end = address + bytes;
      return { flags: entry.getUint32(4, true), address, bytes, data };
    });
}

function readSymbols(sections: readonly Section[], type: number, nameBytes: number): ElfSymbol[] {
  const [section, another] = sections.filter((candidate) => candidate.type === type);
  if (!section) return [];
  if (another) throw malformed("it has two symbol tables of one kind");
  const names = sections[section.link];
  if (names?.type !== SECTION_TYPE.STRTAB) throw malformed("a symbol table has no string table");
  let left = nameBytes;
  return table(section.data, SYMBOL_BYTES, (entry, index) => {
    const start = entry.getUint32(0, true);
    const end = names.data.indexOf(0, start);
    if (end < 0) throw malformed(`the name of symbol ${index} runs past its string table`);
    left -= end - start;
    if (left < 0) throw malformed("its symbols' names are far longer than the file");
    return {
      name: utf8.decode(names.data.slice(start, end)),
      type: entry.getUint8(4) & 15,
      binding: entry.getUint8(4) >> 4,
      section: entry.getUint16(6, true),
      value: wide(entry, 8),
      bytes: wide(entry, 16),
    };
  });
}

function readRelocations(section: Section, symbols: readonly ElfSymbol[]): Relocation[] {
  return table(section.data, RELOCATION_BYTES, (entry) => {
    const index = entry.getUint32(12, true);
    const symbol = index === 0 ? undefined : symbols[index];
    if (index !== 0 && !symbol) throw malformed(`a relocation names symbol ${index} of only ${symbols.length}`);
    return { type: entry.getUint32(8, true), address: wide(entry, 0), symbol, addend: entry.getBigInt64(16, true) };
  });
}

function readNotes({ data }: Section): Note[] {
  const padded = (bytes: number): number => Math.ceil(bytes / 4) * 4;
  const notes: Note[] = [];
  for (let offset = 0; offset < data.length; ) {
    const header = fieldsOf(slice(data, offset, NOTE_HEADER_BYTES, "a note's header"));
    const owner = slice(data, offset + NOTE_HEADER_BYTES, header.getUint32(0, true), "a note's owner");
    const start = offset + NOTE_HEADER_BYTES + padded(owner.length);
    const body = slice(data, start, header.getUint32(4, true), "a note");
    notes.push({ owner: utf8.decode(owner.slice(0, -1)), type: header.getUint32(8, true), data: body });
    offset = start + padded(body.length);
  }
  return notes;
}

/** Throws `IMAGE` for anything that points outside the file. Time and memory are linear in the file's size. */
export function readElf(file: Uint8Array): Elf {
  if (!isElf(file)) throw malformed("it does not start as an ELF file does");
  const header = fieldsOf(slice(file, 0, HEADER_BYTES, "the ELF header"));
  if (file[4] !== 2 || file[5] !== 1) throw malformed("it is not 64-bit little-endian ELF");
  const sections = readSections(file);
  const nameBytes = file.length * NAME_BYTES_PER_FILE_BYTE;
  const dynamicSymbols = readSymbols(sections, SECTION_TYPE.DYNSYM, nameBytes);
  const symbols = readSymbols(sections, SECTION_TYPE.SYMTAB, nameBytes);
  const appliesToMemory = ({ type, info }: Section): boolean =>
    type === SECTION_TYPE.RELA && (info === 0 || ((sections[info]?.flags ?? 0) & SECTION_FLAG.ALLOC) !== 0);
  const symbolsOf = ({ link }: Section): ElfSymbol[] =>
    sections[link]?.type === SECTION_TYPE.SYMTAB ? symbols : dynamicSymbols;
  return {
    osAbi: header.getUint8(7),
    abiVersion: header.getUint8(8),
    type: header.getUint16(16, true),
    machine: header.getUint16(18, true),
    flags: header.getUint32(48, true),
    sections,
    segments: readSegments(file),
    dynamicSymbols,
    symbols,
    relocations: sections.filter(appliesToMemory).flatMap((section) => readRelocations(section, symbolsOf(section))),
    notes: sections.filter(({ type }) => type === SECTION_TYPE.NOTE).flatMap(readNotes),
  };
}
