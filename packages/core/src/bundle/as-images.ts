/** Bundles that are given to `kernelFromImages`. */

import type { Declaration, FunctionKernel } from "../abi/program.ts";
import { describeDeclaration } from "../data/declarations.ts";
import { Scalarisation } from "../data/scalarise.ts";
import { OffloadError } from "../errors.ts";
import { badImage, copyOf } from "../images/bytes.ts";
import type { Kernel } from "../kernel.ts";
import { listed } from "../messages.ts";
import { isBundle } from "./container.ts";
import { type BundledKernel, readBundle } from "./contents.ts";
import { declarationsOf, definitionFrom } from "./definition.ts";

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
export function bundleEntry(
  siblings: readonly BundledKernel[],
  entry: string,
  declared: readonly Declaration[],
): Kernel<never, never, never> {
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
  const [wanted, given] = [typesOf(declarationsOf(first)), typesOf(declared)];
  if (given !== wanted) {
    throw new OffloadError(
      "IMAGE",
      `The entry "${entry}" takes (${wanted}), but params declares (${given}). Match the ` +
        "entry's order and types, or use loadBundle, which needs no params.",
    );
  }
  const variants = first.variants.map((variant, at) => ({
    ...variant,
    images: builds.flatMap((build) => build.variants[at]!.images),
  }));
  const scalarisation = new Scalarisation(entry, declared);
  const definition = definitionFrom({ ...first, name: entry, params: scalarisation.params, variants });
  return scalarisation.kernelOf<BundleEntry>({ ...definition, siblings });
}

function typesOf(declarations: readonly Declaration[]): string {
  return declarations.map(describeDeclaration).join(", ");
}

function withoutCode(kernel: BundledKernel): string {
  return JSON.stringify(kernel, (key, value) => (key === "images" ? undefined : value));
}
