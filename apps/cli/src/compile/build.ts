/** From kernels to their code for each target, and from that to a bundle. */
import type { Generate, Generated } from "@offload-ts/backend-kit";
import type { FunctionKernel, Variant } from "@offload-ts/core/internal";
import { type BundledImage, type BundledKernel, writeBundle } from "@offload-ts/core/tools";
import { OffloadError } from "offload-ts";
import { labelOf } from "../backends.ts";
import { progress } from "../output.ts";

export interface LeftOut {
  readonly kernel: string;
  readonly target: string;
  readonly reason: string;
}

export interface Compiled {
  readonly exportName: string;
  readonly definition: FunctionKernel;
  readonly variants: readonly Variant[];
  /** For each target that can run the kernel, one piece for each variant. */
  readonly code: ReadonlyMap<string, readonly Generated[]>;
  readonly leftOut: readonly LeftOut[];
}

export function generate(
  exportName: string,
  definition: FunctionKernel,
  generators: ReadonlyMap<string, Generate>,
): Compiled {
  const variants = definition.variants!();
  const code = new Map<string, Generated[]>();
  const leftOut: LeftOut[] = [];
  for (const [target, generator] of generators) {
    progress(`Compiling ${exportName} for ${target}`);
    try {
      code.set(target, variants.map(generator));
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "UNSUPPORTED")) throw error;
      leftOut.push({ kernel: exportName, target, reason: error.message });
    }
  }
  return { exportName, definition, variants, code, leftOut };
}

export async function link(kernels: readonly Compiled[]): Promise<Uint8Array> {
  const host = { cacheDir: process.env.OFFLOAD_CACHE_DIR || undefined, debug: undefined };
  const bundled: BundledKernel[] = [];
  for (const { exportName, definition, variants, code } of kernels) {
    // Targets that share their code, as sm_80 and sm_90 do, are listed once.
    const images = variants.map(() => new Map<string, BundledImage>());
    for (const [target, pieces] of code) {
      progress(`Building ${exportName} for ${target} (kernel ${bundled.length + 1} of ${kernels.length})`);
      const built = await Promise.all(pieces.map((piece) => piece.build(host)));
      for (const [at, image] of built.entries()) images[at]!.set(labelOf(image), image);
    }
    const { name, params, declarations, threads } = definition;
    const stored = variants.map((variant, at) => ({ ...variant, images: [...images[at]!.values()] }));
    bundled.push({ exportName, name, params, declarations, threads, variants: stored });
  }
  return writeBundle(bundled);
}
