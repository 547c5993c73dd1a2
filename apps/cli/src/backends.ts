/** Each backend's part in `compile` and `inspect`. It is imported only when a command needs it. */

import type { Generate, ImageSummary } from "@offload-ts/backend-kit";
import type { Variant } from "@offload-ts/core/internal";
import type { Image } from "@offload-ts/core/plugin";
import { OffloadError } from "offload-ts";

interface Tools {
  /** Throws `ARGUMENT` for a target that it does not know. */
  generatorFor(target: string): Generate;
  summarise?(image: Image): ImageSummary;
}

interface Backend {
  readonly targets: RegExp;
  readonly formats: readonly string[];
  readonly tools: () => Promise<Tools>;
}

const BACKENDS: readonly Backend[] = [
  { targets: /^sm_/, formats: ["ptx", "cubin"], tools: () => import("@offload-ts/backend-nvptx/tools") },
  { targets: /^gfx/, formats: ["hsaco"], tools: () => import("@offload-ts/backend-gcn/tools") },
  { targets: /^wgsl$/, formats: ["wgsl"], tools: () => import("@offload-ts/backend-webgpu/tools") },
  { targets: /^wasm$/, formats: ["wasm"], tools: () => import("@offload-ts/backend-cpu/tools") },
];

export const TARGETS = "sm_70 or later, an AMD processor such as gfx90a, wgsl or wasm";

export async function generatorsFor(wanted: readonly string[]): Promise<Map<string, Generate>> {
  const generators = new Map<string, Generate>();
  for (const target of wanted) {
    const backend = BACKENDS.find(({ targets }) => targets.test(target));
    if (backend === undefined) throw new OffloadError("ARGUMENT", `A target is ${TARGETS}, but is "${target}".`);
    generators.set(target, (await backend.tools()).generatorFor(target));
  }
  return generators;
}

/** Undefined for WebAssembly, which declares nothing of its kernel. */
export async function summarise(image: Image): Promise<ImageSummary | undefined> {
  const tools = await BACKENDS.find(({ formats }) => formats.includes(image.format))?.tools();
  return tools?.summarise?.(image);
}

export function labelOf({ format, target }: Pick<Image, "format" | "target">): string {
  return target === undefined ? format : `${format} for ${target}`;
}

/** What tells a variant from the others. */
export function labelOfVariant({ launches }: Pick<Variant, "launches">): string {
  if (launches.scalar !== undefined) return "small sizes";
  if (launches.distinct) return "distinct, aligned arrays";
  return launches.length < Number.MAX_SAFE_INTEGER ? "any arrays" : "any launch";
}
