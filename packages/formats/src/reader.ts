/** A little-endian file. Reading outside it throws. */
export interface Reader {
  readonly data: Uint8Array;
  /** Names the file in errors. */
  readonly what: string;
  startsWith(magic: string): boolean;
  u8(offset: number): number;
  u16(offset: number): number;
  u32(offset: number): number;
  u64(offset: number): number;
  part(offset: number, length: number): Uint8Array;
  text(offset: number, length: number): string;
  /** The error to throw. `problem` goes on from the file's name, as in "is empty". */
  refusal(problem: string): Error;
}

/** What a file's content says of it. */
export interface Label {
  readonly format: string;
  readonly target?: string;
}
