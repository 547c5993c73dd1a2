// Builds the JavaScript in dist of the package in the current folder. Node loads modules one by one, and a hundred files
// take as long as starting Node, so each entry point becomes a few. Names and layout stay readable in stack traces.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const { exports, imports, dependencies, optionalDependencies, devDependencies } = manifest;

function sourcesIn(target) {
  if (typeof target !== "string") return Object.values(target ?? {}).flatMap(sourcesIn);
  return target.startsWith("./src/") ? [target] : [];
}

/**
 * Libraries of many files, of which little is used. That part is copied in, with its licence. The simulators share
 * zod's schemas with one another, so they keep the one copy.
 */
const INCLUDED = ["@msgpack/msgpack", ...(dependencies?.["@offload-ts/sim"] ? [] : ["zod"])];

/**
 * A package that has code in the kernel language depends on the build plugin, which tags that code with its text.
 * What a user's minifier or transpiler then does to the package cannot change it.
 */
function tagging() {
  if (!devDependencies?.["@offload-ts/unplugin"]) return [];
  const { Project } = createRequire(resolve("package.json"))("@offload-ts/unplugin/project");
  // The compiler imports `helper` from its own file.
  const project = new Project({ root: resolve("src"), offload: /\/uses\.ts$/, origins: false });
  const load = ({ path }) => {
    const output = project.transform(path, readFileSync(path, "utf8"));
    return output && { contents: `${output.code}\n//# sourceMappingURL=${output.map.toUrl()}`, loader: "ts" };
  };
  return [{ name: "tags", setup: (builder) => builder.onLoad({ filter: /\.ts$/ }, load) }];
}

const libraries = Object.keys({ ...dependencies, ...optionalDependencies });
const options = {
  outbase: "src",
  outdir: "dist",
  chunkNames: "shared-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  platform: "neutral",
  mainFields: ["module"],
  external: ["node:*", "#*", "@offload-ts/*", ...libraries.filter((name) => !INCLUDED.includes(name))],
  plugins: tagging(),
  inject: [fileURLToPath(new URL("text-codecs.mjs", import.meta.url))],
  sourcemap: true,
  metafile: true,
};

// A private import that is the same on every platform is there to be loaded late. It is built apart: in a chunk that it
// shared, its part of a library would reach every page.
const late = Object.values(imports ?? {}).flatMap((target) => target["@offload-ts/source"] ?? []);
const early = sourcesIn([exports, imports]).filter((source) => !late.includes(source));
const outputs = {};
for (const entryPoints of [early, ...late.map((source) => [source])])
  Object.assign(outputs, (await build({ ...options, entryPoints })).metafile.outputs);

for (const name of readdirSync("dist", { recursive: true })) {
  const path = resolve("dist", name);
  if (/\.js(\.map)?$/.test(name) && !(relative(".", path).replaceAll("\\", "/") in outputs)) rmSync(path);
}

for (const [file, { inputs }] of Object.entries(outputs)) {
  if (file.endsWith(".map")) {
    // The package ships its own sources.
    const map = JSON.parse(readFileSync(file, "utf8"));
    const sourcesContent = map.sources.map((source, at) =>
      /^(\.\.\/)+src\//.test(source) ? null : map.sourcesContent[at],
    );
    writeFileSync(file, JSON.stringify({ ...map, sourcesContent }));
  }
  for (const name of INCLUDED) {
    if (!Object.keys(inputs).some((input) => input.includes(`node_modules/${name}/`))) continue;
    const notice = `/*! This file includes parts of ${name}.\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}*/\n`;
    writeFileSync(
      file,
      readFileSync(file, "utf8").replace(/^(?=\/\/# sourceMappingURL=)/m, () => notice),
    );
  }
}
