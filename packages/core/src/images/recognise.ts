import {
  ENCODINGS,
  entriesOf,
  entriesOfFatBinary,
  labelOfBinary,
  labelOfText,
  type PackedEntry,
  RECOGNISED,
  UNRECOGNISED,
  wasBinary,
} from "@offload-ts/formats";
import type { Image } from "../abi/plugin.ts";
import { isBundle } from "../bundle/container.ts";
import { badArgument, checkKeys, isRecord } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { Bytes, badImage, copyOf } from "./bytes.ts";

/** A file's text or bytes; with a `format` where its content does not tell. */
export type ImageSource = string | Uint8Array | ArrayBuffer | Image;

/** The content is of no kind that tells its own format. */
export class UnknownImage extends OffloadError {
  constructor(what: string) {
    super(
      "IMAGE",
      `${what} is not ${RECOGNISED} or one of ours. Pass a file's contents, not its name, and give any other kind ` +
        `as { format: "${UNRECOGNISED}", data }.`,
    );
  }
}

/** An entry of a fat binary. Its label is enough to choose by, so only one that is chosen is decompressed. */
export class PackedImage implements Image {
  readonly format: string;
  readonly target: string;
  readonly data: Uint8Array;
  readonly #entry: PackedEntry;

  constructor(entry: PackedEntry) {
    this.format = entry.format;
    this.target = entry.target;
    this.data = entry.data;
    this.#entry = entry;
  }

  /** The image as a plugin takes it. */
  async unpack(): Promise<Image> {
    const { codec, data, plainBytes, what } = this.#entry;
    const plain = codec ? (await import("@offload-ts/formats/decompress")).decompress(codec, data, plainBytes) : data;
    if (plain === undefined) throw badImage(what, "is damaged: it cannot be decompressed");
    const image = readFile(new Bytes(plain, what));
    if (image.format !== this.format) throw badImage(what, `is damaged: it holds ${image.format}`);
    return image;
  }
}

/** Real modules stay far below this, and a string cannot be much longer. */
const MAX_TEXT_BYTES = 2 ** 28;

/** The images in one source, with their targets. Bytes are copied, so the caller may reuse them. */
export function readImages(source: unknown, what: string): Image[] {
  if (typeof source === "string") return [readText(source, what)];
  const bytes = copyOf(source, what);
  if (bytes !== undefined) {
    const packed = entriesOfFatBinary(bytes)?.map((entry) => new PackedImage(entry));
    return packed ?? (entriesOf(bytes) ?? [bytes]).map((file) => readFile(new Bytes(file.data, file.what)));
  }
  if (isRecord(source) && "format" in source) return readLabelled(source, what);
  throw badArgument(what, "a file's text or bytes, or { format, data }", source);
}

function readFile(file: Bytes): Image {
  const label = labelOfBinary(file);
  return label === undefined ? readText(decode(file), file.what) : { ...label, data: file.data };
}

function decode(file: Bytes): string {
  if (file.data.length <= MAX_TEXT_BYTES) return file.text(0, file.data.length);
  throw badImage(file.what, `has ${file.data.length} bytes, and the most for text is ${MAX_TEXT_BYTES}`);
}

/** Editors add a byte-order mark, and some compilers a final NUL. A lone CR might not end a comment. */
function tidy(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\0") end--;
  return text.slice(text.startsWith("\ufeff") ? 1 : 0, end).replace(/\r(?!\n)/g, "\n");
}

function readText(source: string, what: string): Image {
  const data = tidy(source);
  const label = labelOfText(data);
  if (label !== undefined) return { ...label, data };
  if (wasBinary(data) || isBundle(data)) {
    throw badImage(what, "is a binary file that was read as text. Read it without an encoding");
  }
  throw new UnknownImage(what);
}

function readLabelled(source: unknown, what: string): Image[] {
  const { format, target, data } = checkKeys(what, source, ["format", "target", "data"]);
  if (typeof format !== "string" || format === "" || format === "ir") {
    throw badArgument(`${what}.format`, `the name of an image format, like "${UNRECOGNISED}"`, format);
  }
  if (target !== undefined && typeof target !== "string") throw badArgument(`${what}.target`, "a string", target);
  const label = target === undefined ? { format } : { format, target };
  if (ENCODINGS.get(format) === "binary") {
    const images = readImages(copyOf(data, what)?.data ?? String(data), what);
    const other = images.find((image) => image.format !== format);
    if (other !== undefined) throw badImage(what, `is given as ${format}, but holds ${other.format}`);
    return images.map((image) => ({ ...image, ...label }));
  }
  const bytes = copyOf(data, what);
  if (!ENCODINGS.has(format)) return [{ ...label, data: bytes?.data ?? data }];
  if (bytes === undefined && typeof data !== "string") throw badArgument(`${what}.data`, "text or bytes", data);
  const text = tidy(bytes === undefined ? (data as string) : decode(bytes));
  const own = labelOfText(text);
  return [{ ...(own?.format === format && own), ...label, data: text }];
}
