/** A definition's outer names as its tag lists them: what `uses` would hold, had someone written it. */
import type { Import, Module } from "../analysis/module.ts";
import { type OuterName, outerNamesOf } from "../analysis/outer-names.ts";
import type { Sources } from "../analysis/sources.ts";
import { callOf, type Definition, type Node } from "../analysis/syntax.ts";

export interface Listing {
  /** As the tag's text spells them. The last `globals` of them may not exist. */
  readonly names: readonly string[];
  readonly globals: number;
  /** The expression for each. */
  readonly values: readonly string[];
  /** Places that the compiler has no name for, each with a name of the same length to take its place. */
  readonly renames: readonly (readonly [Node, string])[];
}

/** What esbuild adds to code that it compiles. The compiler knows them, where they are not listed. */
const KNOWN_HELPERS = ["__name", "__pow"];

/** Left to the compiler, which has some of them and says what to write in place of the others. */
function isStandard(name: string): boolean {
  return name in globalThis || /^(?:window|document|self|navigator|require)$/.test(name);
}

/** Whether `members` lead from an import to a module's namespace. */
function isNamespace(sources: Sources, importer: Module, link: Import, members: readonly string[], depth = 0): boolean {
  const [name, ...rest] = link.name === undefined ? members : [link.name, ...members];
  if (name === undefined) return true;
  // Modules may re-export each other in a circle.
  if (depth > 8) return false;
  return sources.resolve(importer.file, link.specifier).some((file) => {
    const module = sources.moduleAt(file);
    const exported = module.exports.get(name);
    if (!exported)
      return module.stars.some((specifier) => isNamespace(sources, module, { specifier, name }, rest, depth + 1));
    const next = "type" in exported ? module.imports.get(module.variableOf(exported)!) : exported;
    return next !== undefined && isNamespace(sources, module, next, rest, depth + 1);
  });
}

interface Entry {
  readonly path: readonly string[];
  readonly value: string;
  readonly isGlobal: boolean;
  readonly rename?: readonly [Node, string];
}

/**
 * Members are listed, and not their object, so that a bundler can still drop a namespace's other exports, and so that
 * the object may be of any kind, such as a Vue ref. A method stays with its object, which is its `this`.
 */
function entryOf(sources: Sources, module: Module, { root, members: all, node }: OuterName): Entry | undefined {
  if (root.type === "Identifier" && KNOWN_HELPERS.includes(root.name)) return undefined;
  const variable = module.variableOf(root);
  const link = variable && module.imports.get(variable);
  const isStatic = (members: readonly string[]): boolean =>
    link ? isNamespace(sources, module, link, members) : variable?.defs[0]?.type === "TSEnumName";
  const isMethod = callOf(node) && !isStatic(all.slice(0, -1)) && !all.at(-1)?.startsWith("#");
  const members = isMethod ? all.slice(0, -1) : all;

  // Build tools replace these by constants, and know them only in their plain spelling.
  if (root.type === "MetaProperty") {
    const value = ["import.meta", ...members].join(".");
    return { path: ["import_meta", ...members], value, isGlobal: false, rename: [root, "import_meta"] };
  }
  const name = root.type === "Identifier" ? root.name : "this";
  const isGlobal = name !== "this" && !variable && !(module.isCommonJs && /^(?:exports|module)$/.test(name));
  if (isGlobal && name === "process" && members[0] === "env" && members.length === 2)
    return { path: [name, ...members], value: [name, ...members].join("."), isGlobal: false };
  if (isGlobal && isStandard(name)) return undefined;
  if (isGlobal) return { path: [name], value: `typeof ${name} === "undefined" ? void 0 : ${name}`, isGlobal };

  // The list is evaluated even where the kernel would not get that far, so it must not throw.
  const isSure = (at: number): boolean =>
    (at === 0 && /^(?:this|exports)$/.test(name)) || isStatic(members.slice(0, at));
  const value = name + members.map((each, at) => `${isSure(at) ? "." : "?."}${each}`).join("");
  if (!members[0]?.startsWith("#")) return { path: [name, ...members], value, isGlobal };
  const renamed = `this_$${members[0].slice(1)}`;
  return { path: [renamed, ...members.slice(1)], value, isGlobal, rename: [root.parent!, renamed] };
}

export function listingOf(sources: Sources, module: Module, definition: Definition): Listing {
  const entries = outerNamesOf(module, definition).flatMap((each) => entryOf(sources, module, each) ?? []);
  const byName = new Map(entries.map((entry) => [entry.path.join("."), entry]));
  const isCovered = ({ path }: Entry): boolean => path.some((_, at) => byName.has(path.slice(0, at).join(".")));
  const listed = [...byName.values()].filter((entry) => !isCovered(entry));
  listed.sort((a, b) => Number(a.isGlobal) - Number(b.isGlobal));
  return {
    names: listed.map(({ path }) => path.join(".")),
    globals: listed.filter(({ isGlobal }) => isGlobal).length,
    values: listed.map(({ value }) => value),
    renames: entries.flatMap(({ rename }) => (rename ? [rename] : [])),
  };
}
