#!/usr/bin/env node
/**
 * Packs the workspace, with Node, for a Linux GPU host that has neither Node nor a network.
 *
 *   node scripts/pack-gpu-host.mjs [--out .gpu-host] [--with PACKAGE]... [NAME=FILE]...
 *
 * Copy the folder to the host, where `./run` lists what it can start. Each NAME=FILE adds a program, and `--with` adds
 * an installed optional package that is left out for its size, such as `webgpu`.
 *
 * The packages keep their files apart, as when they are installed, since they load plugins, workers and C by path.
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const LEFT_OUT = ["webgpu", "@offload-ts/unplugin"];

/** Those that do not exist are left out. */
const PROGRAMS = {
  offload: "apps/cli/src/main.ts",
  bench: "apps/bench/src/main.ts",
  example: "apps/examples/src/saxpy.ts",
  random: "packages/conformance/scripts/random.ts",
  "nvptx-checks": "packages/backend-nvptx/test/device/main.ts",
};

const { values: options, positionals } = parseArgs({
  options: {
    out: { type: "string", default: path.join(ROOT, ".gpu-host") },
    with: { type: "string", multiple: true, default: [] },
  },
  allowPositionals: true,
});

function readPackage(folder) {
  return JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
}

function workspacePackages() {
  return ["packages", "apps"]
    .flatMap((group) => fs.readdirSync(path.join(ROOT, group)).map((name) => path.join(ROOT, group, name)))
    .filter((folder) => ["package.json", "src"].every((name) => fs.existsSync(path.join(folder, name))))
    .map((folder) => ({ folder, manifest: readPackage(folder) }))
    .filter(({ manifest }) => !LEFT_OUT.includes(manifest.name));
}

function extraProgram(argument) {
  const [, name, file] = /^([\w-]+)=(.+)$/.exec(argument) ?? [];
  if (name === undefined) throw new Error(`"${argument}" is not NAME=FILE, with a name of letters, digits and dashes`);
  if (!fs.existsSync(file)) throw new Error(`The program "${name}" has no file at ${file}`);
  return [name, path.resolve(file)];
}

/** Leaves every import in place, pointing at the compiled file. */
const keepImports = {
  name: "keep-imports",
  setup(builder) {
    builder.onResolve({ filter: /./ }, ({ kind, path: specifier }) =>
      kind === "entry-point" ? undefined : { path: specifier.replace(/^(\..*)\.ts$/, "$1.js"), external: true },
    );
  },
};

const ESBUILD = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: `node${process.versions.node}`,
  logLevel: "error",
};

async function addWorkspacePackage({ folder, manifest }, modules) {
  const target = path.join(modules, manifest.name);
  const source = path.join(folder, "src");
  const files = fs.readdirSync(source, { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  await build({
    ...ESBUILD,
    entryPoints: files.map((file) => path.join(source, file)),
    outbase: source,
    outdir: path.join(target, "dist"),
    plugins: [keepImports],
  });
  // The benchmark's peers travel where they are installed, and share the one copy of each large package.
  const filter = (file) => !LEFT_OUT.some((name) => file.endsWith(path.join("node_modules", name)));
  for (const name of ["package.json", ...(manifest.files ?? [])]) {
    const from = path.join(folder, name);
    if (!["dist", "src"].includes(name) && fs.existsSync(from))
      fs.cpSync(from, path.join(target, name), { recursive: true, filter });
  }
}

/** Copies what a package depends on, as far as it is installed for this platform. */
function addDependencies(folder, modules) {
  const { dependencies, optionalDependencies, peerDependenciesMeta } = readPackage(folder);
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependenciesMeta })) {
    const target = path.join(modules, name);
    if (fs.existsSync(target) || (LEFT_OUT.includes(name) && !options.with.includes(name))) continue;
    const installed = findInstalled(folder, name);
    if (installed === undefined) continue;
    const filter = (file) => !/\.(?:d\.[cm]?ts|map)$/.test(file) && !forAnotherPlatform(path.basename(file));
    fs.cpSync(installed, target, { recursive: true, dereference: true, filter });
    addDependencies(installed, modules);
  }
}

function forAnotherPlatform(name) {
  return /^(?:darwin|win32|linux)-/.test(name) && !name.startsWith(`linux-${process.arch}`);
}

function findInstalled(folder, name) {
  const candidate = path.join(folder, "node_modules", name);
  if (fs.existsSync(candidate)) return fs.realpathSync(candidate);
  return folder === path.dirname(folder) ? undefined : findInstalled(path.dirname(folder), name);
}

/** The path, within the tree, of a program's script. One from outside any package's `src` is bundled. */
async function addProgram(name, file, packages, tree) {
  const owner = packages.find(({ folder }) => file.startsWith(path.join(folder, "src", path.sep)));
  if (owner !== undefined) {
    const inside = path.relative(path.join(owner.folder, "src"), file).replace(/\.ts$/, ".js");
    return path.join("node_modules", owner.manifest.name, "dist", inside);
  }
  const external = [...packages.map(({ manifest }) => manifest.name), "koffi", ...LEFT_OUT];
  const conditions = ["@offload-ts/source"];
  await build({ ...ESBUILD, entryPoints: [file], outfile: path.join(tree, `${name}.mjs`), external, conditions });
  return `${name}.mjs`;
}

/** Compressing Node takes most of the time, so it is done once for each version. */
function addNode(out) {
  const name = `node-${process.version}.xz`;
  for (const old of fs.readdirSync(out)) if (/^node-v.*\.xz$/.test(old) && old !== name) fs.rmSync(path.join(out, old));
  if (!fs.existsSync(path.join(out, name))) {
    const packed = execFileSync("xz", ["-3", "--stdout", fs.realpathSync(process.execPath)], { maxBuffer: 2 ** 28 });
    fs.writeFileSync(path.join(out, name), packed);
  }
  return name;
}

function launcher(node, stamp, scripts) {
  const cases = Object.entries(scripts).map(([name, script]) => `  ${name}) exec node "$tree/${script}" "$@" ;;`);
  return `#!/bin/sh
set -e
here=$(cd "$(dirname "$0")" && pwd)
tree=$here/unpacked-${stamp}
if [ ! -d "$tree" ]; then
  partial=$(mktemp -d "$here/unpacked-XXXXXX")
  mkdir "$partial/bin"
  xz --decompress --stdout "$here/${node}" > "$partial/bin/node"
  chmod +x "$partial/bin/node"
  tar -xJf "$here/tree.tar.xz" -C "$partial"
  mv -T "$partial" "$tree" || rm -r "$partial"
fi
export PATH="$tree/bin:$PATH"
program=\${1:-}
[ $# -eq 0 ] || shift
case $program in
${cases.join("\n")}
  node) exec node "$@" ;;
  *) echo "Usage: run ${[...Object.keys(scripts), "node"].join("|")} [ARGUMENTS]" >&2; exit 2 ;;
esac
`;
}

const programs = [
  ...Object.entries(PROGRAMS)
    .map(([name, file]) => [name, path.join(ROOT, file)])
    .filter(([, file]) => fs.existsSync(file)),
  ...positionals.map(extraProgram),
];
const out = path.resolve(options.out);
const tree = fs.mkdtempSync(path.join(tmpdir(), "offload-pack-"));
try {
  const packages = workspacePackages();
  const modules = path.join(tree, "node_modules");
  for (const workspacePackage of packages) await addWorkspacePackage(workspacePackage, modules);
  for (const { folder } of packages) addDependencies(folder, modules);
  const scripts = {};
  for (const [name, file] of programs) scripts[name] = await addProgram(name, file, packages, tree);

  fs.mkdirSync(out, { recursive: true });
  for (const old of fs.readdirSync(out)) {
    if (/^unpacked-\w+$/.test(old)) fs.rmSync(path.join(out, old), { recursive: true });
  }
  const archive = path.join(out, "tree.tar.xz");
  execFileSync("tar", ["--use-compress-program=xz -1", "-cf", archive, "-C", tree, "."]);
  const node = addNode(out);
  const stamp = createHash("sha256").update(node).update(fs.readFileSync(archive)).digest("hex").slice(0, 12);
  fs.writeFileSync(path.join(out, "run"), launcher(node, stamp, scripts), { mode: 0o755 });

  const megabytes = (fs.statSync(archive).size + fs.statSync(path.join(out, node)).size) / 1e6;
  console.log(`Packed ${Object.keys(scripts).join(", ")} into ${out} (${megabytes.toFixed(1)} MB)`);
} finally {
  fs.rmSync(tree, { recursive: true });
}
