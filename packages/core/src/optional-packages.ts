/**
 * Loads packages that hold native code, such as koffi and Dawn. A bundler cannot take those in, and fails if it tries,
 * so none sees these imports. The package is looked for at run time: beside the caller, and then beside the program.
 */
import { callerFiles } from "./call-stack.ts";
import { importAtRunTime, importBuiltin, nodeProcess } from "./platform.ts";

/** The path of the package's entry. `owner` is the backend that depends on it, which a bundle may have dissolved. */
export async function resolveOptional(name: string, owner: string): Promise<string> {
  const callers = callerFiles().filter((file) => /^(?:file:|\/|[a-z]:\\)/i.test(file));
  const { createRequire } = await importBuiltin<typeof import("node:module")>("node:module");
  const bases = new Set([...callers, nodeProcess!.argv[1] ?? "", `${nodeProcess!.cwd()}/`]);
  // pnpm shows a package only to those that depend on it.
  for (const route of [[name], [owner, name], ["offload-ts", owner, name]]) {
    for (const base of bases) {
      try {
        return route.reduce((from, next) => createRequire(from).resolve(next), base);
      } catch {
        // It is not there.
      }
    }
  }
  throw Object.assign(new Error(`Cannot find package '${name}'`), { code: "ERR_MODULE_NOT_FOUND" });
}

/** For a CommonJS package, at the path that `resolveOptional` gave. */
export async function requireOptional<Module>(path: string): Promise<Module> {
  return (await importBuiltin<typeof import("node:module")>("node:module")).createRequire(path)(path);
}

/** For an ES module, at the path that `resolveOptional` gave. */
export async function importOptional<Module>(path: string): Promise<Module> {
  return importAtRunTime((await importBuiltin<typeof import("node:url")>("node:url")).pathToFileURL(path).href);
}
