import type { KernelIR } from "../ir/types.ts";
import { arraysIn } from "../ir/walk.ts";
import { eliminateCommonSubexpressions } from "./common-subexpressions.ts";
import { convertIfs, removeBlocks } from "./control-flow.ts";
import { removeDeadCode } from "./dead-code.ts";
import { hoistLoopInvariants } from "./loop-invariants.ts";

function tidy(ir: KernelIR): KernelIR {
  const shared = eliminateCommonSubexpressions(ir);
  const body = removeDeadCode(shared.body);
  return { ...shared, body, arrays: arraysIn(body) };
}

/** The clean-up that every target wants. It changes no result, and may be run again after another pass. */
export function simplify(ir: KernelIR): KernelIR {
  const straight = tidy(convertIfs(removeBlocks(tidy(ir))));
  // A second round reaches branches that held a smaller one.
  return tidy(hoistLoopInvariants(eliminateCommonSubexpressions(convertIfs(straight))));
}

/** For copies of code that is already simple, where constants and what the copies share are all that is new. */
export function simplifyCopies(ir: KernelIR): KernelIR {
  return tidy(hoistLoopInvariants(removeBlocks(tidy(ir))));
}
