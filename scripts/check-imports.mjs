// Checks that source files import only from lower layers, and only packages that their own package declares.
// Backends keep out of core's internals. Within core, its folders are layers too, and no files import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { manifestIn, packages, published, root } from "./workspace.mjs";

const BACKENDS = ["cpu", "webgpu", "nvptx", "gcn"].map((name) => `packages/backend-${name}`);

/** From the bottom up. A package may import from the layers before its own. */
const LAYERS = [
  ["packages/formats", "packages/unplugin"],
  ["packages/core"],
  ["packages/compiler"],
  ["packages/codegen"],
  ["packages/sim", "packages/backend-kit"],
  BACKENDS,
  ["packages/backend-nvptx-sim", "packages/backend-gcn-sim"],
  ["packages/conformance", "packages/mpi", "packages/algorithms"],
  ["packages/offload-ts"],
  ["apps/cli", "apps/bench", "apps/examples", "apps/playground"],
];

/** The folders of core/src, from the bottom up. Its own files, but for the entry points, are on the first layer. */
const CORE_LAYERS = [
  [".", "abi", "data", "program"],
  ["driver"],
  ["images", "bundle"],
  ["scheduler"],
  ["memory"],
  ["commands", "registry"],
  ["api"],
];
const CORE_ENTRIES = ["index.ts", "internal.ts", "plugin.ts", "tools.ts"];

const folders = packages.map(({ folder }) => folder);
const manifests = new Map(packages.map(({ folder, manifest }) => [folder, manifest]));
const folderNamed = new Map(folders.map((folder) => [manifests.get(folder).name, folder]));
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

/** Static, dynamic and type-only imports alike. The formatter keeps their spelling regular. */
function importsOf(text) {
  const found = text.matchAll(/^(?:import|export|\})(?: [^"\n]*?from)? "([^"]+)"|^[^*/\n]*\bimport\("([^"]+)"/gm);
  return [...found].map(([, plain, dynamic]) => plain ?? dynamic);
}

function problemWith(folder, file, specifier) {
  if (isBuiltin(specifier) || specifier.startsWith("#")) return undefined;
  if (specifier.startsWith(".")) {
    return relative(join(root, folder), resolve(dirname(file), specifier)).startsWith("..")
      ? "reaches out of its package"
      : undefined;
  }
  if (specifier === "@offload-ts/core/internal" && BACKENDS.includes(folder))
    return "is closed to backends: use the kit";
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const { dependencies, peerDependencies, optionalDependencies } = manifests.get(folder);
  if (!(name in { ...dependencies, ...peerDependencies, ...optionalDependencies }))
    return "is not among the package's dependencies";
  const target = folderNamed.get(name);
  return target && layerOf(target) >= layerOf(folder) ? "is not in a lower layer" : undefined;
}

function sourcesIn(folder) {
  return readdirSync(join(root, folder, "src"), { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
}

function coreLayerOf(name) {
  if (CORE_ENTRIES.includes(name)) return CORE_LAYERS.length;
  const [folder, ...rest] = name.split(sep);
  return CORE_LAYERS.findIndex((layer) => layer.includes(rest.length > 0 ? folder : "."));
}

/** A depth-first search, in which an import of a file that is still open closes a circle. Types count as imports. */
function coreProblems() {
  const found = [];
  const done = new Set();
  const visit = (name, path) => {
    if (path.includes(name))
      found.push(`imports in a circle: ${[...path.slice(path.indexOf(name)), name].join(" > ")}`);
    if (path.includes(name) || done.has(name)) return;
    if (coreLayerOf(name) < 0) found.push(`${name} has no layer: add its folder to scripts/check-imports.mjs`);
    for (const specifier of importsOf(readFileSync(join(root, "packages/core/src", name), "utf8"))) {
      if (!specifier.startsWith(".")) continue;
      const target = join(dirname(name), specifier);
      if (coreLayerOf(target) > coreLayerOf(name)) found.push(`${name} imports ${target}, from a higher layer`);
      visit(target, [...path, name]);
    }
    done.add(name);
  };
  for (const name of sourcesIn("packages/core")) visit(name, []);
  return found.map((problem) => `packages/core/src: ${problem}`);
}

const problems = folders.flatMap((folder) => {
  if (layerOf(folder) < 0) return [`${folder} has no layer: add it to scripts/check-imports.mjs`];
  return sourcesIn(folder).flatMap((name) => {
    const file = join(root, folder, "src", name);
    return importsOf(readFileSync(file, "utf8")).flatMap((specifier) => {
      const problem = problemWith(folder, file, specifier);
      return problem ? [`${relative(root, file)}: "${specifier}" ${problem}`] : [];
    });
  });
});

problems.push(...coreProblems());

// For older targets, a user's build turns `**` into `Math.pow`, which takes no BigInt. The suite's kernels test it.
for (const { folder } of published.filter(({ folder }) => folder !== "packages/conformance")) {
  for (const name of sourcesIn(folder)) {
    const code = readFileSync(join(root, folder, "src", name), "utf8").replace(/\/\/.*|\/\*[\s\S]*?\*\/|`.*?`/g, "");
    if (/\dn \*\* |\*\* (?:\d+n|BigInt\()/.test(code)) problems.push(`${folder}/src/${name} has \`**\` on BigInts`);
  }
}

// An install from a git URL gets only the root's dependencies.
const ofRoot = { ...manifestIn(".").dependencies, ...manifestIn(".").optionalDependencies };
for (const { manifest } of published) {
  for (const [name, range] of Object.entries({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
    if (!folderNamed.has(name) && ofRoot[name] !== range)
      problems.push(`package.json must depend on ${name}@${range}, as ${manifest.name} does`);
  }
}

for (const problem of problems) console.error(problem);
console.log(`Checked the imports of ${folders.length} packages: ${problems.length} problems.`);
process.exitCode = problems.length > 0 ? 1 : 0;
