/** One file, parsed, with its scopes and the indexes that the analysis looks things up in. */
import { analyze, type Reference, type Variable } from "@typescript-eslint/scope-manager";
import type { TSESTree } from "@typescript-eslint/types";
import { parseSync, visitorKeys } from "oxc-parser";
import {
  type CallSite,
  calleeOf,
  type Definition,
  type Identifier,
  isClass,
  isFunction,
  keyOf,
  lastNameOf,
  type Node,
  stringIn,
  thisBinderOf,
  walk,
} from "./syntax.ts";

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$/;

export const SOURCE_MAP_COMMENT = /\/\/# sourceMappingURL=(\S+)\s*$/;

/** An export of another module. Without `name`, its namespace. */
export interface Import {
  readonly specifier: string;
  readonly name: string | undefined;
}

type Language = "jsx" | "ts" | "tsx";

/** A single-file component's scripts, with all else blanked out so that positions stay. */
function scriptsOf(text: string): { code: string; language: Language } {
  let [code, language] = ["", "jsx" as Language];
  const scripts = /<!--[\s\S]*?-->|(<script\b(?:"[^"]*"|'[^']*'|[^"'>])*>)([\s\S]*?)<\/script\s*>/g;
  for (const { 1: tag, 2: script, index } of text.matchAll(scripts)) {
    if (tag === undefined) continue;
    code = `${code.padEnd(index + tag.length)}${script}\n;`;
    language = (/\blang=["']?(tsx?)\b/.exec(tag)?.[1] as Language | undefined) ?? language;
  }
  return { code, language };
}

function codeOf(file: string, text: string): { code: string; language: Language } {
  if (/\.(?:vue|svelte)$/.test(file)) return scriptsOf(text);
  // A loader has compiled it already.
  if (SOURCE_MAP_COMMENT.test(text)) return { code: text, language: "jsx" };
  return { code: text, language: file.endsWith(".tsx") ? "tsx" : /\.[cm]?ts$/.test(file) ? "ts" : "jsx" };
}

function exportedName(node: Identifier | TSESTree.StringLiteral): string {
  return node.type === "Identifier" ? node.name : node.value;
}

function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

export class Module {
  readonly file: string;
  readonly text: string;
  readonly language: Language;
  readonly isCommonJs: boolean;
  /** In the order of the text. */
  readonly definitions: Definition[] = [];
  /** By the last name of the callee. */
  readonly calls = new Map<string, CallSite[]>();
  /** The other names that imports, exports and declarations give to a name. */
  readonly aliases = new Map<string, string[]>();
  /** Each `this`, by the class that it is an instance of. */
  readonly instances = new Map<Node, Node[]>();
  readonly exports = new Map<string, Node | Import>();
  /** The specifiers of `export * from`. */
  readonly stars: string[] = [];
  readonly imports = new Map<Variable, Import>();
  readonly #references = new Map<Node, Reference>();
  readonly #declared = new Map<Node, Variable>();
  readonly #globals = new Map<string, Node[]>();
  readonly #boundNames = new Set<string>();

  /** A file with a syntax error gives what could be read, and the build tool reports the error. */
  constructor(file: string, text: string) {
    const { code, language } = codeOf(file, text);
    [this.file, this.text, this.language] = [file, text, language];
    const options = { lang: language, astType: "ts", range: true, preserveParens: false } as const;
    const parsed = parseSync(file, code, { ...options, sourceType: "unambiguous" });
    const program = parsed.program as unknown as TSESTree.Program;
    this.isCommonJs = !parsed.module.hasModuleSyntax;
    this.#indexScopes(program);
    walk(program, (node, parent) => {
      node.parent = parent;
      this.#index(node);
    });
  }

  /** Whether the identifier reads or writes a variable, as a property's name does not. */
  isReference(node: Node): boolean {
    return this.#references.has(node);
  }

  /** Undefined for a global, though TypeScript may `declare` it. */
  variableOf(identifier: Node): Variable | undefined {
    return this.#declared.get(identifier) ?? this.#references.get(identifier)?.resolved ?? undefined;
  }

  usesOfGlobal(name: string): readonly Node[] {
    return this.#globals.get(name) ?? [];
  }

  /** Whether any scope declares the name. */
  binds(name: string): boolean {
    return this.#boundNames.has(name);
  }

  #indexScopes(program: TSESTree.Program): void {
    const options = { sourceType: "module", jsxPragma: null, childVisitorKeys: visitorKeys } as const;
    const { scopes } = analyze(program, { ...options, lib: [] });
    for (const variable of scopes.flatMap(({ variables }) => variables)) {
      this.#boundNames.add(variable.name);
      // A class is declared twice, and the outer variable, which comes first, is the one that others can name.
      for (const name of variable.identifiers) if (!this.#declared.has(name)) this.#declared.set(name, variable);
    }
    for (const reference of scopes.flatMap(({ references }) => references)) {
      const { identifier, resolved } = reference;
      const isAmbient = resolved?.defs.some(({ node, parent }) => Reflect.get(parent ?? node, "declare"));
      if (isAmbient) reference.resolved = null;
      if (!reference.resolved) append(this.#globals, identifier.name, identifier);
      this.#references.set(identifier, reference);
    }
  }

  #index(node: Node): void {
    if (isFunction(node) || isClass(node)) this.definitions.push(node);
    switch (node.type) {
      case "CallExpression":
      case "NewExpression":
      case "JSXOpeningElement":
        append(this.calls, lastNameOf(calleeOf(node)) ?? "", node);
        break;
      case "ThisExpression": {
        const binder = thisBinderOf(node);
        const member = isFunction(binder) ? binder.parent : binder;
        if (member?.parent?.type === "ClassBody") append(this.instances, member.parent.parent, node);
        break;
      }
      case "VariableDeclarator":
        this.#alias(node.init && lastNameOf(node.init), lastNameOf(node.id));
        break;
      case "Property": {
        const [key, value] = [keyOf(node), lastNameOf(node.value)];
        if (node.parent.type === "ObjectPattern") this.#alias(key, value);
        else this.#alias(value, key);
        break;
      }
      case "ImportDeclaration":
        for (const each of node.specifiers) this.#indexImport(node.source.value, each);
        break;
      case "TSImportEqualsDeclaration":
        if (node.moduleReference.type !== "TSExternalModuleReference") break;
        this.imports.set(this.variableOf(node.id)!, {
          specifier: stringIn(node.moduleReference.expression)!,
          name: undefined,
        });
        break;
      case "ExportAllDeclaration":
        if (!node.exported) this.stars.push(node.source.value);
        else this.exports.set(exportedName(node.exported), { specifier: node.source.value, name: undefined });
        break;
      case "ExportDefaultDeclaration":
      case "TSExportAssignment": {
        const value = node.type === "TSExportAssignment" ? node.expression : node.declaration;
        const named = value.type === "FunctionDeclaration" || value.type === "ClassDeclaration" ? value.id : undefined;
        this.exports.set("default", named ?? value);
        break;
      }
      case "ExportNamedDeclaration":
        if (node.parent.type === "Program") this.#indexExport(node);
        break;
    }
  }

  #alias(name: string | null | undefined, alias: string | undefined): void {
    if (name && alias && name !== alias) append(this.aliases, name, alias);
  }

  #indexImport(specifier: string, node: TSESTree.ImportClause): void {
    const name = node.type === "ImportSpecifier" ? exportedName(node.imported) : "default";
    this.imports.set(this.variableOf(node.local)!, {
      specifier,
      name: node.type === "ImportNamespaceSpecifier" ? undefined : name,
    });
    if (name !== "default") this.#alias(name, node.local.name);
  }

  #indexExport({ declaration, specifiers, source }: TSESTree.ExportNamedDeclaration): void {
    for (const { local, exported } of specifiers) {
      const name = exportedName(local);
      this.exports.set(exportedName(exported), source ? { specifier: source.value, name } : local);
      if (name !== "default") this.#alias(name, exportedName(exported));
    }
    if (!declaration) return;
    const patterns =
      declaration.type === "VariableDeclaration"
        ? declaration.declarations.map(({ id }) => id)
        : [Reflect.get(declaration, "id") as Node];
    for (const pattern of patterns) {
      walk(pattern, (node) => {
        if (node.type === "Identifier" && this.#declared.has(node)) this.exports.set(node.name, node);
        return !isFunction(node);
      });
    }
  }
}
