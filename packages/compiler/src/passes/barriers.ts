import { Problem } from "../diagnostics.ts";
import type { KernelIR } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { divergence } from "./divergence.ts";

/** Throws for a barrier that only some of a team might reach. */
export function checkBarriers(ir: KernelIR): void {
  const { threads } = ir;
  if (!threads) return;
  const { partial } = divergence(ir, (input) => input.what === "thread" && threads[input.axis] > 1);
  walk(ir.body, (statement) => {
    if (statement.kind !== "barrier" || !partial(statement)) return;
    throw new Problem(
      "Only some threads of a team might reach this `barrier()`: it is inside, or after a way out of, a branch or loop " +
        "that depends on the thread. Let every thread reach it, and put the condition around the work instead.",
      statement.at,
    );
  });
}
