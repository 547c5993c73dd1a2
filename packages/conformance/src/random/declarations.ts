/** Statements that add a name to their scope. */
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { declareExtreme, hasDoubles } from "./doubles.ts";
import { DEPTH, ownAtomic } from "./effects.ts";
import { call, recent, value, wholeWithin } from "./expressions.ts";
import { declareInstance } from "./library.ts";
import { declareReplaceable } from "./records.ts";
import { bitsOf, freshName, INTEGER_TYPES, isRealType, type Scope } from "./scope.ts";
import { placeholders, statement, type Tree, type ValueKind } from "./tree.ts";

const VARIABLE_BITS = [8, 16, 32, 32, 44];

/** The most that a function returns. */
export const RESULT_BITS = 40;

export function numberKind({ plan }: Scope): "whole" | "real" {
  return plan.real && plan.choices.chance(0.45) ? "real" : "whole";
}

export function valueWithin(scope: Scope, kind: ValueKind, bits: number): Tree {
  return kind === "whole" ? wholeWithin(scope, DEPTH, bits) : value(scope, kind, DEPTH);
}

export function declareVariable(scope: Scope): Tree {
  const { choices } = scope.plan;
  const usual = choices.chance(0.85) ? numberKind(scope) : choices.pick(["bool", "quotient"] as const);
  const kind = hasDoubles(scope) && choices.chance(0.4) ? "double" : usual;
  const mutable = choices.chance(0.7);
  const bits = mutable ? choices.pick(VARIABLE_BITS) : 52;
  const atomic = kind === "whole" && bits >= 32 && scope.accumulators.length > 0 && choices.chance(0.3);
  const initial = atomic ? ownAtomic(scope) : valueWithin(scope, kind, bits);
  const name = freshName(scope, kind === "whole" ? "v" : kind[0]);
  scope.variables.push({ name, kind, bits: mutable && kind === "whole" ? bits : initial.bits, mutable });
  return statement(`${mutable ? choices.pick(["let", "let", "var"]) : "const"} ${name} = $0;`, initial);
}

function declareRandom(scope: Scope): Tree {
  const name = freshName(scope, "r");
  scope.variables.push({ name, kind: "real", bits: 0, mutable: true });
  return statement([`let ${name} = Math.random();`, `let ${name} = o.literal(Math.random());`]);
}

function declareRecord(scope: Scope): Tree {
  const { choices } = scope.plan;
  const kinds = [numberKind(scope), numberKind(scope)];
  const initial = kinds.map((kind) => valueWithin(scope, kind, 32));
  const [name, second] = [freshName(scope, "t"), freshName(scope, "t")];
  const [spelling, ...names] = choices.pick([
    [`const ${name} = { a: $0, b: $1 };`, `${name}.a`, `${name}.b`],
    [`const ${name} = { a: $0, inner: { b: $1 } }, ${second} = ${name}.inner;`, `${name}.a`, `${second}.b`],
    [`let [${name}, ${second}] = [$0, $1];`, name, second],
    [`let { b: ${second}, a: ${name} } = { a: $0, b: $1 };`, name, second],
  ]);
  scope.variables.push(...names.map((field, at) => ({ name: field, kind: kinds[at], bits: 32, mutable: true })));
  return statement(spelling, ...initial);
}

function declareTypedArray(scope: Scope): Tree {
  const { choices, real } = scope.plan;
  const type = real && choices.chance(0.35) ? choices.pick([real, "f32"] as const) : choices.pick(INTEGER_TYPES);
  const [name, length] = [freshName(scope, "own"), choices.between(1, 9)];
  scope.arrays.push({ name, kind: isRealType(type) ? "real" : "whole", bits: bitsOf(type), length, role: "private" });
  const made = `new ${ARRAY_CLASSES[type].name}(${length})`;
  return statement([`const ${name} = ${made};`, `const ${name} = o.zeros("${type}", ${length});`]);
}

function declareArrayLiteral(scope: Scope): Tree {
  const { choices } = scope.plan;
  const [name, kind, bits] = [freshName(scope, "own"), numberKind(scope), choices.pick(VARIABLE_BITS)];
  const elements = Array.from({ length: choices.between(1, 4) }, () =>
    kind === "whole" ? wholeWithin(scope, 1, bits) : value(scope, kind, 1),
  );
  scope.arrays.push({ name, kind, bits, length: elements.length, role: "private", isLiteral: true });
  const list = placeholders(elements.length);
  return statement([`const ${name} = [${list}];`, `const ${name} = o.list(${list});`], ...elements);
}

/** A function that returns an object gives a whole `a`, and a `b` that is real if the program has reals. */
function declareFromCall(scope: Scope): Tree {
  const result = call(
    scope,
    recent(
      scope,
      scope.functions.filter(({ returns }) => returns === "object"),
    ),
    1,
  );
  const [a, b] = [freshName(scope, "t"), freshName(scope, "t")];
  scope.variables.push(
    { name: a, kind: "whole", bits: RESULT_BITS, mutable: false },
    { name: b, kind: scope.plan.real ? "real" : "whole", bits: RESULT_BITS, mutable: false },
  );
  return statement(`const { a: ${a}, b: ${b} } = $0;`, result);
}

export function declaration(scope: Scope): Tree {
  return scope.plan.choices.weighted([
    [10, () => declareVariable(scope)],
    [hasDoubles(scope) && 2, () => declareExtreme(scope)],
    [scope.plan.real !== undefined && 1.5, () => declareRandom(scope)],
    [1.5, () => declareRecord(scope)],
    [1.2, () => declareReplaceable(scope)],
    [1.2, () => declareTypedArray(scope)],
    [1, () => declareArrayLiteral(scope)],
    [scope.plan.usesMethods && 3, () => declareInstance(scope)],
    [scope.functions.some(({ returns }) => returns === "object") && 6, () => declareFromCall(scope)],
  ]);
}
