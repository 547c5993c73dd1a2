/** The outside of a bundle: a header, an index in JSON, and the bytes of the images. docs/bundles.md defines it. */
import { crc32 } from "../crc32.ts";
import { type Bytes, badImage } from "../images/bytes.ts";

/** The first byte and the line ending show a file that was handled as text. */
const OWN_BUNDLE_MAGIC = "\x89OFFLOAD\r\n\x1a\n";
const BUNDLE_VERSION = 3;

const HEADER = { version: 12, checksum: 16, indexBytes: 20, imageBytes: 24, end: 28 } as const;
const MAX_INDEX_BYTES = 2 ** 26;
const MAX_IMAGE_BYTES = 2 ** 30;

export interface Sections {
  readonly index: Uint8Array;
  readonly images: Uint8Array;
}

function checkLimits(what: string, indexBytes: number, imageBytes: number): void {
  if (indexBytes <= MAX_INDEX_BYTES && imageBytes <= MAX_IMAGE_BYTES) return;
  throw badImage(
    what,
    `has an index of ${indexBytes} bytes and ${imageBytes} bytes of code, and the most are ${MAX_INDEX_BYTES} and ` +
      `${MAX_IMAGE_BYTES}`,
  );
}

/** Whether the file is meant as a bundle, even one whose first bytes were changed as text. */
export function isBundle(file: Uint8Array | string): boolean {
  return /^\P{ASCII}OFFLOAD/u.test(typeof file === "string" ? file : new TextDecoder().decode(file.subarray(0, 16)));
}

export function pack({ index, images }: Sections): Uint8Array {
  checkLimits("The bundle", index.length, images.length);
  const file = new Uint8Array(HEADER.end + index.length + images.length);
  const view = new DataView(file.buffer);
  file.set(Array.from(OWN_BUNDLE_MAGIC, (character) => character.charCodeAt(0)));
  view.setUint32(HEADER.version, BUNDLE_VERSION, true);
  view.setUint32(HEADER.indexBytes, index.length, true);
  view.setUint32(HEADER.imageBytes, images.length, true);
  file.set(index, HEADER.end);
  file.set(images, HEADER.end + index.length);
  view.setUint32(HEADER.checksum, crc32(file.subarray(HEADER.indexBytes)), true);
  return file;
}

/** Throws `IMAGE`. The version is read first, since a later one may change all that follows it. */
export function unpack(file: Bytes): Sections {
  const { what, data } = file;
  if (!file.startsWith(OWN_BUNDLE_MAGIC)) {
    throw badImage(
      what,
      isBundle(data)
        ? "is cut short, or was changed as text is. Copy it as a binary file"
        : "was not written by offload compile. Code that was compiled elsewhere goes to kernelFromImages",
    );
  }
  const version = file.u32(HEADER.version);
  if (version < 1 || version > BUNDLE_VERSION) {
    throw badImage(
      what,
      `has format version ${version}, and this offload-ts reads up to version ${BUNDLE_VERSION}. Upgrade offload-ts, ` +
        "or build the bundle again with this one's offload compile",
    );
  }
  const [indexBytes, imageBytes] = [file.u32(HEADER.indexBytes), file.u32(HEADER.imageBytes)];
  checkLimits(what, indexBytes, imageBytes);
  const images = file.part(HEADER.end + indexBytes, imageBytes);
  if (crc32(data.subarray(HEADER.indexBytes)) !== file.u32(HEADER.checksum)) {
    throw badImage(what, "is damaged: its checksum does not match. Copy or build it again");
  }
  return { index: file.part(HEADER.end, indexBytes), images };
}
