import type { Image } from "../abi/plugin.ts";
import { isBundle } from "../bundle/container.ts";
import { badArgument, checkKeys, isRecord } from "../checks.ts";
import { OffloadError } from "../errors.ts";
import { type Bytes, badImage, copyOf } from "./bytes.ts";
import { readElf } from "./elf.ts";
import { BUNDLE_MAGIC, bundleEntries } from "./offload-bundle.ts";

/** A file's text or bytes; with a `format` where its content does not tell. */
export type ImageSource = string | Uint8Array | ArrayBuffer | Image;

/** The content is of no kind that tells its own format. */
export class UnknownImage extends OffloadError {
  constructor(what: string) {
    super(
      "IMAGE",
      `${what} is not PTX (which begins with .version), a cubin, an AMD code object, a clang offload bundle or one of ` +
        `ours. Pass a file's contents, not its name, and give any other kind as { format: "wgsl", data }.`,
    );
  }
}

const ELF_MAGIC = "\x7fELF";

/** Files that people have to hand and that we do not read, with the way to one that we do. */
const NEAR_MISSES = {
  CCOB: "is a compressed offload bundle. Build it with --no-offload-compress",
  "\x50\xed\x55\xba": "is a CUDA fat binary. Build with nvcc -ptx, or with -cubin for each target",
  "BC\xc0\xde": "is LLVM bitcode. Build it into a code object or PTX, without -fgpu-rdc or -emit-llvm",
};

/** Real modules stay far below this, and a string cannot be much longer. */
const MAX_TEXT_BYTES = 2 ** 28;

/** The images in one source, with their targets. Bytes are copied, so the caller may reuse them. */
export function readImages(source: unknown, what: string): Image[] {
  if (typeof source === "string") return [readText(source, what)];
  const bytes = copyOf(source, what);
  if (bytes?.startsWith(BUNDLE_MAGIC)) return bundleEntries(bytes).map(readFile);
  if (bytes !== undefined) return [readFile(bytes)];
  if (isRecord(source) && "format" in source) return readLabelled(source, what);
  throw badArgument(what, "a file's text or bytes, or { format, data }", source);
}

function readFile(file: Bytes): Image {
  if (file.startsWith(ELF_MAGIC)) return readElf(file);
  for (const [magic, problem] of Object.entries(NEAR_MISSES)) {
    if (file.startsWith(magic)) throw badImage(file.what, problem);
  }
  return readText(decode(file), file.what);
}

function decode(file: Bytes): string {
  if (file.data.length <= MAX_TEXT_BYTES) return file.text(0, file.data.length);
  throw badImage(file.what, `has ${file.data.length} bytes, and the most for text is ${MAX_TEXT_BYTES}`);
}

/** Editors add a byte-order mark, and NVRTC a final NUL. A lone CR would not end a comment in PTX. */
function tidy(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\0") end--;
  return text.slice(text.startsWith("\ufeff") ? 1 : 0, end).replace(/\r(?!\n)/g, "\n");
}

function readText(source: string, what: string): Image {
  const data = tidy(source);
  const header = ptxHeader(data);
  if (header !== undefined) return { format: "ptx", ...header, data };
  if (data.startsWith(ELF_MAGIC) || data.startsWith(BUNDLE_MAGIC) || isBundle(data)) {
    throw badImage(what, "is a binary file that was read as text. Read it without an encoding");
  }
  throw new UnknownImage(what);
}

/** PTX begins with `.version` and `.target`, among comments. */
function ptxHeader(text: string): { readonly target?: string } | undefined {
  const token = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|([\w.]+|\S)/g;
  const words: string[] = [];
  for (let match = token.exec(text); match !== null && words.length < 8; match = token.exec(text)) {
    if (match[1] !== undefined) words.push(match[1]);
  }
  if (words[0] !== ".version") return undefined;
  const target = words.find((word) => /^sm_\d+[a-z]?$/.test(word));
  return target === undefined ? {} : { target };
}

function readLabelled(source: unknown, what: string): Image[] {
  const { format, target, data } = checkKeys(what, source, ["format", "target", "data"]);
  if (typeof format !== "string" || format === "" || format === "ir") {
    throw badArgument(`${what}.format`, 'the name of an image format, like "wgsl"', format);
  }
  if (target !== undefined && typeof target !== "string") throw badArgument(`${what}.target`, "a string", target);
  const label = target === undefined ? { format } : { format, target };
  if (format === "cubin" || format === "hsaco") {
    const images = readImages(copyOf(data, what)?.data ?? String(data), what);
    const other = images.find((image) => image.format !== format);
    if (other !== undefined) throw badImage(what, `is given as ${format}, but holds ${other.format}`);
    return images.map((image) => ({ ...image, ...label }));
  }
  const bytes = copyOf(data, what);
  // A plugin's own format is its own business.
  if (format !== "ptx" && format !== "wgsl") return [{ ...label, data: bytes?.data ?? data }];
  if (bytes === undefined && typeof data !== "string") throw badArgument(`${what}.data`, "text or bytes", data);
  const text = tidy(bytes === undefined ? (data as string) : decode(bytes));
  return [{ ...(format === "ptx" && ptxHeader(text)), ...label, data: text }];
}
