import type { Access, Declaration, FunctionKernel, NarrowType } from "../abi/program.ts";
import { bundleEntry, isBundleEntry, kernelsIn } from "../bundle/as-images.ts";
import type { BundledKernel } from "../bundle/contents.ts";
import { badArgument, checkChoice, checkKeys, isRecord, refuseOptions } from "../checks.ts";
import { PARAM_TYPES_TEXT } from "../data/declarations.ts";
import { foreignDeclarationOf, foreignScalarisation, NARROW_TYPES } from "../data/foreign.ts";
import type { StructArrayType } from "../data/struct.ts";
import { OffloadError } from "../errors.ts";
import {
  type AnyKernel,
  DEFINITION,
  type ImageKernel,
  type ImageRange,
  type ImageSet,
  type Nullable,
  type ParamType,
} from "../kernel.ts";
import { type ImageSource, readImages } from "./recognise.ts";

export type ImageParams = Readonly<Record<string, ParamType | NarrowType>>;

/** An array is one pointer, which may be null. */
type WithNulls<P> = {
  readonly [Name in keyof P]: P[Name] extends `${string}[]` | StructArrayType ? Nullable<P[Name]> : P[Name];
};

export interface KernelFromImages<P = ImageParams> extends AnyKernel<WithNulls<P>, ImageRange, void> {
  readonly [DEFINITION]: ImageKernel | FunctionKernel;
}

export interface ImageKernelOptions<P extends ImageParams> {
  /** The entry's symbol in the images, or its export name in a bundle. */
  readonly entry: string;
  /** In the entry's order. */
  readonly params: P;
  /** An array is "readwrite" by default; "read" saves the copy back. */
  readonly access?: {
    readonly [Name in keyof P as P[Name] extends `${string}[]` | StructArrayType ? Name : never]?: "read" | "readwrite";
  };
  /** The builds to choose from; or another such kernel, to run a second entry of the module that it loads. */
  readonly images: readonly ImageSource[] | KernelFromImages<unknown>;
}

/**
 * A kernel that was compiled elsewhere. Each device takes the most specific image that it can run.
 *
 * @example
 * const scale = kernelFromImages({ entry: "scale", params: { x: "f32[]", n: "i32" }, images: [ptxText] });
 * await device.run(scale, { teams: [40], threads: [256] }, { x, n: x.length });
 */
export function kernelFromImages<const P extends ImageParams>(
  options: ImageKernelOptions<P>,
  ...extra: []
): KernelFromImages<P> {
  refuseOptions("Beyond its first argument, kernelFromImages", extra);
  const given = checkKeys("The argument of kernelFromImages", options, ["entry", "params", "access", "images"]);
  const { entry: name } = given;
  if (typeof name !== "string" || name === "") throw badArgument("entry", "the kernel's symbol in the images", name);
  const declarations = readParams(given.params);
  const access = readAccess(declarations, given.access ?? {});
  const bundled = readBundles(given.images);
  if (bundled) return bundleEntry(bundled, name, declarations);
  const shaped = declarations.find(({ kind }) => kind === "shaped");
  if (shaped !== undefined) {
    throw new OffloadError(
      "ARGUMENT",
      `The parameter ${shaped.name} is a shaped array, which C has no type for. Declare its data as a flat array, and ` +
        "its sizes as scalars.",
    );
  }
  const scalarisation = foreignScalarisation(name, declarations);
  const { params } = scalarisation;
  return scalarisation.kernelOf({ kind: "images", name, params, access, imageSet: readImageSet(given.images) });
}

function readParams(params: unknown): Declaration[] {
  if (!isRecord(params)) throw badArgument("params", 'an object like { x: "f32[]", n: "i32" }', params);
  return Object.entries(params).map(([name, value]) => {
    if (/^\d+$/.test(name)) {
      throw new OffloadError("ARGUMENT", `A parameter cannot be named ${name}: JavaScript reorders such keys.`);
    }
    const declaration = foreignDeclarationOf(name, value);
    if (declaration !== undefined) return declaration;
    const allowed = `${PARAM_TYPES_TEXT}; or one of ${NARROW_TYPES.join(", ")}`;
    throw badArgument(`The type of the parameter ${name}`, allowed, value);
  });
}

function readAccess(declarations: readonly Declaration[], access: unknown): Access[] {
  const arrays = declarations.flatMap(({ kind, name }) => (kind === "scalar" || kind === "struct" ? [] : name));
  const given = new Map(Object.entries(checkKeys("access", access, arrays)));
  const choices = ["read", "readwrite"] as const;
  return declarations.map(({ name }) =>
    arrays.includes(name) ? checkChoice(`access.${name}`, given.get(name) ?? "readwrite", choices) : "none",
  );
}

/** Undefined unless the images are bundles from `offload compile`. */
function readBundles(images: unknown): readonly BundledKernel[] | undefined {
  const sibling = (images as AnyKernel | undefined)?.[DEFINITION];
  if (sibling !== undefined && isBundleEntry(sibling)) return sibling.siblings;
  if (!Array.isArray(images)) return undefined;
  const bundles = Array.from(images, (source, index) => kernelsIn(source, `images[${index}]`));
  if (bundles.every((kernels) => kernels === undefined)) return undefined;
  if (!bundles.includes(undefined)) return bundles.flatMap((kernels) => kernels!);
  throw new OffloadError(
    "IMAGE",
    `images[${bundles.findIndex(Boolean)}] is a bundle from offload compile, and images[${bundles.indexOf(undefined)}] ` +
      "is not. The two kinds are called in different ways, so make a kernel of each.",
  );
}

function readImageSet(images: unknown): ImageSet {
  const sibling = (images as AnyKernel | undefined)?.[DEFINITION];
  if (sibling?.kind === "images") return sibling.imageSet;
  if (!Array.isArray(images) || images.length === 0) {
    throw badArgument("images", "a list of one or more images, or a kernel from kernelFromImages", images);
  }
  return { images: Array.from(images).flatMap((source, index) => readImages(source, `images[${index}]`)) };
}
