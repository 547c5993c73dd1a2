/** Reads from a WGSL module what a launch needs to know. The module has compiled, so it is well formed. */

export interface Resource {
  readonly name: string;
  readonly group: number | undefined;
  readonly binding: number | undefined;
  /** Undefined for a texture or a sampler. */
  readonly kind: GPUBufferBindingType | undefined;
  /** Without spaces. */
  readonly type: string;
}

export interface ComputeEntry {
  /** Those that it names, or that the functions that it calls do. */
  readonly resources: readonly Resource[];
  /** A number, or the key of an override constant; undefined for any other expression. */
  readonly threads: readonly (number | string | undefined)[];
}

const NAME = String.raw`[\p{XID_Start}_]\p{XID_Continue}*`;
const KEYWORD = /\b(fn|var|const|override|struct|alias)\b/;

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

  function sizeOf(expression: string): number | string | undefined {
    const named = declarations.get(expression);
    if (named?.keyword !== "override") return numberOf(expression);
    return String(numberOf(attribute(named, "id")?.[0]) ?? expression);
  }

  function resourcesOf(entry: string): Resource[] {
    const reached = new Set([entry]);
    for (const name of reached) {
      const { keyword, rest } = declarations.get(name)!;
      if (keyword !== "fn") continue;
      const locals = rest.matchAll(new RegExp(String.raw`\b(?:let|var|const)\s+(${NAME})|[(,)]\s*(${NAME})\s*:`, "gu"));
      const hidden = new Set([...locals].map(([, variable, param]) => variable ?? param));
      for (const [, used] of rest.matchAll(new RegExp(String.raw`(?<![.@\p{XID_Continue}])(${NAME})`, "gu"))) {
        // A name that a local hides may still be used beside it; an entry's own bindings are bound either way.
        if (declarations.has(used!) && (!hidden.has(used) || isOnlyOneAt(used!))) reached.add(used!);
      }
    }
    return [...reached].flatMap((name) => resourceOf(name) ?? []);
  }

  function isOnlyOneAt(name: string): boolean {
    const own = resourceOf(name);
    const rivals = [...declarations.keys()].filter((other) => resourceOf(other)?.binding === own?.binding);
    return own === undefined || rivals.length === 1;
  }

  function resourceOf(name: string): Resource | undefined {
    const declaration = declarations.get(name)!;
    const binding = attribute(declaration, "binding");
    if (declaration.keyword !== "var" || binding === undefined) return undefined;
    const { template, rest } = declaration;
    const storage = template.includes("read_write") ? "storage" : "read-only-storage";
    return {
      name,
      group: numberOf(attribute(declaration, "group")?.[0]),
      binding: numberOf(binding[0]),
      kind: template.includes("uniform") ? "uniform" : template.includes("storage") ? storage : undefined,
      type: rest.replace(/^\s*:|[\s;]/g, ""),
    };
  }

  const entries = [...declarations].filter(([, { attributes }]) => /@\s*compute\b/.test(attributes));
  return new Map(
    entries.map(([name, declaration]) => {
      const sizes = attribute(declaration, "workgroup_size") ?? [];
      return [name, { resources: resourcesOf(name), threads: [0, 1, 2].map((axis) => sizeOf(sizes[axis] ?? "1")) }];
    }),
  );
}
