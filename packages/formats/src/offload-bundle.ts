import type { Reader } from "./reader.ts";

export const BUNDLE_MAGIC = "__CLANG_OFFLOAD_BUNDLE__";

const MAX_ENTRIES = 1024;
const MAX_ID_BYTES = 1024;

type Entry = Pick<Reader, "data" | "what">;

/** The device entries of a clang offload bundle, each an image that names its own target. Undefined for another file. */
export function entriesOf(file: Reader): Entry[] | undefined {
  if (!file.startsWith(BUNDLE_MAGIC)) return undefined;
  const count = file.u64(BUNDLE_MAGIC.length);
  if (count > MAX_ENTRIES) throw file.refusal(`claims ${count} entries, and the most is ${MAX_ENTRIES}`);
  const entries: Entry[] = [];
  let header = BUNDLE_MAGIC.length + 8;
  for (let index = 0; index < count; index++) {
    const [offset, size, idBytes] = [file.u64(header), file.u64(header + 8), file.u64(header + 16)];
    if (idBytes > MAX_ID_BYTES) throw file.refusal(`is damaged: an entry's name has ${idBytes} bytes`);
    const id = file.text(header + 24, idBytes);
    header += 24 + idBytes;
    if (size === 0 || id.startsWith("host-")) continue;
    entries.push({ data: file.part(offset, size), what: `The entry ${JSON.stringify(id)} of ${file.what}` });
  }
  if (entries.length === 0) throw file.refusal("is an offload bundle with no device code");
  return entries;
}
