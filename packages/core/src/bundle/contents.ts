/** Turns a bundle's kernels into its bytes, and back. */
import { ENCODINGS } from "@offload-ts/formats";
import type { Image } from "../abi/plugin.ts";
import type { Declaration, Dim3, Param, Variant } from "../abi/program.ts";
import { paramsOf } from "../data/declarations.ts";
import { Bytes, badImage } from "../images/bytes.ts";
import { messageOf } from "../messages.ts";
import { pack, unpack } from "./container.ts";
import { indexSchema } from "./schema.ts";

/** Generated code, with the plain data that tells its plugin how to call it. */
export interface BundledImage extends Image {
  readonly data: string | Uint8Array;
  readonly signature: object;
}

export interface BundledKernel {
  readonly exportName: string;
  readonly name: string;
  readonly params: readonly Param[];
  /** What `params` stand for, if some of that is shaped or a struct. */
  readonly declarations?: readonly Declaration[] | undefined;
  readonly threads?: Dim3 | undefined;
  /** A launch takes the first that covers it. */
  readonly variants: readonly (Omit<Variant, "ir"> & { readonly images: readonly BundledImage[] })[];
}

export function writeBundle(kernels: readonly BundledKernel[]): Uint8Array {
  const encoder = new TextEncoder();
  const pieces: { readonly offset: number; readonly code: Uint8Array }[] = [];
  let end = 0;
  const store = ({ format, target, data, signature }: BundledImage): object => {
    const code = typeof data === "string" ? encoder.encode(data) : data;
    // Variants often come to the same code, which is stored once.
    let piece = pieces.find((other) => isSame(other.code, code));
    if (piece === undefined) {
      piece = { offset: end, code };
      pieces.push(piece);
      end += code.length;
    }
    const text = (typeof data === "string" && !ENCODINGS.has(format)) || undefined;
    return { format, text, target, offset: piece.offset, bytes: code.length, signature };
  };
  const stored = kernels.map(({ variants, ...kernel }) => ({
    ...kernel,
    variants: variants.map(({ launches, description, images }) => ({
      launches,
      description,
      images: images.map(store),
    })),
  }));
  const images = new Uint8Array(end);
  for (const { offset, code } of pieces) images.set(code, offset);
  const file = pack({ index: encoder.encode(JSON.stringify({ kernels: stored }, requirePlain)), images });
  // What the format cannot hold is to be found now, not by whoever loads it.
  readBundle(file, "The new bundle");
  return file;
}

function isSame(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

/** JSON would change these values without a word. */
function requirePlain(key: string, value: unknown): unknown {
  const isLost =
    typeof value === "object"
      ? value !== null && !Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype
      : typeof value === "function" || (typeof value === "number" && !Number.isFinite(value));
  if (isLost) throw badImage("The new bundle", `cannot hold its value of ${JSON.stringify(key)}, which is not JSON`);
  return value;
}

/** Throws `IMAGE`, naming the file as `what`. The images are views of `data`. */
export function readBundle(data: Uint8Array, what: string): BundledKernel[] {
  const sections = unpack(new Bytes(data, what));
  const code = new Bytes(sections.images, `The code of ${what}`);
  const index = indexSchema().safeParse(parseJson(sections.index, what));
  if (!index.success) {
    throw badImage(what, `has a bad value at ${JSON.stringify(index.error.issues[0]!.path.join("/"))}. Build it again`);
  }
  for (const { name, params, declarations } of index.data.kernels) {
    if (declarations === undefined || JSON.stringify(declarations.flatMap(paramsOf)) === JSON.stringify(params))
      continue;
    throw badImage(what, `has declarations of ${JSON.stringify(name)} that do not match its parameters`);
  }
  return index.data.kernels.map((kernel) => ({
    ...kernel,
    variants: kernel.variants.map((variant) => {
      if (variant.description.access.length !== kernel.params.length) {
        throw badImage(what, `has a variant of ${JSON.stringify(kernel.name)} that does not match its parameters`);
      }
      const images = variant.images.map(({ format, text, target, offset, bytes, signature }) => ({
        format,
        ...(target !== undefined && { target }),
        data: text || ENCODINGS.get(format) === "text" ? code.text(offset, bytes) : code.part(offset, bytes),
        signature,
      }));
      return { ...variant, images };
    }),
  }));
}

function parseJson(index: Uint8Array, what: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(index));
  } catch (error) {
    throw badImage(what, `has an index that is not JSON (${messageOf(error)})`);
  }
}
