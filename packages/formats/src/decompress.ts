/** It is an entry point of its own, so that only a program that meets a compressed image loads these libraries. */
import { decompress as decompressZstd } from "fzstd";
import lz4 from "lz4js";

/** An LZ4 block, or a Zstandard frame. */
export type Codec = "lz4" | "zstd";

/** Undefined if the data is damaged. */
export function decompress(codec: Codec, data: Uint8Array, plainBytes: number): Uint8Array | undefined {
  const plain = new Uint8Array(plainBytes);
  try {
    const bytes =
      codec === "lz4" ? lz4.decompressBlock(data, plain, 0, data.length, 0) : decompressZstd(data, plain).length;
    return bytes === plainBytes ? plain : undefined;
  } catch {
    return undefined;
  }
}
