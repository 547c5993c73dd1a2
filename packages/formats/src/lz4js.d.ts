declare module "lz4js" {
  const lz4: {
    /** Returns the position in `to` after the last byte. */
    decompressBlock(from: Uint8Array, to: Uint8Array, start: number, length: number, at: number): number;
  };
  export default lz4;
}
