import { accumulate, DEPTH } from "./effects.ts";
import { value, wholeValue } from "./expressions.ts";
import { bitsOf, freshName, INTEGER_TYPES, isRealType, nested, type Scope } from "./scope.ts";
import { statements } from "./statements.ts";
import { block, fixed, statement, type Tree } from "./tree.ts";

/** Conditions and counts that are the same for all of a team. */
const UNIFORM = ["2", "(w & 3)", "(team.x % 3)", "((team.x + team.y + w) & 1)"];

/**
 * One use of team memory. Each thread writes its own element `t`, or changes any by atomics; after a barrier all may
 * read any; and a last barrier ends the reads.
 */
export function teamPhase(scope: Scope, threads: number): Tree {
  const { choices, real } = scope.plan;
  const atomic = threads >= 4 && choices.chance(0.25);
  const type = atomic ? "i32" : real && choices.chance(0.4) ? real : choices.pick(INTEGER_TYPES);
  const kind = isRealType(type) ? "real" : "whole";
  const [name, round, result] = [freshName(scope, "common"), freshName(scope, "k"), freshName(scope, "got")];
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

  const uniform = choices.pick(UNIFORM);
  const around = choices.pick(["", `if (${uniform}) `, `for (let ${round} = 0; ${round} < ${uniform}; ${round}++) `]);
  const spelling = `const ${name} = shared("${type}", ${threads});\nlet ${result} = $0;\n${around}$1`;
  return statement(spelling, kind === "whole" ? fixed("$0 | 0", first) : first, block(steps));
}
