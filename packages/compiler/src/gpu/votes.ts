/**
 * Structured code must have provably uniform control flow around its barriers, and nothing that was loaded counts as
 * uniform, even where every thread reads the same. So on such a condition the team takes its first thread's word.
 */
import { collectiveStatements } from "../analysis/collective.ts";
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import type { Statement } from "../ir/types.ts";
import { mapBodies } from "../ir/walk.ts";
import { lowerCountedLoops } from "../passes/counted-loops.ts";
import { KernelBuilder } from "./builder.ts";
import type { TeamIR } from "./target.ts";

/** The collective statements with an operand that is not provably uniform, given that each such branch gets a vote. */
function findDoubted({ body }: TeamIR): Set<Statement> {
  const collective = collectiveStatements(body);
  if (collective.size === 0) return collective;
  const byThread = differingIn(({ what }) => what === "thread");
  const proven = new Uniformity(body, { ...byThread, differs: () => true, agree: (branch) => collective.has(branch) });
  return new Set([...collective].filter(({ args }) => !args.every((arg) => proven.isUniform(arg))));
}

export function insertVotes(ir: TeamIR): TeamIR {
  const doubted = findDoubted(ir);
  // Only a branch can be voted on.
  const loops = new Set([...doubted].map((statement) => (statement.kind === "for" ? statement.label : undefined)));
  loops.delete(undefined);
  if (loops.size > 0) return insertVotes(lowerCountedLoops(ir, ({ label }) => loops.has(label)));

  const b = new KernelBuilder(ir);
  const mayHaveFailed = ir.arrays.some(({ implicit, name }) => implicit && name === "halted");
  function visit(original: Statement): void {
    const statement = mapBodies(original, (inner) => b.collect(() => inner.forEach(visit)));
    if (statement.kind !== "if" || !doubted.has(original)) {
      b.emit(statement);
      return;
    }
    // This becomes a checkpoint, so that a thread that has failed never steers.
    if (mayHaveFailed) b.barrier(true);
    b.inFirstThread(() => b.setWord("vote", statement.args[0]));
    b.emit({ ...statement, args: [b.isSet("vote")] });
  }
  ir.body.forEach(visit);
  return b.finish();
}
