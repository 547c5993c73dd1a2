/** For `node --import`: tags modules as Node loads them. */
import Module from "node:module";
import { resolve } from "node:path";
import { initialize, loadedWithTags, withTags } from "./hooks.ts";
import type { ProjectOptions } from "./project.ts";

type Load = (url: string, context: unknown) => Module.LoadFnOutput;

/** What Node's types leave out, or what only later versions have. */
interface Loader {
  readonly prototype: { _compile(code: string, file: string, format?: string): unknown };
  registerHooks?(hooks: { load(url: string, context: unknown, next: Load): Module.LoadFnOutput }): void;
}

function mainFiles(): string[] {
  try {
    return [Module.createRequire(import.meta.url).resolve(resolve(process.argv[1]!))];
  } catch {
    // There is no script, as with --eval. Files are then found as they are loaded.
    return [];
  }
}

const options: ProjectOptions = { root: process.cwd(), entries: mainFiles() };
initialize(options);

const loader = Module as unknown as Loader;
if (loader.registerHooks)
  loader.registerHooks({ load: (url, context, next) => loadedWithTags(url, next(url, context)) });
else Module.register("./hooks.js", { parentURL: import.meta.url, data: options });

const { _compile: compile } = loader.prototype;
loader.prototype._compile = function (code, file, format) {
  const hasTags = loader.registerHooks !== undefined && format?.startsWith("module");
  return compile.call(this, hasTags ? code : withTags(file, code), file, format);
};
