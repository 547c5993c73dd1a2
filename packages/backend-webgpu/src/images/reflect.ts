/** Reads from a WGSL module what a launch needs to know. The module has compiled, so it is well formed. */
import { type Definitions, type Layout, layoutOf, type Scalar, scalarsAt } from "./layout.ts";

export interface Resource {
  readonly name: string;
  readonly group: number | undefined;
  readonly binding: number | undefined;
  /** Undefined for a texture or a sampler. */
  readonly kind: GPUBufferBindingType | undefined;
  /** Without spaces. */
  readonly type: string;
  readonly layout: Layout;
  /** The numbers in it that the entry may read or write. Of an array, those of the first element stand for all. */
  readonly used: readonly Scalar[];
  /** The entry plainly stores to it. */
  readonly written: boolean;
}

/** A constant whose value is given when a pipeline is made. */
export interface Override {
  /** Its `@id`, or else its name. */
  readonly key: string;
  /** It is known to hold no fraction. */
  readonly isWhole: boolean;
}

export interface ComputeEntry {
  /** The module's, by name. */
  readonly overrides: ReadonlyMap<string, Override>;
  /** Those that it names, or that the functions that it calls do, in the order of their groups and bindings. */
  readonly resources: readonly Resource[];
  /** A number, or the key of an override constant; undefined for any other expression. */
  readonly threads: readonly (number | string | undefined)[];
}

const NAME = String.raw`[\p{XID_Start}_]\p{XID_Continue}*`;
const KEYWORD = /\b(fn|var|const|override|struct|alias)\b/;

const ASSIGNMENT = /^\s*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|(?:\+\+|--)\s*[;)}])/;
const WHOLE_TYPE = /^\s*(?::\s*(?:[iu]32|bool)\b|=\s*-?(?:\d+[iu]?|0x[\da-f]+[iu]?|true|false)\s*;)/i;
const ATOMIC_UPDATE = /\batomic(?!Load)[A-Z]\w*[\s(]*&[\s(]*$/;

/** Block comments nest. */
function withoutComments(text: string): string {
  const token = /\/\/|\/\*|\*\/|[\r\n]/g;
  let [depth, inLine, from, kept] = [0, false, 0, ""];
  for (let match = token.exec(text); match !== null; match = token.exec(text)) {
    const wasCode = depth === 0 && !inLine;
    if (inLine) inLine = !/[\r\n]/.test(match[0]);
    else if (match[0] === "/*") depth++;
    else if (match[0] === "*/" && depth > 0) depth--;
    else if (match[0] === "//" && depth === 0) inLine = true;
    else if (match[0] === "//") token.lastIndex--;
    if (wasCode && (depth > 0 || inLine)) kept += `${text.slice(from, match.index)} `;
    if (!wasCode) from = token.lastIndex;
  }
  return depth > 0 || inLine ? kept : kept + text.slice(from);
}

/** The module's declarations, each with its attributes. */
function declarationsOf(text: string): string[] {
  const found: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[{};]/g)) {
    depth += mark === "{" ? 1 : mark === "}" ? -1 : 0;
    if (depth > 0) continue;
    found.push(text.slice(start, index + 1));
    start = index + 1;
  }
  return found;
}

interface Declaration {
  readonly keyword: string;
  readonly attributes: string;
  /** What a `var` has between angle brackets. */
  readonly template: string;
  /** All that follows the name. */
  readonly rest: string;
}

function attribute({ attributes }: Declaration, name: string): string[] | undefined {
  const list = new RegExp(String.raw`@\s*${name}\s*\(([^@]*)\)`).exec(attributes)?.[1];
  return list?.split(",").flatMap((each) => each.trim() || []);
}

/** One mention of a variable. */
interface Use {
  /** The members and the indices that follow its name. */
  readonly path: readonly string[];
  readonly writes: boolean;
}

function useAt(code: string, start: number, name: string): Use {
  const step = new RegExp(String.raw`\s*(?:\.\s*(${NAME})|\[)`, "uy");
  const path: string[] = [];
  let end = start + name.length;
  for (step.lastIndex = end; ; step.lastIndex = end) {
    const match = step.exec(code);
    if (match === null) break;
    const inside = step.lastIndex;
    end = inside;
    for (let depth = match[1] ? 0 : 1; depth > 0; end++) depth += code[end] === "[" ? 1 : code[end] === "]" ? -1 : 0;
    path.push(match[1] ?? `[${code.slice(inside, end - 1).trim()}]`);
  }
  const before = code.slice(Math.max(0, start - 64), start);
  return { path, writes: ASSIGNMENT.test(code.slice(end, end + 256)) || ATOMIC_UPDATE.test(before) };
}

export function reflect(text: string): Map<string, ComputeEntry> {
  const declarations = new Map<string, Declaration>();
  const shape = new RegExp(String.raw`${KEYWORD.source}\s*(?:<([^>]*)>)?\s*(${NAME})`, "u");
  for (const declaration of declarationsOf(withoutComments(text))) {
    const match = shape.exec(declaration);
    if (match === null) continue;
    const [attributes, rest] = [declaration.slice(0, match.index), declaration.slice(match.index + match[0].length)];
    declarations.set(match[3]!, { keyword: match[1]!, template: match[2] ?? "", attributes, rest });
  }

  function numberOf(expression = ""): number | undefined {
    const named = declarations.get(expression);
    if (named?.keyword === "const") return numberOf(/=([^;]*)/.exec(named.rest)![1]!.trim());
    return /^(?:\d+|0x[\da-f]+)[iu]?$/i.test(expression) ? Number(expression.replace(/[iu]$/, "")) : undefined;
  }

  const overrides = new Map<string, Override>();
  for (const [name, declaration] of declarations) {
    if (declaration.keyword !== "override") continue;
    const key = String(numberOf(attribute(declaration, "id")?.[0]) ?? name);
    overrides.set(name, { key, isWhole: WHOLE_TYPE.test(declaration.rest) });
  }

  function sizeOf(expression: string): number | string | undefined {
    return overrides.get(expression)?.key ?? numberOf(expression);
  }

  const definitions: Definitions = {
    numberOf,
    aliasOf: (name) => (declarations.get(name)?.keyword === "alias" ? declarations.get(name)!.rest : undefined),
    membersOf: (name) => (declarations.get(name)?.keyword === "struct" ? declarations.get(name)!.rest : undefined),
  };

  function resourcesOf(entry: string): Resource[] {
    const reached = new Map<string, Use[]>([[entry, []]]);
    const members = new Set<string>();
    for (const name of reached.keys()) {
      const { keyword, rest } = declarations.get(name)!;
      if (keyword !== "fn") continue;
      const locals = rest.matchAll(new RegExp(String.raw`\b(?:let|var|const)\s+(${NAME})|[(,)]\s*(${NAME})\s*:`, "gu"));
      const hidden = new Set([...locals].map(([, variable, param]) => variable ?? param));
      for (const [, member] of rest.matchAll(new RegExp(String.raw`\.\s*(${NAME})`, "gu"))) members.add(member!);
      for (const { 0: used, index } of rest.matchAll(new RegExp(String.raw`(?<![.@\p{XID_Continue}])${NAME}`, "gu"))) {
        // A name that a local hides may still be used beside it; an entry's own bindings are bound either way.
        if (!declarations.has(used) || (hidden.has(used) && !isOnlyOneAt(used))) continue;
        if (!reached.has(used)) reached.set(used, []);
        if (!hidden.has(used) && bindingOf(used) !== undefined) reached.get(used)!.push(useAt(rest, index, used));
      }
    }
    return [...reached]
      .flatMap(([name, uses]) => (bindingOf(name) ? resourceOf(name, uses, members) : []))
      .sort((a, b) => (a.group ?? 0) - (b.group ?? 0) || (a.binding ?? 0) - (b.binding ?? 0));
  }

  function bindingOf(name: string): string[] | undefined {
    const declaration = declarations.get(name)!;
    return declaration.keyword === "var" ? attribute(declaration, "binding") : undefined;
  }

  function isOnlyOneAt(name: string): boolean {
    const placeOf = (each: string): string =>
      ["group", "binding"].map((which) => numberOf(attribute(declarations.get(each)!, which)?.[0])).join();
    const rivals = [...declarations.keys()].filter((other) => placeOf(other) === placeOf(name));
    return bindingOf(name) === undefined || rivals.length === 1;
  }

  function resourceOf(name: string, uses: readonly Use[], members: ReadonlySet<string>): Resource {
    const declaration = declarations.get(name)!;
    const { template, rest } = declaration;
    const storage = template.includes("read_write") ? "storage" : "read-only-storage";
    const type = rest.replace(/^\s*:|[\s;]/g, "");
    const layout = layoutOf(type, definitions);
    const paths = new Map(uses.map(({ path }) => [path.join(), path]));
    const used = [...paths.values()].flatMap((path) => scalarsAt(layout, path, members));
    return {
      name,
      group: numberOf(attribute(declaration, "group")?.[0]),
      binding: numberOf(bindingOf(name)![0]),
      kind: template.includes("uniform") ? "uniform" : template.includes("storage") ? storage : undefined,
      type,
      layout,
      // Where a local hides the name its uses are unknown, and only the first number is certain.
      used: uses.length > 0 ? used : scalarsAt(layout, [], members).slice(0, 1),
      written: uses.some(({ writes }) => writes),
    };
  }

  const entries = [...declarations].filter(([, { attributes }]) => /@\s*compute\b/.test(attributes));
  return new Map(
    entries.map(([name, declaration]) => {
      const sizes = attribute(declaration, "workgroup_size") ?? [];
      const threads = [0, 1, 2].map((axis) => sizeOf(sizes[axis] ?? "1"));
      return [name, { overrides, resources: resourcesOf(name), threads }];
    }),
  );
}
