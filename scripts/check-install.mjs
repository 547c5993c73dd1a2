// Installs offload-ts as users would, outside the checkout, and runs it: from packed tarballs, with no optional package
// or compiler, as packages composed by hand, and from a git URL (which takes the last commit). Build first.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync, transformSync } from "esbuild";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { closure, pack, userEnvironment } from "./tarballs.mjs";
import { published, root } from "./workspace.mjs";

const work = mkdtempSync(join(tmpdir(), "offload install é "));
const env = { ...userEnvironment };
env.OFFLOAD_CACHE_DIR = join(work, "cache");

function run(cwd, [program, ...args], more = {}) {
  return execFileSync(program, args, { cwd, env: { ...env, ...more }, encoding: "utf8", stdio: "pipe" });
}

const example = /^```ts\n(.*?)^```/ms.exec(readFileSync(join(root, "README.md"), "utf8"))[1];

/** A new project, with the README's first example in it. */
function project(name, ...installs) {
  console.log(`Installing: ${name}`);
  const folder = join(work, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "example.ts"), example);
  writeFileSync(join(folder, "example.js"), transformSync(example, { loader: "ts" }).code);
  run(folder, ["npm", "install", "--no-audit", "--no-fund", ...installs]);
  return folder;
}

function checkExampleAndDemo(folder, device, more) {
  assert.match(run(folder, [process.execPath, "example.js"], more), new RegExp(`${device}.*1, 3, 5, 7`));
  assert.match(run(folder, [process.execPath, "node_modules/.bin/offload", "demo"], more), new RegExp(device));
}

/** A program's bundle, minified, and the files that it was made of. */
function bundleOf(folder, contents) {
  const options = { bundle: true, minify: true, format: "esm", write: false, metafile: true, external: ["node:*"] };
  const { outputFiles, metafile } = buildSync({ ...options, stdin: { contents, resolveDir: folder } });
  return { text: outputFiles[0].text, files: Object.keys(metafile.inputs) };
}

/** They need only core, the compiler and a backend, and cost nothing to a program that does not import them. */
function checkAlgorithms(tarballs, whole) {
  const alone = project(
    "algorithms",
    ...closure(tarballs, [
      "@offload-ts/algorithms",
      "@offload-ts/core",
      "@offload-ts/compiler",
      "@offload-ts/backend-cpu",
    ]),
  );
  const program = `
    import { compact, scan, sort } from "@offload-ts/algorithms";
    import cpu from "@offload-ts/backend-cpu";
    import { createRuntime } from "@offload-ts/core";
    const device = (await createRuntime({ plugins: [cpu] })).device();
    const keys = Float32Array.of(3, 1, 2);
    await sort(device, keys);
    await scan(device, keys, keys);
    console.log(keys.join(), await compact(device, keys, keys, (key) => key > 1));`;
  assert.equal(run(alone, [process.execPath, "--input-type=module", "--eval", program]), "1,3,6 2\n");

  const without = bundleOf(whole, 'export * from "offload-ts";');
  assert.deepEqual(
    without.files.filter((file) => file.includes("algorithms")),
    [],
  );
  // A message of the part of core that only they use.
  assert.doesNotMatch(without.text, /Copy it there first/);
  assert.match(bundleOf(whole, 'export { sort } from "offload-ts/algorithms";').text, /Copy it there first/);
}

async function packAndLint() {
  const tarballs = pack(work);
  for (const { manifest } of published) {
    const tarball = tarballs.get(manifest.name);
    const { messages, pkg } = await publint({
      pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer },
      level: "warning",
    });
    assert.deepEqual(
      // One declaration file serves both forms of a module, as TypeScript allows from 5.8 on.
      messages
        .filter(({ code }) => code !== "EXPORTS_TYPES_INVALID_FORMAT")
        .map((message) => formatMessage(message, pkg)),
      [],
      `publint on ${manifest.name}`,
    );
    const files = run(work, ["tar", "-tzf", tarball])
      .trim()
      .split("\n")
      .map((path) => path.split("/")[1]);
    assert.deepEqual(
      new Set(files),
      new Set([...manifest.files, "package.json", "README.md", "LICENSE"]),
      `the files of ${manifest.name}`,
    );
  }
  return tarballs;
}

try {
  const tarballs = await packAndLint();
  const everything = closure(tarballs, ["offload-ts", "@offload-ts/cli"]);
  const cpu = spawnSync("cc", ["--version"]).error ? "cpu:wasm" : "cpu:native";
  const onCpu = { OFFLOAD_POLICY: "disabled" };

  const whole = project("tarballs", ...everything);
  checkExampleAndDemo(whole, cpu, onCpu);
  const tsc = [
    join(root, "node_modules/.bin/tsc"),
    "--noEmit",
    "--strict",
    "--noUncheckedIndexedAccess",
    "--module",
    "nodenext",
    "example.ts",
  ];
  run(whole, tsc);
  writeFileSync(
    join(whole, "example.cjs"),
    `const { createRuntime, kernel } = require("offload-ts");\n(async () => {${readFileSync(join(whole, "example.js"), "utf8").replace(/^import .*/, "")}})();`,
  );
  assert.match(run(whole, ["npx", "-y", "-p", "node@22", "node", "example.cjs"]), /1, 3, 5, 7/);

  const bare = project(
    "no scripts, optional packages or compiler",
    "--ignore-scripts",
    "--omit=optional",
    ...everything,
  );
  mkdirSync(join(bare, "bin"));
  symlinkSync(process.execPath, join(bare, "bin/node"));
  const onlyNode = { PATH: join(bare, "bin") };
  checkExampleAndDemo(bare, "cpu:wasm", onlyNode);
  const reasons = run(bare, [process.execPath, "node_modules/.bin/offload", "devices"], onlyNode);
  for (const reason of [/nvptx: .*koffi/, /gcn: .*koffi/, /webgpu: .*npm install webgpu/, /cpu:native: .*C compiler/])
    assert.match(reasons, reason);

  const composed = project(
    "composed",
    ...closure(tarballs, ["@offload-ts/core", "@offload-ts/compiler", "@offload-ts/backend-cpu"]),
  );
  assert.deepEqual(readdirSync(join(composed, "node_modules/@offload-ts")), [
    "backend-cpu",
    "backend-kit",
    "codegen",
    "compiler",
    "core",
    "formats",
  ]);
  const imports =
    'import cpu from "@offload-ts/backend-cpu"; import { kernel } from "@offload-ts/compiler"; import { createRuntime } from "@offload-ts/core";';
  const own = readFileSync(join(composed, "example.js"), "utf8")
    .replace(/^import .*/, imports)
    .replace("createRuntime()", "createRuntime({ plugins: [cpu] })");
  assert.match(run(composed, [process.execPath, "--input-type=module", "--eval", own]), /1, 3, 5, 7/);

  checkAlgorithms(tarballs, whole);

  const fromGit = project("git", `offload-ts@git+${pathToFileURL(root).href.replace(/\/$/, "")}`);
  checkExampleAndDemo(fromGit, cpu, onCpu);
  run(fromGit, tsc);
  run(fromGit, [
    process.execPath,
    "--input-type=module",
    "--eval",
    'import "offload-ts/algorithms"; import "offload-ts/mpi"; import "offload-ts/webgpu";',
  ]);
  const simulated = [process.execPath, "node_modules/.bin/offload", "check", "--", process.execPath, "example.js"];
  assert.match(run(fromGit, simulated), /nvptx-sim.*1, 3, 5, 7/);
  console.log(`${published.length} packages pass publint, and all five installs run.`);
} catch (error) {
  console.error(error.stdout ?? "", error.message);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
