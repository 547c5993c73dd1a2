// Builds the JavaScript in dist of the package in the current folder. Node loads modules one by one, and a hundred files
// take as long as starting Node, so each entry point becomes a few. Names and layout stay readable in stack traces.
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { relative, resolve } from "node:path";
import { build } from "esbuild";

/** Libraries of many files, of which little is used. That part is copied in, with its licence. */
const INCLUDED = ["zod", "@msgpack/msgpack"];

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const { exports, imports, dependencies, optionalDependencies, devDependencies } = manifest;

function sourcesIn(target) {
  if (typeof target !== "string") return Object.values(target ?? {}).flatMap(sourcesIn);
  return target.startsWith("./src/") ? [target] : [];
}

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
const { metafile } = await build({
  entryPoints: sourcesIn([exports, imports]),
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
  metafile: true,
});

for (const name of readdirSync("dist", { recursive: true })) {
  const path = resolve("dist", name);
  if (name.endsWith(".js") && !(relative(".", path).replaceAll("\\", "/") in metafile.outputs)) rmSync(path);
}

for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  for (const name of INCLUDED) {
    if (!Object.keys(inputs).some((input) => input.includes(`node_modules/${name}/`))) continue;
    const licence = readFileSync(`node_modules/${name}/LICENSE`, "utf8");
    appendFileSync(file, `/*! This file includes parts of ${name}.\n\n${licence}*/\n`);
  }
}
