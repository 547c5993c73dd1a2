import type {
  AnyNode,
  AssignmentExpression,
  BinaryExpression,
  BinaryOperator,
  CallExpression,
  ConditionalExpression,
  LogicalExpression,
  LogicalOperator,
  MemberExpression,
  NewExpression,
  ObjectExpression,
  UnaryExpression,
} from "acorn";
import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { insteadOfClass, insteadOfGlobal } from "./advice.ts";
import { definesField, isCoverageCounter, keptName, last } from "./build-tools.ts";
import { call, NO_RECEIVER, newClosure } from "./calls.ts";
import { callSuper, construct, defineClass, nameOfMember, withHalf } from "./classes.ts";
import type { Context } from "./context.ts";
import { block, branch, dispatch, jump, settle, type Target } from "./flow.ts";
import { globalNamed } from "./globals.ts";
import { elementsOf, getMember, throwIfNullish } from "./members.ts";
import { numeric, someOption, truth } from "./numbers.ts";
import { copiedFields, newStruct, newTuple, setField } from "./objects.ts";
import { binary, concatenate, constantLike, negate, numberOrBigInt } from "./operators.ts";
import { getIfInside } from "./optional-elements.ts";
import { bind, keyOf, labelOf, placeOf, privateName, textOf } from "./patterns.ts";
import { propertiesOf } from "./properties.ts";
import { hold, release } from "./references.ts";
import type { Scope } from "./scope.ts";
import {
  bool,
  type Closure,
  isBoolean,
  isCallable,
  isNullish,
  isNumeric,
  isObject,
  isString,
  type Known,
  known,
  UNDEFINED,
  type Val,
} from "./values.ts";

export function readName(cx: Context, scope: Scope, name: string): Val {
  const binding = scope.find(name);
  if (binding) return cx.read(binding.slot);
  const global = scope.unit.lists(name) ? undefined : globalNamed(name);
  const advice = global || scope.unit.lists(name) ? undefined : insteadOfGlobal(name);
  if (advice) cx.fail(`A kernel has no \`${name}\`. ${advice}`);
  const val = global ?? scope.unit.outer(cx, name);
  return val.kind === "unusable" ? cx.fail(val.why) : val;
}

function isDeclaredIn(scope: Scope): (name: string) => boolean {
  return (name) => scope.find(name) !== undefined || scope.unit.lists(name);
}

function evaluateList(cx: Context, scope: Scope, nodes: readonly (AnyNode | null)[]): Val[] {
  const valuesOf = (node: AnyNode | null): Val[] => {
    if (node?.type === "SpreadElement") return elementsOf(cx, evaluate(cx, scope, node.argument));
    return [node ? evaluate(cx, scope, node) : UNDEFINED];
  };
  return nodes.flatMap((node) => valuesOf(node).map((val) => hold(cx, val))).map(release);
}

/** A spread of one of several kinds of object finishes the literal once for each. */
function objectLiteral(
  cx: Context,
  scope: Scope,
  properties: ObjectExpression["properties"],
  earlier: Iterable<[string, Val]> = [],
): Val {
  const held = new Map(Array.from(earlier, ([name, val]) => [name, hold(cx, val)]));
  const released = (): Map<string, Val> => new Map(Array.from(held, ([name, each]) => [name, release(each)]));
  for (const [at, property] of properties.entries()) {
    if (property.type === "SpreadElement") {
      const [spread, fields] = [settle(cx, evaluate(cx, scope, property.argument)), released()];
      return dispatch(cx, spread, (source) =>
        objectLiteral(cx, scope, properties.slice(at + 1), [
          ...fields,
          ...copiedFields(cx, source, (name) => fields.get(name)),
        ]),
      );
    }
    const [name, val] = [nameOfMember(cx, scope, property), evaluate(cx, scope, property.value)];
    const { kind } = property;
    held.set(
      name,
      hold(cx, kind === "init" ? val : cx.register(withHalf(held.get(name)?.value, kind, val as Closure))),
    );
  }
  return newStruct(cx, false, released());
}

function typeName(val: Val): string {
  if (val.kind === "known") return typeof val.value;
  if (val.kind === "bigint") return "bigint";
  if (isCallable(val)) return "function";
  return isNumeric(val) ? "number" : isBoolean(val) ? "boolean" : isString(val) ? "string" : "object";
}

function unary(cx: Context, scope: Scope, { operator, argument }: UnaryExpression): Val {
  const val = (operator === "typeof" ? evaluateTested : evaluate)(cx, scope, argument);
  switch (operator) {
    case "-":
      return negate(cx, val);
    case "+":
      return numeric(cx, val);
    case "!":
      return bool(cx.b.op("not", truth(cx, val)));
    case "~":
      return binary(cx, "^", val, constantLike(val, -1));
    case "void":
      return UNDEFINED;
    case "typeof":
      return dispatch(cx, val, (option) => known(typeName(option)));
    case "delete":
      return cx.fail("A kernel has no `delete`: an object keeps its fields.");
  }
}

function isNullishLiteral(node: AnyNode): boolean {
  if (node.type === "UnaryExpression") return node.operator === "void";
  return (node.type === "Identifier" && node.name === "undefined") || (node.type === "Literal" && node.raw === "null");
}

/** Reads `a + b + c + …` in a loop, as generated code can make such a chain very long. */
function binaryChain(cx: Context, scope: Scope, node: BinaryExpression): Val {
  const chain = [node];
  for (let left = node.left; left.type === "BinaryExpression"; left = left.left) chain.push(left);
  const operand = (link: BinaryExpression, own: AnyNode, other: AnyNode): Val => {
    // By this, an old constructor finds that it was called without `new`.
    const isGuard = own.type === "ThisExpression" && link.operator === "instanceof";
    if (isGuard && scope.find("this")?.slot.value === NO_RECEIVER) return UNDEFINED;
    if (own.type === "PrivateIdentifier") return privateName(cx, scope, own.name);
    return (/^[=!]=/.test(link.operator) && isNullishLiteral(other) ? evaluateTested : evaluate)(cx, scope, own);
  };
  const first = chain.at(-1)!;
  return chain.reduceRight(
    (left, link) =>
      cx.at(link, scope.unit, () => binary(cx, link.operator, left, operand(link, link.right, link.left))),
    operand(first, first.left, first.right),
  );
}

function nullish(cx: Context, val: Val): Value {
  return someOption(cx, val, (option) => constant("bool", Number(isNullish(option))));
}

/** A value that is known not to be nullish, as the one option that is left, if there is only one. */
function withoutNullish(val: Val): Val {
  const options = val.kind === "union" ? val.options.filter((option) => !isNullish(option)) : [];
  return options.length === 1 ? options[0]! : val;
}

function logical(cx: Context, operator: LogicalOperator, left: Val, right: () => Val): Val {
  if (operator === "??") return branch(cx, nullish(cx, left), right, () => withoutNullish(left));
  const settled = (): Val => (left.kind === "bool" ? known(operator === "||") : left);
  return operator === "&&" ? branch(cx, truth(cx, left), right, settled) : branch(cx, truth(cx, left), settled, right);
}

/** `a && b` or `a || b` where only its truth matters, which is then constant more often than its value is. */
export function condition(cx: Context, scope: Scope, node: AnyNode): Val {
  if (node.type !== "LogicalExpression" || node.operator === "??" || hasDefault(node)) return evaluate(cx, scope, node);
  const side = (operand: AnyNode): Val => bool(truth(cx, condition(cx, scope, operand)));
  return cx.at(node, scope.unit, () => logical(cx, node.operator, side(node.left), () => side(node.right)));
}

/** `x[i] ?? d`, or the older `x[i] || 0`. */
function hasDefault({ operator, right }: LogicalExpression): boolean {
  const value = last(right);
  return operator === "??" || (operator === "||" && value.type === "Literal" && typeof value.value === "number");
}

/** `read` evaluates the right side. */
function logicalExpression(cx: Context, scope: Scope, node: LogicalExpression, read: typeof evaluate): Val {
  const { operator, left } = node;
  const right = (): Val => read(cx, scope, node.right);
  if (!hasDefault(node)) return logical(cx, operator, evaluate(cx, scope, left), right);
  if (operator === "||" || !isProbed(cx, scope, left))
    return logical(cx, operator, evaluateTested(cx, scope, left), right);
  const [object, key, label] = [evaluate(cx, scope, left.object), keyOf(cx, scope, left), labelOf(scope, left.object)];
  // An element of a typed array is missing only where its index is outside, so one branch will do.
  if (object.kind === "memory" && isNumeric(key)) return getIfInside(cx, object, label, key, right);
  return logical(
    cx,
    operator,
    cx.at(left, scope.unit, () => getIfInside(cx, object, label, key)),
    right,
  );
}

/** In `count[k] = (count[k] ?? 0) + 1` the store faults where the element is missing, so that stays a plain update. */
function isProbed(cx: Context, scope: Scope, node: AnyNode): node is MemberExpression {
  const isElement = node.type === "MemberExpression" && node.computed && node.object.type !== "Super";
  return isElement && !cx.isAssigning(textOf(scope, node));
}

/** Evaluates what the program is about to test for being undefined, so that an element outside its array is just that. */
function evaluateTested(cx: Context, scope: Scope, node: AnyNode, chain?: Target): Val {
  const tested = (part: AnyNode, end?: Target): Val => evaluateTested(cx, scope, part, end);
  return cx.at(node, scope.unit, () => {
    if (isProbed(cx, scope, node)) {
      const object = link(cx, scope, node.object, node.optional, chain);
      return getIfInside(cx, object, labelOf(scope, node.object), keyOf(cx, scope, node));
    }
    // Build tools spell `??` and `?.` with these, for older engines or to count coverage.
    switch (node.type) {
      case "ChainExpression":
        return block(cx, (end) => tested(node.expression, end));
      case "LogicalExpression":
        return logicalExpression(cx, scope, node, evaluateTested);
      case "SequenceExpression":
        evaluateList(cx, scope, node.expressions.slice(0, -1));
        return tested(node.expressions.at(-1)!);
      case "ConditionalExpression":
        return conditional(cx, scope, node, tested);
      case "AssignmentExpression":
        return assignment(cx, scope, node, node.left.type === "Identifier" ? evaluateTested : evaluate);
      default:
        return evaluateNode(cx, scope, node, chain);
    }
  });
}

function conditional(cx: Context, scope: Scope, node: ConditionalExpression, read: (side: AnyNode) => Val): Val {
  const test = truth(cx, condition(cx, scope, node.test));
  return branch(
    cx,
    test,
    () => read(node.consequent),
    () => read(node.alternate),
  );
}

function assignment(cx: Context, scope: Scope, { operator, left, right }: AssignmentExpression, read = evaluate): Val {
  if (left.type === "ObjectPattern" || left.type === "ArrayPattern") {
    const val = evaluate(cx, scope, right);
    bind(cx, scope, left, val, "assign");
    return val;
  }
  const place = placeOf(cx, scope, left);
  const assign = (val: Val): Val => {
    place.set(val);
    return val;
  };
  const op = operator.slice(0, -1);
  if (op === "") return assign(cx.assigning(textOf(scope, left), () => read(cx, scope, right)));
  if (op === "&&" || op === "||" || op === "??")
    return logical(cx, op, place.get(), () => assign(evaluate(cx, scope, right)));
  return assign(binary(cx, op as BinaryOperator, place.get(), evaluate(cx, scope, right)));
}

function leaveIfNullish(cx: Context, val: Val, chain: Target): void {
  branch(cx, nullish(cx, val), () => jump(cx, chain));
}

/** The operand of `.`, `[]` or `()`. After `?.`, a missing one leaves the whole chain. */
function link(cx: Context, scope: Scope, node: AnyNode, optional: boolean, chain: Target | undefined): Val {
  if (!optional) return evaluate(cx, scope, node, chain);
  const val = evaluateTested(cx, scope, node, chain);
  leaveIfNullish(cx, val, chain!);
  return withoutNullish(val);
}

function memberOf(cx: Context, scope: Scope, node: MemberExpression, object: Val): Val {
  const val = getMember(cx, object, labelOf(scope, node.object), keyOf(cx, scope, node));
  return val.kind === "unusable" ? cx.fail(val.why) : val;
}

function callExpression(cx: Context, scope: Scope, node: CallExpression, chain: Target | undefined): Val {
  const wrapped = keptName(node, isDeclaredIn(scope));
  const kept = wrapped && evaluate(cx, scope, wrapped);
  if (kept?.kind === "closure" || (kept?.kind === "class" && !definesField(node))) return kept;
  const { callee } = node;
  const label = labelOf(scope, callee);
  if (callee.type === "Super") return callSuper(cx, scope, evaluateList(cx, scope, node.arguments));
  if (definesField(node) && !isDeclaredIn(scope)(label)) return defineFieldByCall(cx, scope, node);
  if (callee.type !== "MemberExpression") {
    return call(cx, link(cx, scope, callee, node.optional, chain), label, evaluateList(cx, scope, node.arguments));
  }
  const isSuper = callee.object.type === "Super";
  const self = isSuper ? readName(cx, scope, "this") : link(cx, scope, callee.object, callee.optional, chain);
  const method = isSuper ? placeOf(cx, scope, callee).get() : memberOf(cx, scope, callee, self);
  if (node.optional) leaveIfNullish(cx, method, chain!);
  const args = evaluateList(cx, scope, node.arguments);
  if (isSuper || callee.computed || method.kind !== "union" || self.kind !== "union")
    return call(cx, method, label, args, self);
  // Devirtualisation: each method is inlined for the objects that have it, and sees no others.
  return dispatch(cx, self, (own) => {
    const its = isObject(own) ? memberOf(cx, scope, callee, own) : UNDEFINED;
    throwIfNullish(cx, its, true, `call \`${label}\``);
    return call(cx, its, label, args, own);
  });
}

/** The call by which a build tool defines a class's field for older engines. */
function defineFieldByCall(cx: Context, scope: Scope, node: CallExpression): Val {
  const [object, name, val = UNDEFINED] = evaluateList(cx, scope, node.arguments);
  const isOwn = object!.kind === "class" || (object!.kind === "struct" && object!.prototype !== undefined);
  if (!isOwn) return evaluate(cx, scope, node.callee);
  setField(cx, propertiesOf(object)!, String((name as Known).value), val);
  return val;
}

function newExpression(cx: Context, scope: Scope, { callee, arguments: args }: NewExpression): Val {
  const label = labelOf(scope, callee);
  const advice = callee.type === "Identifier" && !isDeclaredIn(scope)(label) ? insteadOfClass(label) : undefined;
  if (advice) cx.fail(`A kernel cannot allocate, so it has no \`new ${label}\`. ${advice}`);
  return construct(cx, evaluate(cx, scope, callee), label, evaluateList(cx, scope, args));
}

function evaluateNode(cx: Context, scope: Scope, node: AnyNode, chain: Target | undefined): Val {
  switch (node.type) {
    case "Literal":
      if ("regex" in node) cx.fail("A kernel has no regular expressions. Pass text as bytes, and compare those.");
      return known(node.value as number);
    case "Identifier":
      return readName(cx, scope, node.name);
    case "ThisExpression":
      if (!isDeclaredIn(scope)("this"))
        cx.fail(
          "A kernel cannot reach `this`. Pass the value as a parameter, or list it, as in `uses: () => [this.size]`.",
        );
      return readName(cx, scope, "this");
    case "TemplateLiteral": {
      const vals = evaluateList(cx, scope, node.expressions);
      return concatenate(node.quasis.flatMap((quasi, at) => [known(quasi.value.cooked), ...vals.slice(at, at + 1)]));
    }
    case "ArrayExpression":
      return newTuple(cx, evaluateList(cx, scope, node.elements));
    case "ObjectExpression":
      return objectLiteral(cx, scope, node.properties);
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return newClosure(cx, scope, node);
    case "UnaryExpression":
      return unary(cx, scope, node);
    case "UpdateExpression": {
      if (isCoverageCounter(node, isDeclaredIn(scope))) return UNDEFINED;
      const place = placeOf(cx, scope, node.argument);
      const before = numberOrBigInt(cx, place.get());
      const after = binary(cx, node.operator === "++" ? "+" : "-", before, constantLike(before, 1));
      place.set(after);
      return node.prefix ? after : before;
    }
    case "BinaryExpression":
      return binaryChain(cx, scope, node);
    case "LogicalExpression":
      return logicalExpression(cx, scope, node, evaluate);
    case "AssignmentExpression":
      return assignment(cx, scope, node);
    case "ConditionalExpression":
      return conditional(cx, scope, node, (side) => evaluate(cx, scope, side));
    case "SequenceExpression":
      return evaluateList(cx, scope, node.expressions).at(-1)!;
    case "ChainExpression":
      return block(cx, (end) => evaluate(cx, scope, node.expression, end));
    case "MetaProperty":
      return cx.fail(
        `A kernel has no \`${labelOf(scope, node)}\`. For the class being made, use \`this.constructor\`.`,
      );
    case "ClassExpression":
      return defineClass(cx, scope, node);
    case "MemberExpression":
      if (node.object.type === "Super") return placeOf(cx, scope, node).get();
      return memberOf(cx, scope, node, link(cx, scope, node.object, node.optional, chain));
    case "CallExpression":
      return callExpression(cx, scope, node, chain);
    case "NewExpression":
      return newExpression(cx, scope, node);
    default:
      return cx.fail(
        `A kernel cannot use \`${labelOf(scope, node)}\`. Work it out before the launch, and pass the result as a parameter.`,
      );
  }
}

/** `chain` is the end of the optional chain that the node is part of. */
export function evaluate(cx: Context, scope: Scope, node: AnyNode, chain?: Target): Val {
  return cx.at(node, scope.unit, () => evaluateNode(cx, scope, node, chain));
}
