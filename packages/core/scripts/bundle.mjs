// Builds dist's JavaScript. Node loads modules one by one, and zod's hundred files alone take as long as starting Node,
// so core and the few parts of zod that it uses become one file. Names and layout stay readable in stack traces.
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/index.ts", "src/plugin.ts", "src/tools.ts", "src/disk-cache.ts"],
  outdir: "dist",
  chunkNames: "shared-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  platform: "neutral",
  external: ["node:*"],
  metafile: true,
});

for (const name of readdirSync("dist")) {
  if (name.startsWith("shared-") && !(`dist/${name}` in metafile.outputs)) rmSync(`dist/${name}`);
}

const zodLicence = readFileSync("node_modules/zod/LICENSE", "utf8");
for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  if (Object.keys(inputs).some((input) => input.includes("node_modules/zod/"))) {
    appendFileSync(file, `/*! This file includes parts of zod.\n\n${zodLicence}*/\n`);
  }
}
