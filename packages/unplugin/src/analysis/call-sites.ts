/** Finds, by their names, the calls that may be of a function. The flow analysis then tells which of them are. */
import type { Module } from "./module.ts";
import type { Sources } from "./sources.ts";
import type { CallSite } from "./syntax.ts";

export interface Call {
  readonly module: Module;
  readonly site: CallSite;
}

/** Aliases of aliases soon take in every common word. */
const MAX_RENAMINGS = 3;

/** The names under which the project's files import what `file` exports as its default. */
function namesOfDefault(sources: Sources, file: string, seen = new Set<string>()): string[] {
  if (seen.has(file)) return [];
  seen.add(file);
  const leadsThere = (importer: string, specifier: string): boolean =>
    sources.resolve(importer, specifier).includes(file);
  return [...sources.own]
    .filter((importer) => sources.specifiersIn(importer).some((specifier) => leadsThere(importer, specifier)))
    .flatMap((importer) => {
      const { imports, exports } = sources.moduleAt(importer);
      const links = [...Array.from(imports, ([{ name }, link]) => [name, link] as const), ...exports];
      return links
        .filter(([, link]) => "specifier" in link && link.name === "default" && leadsThere(importer, link.specifier))
        .flatMap(([name]) => (name === "default" ? namesOfDefault(sources, importer, seen) : [name]));
    });
}

/** The calls, in `files`, of anything that has one of the names or an alias of one. */
export function callsNamed(sources: Sources, files: readonly string[], first: readonly string[]): Call[] {
  const names = new Map(first.map((name) => [name, 0]));
  const calls: Call[] = [];
  for (const [name, renamings] of names) {
    for (const file of files) {
      if (!sources.textOf(file).includes(name)) continue;
      const module = sources.moduleAt(file);
      for (const site of module.calls.get(name) ?? []) calls.push({ module, site });
      if (renamings === MAX_RENAMINGS) continue;
      const exported = module.exports.get("default");
      const isDefault = exported && "type" in exported && exported.type === "Identifier" && exported.name === name;
      const aliases = [...(module.aliases.get(name) ?? []), ...(isDefault ? namesOfDefault(sources, file) : [])];
      for (const alias of aliases) if (alias !== "default" && !names.has(alias)) names.set(alias, renamings + 1);
    }
  }
  return calls;
}

/** The calls, in the project's own files, of a function that `module` defines under `name`. */
export function callsOf(sources: Sources, module: Module, name: string): Call[] {
  const names = name === "default" ? namesOfDefault(sources, module.file) : [name];
  return callsNamed(sources, [...sources.own], names);
}
