/** Calls. Every one is inlined, so a function is specialised for what each call gives it. */

import type { Function as FunctionNode } from "acorn";
import { Problem } from "../diagnostics.ts";
import { newFunctionProperties } from "./classes.ts";
import type { Context } from "./context.ts";
import { evaluate } from "./expressions.ts";
import { block, dispatch, type Target } from "./flow.ts";
import { throwIfNullish } from "./members.ts";
import { usageIn } from "./name-usage.ts";
import { newStruct, newTuple } from "./objects.ts";
import { bind, declare, namesIn } from "./patterns.ts";
import type { Scope } from "./scope.ts";
import { runBody } from "./statements.ts";
import { type Closure, describe, FROZEN_ORIGINS, UNDEFINED, unusable, type Val } from "./values.ts";

export function newClosure(cx: Context, scope: Scope, node: FunctionNode): Closure {
  scope.capture();
  const closure = cx.register<Closure>({ kind: "closure", key: cx.key(`function ${node.start}`), node, scope });
  if (node.type !== "ArrowFunctionExpression") closure.properties = newFunctionProperties(cx, closure);
  return closure;
}

export const NO_RECEIVER: Val = unusable(
  "This function was not called as a method, so it has no `this`. Use an arrow function, or pass the object.",
);

/**
 * Outside strict mode `arguments` follows what is assigned to the parameters, and a function's text does not tell the mode.
 * So an element may be read only where that makes no difference.
 */
function argumentsObject(cx: Context, node: FunctionNode, args: readonly Val[], assigned: ReadonlySet<string>): Val {
  const why =
    "This parameter is assigned, so what `arguments` has for it depends on strict mode. Use a rest parameter.";
  const elements = args.map((arg, at): [string, Val] => {
    const param = node.params[at];
    return [String(at), param?.type === "Identifier" && assigned.has(param.name) ? unusable(why) : arg];
  });
  return newStruct(cx, true, elements, FROZEN_ORIGINS);
}

function enter(cx: Context, closure: Closure, scope: Scope, args: readonly Val[], self: Val | undefined): void {
  const { node } = closure;
  const { vars, mentionsArguments, assigned } = usageIn(closure);
  if (node.type === "FunctionExpression" && node.id) declare(cx, scope, node.id.name, closure);
  if (node.type !== "ArrowFunctionExpression") {
    declare(cx, scope, "this", self ?? NO_RECEIVER, true);
    if (mentionsArguments) declare(cx, scope, "arguments", argumentsObject(cx, node, args, assigned), true);
  }
  for (const name of new Set([...node.params.flatMap(namesIn), ...vars])) declare(cx, scope, name, UNDEFINED);
  for (const [at, param] of node.params.entries()) {
    const missing: Val = { ...UNDEFINED, why: `argument ${at + 1} was not given` };
    cx.at(param, scope.unit, () => {
      if (param.type === "RestElement") bind(cx, scope, param.argument, newTuple(cx, args.slice(at)), "declare");
      else bind(cx, scope, param, args[at] ?? missing, "declare");
    });
  }
}

const RECURSION =
  "This call is recursive, and each call is inlined, so constants must end the recursion soon, as in " +
  "`if (depth === 0) return` with `depth - 1` in the call. Otherwise write a loop, with a typed array for a stack.";

function inline(cx: Context, closure: Closure, args: readonly Val[], self: Val | undefined): Val {
  const { node } = closure;
  const [depth, place] = [cx.calls.get(node) ?? 0, cx.b.at];
  const run = (scope: Scope, end: Target): Val => {
    if (node.async || node.generator) cx.fail("A kernel has no async functions or generators. Use a plain function.");
    enter(cx, closure, scope, args, self);
    const { body } = node;
    return body.type === "BlockStatement" ? runBody(cx, scope, body.body, end) : evaluate(cx, scope, body);
  };
  cx.calls.set(node, depth + 1);
  try {
    return cx.along(closure.key, () =>
      cx.at(node, closure.scope.unit, () => block(cx, (end) => closure.scope.nested((scope) => run(scope, end)))),
    );
  } catch (thrown) {
    // Recursion is unfolded until constants end it, so one that they do not end runs into a limit.
    const isRunaway = depth === 1 && thrown instanceof Problem && thrown.fatal && !thrown.message.startsWith(RECURSION);
    throw isRunaway ? new Problem(`${RECURSION} ${thrown.message.replace(/\. .*/s, ".")}`, place, true) : thrown;
  } finally {
    cx.calls.set(node, depth);
  }
}

/** `label` is what the user called the function; `self` is the object of a method call. */
export function call(cx: Context, callee: Val, label: string, args: readonly Val[], self?: Val): Val {
  return dispatch(cx, callee, (fn, chosen) => {
    throwIfNullish(cx, fn, chosen, `call \`${label}\``);
    if (fn.kind === "closure") return inline(cx, fn, args, self);
    if (fn.kind === "builtin" && fn.call) return fn.call(cx, args, self);
    if (fn.kind === "class") cx.fail(`\`${label}\` is a class. Call it with \`new\`.`);
    return cx.fail(`\`${label}\` is ${describe(fn)}, which cannot be called.`);
  });
}
