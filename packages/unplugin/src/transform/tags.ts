/**
 * Tags each definition that kernels use with its text, as a string that no later transform changes, and with a list
 * of its outer values. A tag is a property of the function, so the module needs no import for it. The compiler's
 * `outer/tags.ts` reads them.
 */
import MagicString from "magic-string";
import type { Module } from "../analysis/module.ts";
import type { Sources } from "../analysis/sources.ts";
import { type Definition, type Node, nameOf, wrapped } from "../analysis/syntax.ts";
import { listingOf } from "./listing.ts";
import { Origins } from "./origin.ts";
import { isMethod, textOf } from "./text.ts";

const KEY = "offload-ts.source";

export interface Output {
  readonly code: string;
  readonly map: ReturnType<MagicString["generateMap"]>;
}

/** On one line, and safe in an HTML script element and from tools that replace `process.env` or imports in strings. */
function literal(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u2028\u2029]|<(?=\/script|!--)|\b(?:p(?=rocess\.env)|i(?=mport\b)|r(?=equire\())/gi,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Where a statement must go to run before any that could use a function declaration, which is hoisted. */
function hoistedPlace(module: Module, statement: Node): number {
  const parent = statement.parent!;
  // A component's scripts are compiled apart.
  const isBeside = ({ range }: Node): boolean =>
    !/\.(?:vue|svelte)$/.test(module.file) || !module.text.slice(range[0], statement.range[0]).includes("</script");
  const siblings = Reflect.get(parent, parent.type === "SwitchCase" ? "consequent" : "body") as Node | Node[];
  const first = [siblings ?? []].flat().find((each) => {
    const isPrologue = each.type === "ImportDeclaration" || Reflect.get(each, "directive");
    return !isPrologue && each.type !== "EmptyStatement" && isBeside(each);
  });
  return (first ?? statement).range[0];
}

function attach(code: MagicString, module: Module, definition: Definition, tag: string): void {
  const define = `${module.binds("Object") ? "globalThis.Object" : "Object"}.defineProperty(`;
  const rest = `, "${KEY}", { configurable: true, value: ${tag} })`;
  const [start, end] = definition.range;
  const isDeclaration = definition.type === "FunctionDeclaration" || definition.type === "ClassDeclaration";
  if (isDeclaration && definition.id) {
    const statement = definition.parent.type.startsWith("Export") ? definition.parent : definition;
    const call = `;${define}${definition.id.name}${rest};`;
    if (definition.type === "ClassDeclaration") code.appendLeft(end, call);
    else code.appendLeft(hoistedPlace(module, statement), call);
    return;
  }
  // As an argument it would lose the name that it gets from where it is stored. As a property it gets it back.
  const holder = wrapped(definition).parent!;
  const isNamed = !definition.id && !(holder.type === "AssignmentExpression" && holder.left.type !== "Identifier");
  const name = isNamed ? nameOf(definition) : undefined;
  const key = name === undefined || name === "__proto__" ? undefined : JSON.stringify(name);
  const [open, close] = key ? [`{ ${key}: `, ` }[${key}]`] : ["", ""];
  const [colon, keyword] = isMethod(definition) ? [": ", "function "] : ["", ""];
  code.prependRight(start, `${colon}(/* @__PURE__ */ ${define}${open}${keyword}`);
  code.appendLeft(end, `${close}${rest})${isDeclaration ? ";" : ""}`);
}

/** `label` gives a file's name in messages. Without it, tags have no origin. */
export function addTags(
  sources: Sources,
  module: Module,
  reached: ReadonlySet<Definition>,
  label: ((file: string) => string) | undefined,
): Output {
  const code = new MagicString(module.text);
  const origins = label && new Origins(module, sources.textOnDisk(module.file));
  // Inner ones first, since two may end at one place.
  for (const definition of module.definitions.filter((each) => reached.has(each)).reverse()) {
    const { names, globals, values, renames } = listingOf(sources, module, definition);
    const text = textOf(module, definition, renames);
    if (!text) continue;
    const found = origins?.of(definition, text);
    const origin = found && { ...found, file: label!(found.file) };
    // Keys are quoted, for minifiers that rename properties.
    const data = literal({ text: text.text, origin, ...(names.length > 0 && { names }), ...(globals && { globals }) });
    const tag = names.length > 0 ? `${data.slice(0, -1)},"values":() => [${values.join(", ")}]}` : data;
    attach(code, module, definition, tag);
  }
  return {
    code: code.toString(),
    map: code.generateMap({ source: module.file, includeContent: true, hires: "boundary" }),
  };
}
