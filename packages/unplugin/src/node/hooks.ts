/** The plugin as Node's hooks for ES modules. With `module.register`, this is loaded again on a thread of its own. */
import type { LoadFnOutput, LoadHook } from "node:module";
import { fileURLToPath } from "node:url";
import { Project, type ProjectOptions } from "../project.ts";
import { withTags } from "./tagged-code.ts";

export function loadedWithTags(project: Project, url: string, loaded: LoadFnOutput): LoadFnOutput {
  const { format, source } = loaded;
  if (!url.startsWith("file:") || !format?.startsWith("module") || !source) return loaded;
  const code = typeof source === "string" ? source : new TextDecoder().decode(source as Uint8Array);
  const tagged = withTags(project, fileURLToPath(url), code);
  return tagged === code ? loaded : { ...loaded, source: tagged };
}

let threadProject: Project;

export function initialize(options: ProjectOptions): void {
  threadProject = new Project(options);
}

export const load: LoadHook = async (url, context, next) =>
  loadedWithTags(threadProject, url, await next(url, context));
