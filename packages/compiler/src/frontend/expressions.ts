import type {
  AnyNode,
  AssignmentExpression,
  BinaryExpression,
  BinaryOperator,
  CallExpression,
  LogicalOperator,
  MemberExpression,
  NewExpression,
  ObjectExpression,
  UnaryExpression,
} from "acorn";
import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";
import { insteadOfGlobal } from "./advice.ts";
import { isCoverageCounter, keptName } from "./build-tools.ts";
import { call, newClosure } from "./calls.ts";
import type { Context } from "./context.ts";
import { block, branch, dispatch, jump, settle, type Target } from "./flow.ts";
import { builtinFor, globalNamed } from "./globals.ts";
import { elementsOf, getMember } from "./members.ts";
import { numeric, someOption, truth } from "./numbers.ts";
import { copiedFields, newStruct, newTuple } from "./objects.ts";
import { binary, concatenate, constantLike, negate, numberOrBigInt } from "./operators.ts";
import { bind, keyOf, labelOf, placeOf } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import { bool, isBoolean, isNullish, isNumeric, isString, known, UNDEFINED, type Val } from "./values.ts";

export function readName(cx: Context, scope: Scope, name: string): Val {
  const binding = scope.find(name);
  if (binding) return cx.read(binding.slot);
  // `__pow` is what esbuild makes of `**` for older targets.
  const global = scope.unit.lists(name) ? undefined : name === "__pow" ? builtinFor(Math.pow) : globalNamed(name);
  const advice = global || scope.unit.lists(name) ? undefined : insteadOfGlobal(name);
  if (advice) cx.fail(`A kernel has no \`${name}\`. ${advice}`);
  const val = global ?? scope.unit.outer(cx, name);
  return val.kind === "unusable" ? cx.fail(val.why) : val;
}

function isDeclaredIn(scope: Scope): (name: string) => boolean {
  return (name) => scope.find(name) !== undefined || scope.unit.lists(name);
}

function evaluateList(cx: Context, scope: Scope, nodes: readonly (AnyNode | null)[]): Val[] {
  return nodes.flatMap((node) => {
    if (node?.type === "SpreadElement") return elementsOf(cx, evaluate(cx, scope, node.argument));
    return [node ? evaluate(cx, scope, node) : UNDEFINED];
  });
}

/** A spread of one of several kinds of object finishes the literal once for each. */
function objectLiteral(
  cx: Context,
  scope: Scope,
  properties: ObjectExpression["properties"],
  earlier: Iterable<[string, Val]> = [],
): Val {
  const fields = new Map(earlier);
  for (const [at, property] of properties.entries()) {
    if (property.type === "SpreadElement") {
      return dispatch(cx, settle(cx, evaluate(cx, scope, property.argument)), (source) =>
        objectLiteral(cx, scope, properties.slice(at + 1), [
          ...fields,
          ...copiedFields(cx, source, (name) => fields.get(name)),
        ]),
      );
    }
    const key = keyOf(cx, scope, property);
    if (property.kind !== "init" || key.kind !== "known")
      cx.fail("An object in a kernel has plain fields with constant names, and no getters or setters.");
    fields.set(String(key.value), evaluate(cx, scope, property.value));
  }
  return newStruct(cx, false, fields);
}

function typeName(val: Val): string {
  if (val.kind === "known") return typeof val.value;
  if (val.kind === "bigint") return "bigint";
  if (val.kind === "closure" || (val.kind === "builtin" && (val.call || val.construct))) return "function";
  return isNumeric(val) ? "number" : isBoolean(val) ? "boolean" : isString(val) ? "string" : "object";
}

function unary(cx: Context, scope: Scope, { operator, argument }: UnaryExpression): Val {
  const val = evaluate(cx, scope, argument);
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

/** Reads `a + b + c + …` in a loop, as generated code can make such a chain very long. */
function binaryChain(cx: Context, scope: Scope, node: BinaryExpression): Val {
  const chain = [node];
  for (let left = node.left; left.type === "BinaryExpression"; left = left.left) chain.push(left);
  return chain.reduceRight(
    (left, link) => cx.at(link, scope.unit, () => binary(cx, link.operator, left, evaluate(cx, scope, link.right))),
    evaluate(cx, scope, chain.at(-1)!.left),
  );
}

function nullish(cx: Context, val: Val): Value {
  return someOption(cx, val, (option) => constant("bool", Number(isNullish(option))));
}

function logical(cx: Context, operator: LogicalOperator, left: Val, right: () => Val): Val {
  if (operator === "??") return branch(cx, nullish(cx, left), right, () => left);
  const settled = (): Val => (left.kind === "bool" ? known(operator === "||") : left);
  return operator === "&&" ? branch(cx, truth(cx, left), right, settled) : branch(cx, truth(cx, left), settled, right);
}

function assignment(cx: Context, scope: Scope, { operator, left, right }: AssignmentExpression): Val {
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
  if (op === "") return assign(evaluate(cx, scope, right));
  if (op === "&&" || op === "||" || op === "??")
    return logical(cx, op, place.get(), () => assign(evaluate(cx, scope, right)));
  return assign(binary(cx, op as BinaryOperator, place.get(), evaluate(cx, scope, right)));
}

function leaveIfNullish(cx: Context, val: Val, chain: Target): void {
  branch(cx, nullish(cx, val), () => jump(cx, chain));
}

/** The operand of `.`, `[]` or `()`. After `?.`, a missing one leaves the whole chain. */
function link(cx: Context, scope: Scope, node: AnyNode, optional: boolean, chain: Target | undefined): Val {
  const val = evaluate(cx, scope, node, chain);
  if (optional) leaveIfNullish(cx, val, chain!);
  return val;
}

function memberOf(cx: Context, scope: Scope, node: MemberExpression, object: Val): Val {
  const val = getMember(cx, object, labelOf(scope, node.object), keyOf(cx, scope, node));
  return val.kind === "unusable" ? cx.fail(val.why) : val;
}

function callExpression(cx: Context, scope: Scope, node: CallExpression, chain: Target | undefined): Val {
  const wrapped = keptName(node, isDeclaredIn(scope));
  const kept = wrapped && evaluate(cx, scope, wrapped);
  if (kept?.kind === "closure") return kept;
  const { callee } = node;
  const label = labelOf(scope, callee);
  if (callee.type !== "MemberExpression") {
    return call(cx, link(cx, scope, callee, node.optional, chain), label, evaluateList(cx, scope, node.arguments));
  }
  const self = link(cx, scope, callee.object, callee.optional, chain);
  const method = memberOf(cx, scope, callee, self);
  if (node.optional) leaveIfNullish(cx, method, chain!);
  return call(cx, method, label, evaluateList(cx, scope, node.arguments), self);
}

function construct(cx: Context, scope: Scope, node: NewExpression): Val {
  const { callee } = node;
  const isUnlisted = callee.type === "Identifier" && !isDeclaredIn(scope)(callee.name);
  const made = isUnlisted ? globalNamed(callee.name) : evaluate(cx, scope, callee);
  if (made?.kind === "builtin" && made.construct) return made.construct(cx, evaluateList(cx, scope, node.arguments));
  return cx.fail(
    `A kernel cannot allocate, so it has no \`new ${labelOf(scope, callee)}\`. ` +
      "It can make arrays of constant length, as in `new Float32Array(9)`, and plain objects.",
  );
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
      return logical(cx, node.operator, evaluate(cx, scope, node.left), () => evaluate(cx, scope, node.right));
    case "AssignmentExpression":
      return assignment(cx, scope, node);
    case "ConditionalExpression":
      return branch(
        cx,
        truth(cx, evaluate(cx, scope, node.test)),
        () => evaluate(cx, scope, node.consequent),
        () => evaluate(cx, scope, node.alternate),
      );
    case "SequenceExpression":
      return evaluateList(cx, scope, node.expressions).at(-1)!;
    case "ChainExpression":
      return block(cx, (end) => evaluate(cx, scope, node.expression, end));
    case "MemberExpression":
      return memberOf(cx, scope, node, link(cx, scope, node.object, node.optional, chain));
    case "CallExpression":
      return callExpression(cx, scope, node, chain);
    case "NewExpression":
      return construct(cx, scope, node);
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
