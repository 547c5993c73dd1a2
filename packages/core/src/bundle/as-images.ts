/** Bundles that are given to `kernelFromImages`. */
import type { FunctionKernel, Param } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";
import { badImage, copyOf } from "../images/bytes.ts";
import { listed } from "../messages.ts";
import { isBundle } from "./container.ts";
import { type BundledKernel, readBundle } from "./contents.ts";
import { definitionFrom } from "./definition.ts";

/** Beside its own range, it takes `{ teams, threads }` as any kernel from images does. */
export interface BundleEntry extends FunctionKernel {
  /** Those of every bundle that was given, for a second entry. */
  readonly siblings: readonly BundledKernel[];
}

export function isBundleEntry(definition: object): definition is BundleEntry {
  return "siblings" in definition;
}

/** The kernels of a source that is a bundle; undefined for any other. */
export function kernelsIn(source: unknown, what: string): BundledKernel[] | undefined {
  const file = copyOf(source, what);
  return file !== undefined && isBundle(file.data) ? readBundle(file.data, what) : undefined;
}

/** The export `entry`, with the images of every bundle that has it, and the caller's names for its parameters. */
export function bundleEntry(siblings: readonly BundledKernel[], entry: string, params: readonly Param[]): BundleEntry {
  const builds = siblings.filter(({ exportName }) => exportName === entry);
  const [first] = builds;
  if (first === undefined) {
    const present = new Set(siblings.map(({ exportName }) => exportName));
    throw badImage("The bundle", `has no entry "${entry}". Its entries: ${listed([...present])}`);
  }
  if (builds.some((build) => withoutCode(build) !== withoutCode(first))) {
    throw badImage(
      "The bundles",
      `hold different kernels named "${entry}". Build them from one source, with one release`,
    );
  }
  if (typesOf(params) !== typesOf(first.params)) {
    throw new OffloadError(
      "IMAGE",
      `The entry "${entry}" takes (${typesOf(first.params)}), but params declares (${typesOf(params)}). Match the ` +
        "entry's order and types, or use loadBundle, which needs no params.",
    );
  }
  const variants = first.variants.map((variant, at) => ({
    ...variant,
    images: builds.flatMap((build) => build.variants[at]!.images),
  }));
  return { ...definitionFrom({ ...first, name: entry, params, variants }), siblings };
}

function typesOf(params: readonly Param[]): string {
  return params.map(({ type, array }) => (array ? `${type}[]` : type)).join(", ");
}

function withoutCode(kernel: BundledKernel): string {
  return JSON.stringify(kernel, (key, value) => (key === "images" ? undefined : value));
}
