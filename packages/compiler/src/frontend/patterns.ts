/** Declarations, destructuring and the targets of assignments. */

import type {
  AnyNode,
  ArrayPattern,
  AssignmentProperty,
  MemberExpression,
  MethodDefinition,
  ObjectPattern,
  Pattern,
  Property,
  PropertyDefinition,
} from "acorn";
import { constant } from "../ir/fold.ts";
import { nameOfMember, superHolder } from "./classes.ts";
import type { Context } from "./context.ts";
import { evaluate, readName } from "./expressions.ts";
import { branch, dispatch } from "./flow.ts";
import { elementsOf, getMember, present, setMember } from "./members.ts";
import { nameArray } from "./memory.ts";
import { someOption } from "./numbers.ts";
import { fieldsOf, getField, newStruct, newTuple } from "./objects.ts";
import { getIfInside } from "./optional-elements.ts";
import { getProperty, setProperty } from "./properties.ts";
import { hold, release } from "./references.ts";
import type { Scope } from "./scope.ts";
import { describe, known, UNDEFINED, type Val } from "./values.ts";

/** Something that can be assigned, with its object and index already evaluated. */
export interface Place {
  get(): Val;
  set(val: Val): void;
}

export function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((each) => namesIn(each.type === "Property" ? each.value : each));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}

export function declare(cx: Context, scope: Scope, name: string, val: Val, isConstant = false): void {
  scope.names.set(name, { slot: cx.slot(cx.key(name), val), constant: isConstant });
}

export function textOf({ unit: { text, shift } }: Scope, node: AnyNode): string {
  return text.slice(node.start - shift, node.end - shift);
}

/** A node's own text, shortened, for messages. */
export function labelOf(scope: Scope, node: AnyNode): string {
  const text = textOf(scope, node);
  return text.length > 40 ? `${text.slice(0, 40)}…` : text;
}

export function privateName(cx: Context, scope: Scope, name: string): Val {
  const binding = scope.find(`#${name}`);
  return (
    binding?.slot.value ??
    cx.fail(`\`#${name}\` belongs to a class whose text the kernel does not have. List the class in \`uses\`.`)
  );
}

type Keyed = MemberExpression | Property | AssignmentProperty | MethodDefinition | PropertyDefinition;

export function keyOf(cx: Context, scope: Scope, node: Keyed): Val {
  const key = node.type === "MemberExpression" ? node.property : node.key;
  if (key.type === "PrivateIdentifier") return privateName(cx, scope, key.name);
  return !node.computed && key.type === "Identifier" ? known(key.name) : evaluate(cx, scope, key);
}

function namedPlace(cx: Context, scope: Scope, name: string): Place {
  const binding = scope.find(name);
  if (!binding) {
    cx.fail(
      `\`${name}\` is an outer variable, and work items run at once, so a kernel cannot assign to it. ` +
        "Return each item's share and use the `reduce` option, or write to an array parameter.",
    );
  }
  if (binding.constant) cx.fail(`\`${name}\` is a constant. Declare it with \`let\` to assign to it.`);
  return { get: () => readName(cx, scope, name), set: (val) => cx.write(binding.slot, val) };
}

function superPlace(cx: Context, scope: Scope, node: MemberExpression): Place {
  const [holder, name, self] = [superHolder(cx, scope), nameOfMember(cx, scope, node), readName(cx, scope, "this")];
  const set = (val: Val): void => {
    dispatch(cx, self, (option) => {
      setProperty(cx, holder, name, val, option);
      return UNDEFINED;
    });
  };
  return { get: () => getProperty(cx, holder, name, self), set };
}

export function placeOf(cx: Context, scope: Scope, node: AnyNode): Place {
  if (node.type === "Identifier") return namedPlace(cx, scope, node.name);
  if (node.type !== "MemberExpression")
    return cx.fail("A kernel can assign only to a variable, a field or an element.");
  if (node.object.type === "Super") return superPlace(cx, scope, node);
  const object = hold(cx, evaluate(cx, scope, node.object));
  const [key, label] = [keyOf(cx, scope, node), labelOf(scope, node.object)];
  return {
    get: () => cx.at(node, scope.unit, () => getMember(cx, object.value, label, key)),
    set: (val) => cx.at(node, scope.unit, () => setMember(cx, release(object), label, key, val)),
  };
}

/** A declaration gives its names their first values; an assignment, and `var`, write to what exists. */
export type BindMode = "declare" | "assign";

function bindObject(cx: Context, scope: Scope, pattern: ObjectPattern, val: Val, mode: BindMode): void {
  const taken = new Set<string>();
  for (const property of pattern.properties) {
    cx.at(property, scope.unit, () => {
      if (property.type === "Property") {
        const key = keyOf(cx, scope, property);
        if (key.kind === "known") taken.add(String(key.value));
        bind(cx, scope, property.value, getMember(cx, val, "the destructured value", key), mode);
        return;
      }
      const source = present(cx, val, "destructure it");
      if (source.kind !== "struct") cx.fail(`\`...\` needs an object here, but this is ${describe(source)}.`);
      const rest = fieldsOf(cx, source).filter(([name]) => !taken.has(name));
      bind(cx, scope, property.argument, newStruct(cx, false, rest), mode);
    });
  }
}

function bindArray(cx: Context, scope: Scope, pattern: ArrayPattern, given: Val, mode: BindMode): void {
  const isObject = (given.kind === "union" ? given.options : [given]).some(
    (each) => each.kind === "struct" && !each.tuple,
  );
  const val = isObject ? newTuple(cx, elementsOf(cx, given)) : given;
  for (const [at, element] of pattern.elements.entries()) {
    if (!element) continue;
    if (element.type === "RestElement") {
      bind(cx, scope, element.argument, newTuple(cx, elementsOf(cx, val).slice(at)), mode);
    } else {
      const isTuple = val.kind === "struct" && val.tuple;
      const get = element.type === "AssignmentPattern" ? getIfInside : getMember;
      const own = isTuple ? getField(cx, val, String(at)) : get(cx, val, "the destructured value", known(at));
      bind(cx, scope, element, own, mode);
    }
  }
}

export function bind(cx: Context, scope: Scope, pattern: Pattern, val: Val, mode: BindMode): void {
  if (pattern.type === "ObjectPattern") {
    bindObject(cx, scope, pattern, val, mode);
  } else if (pattern.type === "ArrayPattern") {
    bindArray(cx, scope, pattern, val, mode);
  } else if (pattern.type === "AssignmentPattern") {
    const missing = someOption(cx, val, (option) =>
      constant("bool", Number(option.kind === "known" && option.value === undefined)),
    );
    const byDefault = (): Val => evaluate(cx, scope, pattern.right);
    const chosen = branch(cx, missing, byDefault, () => val);
    bind(cx, scope, pattern.left, chosen, mode);
  } else {
    if (pattern.type === "Identifier") nameArray(val, pattern.name);
    if (pattern.type === "Identifier" && mode === "declare") cx.initialise(scope.find(pattern.name)!.slot, val);
    else placeOf(cx, scope, pattern).set(val);
  }
}
