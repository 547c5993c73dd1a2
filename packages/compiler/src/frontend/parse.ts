import {
  type ClassExpression,
  type Function as FunctionNode,
  type ObjectExpression,
  type Property,
  parseExpressionAt,
} from "acorn";
import { Problem } from "../diagnostics.ts";
import { LIMITS } from "../limits.ts";
import { type AnyFunction, textOf } from "../outer/uses.ts";
import type { Context } from "./context.ts";

export interface Parsed {
  readonly text: string;
  readonly node: FunctionNode | ClassExpression;
  /** What to take from a node's position to get its offset in the text. */
  readonly shift: number;
}

const OPTIONS = { ecmaVersion: "latest", allowImportExportEverywhere: true, checkPrivateFields: false } as const;

function parseText(text: string): Parsed {
  // A method's text is not an expression, so it is read inside an object.
  const isMethod = !/^(?:async\s*)?(?:function\b|class\b|\(|[^\s(),]+\s*=>)/.test(text);
  if (!isMethod) return { text, node: parseExpressionAt(text, 0, OPTIONS) as Parsed["node"], shift: 0 };
  const object = parseExpressionAt(`{${text}}`, 0, OPTIONS) as ObjectExpression;
  return { text, node: (object.properties[0] as Property).value as FunctionNode, shift: 1 };
}

const parsed = new WeakMap<AnyFunction, Parsed>();

/** `name` says whose text it is, in messages. */
export function parseFunction(cx: Context, fn: AnyFunction, name: string): Parsed {
  const known = parsed.get(fn);
  if (known) return known;
  const text = textOf(fn);
  if (text.length > LIMITS.sourceLength) {
    cx.refuse(
      `The text of ${name} has ${text.length} characters, and the limit is ${LIMITS.sourceLength}. Move its data into an array parameter.`,
    );
  }
  if (/\{\s*\[native code\]\s*\}$/.test(text.slice(-40))) {
    cx.fail(
      `The text of ${name} cannot be read, because it is a bound or built-in function. Pass the plain function, or write it out.`,
    );
  }
  try {
    const result = parseText(text);
    parsed.set(fn, result);
    return result;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Problem(
      `The text of ${name} cannot be read on its own: ${error.message}. Simplify it there.`,
      cx.b.at,
      true,
    );
  }
}
