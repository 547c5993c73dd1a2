/** The flow analysis's rule for each kind of expression: where its value, or a part of that, comes from. */
import type { TSESTree } from "@typescript-eslint/types";
import { followStores } from "./assignments.ts";
import type { Flow } from "./flow.ts";
import type { Module } from "./module.ts";
import { member, type Path, RESULT, under } from "./paths.ts";
import { type ClassNode, isClass, isFunction, keyOf, type Node, stringIn, thisBinderOf, unwrap } from "./syntax.ts";

function followObject(flow: Flow, module: Module, { properties }: TSESTree.ObjectExpression, path: Path): void {
  for (const property of properties) {
    if (property.type === "SpreadElement") {
      flow.demand(module, property.argument, path);
      continue;
    }
    const rest = under(path, keyOf(property));
    if (rest) flow.demand(module, property.value, property.kind === "get" ? [RESULT, ...rest] : rest);
  }
}

function followArray(flow: Flow, module: Module, { elements }: TSESTree.ArrayExpression, path: Path): void {
  const isShifted = elements.some((element) => element?.type === "SpreadElement");
  for (const [index, element] of elements.entries()) {
    const rest = under(path, isShifted ? undefined : String(index));
    if (!rest || !element || element.type === "Literal") continue;
    if (element.type === "SpreadElement") flow.demand(module, element.argument, [member(undefined), ...rest]);
    else flow.demand(module, element, rest);
  }
}

/** The compiler reads a class as one text, so a use of any method reaches it all. */
function followClass(flow: Flow, module: Module, node: ClassNode, path: Path): void {
  const [step, ...afterStep] = path;
  const isInstance = step?.kind === "result";
  const within = isInstance ? afterStep : path;
  if (within.length === 0) flow.reach(module, node);
  flow.demand(module, node.superClass, path);
  for (const each of node.body.body) {
    if (each.type !== "MethodDefinition" && each.type !== "PropertyDefinition") continue;
    if (each.type === "MethodDefinition" && each.kind === "constructor" && isFunction(each.value)) {
      if (step && step.kind !== "member")
        flow.calls.followConstructor(module, each.value, step.call, isInstance ? within : undefined);
      continue;
    }
    const rest = each.static === isInstance ? undefined : under(within, keyOf(each));
    if (!rest) continue;
    if (each.type === "PropertyDefinition") flow.demand(module, each.value, rest);
    else if (each.kind === "get") flow.demand(module, each.value, [RESULT, ...rest]);
    else if (rest.length > 0) flow.demand(module, each.value, rest);
    else flow.reach(module, node);
  }
  for (const self of module.instances.get(node) ?? []) followStores(flow, module, self, within);
}

function followThis(flow: Flow, module: Module, node: Node, path: Path): void {
  const binder = thisBinderOf(node);
  const holder = isFunction(binder) ? binder.parent : binder;
  if (holder?.type === "Property") flow.demand(module, holder.parent, path);
  if (holder?.parent?.type !== "ClassBody") return;
  const isStatic = holder.type === "StaticBlock" || Reflect.get(holder, "static");
  flow.demand(module, holder.parent.parent, isStatic ? path : [RESULT, ...path]);
}

function classAround(node: Node | undefined): ClassNode | undefined {
  return !node || isClass(node) ? node : classAround(node.parent);
}

function followName(flow: Flow, module: Module, node: TSESTree.Identifier | TSESTree.JSXIdentifier, path: Path): void {
  const variable = module.variableOf(node);
  if (variable) flow.demandVariable(module, variable, path);
  else if (node.name === "exports" || node.name === "module")
    for (const use of module.usesOfGlobal(node.name)) followStores(flow, module, use, path);
}

/** The expressions one of which gives `node` its value. */
function alternativesOf(node: Node): readonly Node[] {
  switch (node.type) {
    case "ConditionalExpression":
      return [node.consequent, node.alternate];
    case "LogicalExpression":
      return [node.left, node.right];
    case "SequenceExpression":
      return node.expressions.slice(-1);
    case "AssignmentExpression":
      return node.operator === "=" ? [node.right] : [node.left, node.right];
    case "AwaitExpression":
      return [node.argument];
    case "JSXExpressionContainer":
      return [node.expression];
    default:
      return [];
  }
}

export function followExpression(flow: Flow, module: Module, expression: Node, path: Path): void {
  const node = unwrap(expression);
  switch (node.type) {
    case "Identifier":
    case "JSXIdentifier":
      followName(flow, module, node, path);
      break;
    case "ThisExpression":
      followThis(flow, module, node, path);
      break;
    case "Super":
      flow.demand(module, classAround(node)?.superClass, path);
      break;
    case "JSXMemberExpression":
      flow.demand(module, node.object, [member(node.property.name), ...path]);
      break;
    case "MemberExpression":
      flow.demand(module, node.object, [member(keyOf(node)), ...path]);
      break;
    case "ObjectExpression":
      followObject(flow, module, node, path);
      break;
    case "ArrayExpression":
      followArray(flow, module, node, path);
      break;
    case "ClassDeclaration":
    case "ClassExpression":
      followClass(flow, module, node, path);
      break;
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      flow.calls.followFunction(module, node, path);
      break;
    case "CallExpression":
    case "NewExpression":
      flow.calls.followResult(module, node, path);
      break;
    case "ImportExpression":
      flow.demandImport(module, { specifier: stringIn(node.source) ?? "", name: undefined }, path);
      break;
    default:
      for (const alternative of alternativesOf(node)) flow.demand(module, alternative, path);
  }
}
