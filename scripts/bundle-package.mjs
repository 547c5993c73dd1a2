// Builds the JavaScript in dist of the package in the current folder. Node loads modules one by one, and a hundred files
// take as long as starting Node, so each entry point becomes a few. Names and layout stay readable in stack traces.
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { relative, resolve } from "node:path";
import { build } from "esbuild";

/** Libraries of many files, of which little is used. That part is copied in, with its licence. */
const INCLUDED = ["zod", "@msgpack/msgpack"];

const { exports, imports, dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

function sourcesIn(target) {
  if (typeof target !== "string") return Object.values(target ?? {}).flatMap(sourcesIn);
  return target.startsWith("./src/") ? [target] : [];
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
