/** What a function's syntax tree says of its names, which each call of it needs before its first statement. */
import type { AnyNode, Function as FunctionNode, Pattern } from "acorn";
import { namesIn, textOf } from "./patterns.ts";
import type { Closure } from "./values.ts";

export interface Usage {
  /** What `var` declares in it. */
  readonly vars: readonly string[];
  readonly mentionsArguments: boolean;
  /** If it does, the names that it or a function in it may assign. */
  readonly assigned: ReadonlySet<string>;
}

/** The names that `var` declares in a statement, short of inner functions. */
function varsIn(node: AnyNode | null | undefined): string[] {
  switch (node?.type) {
    case "VariableDeclaration":
      return node.kind === "var" ? node.declarations.flatMap(({ id }) => namesIn(id)) : [];
    case "BlockStatement":
      return node.body.flatMap(varsIn);
    case "IfStatement":
      return [node.consequent, node.alternate].flatMap(varsIn);
    case "ForStatement":
      return [node.init, node.body].flatMap(varsIn);
    case "ForOfStatement":
    case "ForInStatement":
      return [node.left, node.body].flatMap(varsIn);
    case "WhileStatement":
    case "DoWhileStatement":
    case "LabeledStatement":
      return varsIn(node.body);
    case "SwitchStatement":
      return node.cases.flatMap(({ consequent }) => consequent).flatMap(varsIn);
    default:
      return [];
  }
}

function targetOf(node: AnyNode): AnyNode | undefined {
  if (node.type === "UpdateExpression") return node.argument;
  if (node.type === "VariableDeclarator") return node.id;
  return ["AssignmentExpression", "ForOfStatement", "ForInStatement"].includes(node.type)
    ? (node as { left: AnyNode }).left
    : undefined;
}

function findUsage(fn: FunctionNode, text: string): Usage {
  const [pending, assigned] = [text.includes("arguments") ? [fn as AnyNode] : [], new Set<string>()];
  let mentionsArguments = false;
  for (let node = pending.pop(); node; node = pending.pop()) {
    mentionsArguments ||= node.type === "Identifier" && node.name === "arguments";
    for (const name of namesIn((targetOf(node) ?? null) as Pattern | null)) assigned.add(name);
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") pending.push(child);
  }
  return { vars: varsIn(fn.body), mentionsArguments, assigned };
}

const usages = new WeakMap<FunctionNode, Usage>();

export function usageIn({ node, scope }: Closure): Usage {
  if (!usages.has(node)) usages.set(node, findUsage(node, textOf(scope, node as AnyNode)));
  return usages.get(node)!;
}
