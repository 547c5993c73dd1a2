/** Branches and functions, and the choice of a statement. */
import { declaration, numberKind, RESULT_BITS, valueWithin } from "./declarations.ts";
import { accumulate, assignment, DEPTH, observation, storeOutput, storePrivate, storeRecord } from "./effects.ts";
import { condition, recent, wholeValue } from "./expressions.ts";
import { loop } from "./loops.ts";
import { interior } from "./positions.ts";
import { replaceRecord } from "./records.ts";
import { type Callable, freshName, nested, onGrid, type Scope, type Variable } from "./scope.ts";
import { summing } from "./sums.ts";
import { block, fixed, statement, type Tree } from "./tree.ts";

const MAX_DEPTH = 4;

/** Up to `count` statements, and then some that show what they declared. */
export function statements(scope: Scope, count: number): Tree[] {
  const { plan } = scope;
  const known = scope.variables.length;
  const list: Tree[] = [];
  do list.push(anyStatement(scope));
  while (--plan.statementsLeft > 0 && list.length < count);
  if (scope.outputs.length === 0) return list;
  const observed = scope.variables.slice(known).filter(() => plan.choices.chance(0.7));
  return [...list, ...observed.map((variable) => observation(scope, variable))];
}

function body(scope: Scope, changes?: Partial<Scope>): Tree {
  return block(statements(nested(scope, changes), scope.plan.choices.between(1, 4)));
}

/** A way out, often after statements of its own, which run even where a loop makes no round. */
export function exitArm(scope: Scope, exit: (at: Scope) => Tree): Tree {
  const { choices } = scope.plan;
  if (scope.depth > MAX_DEPTH || choices.chance(scope.focus ? 0.25 : 0.5)) return exit(scope);
  const arm = nested(scope);
  return block([...(scope.focus && choices.chance(0.7) ? [storeOutput(arm)] : statements(arm, 1)), exit(arm)]);
}

function branch(scope: Scope): Tree {
  if (scope.plan.choices.chance(0.5)) return statement("if ($0) $1", condition(scope, DEPTH), body(scope));
  return statement("if ($0) $1 else $2", condition(scope, DEPTH), body(scope), body(scope));
}

/** The body may change the variable after the test, and then its use as an index may fail. */
function guard(scope: Scope): Tree {
  const { choices, hazard } = scope.plan;
  const { name: at } = recent(
    scope,
    scope.variables.filter(({ kind }) => kind === "whole"),
  );
  const { name: array } = choices.pick(scope.arrays);
  const below = hazard === "bounds" && choices.chance(0.3) ? "<=" : "<";
  const spelling = choices.pick([
    `if (${at} >= 0 && ${at} ${below} ${array}.length) $0`,
    `if (!(${at} < 0 || !(${at} ${below} ${array}.length))) $0`,
    `if (${at} <= -1) {} else if (${at} ${below} ${array}.length) $0`,
  ]);
  return statement(spelling, body(scope, { indices: [...scope.indices, { array, index: at }] }));
}

function edgeTest(scope: Scope): Tree {
  const { test, indices } = interior(scope);
  const inputs = scope.arrays.filter(({ role }) => role === "input");
  const inside = nested(scope, {
    indices: inputs.flatMap(({ name }) => indices.map((index) => ({ array: name, index }))),
  });
  const yes = block([...statements(inside, 1), storeOutput(inside)]);
  return scope.plan.choices.chance(0.5)
    ? statement(`if (${test}) $0`, yes)
    : statement(`if (${test}) $0 else $1`, yes, body(scope));
}

function choice(scope: Scope): Tree {
  const { choices } = scope.plan;
  const labels = ["case 0:", "case 1:\ncase 5:", "case 2:", "default:"].filter(() => choices.chance(0.75));
  if (choices.chance(0.3)) labels.reverse();
  const clauses = labels.map((label, at) => `${label} $${at + 1}${choices.chance(0.7) ? " break;" : ""}\n`);
  const selector = fixed(choices.pick(["$0 & 3", "$0 % 6"]), wholeValue(scope, 1));
  const bodies = labels.map(() => block(statements(nested(scope, { jumps: [...scope.jumps, "break;"] }), 1)));
  return statement(`switch ($0) {\n${clauses.join("")}}`, selector, ...bodies);
}

function labelledBlock(scope: Scope): Tree {
  const label = freshName(scope, "part");
  return statement(`${label}: $0`, body(scope, { jumps: [...scope.jumps, `break ${label};`] }));
}

/** An arrow function with early returns. It sees what `scope` does, so inside the kernel it is a closure. */
export function arrowFunction(scope: Scope, name: string): { callable: Callable; code: Tree } {
  const { choices, real } = scope.plan;
  const returns = choices.chance(0.75) ? numberKind(scope) : choices.pick(["quotient", "object", "object"] as const);
  const leave = (at: Scope): Tree => {
    if (returns !== "object") return fixed("return $0;", valueWithin(at, returns, RESULT_BITS));
    const fields = [valueWithin(at, "whole", RESULT_BITS), valueWithin(at, real ? "real" : "whole", RESULT_BITS)];
    return fixed("return { a: $0, b: $1 };", ...fields);
  };
  const inner = nested(scope, { jumps: [], indices: [], leave, depth: Math.max(scope.depth + 1, 2) });
  inner.variables.push({ name: "w", kind: "whole", bits: 32, mutable: false });
  if (real) inner.variables.push({ name: "r", kind: "real", bits: 0, mutable: false });
  inner.arrays.push({ name: "list", kind: "whole", bits: 32, length: 1, role: "table" });
  const code = block([...statements(inner, choices.between(1, 3)), leave(inner)]);
  return { callable: { name, returns }, code: fixed(`(w, ${real ? "r, " : ""}list) => $0`, code) };
}

function closure(scope: Scope): Tree {
  const { callable, code } = arrowFunction(scope, freshName(scope, "f"));
  scope.functions.push(callable);
  return statement(`const ${callable.name} = $0;`, code);
}

function swap(scope: Scope, wholes: readonly Variable[]): Tree {
  const [a, b] = [recent(scope, wholes).name, scope.plan.choices.pick(wholes).name];
  return statement(`[${a}, ${b}] = [${b}, ${a}];`);
}

function anyStatement(scope: Scope): Tree {
  const { plan, jumps, leave, outputs, accumulators } = scope;
  const { choices } = plan;
  const mutable = scope.variables.filter((variable) => variable.mutable);
  const wholes = mutable.filter(({ kind, bits }) => kind === "whole" && bits === 32);
  const mayNest = scope.depth < MAX_DEPTH && plan.statementsLeft > 1;
  const sometimes = (exit: (at: Scope) => Tree): Tree =>
    statement("if ($0) $1", condition(scope, DEPTH), exitArm(scope, exit));
  return choices.weighted([
    [scope.depth === 0 ? 6 : 3, () => declaration(scope)],
    [mutable.length > 0 && 6, () => assignment(scope, recent(scope, mutable))],
    [scope.records.length > 0 && 2, () => replaceRecord(scope)],
    [wholes.length > 1 && 0.4, () => swap(scope, wholes)],
    [outputs.length > 0 && 3, () => storeOutput(scope)],
    [outputs.length > 0 && (plan.regular ? 4 : 0.7), () => storeRecord(scope)],
    [scope.arrays.some(({ role }) => role === "private") && 3, () => storePrivate(scope)],
    [accumulators.length > 0 && 2.5, () => accumulate(scope, choices.pick(accumulators))],
    [mayNest && 3.5, () => branch(scope)],
    [onGrid(scope) && scope.depth < 2 && 4, () => edgeTest(scope)],
    [mayNest && 1, () => guard(scope)],
    [(mayNest || scope.depth === 0) && 5, () => summing(scope, loop(scope))],
    [mayNest && 0.8, () => choice(scope)],
    [mayNest && 0.5, () => labelledBlock(scope)],
    [mayNest && scope.depth < 2 && 1, () => closure(scope)],
    [jumps.length > 0 && 3.5, () => sometimes(() => fixed(recent(scope, jumps)))],
    [leave !== undefined && (scope.depth > 0 ? 1 : 0.3), () => sometimes(leave!)],
    [plan.hazard === "throw" && 1.5, () => sometimes(() => fixed('throw new Error("planned");'))],
  ]);
}
