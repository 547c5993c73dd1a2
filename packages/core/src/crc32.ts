let table: Int32Array | undefined;

/** As in zlib, for where that is missing: a browser has no checksum that returns without a promise. */
export function crc32(bytes: Uint8Array, earlier = 0): number {
  table ??= Int32Array.from({ length: 256 }, (_, byte) => {
    let entry = byte;
    for (let bit = 0; bit < 8; bit++) entry = entry & 1 ? 0xedb88320 ^ (entry >>> 1) : entry >>> 1;
    return entry;
  });
  let sum = ~earlier;
  for (let at = 0; at < bytes.length; at++) sum = table[(sum ^ bytes[at]!) & 0xff]! ^ (sum >>> 8);
  return ~sum >>> 0;
}
