/** Reads 64-bit little-endian ELF. Every `data` is a view of the file, and time and memory are linear in its size. */

export const SECTION_TYPE = { SYMTAB: 2, STRTAB: 3, RELA: 4, NOTE: 7, NOBITS: 8, DYNSYM: 11 } as const;
export const SEGMENT_FLAG = { EXECUTE: 1, WRITE: 2 } as const;
export const SYMBOL_TYPE = { NOTYPE: 0, OBJECT: 1, FUNC: 2, SECTION: 3 } as const;
export const SYMBOL_BINDING = { LOCAL: 0, GLOBAL: 1, WEAK: 2 } as const;
export const SYMBOL_SECTION = { UNDEFINED: 0, ABSOLUTE: 0xfff1 } as const;

export interface Elf {
  readonly file: Uint8Array;
  /** The error for anything that points outside the file. */
  readonly malformed: (problem: string) => Error;
  readonly osAbi: number;
  readonly abiVersion: number;
  readonly type: number;
  readonly machine: number;
  readonly flags: number;
  readonly sections: readonly Section[];
  readonly programHeaders: readonly DataView[];
}

export interface Section {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly link: number;
  readonly info: number;
  readonly bytes: number;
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
  readonly other: number;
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

type Source = Pick<Elf, "file" | "malformed">;

const ENTRY_BYTES = { header: 64, section: 64, segment: 56, symbol: 24, relocation: 24, note: 12 } as const;
const PT_LOAD = 1;
const SHF_ALLOC = 2;
/** Names may share their bytes, so a small file could otherwise spell gigabytes of them. */
const NAME_BYTES_PER_FILE_BYTE = 8;

function slice({ malformed }: Source, bytes: Uint8Array, offset: number, length: number): Uint8Array {
  if (offset + length <= bytes.length) return bytes.subarray(offset, offset + length);
  throw malformed(`a part takes bytes ${offset} to ${offset + length} of only ${bytes.length}`);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A value past 2^53 is rounded, and then fails whichever bound it meets. */
function u64(view: DataView, offset: number): number {
  return view.getUint32(offset, true) + view.getUint32(offset + 4, true) * 2 ** 32;
}

function table({ malformed }: Source, bytes: Uint8Array, size: number): DataView[] {
  if (bytes.length % size !== 0) throw malformed(`a table of ${size}-byte entries has ${bytes.length} bytes`);
  return Array.from({ length: bytes.length / size }, (_, at) => viewOf(bytes.subarray(at * size, (at + 1) * size)));
}

/** A reader of the names in a string table. */
function stringsIn({ file, malformed }: Source, strings: Uint8Array): (offset: number) => string {
  const utf8 = new TextDecoder();
  let budget = file.length * NAME_BYTES_PER_FILE_BYTE;
  return (offset) => {
    const end = strings.indexOf(0, offset);
    if (end < 0) throw malformed("a name runs past its string table");
    budget -= end - offset;
    if (budget < 0) throw malformed("its names are far longer than the file");
    return utf8.decode(strings.slice(offset, end));
  };
}

/** The header and the sections. */
export function readElf(file: Uint8Array, malformed: Elf["malformed"]): Elf {
  const source = { file, malformed };
  const header = viewOf(slice(source, file, 0, ENTRY_BYTES.header));
  if (String.fromCharCode(...file.subarray(0, 6)) !== "\x7fELF\x02\x01") {
    throw malformed("it is not 64-bit little-endian ELF");
  }
  const headers = (offsetAt: number, sizeAt: number, size: number): DataView[] => {
    const [stated, count] = [header.getUint16(sizeAt, true), header.getUint16(sizeAt + 2, true)];
    if (count > 0 && stated !== size) throw malformed(`a table has entries of ${stated} bytes, not ${size}`);
    return table(source, slice(source, file, u64(header, offsetAt), count * size), size);
  };
  const dataOf = (entry: DataView): Uint8Array =>
    entry.getUint32(4, true) === SECTION_TYPE.NOBITS
      ? file.subarray(0, 0)
      : slice(source, file, u64(entry, 24), u64(entry, 32));
  const entries = headers(40, 58, ENTRY_BYTES.section);
  const namesAt = header.getUint16(62, true);
  const nameAt = namesAt > 0 && namesAt < entries.length ? stringsIn(source, dataOf(entries[namesAt]!)) : () => "";
  return {
    ...source,
    osAbi: header.getUint8(7),
    abiVersion: header.getUint8(8),
    type: header.getUint16(16, true),
    machine: header.getUint16(18, true),
    flags: header.getUint32(48, true),
    sections: entries.map((entry) => ({
      name: nameAt(entry.getUint32(0, true)),
      type: entry.getUint32(4, true),
      flags: entry.getUint32(8, true),
      link: entry.getUint32(40, true),
      info: entry.getUint32(44, true),
      bytes: u64(entry, 32),
      data: dataOf(entry),
    })),
    programHeaders: headers(32, 54, ENTRY_BYTES.segment),
  };
}

/** Those of one type must not overlap, or reading them all could take quadratic time. */
export function sectionsOfType(elf: Elf, type: number): Section[] {
  const sections = elf.sections.filter((section) => section.type === type);
  if (sections.reduce((sum, { data }) => sum + data.length, 0) <= elf.file.length) return sections;
  throw elf.malformed("its sections overlap");
}

/** In order of address, and disjoint. */
export function readSegments(elf: Elf): Segment[] {
  let end = 0;
  return elf.programHeaders
    .filter((entry) => entry.getUint32(0, true) === PT_LOAD)
    .map((entry, index) => {
      const [address, bytes, data] = [
        u64(entry, 16),
        u64(entry, 40),
        slice(elf, elf.file, u64(entry, 8), u64(entry, 32)),
      ];
      if (data.length > bytes) throw elf.malformed(`segment ${index} has more bytes in the file than in memory`);
      if (address < end) throw elf.malformed(`segment ${index} starts before the end of the one before it`);
      end = address + bytes;
      return { flags: entry.getUint32(4, true), address, bytes, data };
    });
}

/** The table of type `SYMTAB` or `DYNSYM`; empty if there is none. */
export function readSymbols(elf: Elf, type: number): ElfSymbol[] {
  const [section, another] = sectionsOfType(elf, type);
  if (section === undefined) return [];
  if (another !== undefined) throw elf.malformed("it has two symbol tables of one kind");
  const strings = elf.sections[section.link];
  if (strings?.type !== SECTION_TYPE.STRTAB) throw elf.malformed("a symbol table has no string table");
  const nameAt = stringsIn(elf, strings.data);
  return table(elf, section.data, ENTRY_BYTES.symbol).map((entry) => ({
    name: nameAt(entry.getUint32(0, true)),
    type: entry.getUint8(4) & 15,
    binding: entry.getUint8(4) >> 4,
    other: entry.getUint8(5),
    section: entry.getUint16(6, true),
    value: u64(entry, 8),
    bytes: u64(entry, 16),
  }));
}

/** Those that apply to loaded memory, so not those of debugging information. */
export function readRelocations(elf: Elf, symbols: readonly ElfSymbol[], dynamic: readonly ElfSymbol[]): Relocation[] {
  return sectionsOfType(elf, SECTION_TYPE.RELA).flatMap(({ info, link, data }) => {
    if (info !== 0 && ((elf.sections[info]?.flags ?? 0) & SHF_ALLOC) === 0) return [];
    const named = elf.sections[link]?.type === SECTION_TYPE.SYMTAB ? symbols : dynamic;
    return table(elf, data, ENTRY_BYTES.relocation).map((entry) => {
      const index = entry.getUint32(12, true);
      const symbol = index === 0 ? undefined : named[index];
      if (index !== 0 && !symbol) throw elf.malformed(`a relocation names symbol ${index} of only ${named.length}`);
      return { type: entry.getUint32(8, true), address: u64(entry, 0), symbol, addend: entry.getBigInt64(16, true) };
    });
  });
}

/** The body of the first note with that owner and type. */
export function findNote(elf: Elf, owner: string, type: number): Uint8Array | undefined {
  const padded = (bytes: number): number => Math.ceil(bytes / 4) * 4;
  for (const { data } of sectionsOfType(elf, SECTION_TYPE.NOTE)) {
    for (let offset = 0; offset < data.length; ) {
      const header = viewOf(slice(elf, data, offset, ENTRY_BYTES.note));
      const name = slice(elf, data, offset + ENTRY_BYTES.note, header.getUint32(0, true));
      const start = offset + ENTRY_BYTES.note + padded(name.length);
      const body = slice(elf, data, start, header.getUint32(4, true));
      if (header.getUint32(8, true) === type && new TextDecoder().decode(name.slice()) === `${owner}\0`) return body;
      offset = start + padded(body.length);
    }
  }
  return undefined;
}
