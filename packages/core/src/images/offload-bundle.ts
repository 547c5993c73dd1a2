import { Bytes, badImage } from "./bytes.ts";

export const BUNDLE_MAGIC = "__CLANG_OFFLOAD_BUNDLE__";

const MAX_ENTRIES = 1024;
const MAX_ID_BYTES = 1024;

/** The device entries of a clang offload bundle. Each is an image that names its own target. */
export function bundleEntries(file: Bytes): Bytes[] {
  const count = file.u64(BUNDLE_MAGIC.length);
  if (count > MAX_ENTRIES) throw badImage(file.what, `claims ${count} entries, and the most is ${MAX_ENTRIES}`);
  const entries: Bytes[] = [];
  let header = BUNDLE_MAGIC.length + 8;
  for (let index = 0; index < count; index++) {
    const [offset, size, idBytes] = [file.u64(header), file.u64(header + 8), file.u64(header + 16)];
    if (idBytes > MAX_ID_BYTES) throw badImage(file.what, `is damaged: an entry's name has ${idBytes} bytes`);
    const id = file.text(header + 24, idBytes);
    header += 24 + idBytes;
    if (size === 0 || id.startsWith("host-")) continue;
    entries.push(new Bytes(file.part(offset, size), `The entry ${JSON.stringify(id)} of ${file.what}`));
  }
  if (entries.length === 0) throw badImage(file.what, "is an offload bundle with no device code");
  return entries;
}
