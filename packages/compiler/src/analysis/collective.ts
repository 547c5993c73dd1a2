import { isConvergent } from "../ir/effects.ts";
import type { Body, Statement } from "../ir/types.ts";
import { bodiesOf, isLoop } from "../ir/walk.ts";

/** The statements that the whole team must reach together: convergent ones, what holds one, and exits that skip one. */
export function collectiveStatements(body: Body): Set<Statement> {
  const found = new Set<Statement>();
  /** The blocks and loops around the walk, which goes backwards, and whether each has a collective statement ahead. */
  const open: { readonly label: number; ahead: boolean }[] = [];

  function visit(statement: Statement): boolean {
    let is = isConvergent(statement);
    if (statement.kind === "exit") {
      is = open.slice(open.findLastIndex(({ label }) => label === statement.label)).some(({ ahead }) => ahead);
    } else if (statement.kind === "if") {
      // Neither side lies ahead of the other.
      const before = open.at(-1)?.ahead ?? false;
      for (const side of bodiesOf(statement)) {
        if (open.length > 0) open.at(-1)!.ahead = before;
        is = visitList(side) || is;
      }
    } else if ("body" in statement) {
      open.push({ label: statement.label, ahead: isLoop(statement) && found.has(statement) });
      is = visitList(statement.body);
      open.pop();
    }
    if (is) found.add(statement);
    if (is && open.length > 0) open.at(-1)!.ahead = true;
    return is;
  }

  function visitList(list: Body): boolean {
    return list.reduceRight((any, statement) => visit(statement) || any, false);
  }

  for (let known = -1; known !== found.size; ) {
    known = found.size;
    visitList(body);
  }
  return found;
}
