/** Predication: lets threads that have no work item run along with the others, to meet them at barriers and shuffles. */
import { variablesSetIn } from "../analysis/variables.ts";
import type { Builder } from "../ir/builder.ts";
import { isPure } from "../ir/effects.ts";
import { constant } from "../ir/fold.ts";
import type { Body, Statement, Value } from "../ir/types.ts";

/** Gives every variable a value, since an inactive thread may skip its first `set`. */
export function clearVariables(b: Builder, body: Body): void {
  for (const variable of variablesSetIn(body).values()) b.set(variable, constant(variable.type, 0));
}

/** Emits a statement so that an inactive thread touches no memory and takes no branch. It may set its variables. */
export function emitPredicated(b: Builder, statement: Statement, active: Value): void {
  const [result] = statement.results;
  b.at = statement.at;
  if (isPure(statement) || "variable" in statement) {
    b.emit(statement);
  } else if (result === undefined || statement.kind === "for") {
    b.if(active, () => b.emit(statement));
  } else {
    const [variable, own] = [b.variable(result.type), b.temp(result.type)];
    b.set(variable, constant(result.type, 0));
    b.if(active, () => {
      b.emit({ ...statement, results: [own] } as Statement);
      b.set(variable, own);
    });
    b.emit({ kind: "get", variable, args: [], results: [result] });
  }
}
