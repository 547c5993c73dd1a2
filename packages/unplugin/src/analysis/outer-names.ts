/** The free variables of a function or a class, each with the members that it goes on to select. */
import type { Module } from "./module.ts";
import {
  callOf,
  contains,
  type Definition,
  isFunction,
  keyOf,
  memberOn,
  type Node,
  thisBinderOf,
  walk,
  wrapped,
} from "./syntax.ts";

/** `root.a.b`, where `root` is a variable, `this` or `import.meta`. */
export interface OuterName {
  readonly root: Node;
  readonly members: readonly string[];
  /** The whole expression. */
  readonly node: Node;
}

function isFree(module: Module, definition: Definition, node: Node): boolean {
  if (node.type === "MetaProperty") return node.meta.name === "import";
  if (node.type === "ThisExpression") {
    const binder = thisBinderOf(node);
    return !binder || !contains(definition, binder);
  }
  if (node.type !== "Identifier" || !module.isReference(node) || node.name === "arguments") return false;
  const block = module.variableOf(node)?.scope.block;
  if (block === definition && definition.type === "ClassDeclaration") return true;
  return !block || block.type === "Program" || !contains(definition, block);
}

function isWritten(node: Node): boolean {
  const outer = wrapped(node);
  const parent = outer.parent!;
  if (parent.type === "AssignmentExpression" || parent.type === "AssignmentPattern") return parent.left === outer;
  if (parent.type === "Property") return parent.parent.type === "ObjectPattern";
  return /^(?:UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type);
}

/** Stops before a member that is computed, optional or written, so that those stay the compiler's to judge. */
function withMembers(root: Node): OuterName {
  const members: string[] = [];
  let node = root;
  for (let member = memberOn(node); member; member = memberOn(node)) {
    const key = keyOf(member);
    if (member.computed || member.optional || isWritten(member)) break;
    if (key!.startsWith("#") && node.type !== "ThisExpression") break;
    members.push(key!);
    node = member;
  }
  return { root, members, node };
}

export function outerNamesOf(module: Module, definition: Definition): OuterName[] {
  const names = new Map<Node, OuterName>();
  walk(definition, (node) => {
    if (isFree(module, definition, node)) names.set(node, withMembers(node));
  });
  return [...names.values()];
}

/** Whether it can only be a number or the like where it stands, so that no function flows through it. */
export function isOperand(expression: Node): boolean {
  const node = wrapped(expression);
  const parent = node.parent!;
  switch (parent.type) {
    case "BinaryExpression":
      return parent.operator !== "instanceof";
    case "UnaryExpression":
    case "UpdateExpression":
    case "TemplateLiteral":
    case "IfStatement":
      return true;
    case "MemberExpression":
      return parent.property === node || (parent.computed && isOperand(parent));
    case "ConditionalExpression":
      return parent.test === node || isOperand(parent);
    case "AssignmentExpression":
      return /^[^=|&?]/.test(parent.operator);
    case "CallExpression": {
      const owner = parent.callee.type === "MemberExpression" ? parent.callee.object : undefined;
      return !callOf(node) && owner?.type === "Identifier" && owner.name === "Math";
    }
    default:
      return false;
  }
}

/** Whether a function reads the object that it is called on. */
export function readsThis(definition: Definition): boolean {
  let reads = false;
  walk(definition, (node) => {
    reads ||= node.type === "ThisExpression" && isFunction(definition) && thisBinderOf(node) === definition;
  });
  return reads;
}

/** Whether it has something that no kernel can have. Left without a tag, it gets the compiler's error for that. */
export function isHostOnly(definition: Definition): boolean {
  const { parent } = definition;
  if (isFunction(definition) && (definition.async || definition.generator)) return true;
  if (parent.type === "MethodDefinition" || (parent.type === "Property" && parent.kind !== "init")) return true;
  let found = false;
  walk(definition, (node) => {
    const isLooseSuper = node.type === "Super" && !contains(definition, thisBinderOf(node)?.parent ?? parent);
    found ||= isLooseSuper || /^(?:JSX|Decorator)/.test(node.type);
  });
  return found;
}
