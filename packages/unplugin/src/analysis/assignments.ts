/** The flow analysis's rules for what a variable is given, and for what is stored into the object that it holds. */
import type { TSESTree } from "@typescript-eslint/types";
import type { Flow } from "./flow.ts";
import type { Module } from "./module.ts";
import { ANY, isQuestion, member, type Path, RESULT, under } from "./paths.ts";
import {
  calleeOf,
  callOf,
  isClass,
  isFunction,
  keyOf,
  lastNameOf,
  memberOn,
  type Node,
  returnedBy,
  stringIn,
  unwrap,
  wrapped,
} from "./syntax.ts";

/** The methods that store their last arguments as elements of an array, a `Set` or a `Map`. */
const INSERTIONS = /^(?:push|unshift|splice|fill|add|set)$/;

/** Climbs from a name through the pattern around it, to the value that is taken apart. */
export function followBinding(flow: Flow, module: Module, target: Node, path: Path): void {
  const parent = target.parent;
  if (isClass(parent) || (isFunction(parent) && parent.id === target)) flow.demand(module, parent, path);
  else if (isFunction(parent)) flow.calls.demandParameter(module, parent, target, path);
  switch (parent?.type) {
    case "Property":
      followBinding(flow, module, parent.parent, [member(keyOf(parent)), ...path]);
      break;
    case "ArrayPattern": {
      const index = target.type === "RestElement" ? undefined : String(parent.elements.indexOf(target as never));
      followBinding(flow, module, parent, [member(index), ...(index ? path : path.slice(1))]);
      break;
    }
    case "AssignmentPattern":
      flow.demand(module, parent.right, path);
      followBinding(flow, module, parent, path);
      break;
    case "RestElement":
    case "ObjectPattern":
    case "TSParameterProperty":
      followBinding(flow, module, parent, path);
      break;
    case "AssignmentExpression":
      flow.demand(module, parent.right, path);
      break;
    case "VariableDeclarator":
      flow.demand(module, parent.init, path);
      if (!parent.init) followBinding(flow, module, parent.parent, path);
      break;
    case "ForOfStatement":
      flow.demand(module, parent.right, [ANY, ...path]);
      break;
  }
}

/** `value` goes under `key`, which is undefined if computed, in an object from which `path` is demanded. */
function followStore(flow: Flow, module: Module, key: string | undefined, value: Node, path: Path, via: Path): void {
  const rest = under(path, key);
  if (!rest) return;
  const isGetter = via.length > 0 && isFunction(value);
  const [read, after] = isGetter ? [returnedBy(value)[0], rest] : [value, [...via, ...rest]];
  const source = read && unwrap(read);
  // In a package, `to[key] = from[key]` re-exports. Taking its keys as different would reach every export.
  const isCopy = key === undefined && source?.type === "MemberExpression" && source.computed && path.length > 0;
  if (isCopy && !flow.sources.own.has(module.file)) flow.demand(module, source.object, [path[0]!, ...after]);
  else flow.demand(module, value, [...via, ...rest]);
}

/** The object is the argument at `index`. */
function followArgument(flow: Flow, module: Module, site: TSESTree.CallExpression, index: number, path: Path): void {
  const [, key, descriptor] = site.arguments;
  if (index === 0 && lastNameOf(calleeOf(site)) === "assign") {
    for (const source of site.arguments.slice(1)) flow.demand(module, source, path);
  } else if (index === 0 && descriptor?.type === "ObjectExpression") {
    // `Object.defineProperty` is known by its shape, since bundlers rename it.
    for (const field of descriptor.properties) {
      if (field.type !== "Property" || !/^(?:get|value)$/.test(keyOf(field) ?? "")) continue;
      followStore(flow, module, stringIn(key), field.value, path, keyOf(field) === "get" ? [RESULT] : []);
    }
  }
  // One call deep: looking for a callee among what other calls store would multiply the paths by the calls.
  if (path.length === 0 || isQuestion(path) || path.some(({ kind }) => kind === "stored")) return;
  flow.demand(module, calleeOf(site), [{ kind: "stored", call: { module, site }, index }, ...path]);
}

/** `use` is an expression for an object from which `path` is demanded. Finds what is stored into it there. */
export function followStores(flow: Flow, module: Module, use: Node, path: Path): void {
  const node = wrapped(use);
  const [parent, selected] = [node.parent, memberOn(use)];
  if (selected) {
    const [key, user, call] = [keyOf(selected), wrapped(selected).parent!, callOf(selected)];
    if (call && INSERTIONS.test(key ?? "")) {
      for (const value of call.arguments) followStore(flow, module, undefined, value, path, []);
    }
    const rest = under(path, key);
    if (!rest) return;
    const isStore = user.type === "AssignmentExpression" && user.left === wrapped(selected);
    if (isStore) followStore(flow, module, key, user.right, path, []);
    followStores(flow, module, isStore ? user : selected, rest);
  } else if (parent?.type === "VariableDeclarator" && parent.init === node && parent.id.type === "Identifier") {
    flow.demandStores(module, module.variableOf(parent.id)!, path);
  } else if (parent?.type === "CallExpression" && parent.callee !== node) {
    followArgument(flow, module, parent, parent.arguments.indexOf(node as never), path);
  } else if (parent?.type === "LogicalExpression" || parent?.type === "ConditionalExpression") {
    followStores(flow, module, parent, path);
  }
}
