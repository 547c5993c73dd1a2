/** The plugin as Node's module hooks. With `module.register`, this module is loaded again on a thread of its own. */
import type { LoadFnOutput, LoadHook } from "node:module";
import { fileURLToPath } from "node:url";
import remapping, { type SourceMapInput } from "@jridgewell/remapping";
import { encodedMap } from "@jridgewell/trace-mapping";
import { SOURCE_MAP_COMMENT } from "./analysis/module.ts";
import { Project, type ProjectOptions } from "./project.ts";
import { inputMapOf } from "./transform/origin.ts";

let project: Project;

export function initialize(options: ProjectOptions): void {
  project = new Project(options);
}

/** Code with its tags, and a source map that leads through any that it had. */
export function withTags(file: string, code: string): string {
  const output = project.transform(file, code);
  if (!output) return code;
  const input = inputMapOf(file, code);
  const earlier = input && { ...encodedMap(input), sourceRoot: undefined, sources: input.resolvedSources };
  const map = earlier ? remapping([output.map, earlier] as SourceMapInput[], () => null) : output.map;
  const link = `data:application/json;base64,${Buffer.from(map.toString()).toString("base64")}`;
  return `${output.code.replace(SOURCE_MAP_COMMENT, "")}\n//# sourceMappingURL=${link}\n`;
}

/** CommonJS is left to `Module.prototype._compile`, which sees it after every other loader. */
export function loadedWithTags(url: string, loaded: LoadFnOutput): LoadFnOutput {
  const { format, source } = loaded;
  if (!url.startsWith("file:") || !format?.startsWith("module") || !source) return loaded;
  const code = typeof source === "string" ? source : new TextDecoder().decode(source as Uint8Array);
  const tagged = withTags(fileURLToPath(url), code);
  return tagged === code ? loaded : { ...loaded, source: tagged };
}

export const load: LoadHook = async (url, context, next) => loadedWithTags(url, await next(url, context));
