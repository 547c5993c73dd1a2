/** nvcc's container of PTX and cubins. */
import type { Codec } from "./decompress.ts";
import type { Label, Reader } from "./reader.ts";

const MAGIC = 0xba55ed50;
const HEADER = { version: 4, headerBytes: 6, bytes: 8, least: 16 } as const;
const ENTRY = {
  kind: 0,
  headerBytes: 4,
  bytes: 8,
  packedBytes: 16,
  capability: 28,
  flags: 40,
  plainBytes: 56,
  least: 64,
} as const;
const FORMATS: Readonly<Record<number, string>> = { 1: "ptx", 2: "cubin" };

/** CUDA 13 compresses with Zstandard by default, and earlier releases with LZ4. The others are a target's suffix. */
const FLAG = { lz4: 0x2000, zstd: 0x8000, a: 0x100000, f: 0x200000 } as const;

const MAX_ENTRIES = 1024;
/** Of one entry, once it is decompressed. */
const MAX_BYTES = 2 ** 28;

/** An image as the container holds it. */
export interface PackedEntry extends Required<Label> {
  readonly what: string;
  readonly data: Uint8Array;
  readonly codec: Codec | undefined;
  readonly plainBytes: number;
}

/** The offsets of the headers of its PTX and cubins. */
function headersOf(file: Reader): number[] {
  if (file.u16(HEADER.version) !== 1)
    throw file.refusal(`is a fat binary of version ${file.u16(HEADER.version)}, and only 1 is read`);
  const start = Math.max(file.u16(HEADER.headerBytes), HEADER.least);
  const end = start + file.part(start, file.u64(HEADER.bytes)).length;
  if (file.data.subarray(end).some((byte) => byte !== 0))
    throw file.refusal("goes on after its fat binary. Give one module at a time");
  const headers: number[] = [];
  for (let header = start, count = 1; header < end; count++) {
    if (count > MAX_ENTRIES) throw file.refusal(`has more than ${MAX_ENTRIES} entries`);
    const headerBytes = file.u32(header + ENTRY.headerBytes);
    if (headerBytes < ENTRY.least) throw file.refusal(`is damaged: an entry's header has ${headerBytes} bytes`);
    if (file.u16(header + ENTRY.kind) in FORMATS) headers.push(header);
    header += headerBytes + file.u64(header + ENTRY.bytes);
  }
  return headers;
}

function readEntry(file: Reader, header: number): PackedEntry {
  const firstSet = <Name extends keyof typeof FLAG>(...names: Name[]): Name | undefined =>
    names.find((name) => (file.u32(header + ENTRY.flags) & FLAG[name]) !== 0);
  const format = FORMATS[file.u16(header + ENTRY.kind)]!;
  const target = `sm_${file.u32(header + ENTRY.capability)}${firstSet("a", "f") ?? ""}`;
  const codec = firstSet("lz4", "zstd");
  const bytes = codec === undefined ? file.u64(header + ENTRY.bytes) : file.u32(header + ENTRY.packedBytes);
  const plainBytes = codec === undefined ? bytes : file.u64(header + ENTRY.plainBytes);
  if (plainBytes > MAX_BYTES) throw file.refusal(`has an entry of ${plainBytes} bytes, and the most is ${MAX_BYTES}`);
  const data = file.part(header + file.u32(header + ENTRY.headerBytes), bytes);
  return { format, target, what: `The ${format} for ${target} in ${file.what}`, data, codec, plainBytes };
}

/** Undefined for a file that is no fat binary. */
export function entriesOfFatBinary(file: Reader): PackedEntry[] | undefined {
  if (file.data.length < 4 || file.u32(0) !== MAGIC) return undefined;
  const headers = headersOf(file);
  if (headers.length === 0) throw file.refusal("is a fat binary with no PTX or cubin. Build it without -dlto");
  return headers.map((header) => readEntry(file, header));
}
