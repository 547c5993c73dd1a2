import type {
  AnyNode,
  DoWhileStatement,
  ForInStatement,
  ForOfStatement,
  ForStatement,
  SwitchStatement,
  ThrowStatement,
  VariableDeclaration,
  WhileStatement,
} from "acorn";
import { TRUE } from "../ir/fold.ts";
import { newClosure } from "./calls.ts";
import { defineClass } from "./classes.ts";
import type { Context } from "./context.ts";
import { condition, evaluate } from "./expressions.ts";
import { block, branch, jump, type Target } from "./flow.ts";
import { count, failToUnroll, isUnrolledOver, leaveUnless, repeat } from "./iteration.ts";
import { sequenceOf } from "./iterators.ts";
import { getMember } from "./members.ts";
import { throwMessage } from "./messages.ts";
import { truth } from "./numbers.ts";
import { entriesOf, newTuple } from "./objects.ts";
import { binary } from "./operators.ts";
import { bind, declare, labelOf, namesIn } from "./patterns.ts";
import { Scope } from "./scope.ts";
import { isString, known, UNDEFINED, unusable, type Val } from "./values.ts";

/** Where the jumps of a statement go. The key "" is for `break` and `continue` with no label. */
interface Jumps {
  readonly return: Target;
  readonly break: ReadonlyMap<string, Target>;
  readonly continue: ReadonlyMap<string, Target>;
}

function withJump(jumps: Jumps, kind: "break" | "continue", labels: readonly string[], target: Target): Jumps {
  return { ...jumps, [kind]: new Map([...jumps[kind], ...labels.map((label): [string, Target] => [label, target])]) };
}

function lexicalNames(node: AnyNode | null | undefined): string[] {
  if (node?.type === "ClassDeclaration") return [node.id!.name];
  return node?.type === "VariableDeclaration" && node.kind !== "var"
    ? node.declarations.flatMap(({ id }) => namesIn(id))
    : [];
}

/** Declares what a list of statements declares for its own block. */
function hoist(cx: Context, scope: Scope, nodes: readonly (AnyNode | null | undefined)[]): void {
  for (const node of nodes) {
    if (node?.type === "FunctionDeclaration") declare(cx, scope, node.id!.name, newClosure(cx, scope, node));
    const isConstant = node?.type === "VariableDeclaration" && node.kind !== "let";
    for (const name of lexicalNames(node)) {
      const uninitialised = unusable(`\`${name}\` is used before its declaration. Move the declaration up.`);
      declare(cx, scope, name, uninitialised, isConstant);
    }
  }
}

function runAll(cx: Context, scope: Scope, nodes: readonly (AnyNode | null | undefined)[], jumps: Jumps): Val {
  for (const node of nodes) if (node) cx.at(node, scope.unit, () => run(cx, scope, node, jumps, []));
  return UNDEFINED;
}

/** Runs a function's statements in the scope that holds its parameters. */
export function runBody(cx: Context, scope: Scope, nodes: readonly AnyNode[], end: Target): Val {
  hoist(cx, scope, nodes);
  runAll(cx, scope, nodes, { return: end, break: new Map(), continue: new Map() });
  return { ...UNDEFINED, why: "the function returns nothing" };
}

function declaration(cx: Context, scope: Scope, { kind, declarations }: VariableDeclaration): void {
  if (kind.includes("using")) cx.fail("A kernel has no `using`. Declare it with `const`.");
  for (const { id, init } of declarations) {
    const val = init
      ? evaluate(cx, scope, init)
      : { ...UNDEFINED, why: `\`${labelOf(scope, id)}\` has not been given a value` };
    if (init || kind !== "var")
      cx.at(id, scope.unit, () => bind(cx, scope, id, val, kind === "var" ? "assign" : "declare"));
  }
}

/** One trip of a loop's body, to where `continue` goes. */
function trip(cx: Context, scope: Scope, body: AnyNode, jumps: Jumps, labels: readonly string[], end: Target): void {
  const breaking = withJump(jumps, "break", [""], end);
  block(cx, (next) => runAll(cx, scope, [body], withJump(breaking, "continue", ["", ...labels], next)));
}

function conditionalLoop(
  cx: Context,
  outer: Scope,
  node: ForStatement | WhileStatement | DoWhileStatement,
  jumps: Jumps,
  labels: readonly string[],
): void {
  const { init, update } = node.type === "ForStatement" ? node : { init: undefined, update: undefined };
  const copyOfNames = (from: Scope, to: Scope): void => {
    for (const [name, { slot, constant }] of [...from.names]) declare(cx, to, name, slot.value, constant);
  };
  const trips = (first: Scope): void => {
    let scope = first;
    repeat(cx, (end, isUnrolled) => {
      const test = (): void => {
        const goesOn = node.test ? condition(cx, scope, node.test) : known(true);
        if (isUnrolled && goesOn.kind !== "known") failToUnroll(cx);
        leaveUnless(cx, goesOn, end);
      };
      if (node.type !== "DoWhileStatement") test();
      trip(cx, scope, node.body, jumps, labels, end);
      if (node.type === "DoWhileStatement") test();
      if (isUnrolled) {
        // A function that this trip made keeps this trip's variables.
        const next = new Scope(outer.unit, outer);
        copyOfNames(scope, next);
        scope = next;
      }
      if (update) evaluate(cx, scope, update);
    });
  };
  outer.nested((first) => {
    hoist(cx, first, [init]);
    if (init?.type === "VariableDeclaration") declaration(cx, first, init);
    else if (init) evaluate(cx, first, init);
    // The trips work on copies of the variables, which a function made in the first clause does not see.
    first.nested((scope) => {
      copyOfNames(first, scope);
      trips(scope);
    });
  });
}

function hasPrototype(val: Val): boolean {
  return val.kind === "struct" && val.prototype !== undefined;
}

function forEach(
  cx: Context,
  outer: Scope,
  node: ForOfStatement | ForInStatement,
  jumps: Jumps,
  labels: readonly string[],
): void {
  const [given, label, { left }] = [evaluate(cx, outer, node.right), labelOf(outer, node.right), node];
  if (node.type === "ForInStatement" && (given.kind === "union" ? given.options : [given]).some(hasPrototype))
    cx.fail("`for…in` may also list what an instance inherits. Go through `Object.keys` of it with `for…of`.");
  const namesOf = (object: Val): Val =>
    newTuple(
      cx,
      entriesOf(cx, object).map(([name]) => known(name)),
    );
  const { array, itemAt } = sequenceOf(cx, node.type === "ForInStatement" ? namesOf(given) : given, label);
  if (array.kind === "struct" && !array.tuple) cx.fail(`\`for…of\` goes over an array, but \`${label}\` is an object.`);
  const length = getMember(cx, array, label, known("length"));
  // A plain array may grow while it is gone through.
  const below = (): Val => (array.kind === "struct" ? known(array.fields.size) : length);
  count(cx, { below, unroll: isUnrolledOver(array) || node.type === "ForInStatement" }, (index, end) =>
    outer.nested((scope) => {
      hoist(cx, scope, [left]);
      const declares = left.type === "VariableDeclaration";
      const mode = declares && left.kind !== "var" ? "declare" : "assign";
      bind(cx, scope, declares ? left.declarations[0]!.id : left, itemAt(index), mode);
      trip(cx, scope, node.body, jumps, labels, end);
    }),
  );
}

/** Finds the first case to run, then guards each case by that number, so that many cases do not nest deeply. */
function switchStatement(cx: Context, outer: Scope, { discriminant, cases }: SwitchStatement, jumps: Jumps): void {
  const subject = evaluate(cx, outer, discriminant);
  const fallback = cases.findIndex(({ test }) => !test);
  outer.nested((scope) => {
    const statements = cases.flatMap(({ consequent }) => consequent);
    hoist(cx, scope, statements);
    const first = block(cx, (found) => {
      for (const [at, { test }] of cases.entries()) {
        if (test)
          branch(cx, truth(cx, binary(cx, "===", subject, evaluate(cx, scope, test))), () =>
            jump(cx, found, known(at)),
          );
      }
      return known(fallback < 0 ? cases.length : fallback);
    });
    block(cx, (end) => {
      for (const [at, { consequent }] of cases.entries()) {
        const reached = fallback >= 0 && at === cases.length - 1 ? TRUE : truth(cx, binary(cx, "<=", first, known(at)));
        branch(cx, reached, () => runAll(cx, scope, consequent, withJump(jumps, "break", [""], end)));
        if (reached.kind === "constant") continue;
        for (const name of consequent.flatMap(lexicalNames)) {
          const why = `\`${name}\` is declared in an earlier case, which may not have run. Declare it before the switch.`;
          cx.initialise(scope.find(name)!.slot, unusable(why));
        }
      }
      return UNDEFINED;
    });
  });
}

function throwStatement(cx: Context, scope: Scope, { argument }: ThrowStatement): never {
  // Minifiers drop the `new` before `Error`.
  const isCall = argument.type === "NewExpression" || argument.type === "CallExpression";
  const isError = isCall && argument.callee.type === "Identifier" && /^\w*Error$/.test(argument.callee.name);
  const text = isError ? argument.arguments[0] : argument;
  const message = text ? evaluate(cx, scope, text) : known("Error");
  if (!isError && !isString(message)) cx.fail('A kernel throws as in `throw new Error("text")`.');
  return throwMessage(cx, message);
}

/** `labels` are those written directly before the statement. */
function run(cx: Context, scope: Scope, node: AnyNode, jumps: Jumps, labels: readonly string[]): unknown {
  switch (node.type) {
    case "ExpressionStatement":
      return evaluate(cx, scope, node.expression);
    case "VariableDeclaration":
      return declaration(cx, scope, node);
    case "BlockStatement":
      return scope.nested((inner) => {
        hoist(cx, inner, node.body);
        runAll(cx, inner, node.body, jumps);
      });
    case "IfStatement": {
      const side = (statement: AnyNode | null | undefined) => (): Val => runAll(cx, scope, [statement], jumps);
      return branch(cx, truth(cx, condition(cx, scope, node.test)), side(node.consequent), side(node.alternate));
    }
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return conditionalLoop(cx, scope, node, jumps, labels);
    case "ClassDeclaration":
      return bind(cx, scope, node.id!, defineClass(cx, scope, node), "declare");
    case "ForOfStatement":
    case "ForInStatement":
      return forEach(cx, scope, node, jumps, labels);
    case "SwitchStatement":
      return switchStatement(cx, scope, node, jumps);
    case "LabeledStatement":
      return block(cx, (end) => {
        run(cx, scope, node.body, withJump(jumps, "break", [node.label.name], end), [...labels, node.label.name]);
        return UNDEFINED;
      });
    case "BreakStatement":
      return jump(cx, jumps.break.get(node.label?.name ?? "")!);
    case "ContinueStatement":
      return jump(cx, jumps.continue.get(node.label?.name ?? "")!);
    case "ReturnStatement":
      return jump(cx, jumps.return, node.argument ? evaluate(cx, scope, node.argument) : UNDEFINED);
    case "ThrowStatement":
      return throwStatement(cx, scope, node);
    case "FunctionDeclaration":
    case "EmptyStatement":
    case "DebuggerStatement":
      return undefined;
    case "TryStatement":
      return cx.fail("A kernel has no `try`: an error ends the launch. Catch it around `device.run`.");
    default:
      return cx.fail("A kernel cannot use this statement. Do it before the launch.");
  }
}
