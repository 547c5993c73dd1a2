// What a package is when it leaves the workspace. It loses the conditions for reading its source, and gains a CommonJS
// copy of each module for loaders that cannot `require` an ES module: Jest, and Node before 20.19. Bundlers and later
// Nodes take the ES modules even for `require`, so a program never holds two copies.
const { readdirSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

/** These run in a build or on the command line, and never in a test's sandbox. */
const ONLY_MODULES = ["@offload-ts/unplugin", "@offload-ts/cli"];

const asCommonJs = (path) => path.replace(/\.js$/, ".cjs");

function writeCommonJs(dist) {
  // pnpm reads this file before it has installed anything.
  const { transformSync } = require("esbuild");
  const names = readdirSync(dist, { recursive: true });
  for (const name of names.filter((each) => each.endsWith(".cjs"))) rmSync(join(dist, name));
  for (const name of names.filter((each) => each.endsWith(".js"))) {
    const { code } = transformSync(readFileSync(join(dist, name), "utf8"), {
      format: "cjs",
      platform: "node",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "__filename" },
    });
    writeFileSync(join(dist, asCommonJs(name)), code.replace(/(?<=\brequire\(")\.[^"]+/g, asCommonJs));
  }
}

function conditionsOf(target, hasCommonJs) {
  if (typeof target !== "object" || target === null) return target;
  const { "@offload-ts/source": _source, ...kept } = target;
  if (!hasCommonJs || typeof kept.default !== "string")
    return Object.fromEntries(Object.entries(kept).map(([key, inner]) => [key, conditionsOf(inner, hasCommonJs)]));
  const { default: file, ...first } = kept;
  return { ...first, "module-sync": file, module: file, require: asCommonJs(file), default: file };
}

/** Gives the manifest to publish, and writes the files that it names into the built package in `folder`. */
module.exports = function publishedForm({ scripts: _scripts, devDependencies: _devDependencies, ...manifest }, folder) {
  const hasCommonJs = !manifest.private && !ONLY_MODULES.includes(manifest.name);
  if (hasCommonJs) writeCommonJs(join(folder, "dist"));
  const [exports, imports] = [manifest.exports, manifest.imports].map((each) => conditionsOf(each, hasCommonJs));
  return { ...manifest, exports, imports };
};
