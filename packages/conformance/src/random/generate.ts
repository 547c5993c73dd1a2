import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { arrayOf } from "../harness/data.ts";
import type { Reduce } from "../harness/plain.ts";
import { Arguments } from "./arguments.ts";
import { Choices } from "./choices.ts";
import { declareVariable } from "./declarations.ts";
import { observation, storeOutput } from "./effects.ts";
import { type Expectation, expectationOf } from "./expectation.ts";
import { type Geometry, gridGeometry, smallGeometry, teamGeometry } from "./geometry.ts";
import type { Program } from "./program.ts";
import { reducerFor } from "./reducers.ts";
import { bitsOf, freshName, INTEGER_TYPES, nested, type Plan, type Scope, type Variable } from "./scope.ts";
import { arrowFunction, statements } from "./statements.ts";
import { teamExchange, teamPhase } from "./teams.ts";
import { block, fixed, type Tree } from "./tree.ts";

const HAZARDS = ["bounds", "bounds", "overflow", "overflow", "throw"] as const;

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
  const [first, second] = [reducerFor(scope), reducerFor(scope)];
  const isRecord = choices.chance(0.4);
  const leave = (at: Scope): Tree => {
    if (at.depth > 0 && choices.chance(0.3)) return fixed("return;");
    if (!isRecord) return fixed("return $0;", first.contribution(at));
    return fixed("return { a: $0, b: $1 };", first.contribution(at), second.contribution(at));
  };
  return { reduce: isRecord ? { a: first.reducer, b: second.reducer } : first.reducer, leave };
}

function constants(kind: Variable["kind"], bits: number, ...names: string[]): Variable[] {
  return names.map((name) => ({ name, kind, bits, mutable: false }));
}

function planFor(choices: Choices, hazard: Plan["hazard"], regular: boolean): Plan {
  const real = choices.pick([undefined, undefined, "f32", "f32", "f32", "f64", "f64"] as const);
  const wide = hazard === "overflow" || choices.chance(regular ? 0.1 : 0.35);
  const mostBits = !wide && choices.chance(regular ? 0.7 : 0.4) ? 30 : 51;
  return {
    choices,
    real,
    hazard,
    regular,
    wide,
    mostBits,
    usesLibrary: choices.chance(0.1),
    usesDoubles: choices.chance(real ? 0.35 : 0.7),
    usesMethods: choices.chance(0.25),
    hasUpdates: false,
    statementsLeft: 5,
    names: 0,
  };
}

function irregularBody(scope: Scope, leave: Scope["leave"], { threads, cols }: Geometry): Tree[] {
  const { plan } = scope;
  const given = scope.variables.length;
  plan.statementsLeft = plan.choices.chance(0.92) ? plan.choices.between(2, 10) : plan.choices.between(10, 30);
  const start = [declareVariable(scope), declareVariable(scope)];
  for (let phases = threads ? plan.choices.between(1, 3) : 0; phases > 0; phases--)
    start.push(plan.choices.chance(0.4) ? teamExchange(scope) : teamPhase(scope, cols));
  const early = scope.variables.slice(given);
  return [
    ...start,
    ...statements({ ...scope, leave }, Infinity),
    ...early.map((variable) => observation(scope, variable)),
  ];
}

function regularBody(scope: Scope, leave: Scope["leave"]): Tree[] {
  const { plan } = scope;
  plan.statementsLeft = plan.choices.between(1, 4);
  const start = plan.choices.chance(0.6) ? [declareVariable(scope)] : [];
  return [
    ...start,
    ...(plan.choices.chance(0.75) ? statements({ ...scope, leave }, Infinity) : []),
    storeOutput(scope),
  ];
}

function draft(plan: Plan, scale: number): Program {
  const { choices, real, hazard, regular } = plan;
  const geometry = regular
    ? gridGeometry(choices, scale)
    : (choices.chance(0.22) ? teamGeometry : smallGeometry)(choices);
  const { range, threads } = geometry;
  const launch = new Arguments(plan, geometry);
  const { params, values, inputs, outputs, accumulators } = launch;

  const empty = { variables: [], arrays: [], functions: [], outputs: [], accumulators: [], indices: [], jumps: [] };
  const outside: Scope = { ...empty, plan, records: [], focus: undefined, leave: undefined, depth: 0 };
  const outer = outerValues(outside);
  const scope = nested(outside, { outputs, accumulators, depth: 0 });
  scope.arrays.push(...inputs);
  scope.variables.push(
    ...constants("whole", 32, "w", "u"),
    ...constants("whole", regular ? 20 : 11, "n", "s", ...geometry.names),
  );
  scope.variables.push(...constants("bool", 0, "flag"), ...(real ? constants("real", 0, "r") : []));

  const { reduce, leave } = reductionFor(scope);
  const body = [fixed(geometry.numbering), ...(regular ? regularBody : irregularBody)(scope, leave, geometry)];
  if (reduce) body.push(leave(scope));

  const unchecked = !hazard && choices.chance(0.07) && !plan.hasUpdates;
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

/**
 * The program of a seed: the first of its drafts whose outcome the contract settles. Of the drafts that court a
 * fault and escape it, most are passed over. `scale` multiplies the work of regular programs.
 */
export function generate(seed: number, scale = 1): { program: Program; expectation: Expectation } {
  const choices = new Choices(seed);
  const hazard = choices.chance(0.22) ? choices.pick(HAZARDS) : undefined;
  const regular = choices.chance(0.3);
  for (;;) {
    const program = draft(planFor(choices, hazard, regular), scale);
    const expectation = expectationOf(program);
    if (expectation && (!hazard || expectation.mustFail || choices.chance(0.2))) return { program, expectation };
  }
}
