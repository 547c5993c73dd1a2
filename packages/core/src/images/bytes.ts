import type { Reader } from "@offload-ts/formats";
import { OffloadError } from "../errors.ts";

export function badImage(what: string, problem: string): OffloadError {
  return new OffloadError("IMAGE", `${what} ${problem}.`);
}

/** Reads a little-endian file. Whatever points outside it is an `IMAGE` error. */
export class Bytes implements Reader {
  readonly data: Uint8Array;
  /** Names the file in errors. */
  readonly what: string;
  readonly #view: DataView;

  constructor(data: Uint8Array, what: string) {
    this.data = data;
    this.what = what;
    this.#view = new DataView(data.buffer, data.byteOffset, data.length);
  }

  startsWith(magic: string): boolean {
    return [...magic].every((character, index) => this.data[index] === character.charCodeAt(0));
  }

  u8(offset: number): number {
    return this.#view.getUint8(this.#checked(offset, 1));
  }

  u16(offset: number): number {
    return this.#view.getUint16(this.#checked(offset, 2), true);
  }

  u32(offset: number): number {
    return this.#view.getUint32(this.#checked(offset, 4), true);
  }

  u64(offset: number): number {
    return Number(this.#view.getBigUint64(this.#checked(offset, 8), true));
  }

  part(offset: number, length: number): Uint8Array {
    return this.data.subarray(this.#checked(offset, length), offset + length);
  }

  text(offset: number, length: number): string {
    return new TextDecoder().decode(this.part(offset, length));
  }

  refusal(problem: string): OffloadError {
    return badImage(this.what, problem);
  }

  #checked(offset: number, length: number): number {
    if (offset + length <= this.data.length) return offset;
    throw badImage(
      this.what,
      `is cut short or damaged: it has ${this.data.length} bytes, but needs ${offset + length}`,
    );
  }
}

/** A copy of a buffer or of a view's bytes; undefined for any other value. */
export function copyOf(source: unknown, what: string): Bytes | undefined {
  const isBuffer = Object.prototype.toString.call(source) === "[object ArrayBuffer]";
  if (!isBuffer && !ArrayBuffer.isView(source)) return undefined;
  const content = source as ArrayBuffer | ArrayBufferView;
  if (content.byteLength === 0) throw badImage(what, "is empty");
  const view = ArrayBuffer.isView(content) ? content : new Uint8Array(content);
  return new Bytes(new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice(), what);
}
