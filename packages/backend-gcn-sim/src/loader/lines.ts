/** Reads DWARF's table from code addresses to source lines, as clang writes it: version 4 or 5, uncompressed. */
import type { SourceLine } from "@offload-ts/sim";

/** It holds up to the next row's address. Line 0 is code that comes from no line. */
export interface LineRow extends SourceLine {
  readonly address: number;
}

const FORM = { STRING: 0x08, DATA16: 0x1e, LINE_STRP: 0x1f, UDATA: 0x0f } as const;
const CONTENT_PATH = 1;
const STANDARD = {
  EXTENDED: 0,
  COPY: 1,
  ADVANCE_PC: 2,
  ADVANCE_LINE: 3,
  SET_FILE: 4,
  CONST_ADD_PC: 8,
  FIXED_ADVANCE_PC: 9,
} as const;
const EXTENDED = { END_SEQUENCE: 1, SET_ADDRESS: 2 } as const;
const MAX_NAME_BYTES = 1024;

/** Throws `RangeError` at the end of its bytes. */
class Cursor {
  at = 0;
  readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  fixed(count: number): number {
    if (this.at + count > this.bytes.length) throw new RangeError("The line table ends early.");
    let value = 0;
    for (let index = 0; index < count; index++) value += this.bytes[this.at++]! * 256 ** index;
    return value;
  }

  leb(signed = false): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.fixed(1);
      value += (byte & 127) * scale;
      if (byte < 128) return signed && byte & 64 ? value - scale * 128 : value;
    }
    throw new RangeError("A number in the line table is too long.");
  }

  text(): string {
    const length = this.bytes.subarray(this.at, this.at + MAX_NAME_BYTES).indexOf(0);
    if (length < 0) throw new RangeError("A name in the line table has no end.");
    this.at += length + 1;
    return new TextDecoder().decode(this.bytes.slice(this.at - length - 1, this.at - 1));
  }
}

/** A list of directories or of files, from version 5 on. */
function readPaths(cursor: Cursor, strings: Uint8Array): string[] {
  const fields = Array.from({ length: cursor.fixed(1) }, () => [cursor.leb(), cursor.leb()] as const);
  const paths: string[] = [];
  for (let left = cursor.leb(); left > 0 && fields.length > 0; left--) {
    for (const [content, form] of fields) {
      let text = "";
      if (form === FORM.STRING) text = cursor.text();
      else if (form === FORM.LINE_STRP) text = new Cursor(strings, cursor.fixed(4)).text();
      else if (form === FORM.DATA16) cursor.fixed(16);
      else if (form === FORM.UDATA) cursor.leb();
      else throw new RangeError("The line table has a field of an unknown form.");
      if (content === CONTENT_PATH) paths.push(text);
    }
  }
  return paths;
}

function readFiles(cursor: Cursor, version: number, strings: Uint8Array): string[] {
  if (version >= 5) {
    readPaths(cursor, strings);
    return readPaths(cursor, strings);
  }
  while (cursor.text() !== "");
  // Files count from 1. Each has a directory, a time and a size.
  const files = [""];
  for (let name = cursor.text(); name !== ""; name = cursor.text()) {
    files.push(name);
    for (let field = 0; field < 3; field++) cursor.leb();
  }
  return files;
}

function readUnit(cursor: Cursor, strings: Uint8Array, rows: LineRow[]): void {
  const version = cursor.fixed(2);
  if (version < 4 || version > 5) return;
  if (version === 5) cursor.fixed(2);
  const programStart = cursor.fixed(4) + cursor.at;
  const instructionBytes = cursor.fixed(1);
  cursor.fixed(2);
  const lineBase = (cursor.fixed(1) << 24) >> 24;
  const lineRange = cursor.fixed(1);
  const firstSpecial = cursor.fixed(1);
  const operandCounts = Array.from({ length: firstSpecial - 1 }, () => cursor.fixed(1));
  const files = readFiles(cursor, version, strings);

  let [address, file, line] = [0, 1, 1];
  const addRow = (): void => void rows.push({ address, file: files[file] ?? "", line });
  const advanceFor = (opcode: number): number => Math.floor((opcode - firstSpecial) / lineRange) * instructionBytes;
  for (cursor.at = programStart; cursor.at < cursor.bytes.length; ) {
    const opcode = cursor.fixed(1);
    if (opcode >= firstSpecial) {
      address += advanceFor(opcode);
      line += lineBase + ((opcode - firstSpecial) % lineRange);
      addRow();
    } else if (opcode === STANDARD.EXTENDED) {
      const end = cursor.leb() + cursor.at;
      const extended = cursor.fixed(1);
      if (extended === EXTENDED.SET_ADDRESS) address = cursor.fixed(8);
      if (extended === EXTENDED.END_SEQUENCE) {
        rows.push({ address, file: "", line: 0 });
        [address, file, line] = [0, 1, 1];
      }
      cursor.at = end;
    } else if (opcode === STANDARD.COPY) addRow();
    else if (opcode === STANDARD.ADVANCE_PC) address += cursor.leb() * instructionBytes;
    else if (opcode === STANDARD.ADVANCE_LINE) line += cursor.leb(true);
    else if (opcode === STANDARD.SET_FILE) file = cursor.leb();
    else if (opcode === STANDARD.CONST_ADD_PC) address += advanceFor(255);
    else if (opcode === STANDARD.FIXED_ADVANCE_PC) address += cursor.fixed(2);
    else for (let operand = 0; operand < operandCounts[opcode - 1]!; operand++) cursor.leb();
  }
}

/** The rows of `.debug_line`, in its own order. A damaged table only makes findings plainer, so it gives none. */
export function readLines(table: Uint8Array, strings: Uint8Array): LineRow[] {
  const rows: LineRow[] = [];
  try {
    for (const cursor = new Cursor(table); cursor.at < table.length; ) {
      const end = cursor.fixed(4) + cursor.at;
      readUnit(new Cursor(table.subarray(cursor.at, end)), strings, rows);
      cursor.at = end;
    }
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
  return rows;
}
