/** What the plugin does in every build tool that unplugin adapts it to. */
import { realpathSync } from "node:fs";
import { isAbsolute, normalize, resolve } from "node:path";
import type { UnpluginOptions } from "unplugin";
import type { Resolution } from "./analysis/resolver.ts";
import { Project } from "./project.ts";

export interface Options {
  /** The folder that is searched for kernels, and that messages name files from. By default the build tool's root. */
  readonly root?: string;
}

export const NAME = "offload-ts";

/** A source file, with any query. */
const SOURCE_ID = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)(?:\?|$)/;

export function projectFor(
  options: Options | undefined,
  toolRoot: string | undefined,
  resolution?: Resolution,
): Project {
  const { root = ".", ...others } = options ?? {};
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) throw new TypeError(`The offload-ts plugin has no option "${unknown}", only "root".`);
  return new Project({ ...resolution, root: realpathSync(resolve(toolRoot ?? ".", root)) });
}

/** Takes the plain ones of a build tool's aliases, given as a record or as a list. */
export function aliasesIn(alias: object | undefined): Record<string, string[]> {
  const pairs: [unknown, unknown][] = Array.isArray(alias)
    ? alias.map((each) => [each.find ?? each.name, each.replacement ?? each.alias])
    : Object.entries(alias ?? {});
  const plain = pairs
    .map(([name, targets]) => [name, [targets].flat().filter((each) => typeof each === "string")] as const)
    .filter(([name, targets]) => typeof name === "string" && targets.length > 0);
  return Object.fromEntries(plain);
}

/** Undefined for a virtual module. */
export function fileOf(id: string): string | undefined {
  const [path] = id.split("?", 1);
  return isAbsolute(path!) ? normalize(path!) : undefined;
}

/** `project` is asked for late, since most tools give their settings after they have made their plugins. */
export function pluginFor(project: () => Project, onTransform?: () => void): UnpluginOptions {
  return {
    name: NAME,
    enforce: "pre",
    transform: {
      // For Rollup and Vite, where other plugins are enforced to be early too. unplugin's types lack it.
      ...{ order: "pre" },
      filter: { id: SOURCE_ID },
      handler(code, id) {
        const file = fileOf(id);
        // With a query it may be a part of the file, or its text as a string.
        if (file === undefined || (id.includes("?") && !project().isWhole(file, code))) return undefined;
        const output = project().transform(file, code);
        onTransform?.();
        return output;
      },
    },
  };
}

/** For the cache of Rollup's watch mode, which Vite's builds have too. Null leaves the choice to other plugins. */
export function mustTransformAgain(project: Project, id: string): true | null {
  return project.isStale(fileOf(id) ?? id) || null;
}

/** So that `require` gives the function itself, as `import` does, and code that reads `default` of that finds it too. */
export function forRequire<F extends object>(fn: F): F {
  return Object.assign(fn, { default: fn });
}
