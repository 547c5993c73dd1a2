/** Turns a bundle's kernels into its bytes, and back. */
import type { Image } from "../abi/plugin.ts";
import type { Dim3, Param, Variant } from "../abi/program.ts";
import { Bytes, badImage } from "../images/bytes.ts";
import { messageOf } from "../wording.ts";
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
  readonly threads?: Dim3 | undefined;
  /** A launch takes the first that covers it. */
  readonly variants: readonly (Omit<Variant, "ir"> & { readonly images: readonly BundledImage[] })[];
}

const TEXT_FORMATS = ["ptx", "wgsl"];

export function writeBundle(kernels: readonly BundledKernel[]): Uint8Array {
  const encoder = new TextEncoder();
  const pieces: { readonly offset: number; readonly code: Uint8Array }[] = [];
  let end = 0;
  const store = ({ format, target, data, signature }: BundledImage): object => {
    const code = typeof data === "string" ? encoder.encode(data) : data;
    const offset = end;
    pieces.push({ offset, code });
    end += code.length;
    return { format, target, offset, bytes: code.length, signature };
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
  return pack({ index: encoder.encode(JSON.stringify({ kernels: stored })), images });
}

/** Throws `IMAGE`, naming the file as `what`. The images are views of `data`. */
export function readBundle(data: Uint8Array, what: string): BundledKernel[] {
  const sections = unpack(new Bytes(data, what));
  const code = new Bytes(sections.images, `The code of ${what}`);
  const index = indexSchema().safeParse(parseJson(sections.index, what));
  if (!index.success)
    throw badImage(what, `has a bad value at ${JSON.stringify(index.error.issues[0]!.path.join("/"))}`);
  return index.data.kernels.map((kernel) => ({
    ...kernel,
    variants: kernel.variants.map((variant) => {
      if (variant.description.access.length !== kernel.params.length) {
        throw badImage(what, `has a variant of ${JSON.stringify(kernel.name)} that does not match its parameters`);
      }
      const images = variant.images.map(({ format, target, offset, bytes, signature }) => ({
        format,
        ...(target !== undefined && { target }),
        data: TEXT_FORMATS.includes(format) ? code.text(offset, bytes) : code.part(offset, bytes),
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
