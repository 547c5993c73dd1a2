// Checks that source files import only from lower layers, and only packages that their own package declares.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { manifestIn, packages, published, root } from "./workspace.mjs";

/** From the bottom up. A package may import from the layers before its own. */
const LAYERS = [
  ["packages/core"],
  ["packages/compiler"],
  ["packages/codegen"],
  ["packages/sim"],
  ["packages/backend-cpu", "packages/backend-webgpu", "packages/backend-nvptx", "packages/backend-gcn"],
  ["packages/backend-nvptx-sim", "packages/backend-gcn-sim"],
  ["packages/conformance", "packages/mpi"],
  ["packages/offload-ts"],
  ["apps/cli", "apps/bench", "apps/examples", "apps/playground"],
];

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
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const { dependencies, peerDependencies, optionalDependencies } = manifests.get(folder);
  if (!(name in { ...dependencies, ...peerDependencies, ...optionalDependencies }))
    return "is not among the package's dependencies";
  const target = folderNamed.get(name);
  return target && layerOf(target) >= layerOf(folder) ? "is not in a lower layer" : undefined;
}

const problems = folders.flatMap((folder) => {
  if (layerOf(folder) < 0) return [`${folder} has no layer: add it to scripts/check-imports.mjs`];
  const source = join(root, folder, "src");
  const files = readdirSync(source, { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
  return files.flatMap((name) => {
    const file = join(source, name);
    return importsOf(readFileSync(file, "utf8")).flatMap((specifier) => {
      const problem = problemWith(folder, file, specifier);
      return problem ? [`${relative(root, file)}: "${specifier}" ${problem}`] : [];
    });
  });
});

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
