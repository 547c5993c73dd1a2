import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { arrayOf } from "../harness/data.ts";
import type { Reduce, ReduceOperator } from "../harness/plain.ts";
import { Arguments } from "./arguments.ts";
import { Choices } from "./choices.ts";
import { declareVariable, numberKind, valueWithin } from "./declarations.ts";
import { observation } from "./effects.ts";
import { type Expectation, expectationOf } from "./expectation.ts";
import { condition } from "./expressions.ts";
import type { Extents, Program } from "./program.ts";
import { bitsOf, freshName, INTEGER_TYPES, nested, type Plan, type Scope, type Variable } from "./scope.ts";
import { arrowFunction, statements } from "./statements.ts";
import { teamPhase } from "./teams.ts";
import { block, fixed, type Tree } from "./tree.ts";

const TEAM_SIZES: readonly Extents[] = [[1], [3], [8], [17], [32], [33], [64], [4, 4], [5, 3], [16, 2], [2, 3, 2]];

function product(extents: readonly number[]): number {
  return extents.reduce((total, extent) => total * extent, 1);
}

function rangeFor(choices: Choices, inTeams: boolean): Extents {
  const upTo = (most: number): number => choices.between(1, most);
  if (inTeams) return choices.pick<Extents>([[upTo(4)], [upTo(4)], [upTo(3), 2], [2, 1, 2]]);
  return choices.weighted<Extents>([
    [10, () => [upTo(70)]],
    [1, () => [choices.pick([16, 32, 64, 128, 256])]],
    [1, () => [upTo(1500)]],
    [3, () => [upTo(6), upTo(35)]],
    [1, () => [upTo(35), upTo(3)]],
    [2, () => [upTo(4), upTo(4), upTo(19)]],
  ]);
}

/** Defines `id`, which numbers the work items from 0, and `t`, which numbers a team's threads. */
function numbering([, b = 1, c = 1]: Extents, rank: number, threads: Extents | undefined): Tree {
  if (!threads) return fixed(`const id = ${["i", `i * ${b} + j`, `(i * ${b} + j) * ${c} + k`][rank - 1]};`);
  const [x, y = 1] = threads;
  const t = threads.length === 1 ? "thread.x" : `(thread.z * ${y} + thread.y) * ${x} + thread.x`;
  return fixed(`const t = ${t}, id = ((team.z * teams.y + team.y) * teams.x + team.x) * ${product(threads)} + t;`);
}

/** Adds tables and helpers to a scope outside the kernel, and returns their values by name. */
function outerValues(scope: Scope): Map<string, Tree> {
  const { choices } = scope.plan;
  const values = new Map<string, Tree>();
  if (choices.chance(0.25)) {
    const [name, type, length] = [freshName(scope, "table"), choices.pick(INTEGER_TYPES), choices.between(1, 6)];
    const elements = arrayOf(type)(length, () => choices.between(-70000, 70000)).join(", ");
    values.set(name, fixed([`${ARRAY_CLASSES[type].name}.of(${elements})`, `o.list(${elements})`]));
    scope.arrays.push({ name, kind: "whole", bits: bitsOf(type), length, role: "table" });
  }
  for (let count = choices.pick([0, 0, 0, 1, 1, 2]); count > 0; count--) {
    const { callable, code } = arrowFunction(scope, freshName(scope, "helper"));
    values.set(callable.name, code);
    scope.functions.push(callable);
  }
  return values;
}

function reductionFor(scope: Scope): { reduce?: Reduce; leave: (scope: Scope) => Tree } {
  const { choices } = scope.plan;
  if (choices.chance(0.7)) return { leave: () => fixed("return;") };
  const [first, second] = [0, 1].map(() => {
    const kind = numberKind(scope);
    const operator = choices.pick<ReduceOperator>(
      kind === "real" ? ["+", "min", "max"] : ["+", "+", "*", "min", "max", "&", "|", "^"],
    );
    const contribution = (at: Scope): Tree =>
      operator === "*" ? fixed("$0 ? -1 : 1", condition(at, 2)) : valueWithin(at, kind, operator === "+" ? 38 : 52);
    return { operator, contribution };
  });
  const isRecord = choices.chance(0.4);
  const leave = (at: Scope): Tree => {
    if (at.depth > 0 && choices.chance(0.3)) return fixed("return;");
    if (!isRecord) return fixed("return $0;", first.contribution(at));
    return fixed("return { a: $0, b: $1 };", first.contribution(at), second.contribution(at));
  };
  return { reduce: isRecord ? { a: first.operator, b: second.operator } : first.operator, leave };
}

function constants(kind: Variable["kind"], bits: number, ...names: string[]): Variable[] {
  return names.map((name) => ({ name, kind, bits, mutable: false }));
}

function draft(choices: Choices): Program {
  const real = choices.pick([undefined, undefined, "f32", "f32", "f32", "f64", "f64"] as const);
  const hazard = choices.chance(0.25)
    ? choices.pick(["bounds", "bounds", "overflow", "overflow", "throw"] as const)
    : undefined;
  const wide = hazard === "overflow" || choices.chance(0.3);
  const plan: Plan = { choices, real, hazard, wide, usesLibrary: choices.chance(0.1), statementsLeft: 5, names: 0 };
  const threads = choices.chance(0.18) ? choices.pick(TEAM_SIZES) : undefined;
  const range = rangeFor(choices, threads !== undefined);
  const launch = new Arguments(plan, product(range) * product(threads ?? []));
  const { params, values, inputs, outputs, accumulators } = launch;

  const empty = { variables: [], arrays: [], functions: [], outputs: [], accumulators: [], indices: [], jumps: [] };
  const outside: Scope = { ...empty, plan, leave: undefined, depth: 0 };
  const outer = outerValues(outside);
  const scope = nested(outside, { outputs, accumulators, depth: 0 });
  const indices = threads ? ["team.x", "thread.x", "t"] : ["i", "j", "k"].slice(0, range.length);
  scope.arrays.push(...inputs);
  scope.variables.push(...constants("whole", 32, "w", "u"), ...constants("whole", 11, "n", "s", ...indices, "id"));
  scope.variables.push(...constants("bool", 0, "flag"), ...(real ? constants("real", 0, "r") : []));
  const given = scope.variables.length;

  plan.statementsLeft = choices.weighted([
    [12, () => choices.between(2, 10)],
    [1, () => choices.between(10, 30)],
  ]);
  const { reduce, leave } = reductionFor(scope);
  const body = [numbering(range, range.length, threads), declareVariable(scope), declareVariable(scope)];
  for (let phases = threads ? choices.between(1, 2) : 0; phases > 0; phases--)
    body.push(teamPhase(scope, product(threads!)));
  const early = scope.variables.slice(given);
  body.push(...statements({ ...scope, leave }, Infinity), ...early.map((variable) => observation(scope, variable)));
  if (reduce) body.push(leave(scope));

  const unchecked = !hazard && choices.chance(0.07);
  const options = { ...(threads && { threads }), ...(reduce && { reduce }), ...(unchecked && { unchecked }) };
  const earlierArgs = !unchecked && choices.chance(hazard ? 0.3 : 0.06) ? launch.milder() : undefined;
  return {
    params,
    options,
    real,
    range,
    args: values,
    earlierArgs,
    outerNames: [...outer.keys()],
    trees: [block(body), ...outer.values()],
  };
}

/** The program of a seed: the first of its drafts whose outcome the contract settles. */
export function generate(seed: number): { program: Program; expectation: Expectation } {
  const choices = new Choices(seed);
  for (;;) {
    const program = draft(choices);
    const expectation = expectationOf(program);
    if (expectation) return { program, expectation };
  }
}
