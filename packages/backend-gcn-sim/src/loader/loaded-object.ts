import {
  type CodeObject,
  type ElfSymbol,
  SEGMENT_FLAG,
  STATUS,
  SYMBOL_BINDING,
  SYMBOL_SECTION,
  SYMBOL_TYPE,
} from "@offload-ts/backend-gcn/driver";
import type { Region, SourceLine } from "@offload-ts/sim";
import { fail } from "../driver/statuses.ts";
import { DESCRIPTOR_BYTES, readDescriptor } from "../execute/descriptor.ts";
import { type Code, Program } from "../execute/program.ts";
import type { Kernel } from "../execute/starter.ts";
import type { Family } from "../isa/families.ts";
import { type LineRow, readLines } from "./lines.ts";
import { type Layout, relocate } from "./relocate.ts";

const KERNEL_SUFFIX = ".kd";
const ENTRY_ALIGNMENT = 256;

/** A code object in a device's memory. It keeps nothing of the file's own bytes. */
export class LoadedObject implements Code {
  readonly region: Region;
  readonly address: number;
  readonly bytes: DataView;
  /** Its variables and its kernels' descriptors. */
  readonly symbols: ReadonlyMap<string, ElfSymbol>;
  /** By the offset of the descriptor. */
  readonly kernels = new Map<number, Kernel>();
  private readonly segments: readonly { readonly start: number; readonly end: number; readonly flags: number }[];
  private readonly functions: readonly ElfSymbol[];
  private readonly readLines: () => LineRow[];
  private lines: LineRow[] | undefined;

  /** `region` is zeroed, and as large as the layout. */
  constructor(family: Family, object: CodeObject, layout: Layout, region: Region) {
    this.region = region;
    this.address = region.address;
    this.bytes = new DataView(region.buffer!);
    this.segments = object.segments.map(({ address, bytes, flags }) => ({
      start: address,
      end: address + bytes,
      flags,
    }));
    for (const { address, data } of object.segments) region.slice(address, data.length).set(data);
    relocate(object, layout, this.bytes, this.address);

    const exported = object.dynamicSymbols.filter(
      ({ type, binding, section }) =>
        type === SYMBOL_TYPE.OBJECT && binding !== SYMBOL_BINDING.LOCAL && section !== SYMBOL_SECTION.UNDEFINED,
    );
    this.symbols = new Map(exported.map((symbol) => [symbol.name, symbol]));
    this.functions = [...object.symbols, ...object.dynamicSymbols].filter(({ type }) => type === SYMBOL_TYPE.FUNC);
    const [table, strings] = [".debug_line", ".debug_line_str"].map(
      (wanted) => new Uint8Array(object.sections.find(({ name }) => name === wanted)?.data ?? []),
    );
    this.readLines = readLines.bind(undefined, table!, strings!);

    const program = new Program(family, this);
    for (const symbol of exported) if (symbol.name.endsWith(KERNEL_SUFFIX)) this.addKernel(program, symbol);
  }

  isExecutable(offset: number): boolean {
    return this.segmentAt(offset, SEGMENT_FLAG.EXECUTE) !== undefined;
  }

  /** The byte range of the segment at `offset`, if it has the flag. */
  segmentAt(offset: number, flag: number): readonly [number, number] | undefined {
    const segment = this.segments.find(({ start, end, flags }) => offset >= start && offset < end && flags & flag);
    return segment && [segment.start, segment.end];
  }

  /** Without a line table, the "line" is the byte offset in a function. */
  sourceOf(offset: number): SourceLine {
    this.lines ??= this.readLines()
      // Where one sequence ends at the next one's start, the start counts.
      .sort((a, b) => a.address - b.address || Math.sign(a.file.length) - Math.sign(b.file.length))
      .filter(({ file, line }) => line > 0 || file === "");
    const { lines } = this;
    let after = 0;
    for (let end = lines.length; after < end; ) {
      const middle = (after + end) >> 1;
      if (lines[middle]!.address <= offset) after = middle + 1;
      else end = middle;
    }
    const row = lines[after - 1];
    if (row !== undefined && row.line > 0) return { file: row.file, line: row.line };
    const holder = this.functions.find(({ value, bytes }) => offset >= value && offset < value + bytes);
    return { file: `<bytes of ${holder?.name ?? "the code object"}>`, line: offset - (holder?.value ?? 0) };
  }

  private addKernel(program: Program, { name, value }: ElfSymbol): void {
    const refuse = (problem: string): never =>
      fail(STATUS.INVALID_CODE_OBJECT, `the kernel descriptor ${JSON.stringify(name)} is malformed: ${problem}`);
    if (value % DESCRIPTOR_BYTES !== 0 || value + DESCRIPTOR_BYTES > this.bytes.byteLength) {
      refuse(`it is not ${DESCRIPTOR_BYTES} aligned bytes of the object`);
    }
    const descriptor = readDescriptor(program.family, this.bytes, value);
    if (typeof descriptor === "string") return void refuse(descriptor);
    const entry = value + descriptor.entryDistance;
    if (entry % ENTRY_ALIGNMENT !== 0 || !this.isExecutable(entry)) refuse("its entry is not aligned code");
    this.kernels.set(value, { name: name.slice(0, -KERNEL_SUFFIX.length), program, descriptor, entry });
  }
}
