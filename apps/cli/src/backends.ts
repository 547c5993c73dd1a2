/** Each backend's part in `compile` and `inspect`. It is imported only when a command needs it. */
import type { Generated, Image, ImageSummary, Variant } from "@offload-ts/core/plugin";

interface Tools {
  compileFor(variant: Variant, target: string): Generated;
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

export function backendFor(target: string): Backend | undefined {
  return BACKENDS.find(({ targets }) => targets.test(target));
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
  if (launches.distinct) return "distinct, aligned arrays";
  return launches.length < Number.MAX_SAFE_INTEGER ? "any arrays" : "any launch";
}
