/** For `node --import`: tags modules as Node loads them. */
import Module from "node:module";
import { resolve } from "node:path";
import { loadedWithTags } from "./node/hooks.ts";
import { tagRequired } from "./node/tagged-code.ts";
import { Project, type ProjectOptions } from "./project.ts";

type Load = (url: string, context: unknown) => Module.LoadFnOutput;

/** From Node 22.15. */
const { registerHooks } = Module as {
  registerHooks?(hooks: { load(url: string, context: unknown, next: Load): Module.LoadFnOutput }): void;
};

function mainFiles(): string[] {
  try {
    return [Module.createRequire(import.meta.url).resolve(resolve(process.argv[1]!))];
  } catch {
    // There is no script, as with --eval. Files are then found as they are loaded.
    return [];
  }
}

const options: ProjectOptions = { root: process.cwd(), entries: mainFiles() };
const project = new Project(options);

if (registerHooks) registerHooks({ load: (url, context, next) => loadedWithTags(project, url, next(url, context)) });
else Module.register("./node/hooks.js", { parentURL: import.meta.url, data: options });

// Only the newer hooks see an ES module that is required.
tagRequired((_file, format) => (registerHooks && format?.startsWith("module") ? undefined : project));
