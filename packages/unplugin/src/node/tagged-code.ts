/** Tags for code that Node loads by itself. */
import Module from "node:module";
import remapping, { type SourceMapInput } from "@jridgewell/remapping";
import { encodedMap } from "@jridgewell/trace-mapping";
import { SOURCE_MAP_COMMENT } from "../analysis/module.ts";
import type { Project } from "../project.ts";
import { inputMapOf } from "../transform/origin.ts";

/** Code with its tags, and a source map that leads through any that it had. */
export function withTags(project: Project, file: string, code: string): string {
  const output = project.transform(file, code);
  if (!output) return code;
  const input = inputMapOf(file, code);
  const earlier = input && { ...encodedMap(input), sourceRoot: undefined, sources: input.resolvedSources };
  const map = earlier ? remapping([output.map, earlier] as SourceMapInput[], () => null) : output.map;
  const link = `data:application/json;base64,${Buffer.from(map.toString()).toString("base64")}`;
  return `${output.code.replace(SOURCE_MAP_COMMENT, "")}\n//# sourceMappingURL=${link}\n`;
}

type Compile = (code: string, file: string, format?: string) => unknown;

/** Changes what `require` loads, after every other loader has. `projectOf` gives undefined for a file to leave alone. */
export function tagRequired(projectOf: (file: string, format: string | undefined) => Project | undefined): void {
  const prototype = Module.prototype as unknown as { _compile: Compile };
  const { _compile: compile } = prototype;
  prototype._compile = function (code, file, format) {
    const project = projectOf(file, format);
    return compile.call(this, project ? withTags(project, file, code) : code, file, format);
  };
}
