import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import { minify } from "terser";
import * as vite from "vite";
import { afterAll, expect, test } from "vitest";
import { LANGUAGE_TOPICS } from "../src/cases/language/index.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
const main = join(root, "test/matrix/main.ts");

// Inside the package, so that built files find its dependencies.
const scratch = mkdtempSync(join(root, ".matrix-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function run(program, args, env = {}) {
  const options = { cwd: root, env: { ...process.env, ...env } };
  return (await promisify(execFile)(program, args, options)).stdout;
}

const tool = (name, args, env) => run(join(root, "../../node_modules/.bin", name), args, env);

function runText(folder, code) {
  writeFileSync(join(folder, "main.mjs"), code);
  return run(process.execPath, [join(folder, "main.mjs")]);
}

/** The bundle holds the compiler too, whose `Math` library is read from its own text as kernels are. */
async function bundle(options) {
  const common = { entryPoints: [main], bundle: true, write: false, format: "esm", conditions: ["@offload-ts/source"] };
  return (await esbuild.build({ ...common, ...options })).outputFiles[0].text;
}

const tsc = (module, target) => async (folder) => {
  const compilerOptions = {
    module,
    target,
    noCheck: true,
    rewriteRelativeImportExtensions: true,
    rootDir: root,
    outDir: folder,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: [main] }));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: module === "commonjs" ? module : "module" }));
  await tool("tsc", ["--project", folder]);
  return run(process.execPath, [join(folder, "test/matrix/main.js")]);
};

const coverage = (provider) => async (folder) => {
  const [lines, reports] = [join(folder, "lines.json"), join(folder, "coverage")];
  const flags = [`--coverage.provider=${provider}`, `--coverage.reportsDirectory=${reports}`];
  await tool("vitest", ["run", "--config=test/matrix/coverage.config.ts", ...flags], { LINES_FILE: lines });
  expect(
    JSON.parse(readFileSync(join(reports, "coverage-summary.json"), "utf8")).total.branches.covered,
  ).toBeGreaterThan(50);
  return readFileSync(lines, "utf8");
};

async function viteBuild(folder) {
  const { output } = await vite.build({
    root,
    configFile: false,
    logLevel: "error",
    resolve: { conditions: ["@offload-ts/source", ...vite.defaultClientConditions] },
    build: { outDir: folder, emptyOutDir: false, modulePreload: false, rolldownOptions: { input: main } },
  });
  return run(process.execPath, [join(folder, output[0].fileName)]);
}

const BUILDS = {
  "tsc, as ES modules": tsc("es2022", "es2022"),
  "tsc, as CommonJS for ES2015": tsc("commonjs", "es2015"),
  tsx: () => tool("tsx", [main]),
  "vitest with v8 coverage": coverage("v8"),
  "vitest with istanbul coverage": coverage("istanbul"),
  "esbuild --minify": async (folder) => runText(folder, await bundle({ minify: true })),
  "esbuild --minify --keep-names": async (folder) => runText(folder, await bundle({ minify: true, keepNames: true })),
  terser: async (folder) =>
    runText(folder, (await minify(await bundle(), { module: true, compress: { passes: 2 } })).code),
  "a vite production build": viteBuild,
};

test.each(Object.keys(BUILDS))("the language's cases pass after %s", async (name) => {
  const lines = JSON.parse(await BUILDS[name](mkdtempSync(join(scratch, "build-"))));
  const isBeyondEngine = (line) => !("Float16Array" in globalThis) && line.endsWith("needs Float16Array");
  expect(lines.filter((line) => line !== "passed" && !isBeyondEngine(line))).toEqual([]);
  expect(lines).toHaveLength(LANGUAGE_TOPICS.flatMap((topic) => topic.cases).length);
});
