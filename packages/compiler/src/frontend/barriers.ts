import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import { Problem } from "../diagnostics.ts";
import { isConvergent } from "../ir/effects.ts";
import type { KernelIR } from "../ir/types.ts";
import { contains, walk } from "../ir/walk.ts";

/** Throws for a barrier or a collective that only some of a team might reach. */
export function checkBarriers(ir: KernelIR): void {
  const { threads } = ir;
  if (!threads || !contains(ir.body, isConvergent)) return;
  const inTeam = new Uniformity(
    ir.body,
    differingIn((input) => input.what === "thread" && threads[input.axis] > 1),
  );
  walk(ir.body, (statement) => {
    if (!isConvergent(statement) || !inTeam.isPartial(statement)) return;
    const [what, advice] =
      statement.kind === "barrier"
        ? ["`barrier()`", "put the condition around the work instead"]
        : ["team or subgroup operation", 'put the condition in its value, as in `teamReduce("+", i < n ? x[i] : 0)`'];
    throw new Problem(
      `Only some threads of a team might reach this ${what}: it is inside, or after a way out of, a branch or loop ` +
        `that depends on the thread. Let every thread reach it, and ${advice}.`,
      statement.at,
    );
  });
}
