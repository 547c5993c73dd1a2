/** Questions about syntax trees, which are ESTree with TypeScript's nodes and a link to each parent. */
import type { TSESTree } from "@typescript-eslint/types";
import { visitorKeys } from "oxc-parser";

export type Node = TSESTree.Node;
export type Identifier = TSESTree.Identifier;
export type FunctionNode =
  TSESTree.FunctionDeclaration | TSESTree.FunctionExpression | TSESTree.ArrowFunctionExpression;
export type ClassNode = TSESTree.ClassDeclaration | TSESTree.ClassExpression;
/** What the compiler reads from its text. */
export type Definition = FunctionNode | ClassNode;
export type CallSite = TSESTree.CallExpression | TSESTree.NewExpression | TSESTree.JSXOpeningElement;

const TYPE_KEYS = /^(?:typeAnnotation|returnType|typeParameters|typeArguments|superTypeArguments|implements)$/;
const TRANSPARENT = /^(?:TS(?:As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion|ChainExpression)$/;

/** For each kind of node, the keys of its children that are not types, last first. */
const CHILD_KEYS = new Map(
  Object.entries(visitorKeys).map(([type, keys]) => [type, keys.filter((key) => !TYPE_KEYS.test(key)).reverse()]),
);

/** Visits all that runs, parents first. `visit` returns false to skip a node's children. */
export function walk(root: Node, visit: (node: Node, parent: Node | undefined) => unknown): void {
  const stack: [Node, Node | undefined][] = [[root, root.parent]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, parent] = next;
    if (node.type === "TSInterfaceDeclaration" || node.type === "TSTypeAliasDeclaration") continue;
    if (visit(node, parent) === false) continue;
    for (const key of CHILD_KEYS.get(node.type) ?? []) {
      const value = Reflect.get(node, key) as Node | null | (Node | null)[];
      for (const child of Array.isArray(value) ? value.toReversed() : [value]) if (child) stack.push([child, node]);
    }
  }
}

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  const type = node?.type;
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

export function isClass(node: Node | null | undefined): node is ClassNode {
  return node?.type === "ClassDeclaration" || node?.type === "ClassExpression";
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.range[0] <= inner.range[0] && inner.range[1] <= outer.range[1];
}

/** The expression within type assertions and the like. */
export function unwrap(node: Node): Node {
  return TRANSPARENT.test(node.type) ? unwrap((node as TSESTree.TSAsExpression).expression) : node;
}

/** The expression with the type assertions around it. */
export function wrapped(node: Node): Node {
  return node.parent && TRANSPARENT.test(node.parent.type) ? wrapped(node.parent) : node;
}

export function stringIn(node: Node | undefined): string | undefined {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]!.value.cooked ?? "";
  return node?.type === "Literal" ? String(node.value) : undefined;
}

type Keyed = TSESTree.MemberExpression | TSESTree.Property | TSESTree.MethodDefinition | TSESTree.PropertyDefinition;

/** Undefined for a key that is computed at run time. */
export function keyOf(node: Keyed): string | undefined {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  if (key.type === "PrivateIdentifier") return `#${key.name}`;
  return key.type === "Identifier" && !node.computed ? key.name : stringIn(key);
}

/** The member expression of which `node` is the object. */
export function memberOn(node: Node): TSESTree.MemberExpression | undefined {
  const outer = wrapped(node);
  return outer.parent?.type === "MemberExpression" && outer.parent.object === outer ? outer.parent : undefined;
}

/** The call of which `node` is the callee. */
export function callOf(node: Node): TSESTree.CallExpression | undefined {
  const outer = wrapped(node);
  return outer.parent?.type === "CallExpression" && outer.parent.callee === outer ? outer.parent : undefined;
}

export function calleeOf(site: CallSite): Node {
  const callee = site.type === "JSXOpeningElement" ? site.name : unwrap(site.callee);
  // `(0, lib.f)(x)` is how CommonJS calls an import.
  return callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee;
}

/** `f` for `f` and for `lib.f`. */
export function lastNameOf(node: Node): string | undefined {
  if (node.type === "Identifier" || node.type === "JSXIdentifier") return node.name;
  if (node.type === "JSXMemberExpression") return node.property.name;
  if (node.type === "Super") return "super";
  return node.type === "MemberExpression" ? keyOf(node) : undefined;
}

/** The name that a function or a class is declared with, or is first stored under. */
export function nameOf(node: Definition): string | undefined {
  const parent = wrapped(node).parent!;
  switch (parent.type) {
    case "VariableDeclarator":
      return lastNameOf(parent.id);
    case "AssignmentExpression":
    case "AssignmentPattern":
      return lastNameOf(parent.left);
    case "Property":
    case "PropertyDefinition":
      return keyOf(parent);
    case "MethodDefinition":
      return parent.kind === "constructor" ? nameOf(parent.parent.parent) : keyOf(parent);
    default:
      return node.id?.name ?? (parent.type === "ExportDefaultDeclaration" ? "default" : undefined);
  }
}

/** The function, field or static block that gives `this` its value at `node`. */
export function thisBinderOf(node: Node): Node | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  const binds = /^(?:Function(?:Declaration|Expression)|PropertyDefinition|StaticBlock)$/.test(parent.type);
  return binds ? parent : thisBinderOf(parent);
}

export function returnedBy(fn: FunctionNode): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  const returned: Node[] = [];
  walk(fn.body, (node) => {
    if (node.type === "ReturnStatement" && node.argument) returned.push(node.argument);
    return !isFunction(node);
  });
  return returned;
}
