import { accumulate, DEPTH } from "./effects.ts";
import { value, wholeValue } from "./expressions.ts";
import { operatorFor } from "./reducers.ts";
import { bitsOf, freshName, INTEGER_TYPES, isRealType, nested, type Scope } from "./scope.ts";
import { statements } from "./statements.ts";
import { block, fixed, statement, type Tree } from "./tree.ts";

/** Conditions and counts that are the same for all of a team. */
const UNIFORM = ["2", "(w & 3)", "(team.x % 3)", "((team.x + team.y + w) & 1)"];

/** Nothing, or the head of a branch or a loop that all of a team take alike. */
function uniformHead(scope: Scope): string {
  const { choices } = scope.plan;
  const [round, uniform] = [freshName(scope, "k"), choices.pick(UNIFORM)];
  return choices.pick(["", `if (${uniform}) `, `for (let ${round} = 0; ${round} < ${uniform}; ${round}++) `]);
}

/** One team or subgroup operation. */
export function teamExchange(scope: Scope): Tree {
  const { choices } = scope.plan;
  const { reducer, kind, contribution } = operatorFor(scope);
  const [name, result] = [freshName(scope, "both"), freshName(scope, "got")];
  const calls = ["teamReduce", "teamScan", "subgroup.reduce"].map((each) => `${each}("${reducer}", $0)`);
  const votes = kind === "bool" ? ["subgroup.any($0)", "subgroup.all($0)"] : [];
  const call = choices.pick([...calls, ...votes, "subgroup.shuffle($0, $1 | 0)"]);
  const narrowed = kind === "whole" ? choices.pick([" | 0", " % 1000003"]) : "";
  const first = fixed(`$0${narrowed}`, value(scope, kind, 0));
  scope.variables.push({ name: result, kind, bits: 32, mutable: true });
  const exchange = fixed(
    `const ${name} = ${call};\n${result} = ${name}${narrowed};`,
    contribution(scope),
    wholeValue(scope, 1),
  );
  return statement(`let ${result} = $0;\n${uniformHead(scope)}$1`, first, block([exchange]));
}

/**
 * One use of team memory. Each thread writes its own element `t`, or changes any by atomics; after a barrier all may
 * read any; and a last barrier ends the reads.
 */
export function teamPhase(scope: Scope, threads: number): Tree {
  const { choices, real } = scope.plan;
  const atomic = threads >= 4 && choices.chance(0.25);
  const type = atomic ? "i32" : real && choices.chance(0.4) ? real : choices.pick(INTEGER_TYPES);
  const kind = isRealType(type) ? "real" : "whole";
  const [name, result] = [freshName(scope, "common"), freshName(scope, "got")];
  const first = value(scope, kind, 0);
  scope.variables.push({ name: result, kind, bits: 32, mutable: true });

  const steps = [
    fixed([`${name}[t] = $0;`, `o.store(${name}, t, $0);`], value(scope, kind, DEPTH)),
    fixed("barrier();"),
  ];
  if (atomic) {
    const operation = choices.pick(["atomicAdd", "atomicMin", "atomicOr"] as const);
    steps.push(accumulate(scope, { name, type: "i32", operation }), fixed("barrier();"));
  }
  const index = fixed(
    choices.pick([`${threads - 1} - t`, `(t + 1) % ${threads}`, `($0 >>> 0) % ${threads}`]),
    wholeValue(scope, 1),
  );
  steps.push(statement([`${result} = ${name}[$0];`, `${result} = o.load(${name}, $0);`], index));
  const reading = nested(scope);
  reading.arrays.push({ name, kind, bits: bitsOf(type), length: threads, role: "table" });
  steps.push(...statements(reading, 2), fixed("barrier();"));

  const spelling = `const ${name} = shared("${type}", ${threads});\nlet ${result} = $0;\n${uniformHead(scope)}$1`;
  return statement(spelling, kind === "whole" ? fixed("$0 | 0", first) : first, block(steps));
}
