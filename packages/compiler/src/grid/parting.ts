import type { Body, Statement } from "../ir/types.ts";
import { bodiesOf } from "../ir/walk.ts";
import type { Divergence } from "../passes/divergence.ts";

/** Whether the items go different ways inside a statement, so that each needs its own copy. */
export function parts(statement: Statement, { varies, splits }: Divergence): boolean {
  if (statement.kind === "if") return varies(statement.args[0]);
  return "body" in statement && splits(statement.label);
}

/** The statements that the items reach together, and the outermost ones inside which they part. */
export function sortStatements(body: Body, differences: Divergence): { together: Statement[]; apart: Statement[] } {
  const together: Statement[] = [];
  const apart: Statement[] = [];
  const visit = (list: Body): void => {
    for (const statement of list) {
      if (parts(statement, differences)) {
        apart.push(statement);
      } else {
        together.push(statement);
        bodiesOf(statement).forEach(visit);
      }
    }
  };
  visit(body);
  return { together, apart };
}
