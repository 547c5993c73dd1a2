import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeStamp } from "./loader.ts";
import { aliasesIn, forRequire, type Options, projectFor } from "./plugin.ts";
import webpackPlugin from "./webpack.ts";

/** The parts of Next's configuration that the plugin adds to. */
interface Config {
  readonly transpilePackages?: readonly string[];
  readonly serverExternalPackages?: readonly string[];
  readonly turbopack?: { readonly rules?: object; readonly resolveAlias?: object };
  readonly webpack?: ((config: { plugins: unknown[] }, context: unknown) => unknown) | null;
}

const FILES = "*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}";

/** Each file costs a trip to a loader's process, and no kernel calls these. */
const FRAMEWORK = /node_modules\/(?:next|react|react-dom|offload-ts|@offload-ts\/[^/]+|@swc\/helpers)\//;

function extend(config: Config, options: Options | undefined): Config {
  const { transpilePackages = [], serverExternalPackages = [], turbopack, webpack } = config;
  const aliases = aliasesIn(turbopack?.resolveAlias);
  const project = projectFor(options, undefined, { aliases });
  const root = realpathSync(resolve(options?.root ?? "."));
  writeStamp(root, project);
  const loader = { loader: fileURLToPath(new URL("loader.js", import.meta.url)), options: { root, aliases } };
  const rule = { condition: { not: { path: FRAMEWORK } }, loaders: [loader] };
  const packages = project.packages().filter((name) => !serverExternalPackages.includes(name));
  return {
    ...config,
    transpilePackages: [...new Set([...transpilePackages, ...packages])],
    turbopack: { ...turbopack, rules: { [FILES]: rule, ...turbopack?.rules } },
    webpack(given, context) {
      given.plugins.push(webpackPlugin({ root }));
      return webpack ? webpack(given, context) : given;
    },
  };
}

/**
 * Adds the plugin to a Next.js configuration, for Turbopack and for webpack. A function that gives one will do too.
 *
 * @example
 * export default withOffload({ reactCompiler: true });
 */
function withOffload<C extends object>(config: C = {} as C, options?: Options): C {
  if (typeof config !== "function") return extend(config, options) as C;
  return (async (...args: unknown[]) =>
    extend(await (config as (...args: unknown[]) => Config)(...args), options)) as C;
}

forRequire(withOffload);

export { type Options, withOffload as default, withOffload as "module.exports" };
