/** Each backend's part in `compile` and `inspect`. It is imported only when a command needs it. */

import type { Generate, ImageSummary, Tools } from "@offload-ts/backend-kit";
import type { Variant } from "@offload-ts/core/internal";
import type { Image, Plugin } from "@offload-ts/core/plugin";
import { importPlugin, unwrap } from "@offload-ts/core/tools";
import { OffloadError } from "offload-ts";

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

/** The short names of those backends and of their simulators. */
const SHORT_NAME = /^((nvptx|gcn)(-sim)?|webgpu|cpu)$/;

export const TARGETS = "sm_70 or later, an AMD processor such as gfx90a, wgsl or wasm";

interface NamedPlugin {
  readonly specifier: string;
  readonly formats?: readonly string[];
  readonly tools?: Tools;
  /** Why it has no tools. */
  readonly problem?: string;
}

/** The plugins that `OFFLOAD_PLUGINS` names by module specifier. */
function namedPlugins(): Promise<NamedPlugin[]> {
  const names = (process.env.OFFLOAD_PLUGINS ?? "").split(",").flatMap((name) => name.trim() || []);
  return Promise.all(names.filter((name) => !SHORT_NAME.test(name)).map(importTools));
}

async function importTools(specifier: string): Promise<NamedPlugin> {
  try {
    const { manifest, tools } = unwrap(await importPlugin(specifier)) as Partial<Plugin & { tools: Tools }>;
    if (typeof tools?.generatorFor !== "function") return { specifier, problem: "exports no tools.generatorFor" };
    return { specifier, formats: manifest?.imageFormats ?? [], tools };
  } catch (error) {
    return { specifier, problem: `could not be imported (${(error as Error).message})` };
  }
}

async function generatorFor(target: string): Promise<Generate> {
  const backend = BACKENDS.find(({ targets }) => targets.test(target));
  const plugins = backend ? [{ specifier: target, tools: await backend.tools() }] : await namedPlugins();
  for (const { tools } of plugins) {
    const generate = tools?.generatorFor(target);
    if (generate !== undefined) return generate;
  }
  const notes = plugins.map(
    ({ specifier, tools, problem }: NamedPlugin) =>
      ` The plugin ${specifier} ${problem ?? `has ${tools?.targets ?? "other targets"}`}.`,
  );
  throw new OffloadError("ARGUMENT", `A target is ${TARGETS}, but is "${target}".${notes.join("")}`);
}

export async function generatorsFor(wanted: readonly string[]): Promise<Map<string, Generate>> {
  const generators = new Map<string, Generate>();
  for (const target of wanted) generators.set(target, await generatorFor(target));
  return generators;
}

/** Undefined for WebAssembly, which declares nothing of its kernel, and for a format whose plugin is not named. */
export async function summarise(image: Image): Promise<ImageSummary | undefined> {
  const owns = ({ formats }: Pick<NamedPlugin, "formats">): boolean | undefined => formats?.includes(image.format);
  const tools = (await BACKENDS.find(owns)?.tools()) ?? (await namedPlugins()).find(owns)?.tools;
  return tools?.summarise?.(image);
}

export function labelOf({ format, target }: Pick<Image, "format" | "target">): string {
  return target === undefined ? format : `${format} for ${target}`;
}

/** What tells a variant from the others. */
export function labelOfVariant({ launches }: Pick<Variant, "launches">): string {
  return `${labelOfFamily(launches)}${launches.equalities?.length ? ", row by row" : ""}`;
}

function labelOfFamily(launches: Variant["launches"]): string {
  if (launches.scalar !== undefined) return "small sizes";
  if (launches.distinct) return "distinct, aligned arrays";
  return launches.length < Number.MAX_SAFE_INTEGER ? "any arrays" : "any launch";
}
