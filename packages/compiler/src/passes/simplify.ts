import type { KernelIR } from "../ir/types.ts";
import { arraysIn } from "../ir/walk.ts";
import { removeDeadCode } from "./dead-code.ts";
import { hoistFromLoops } from "./hoist.ts";
import { share } from "./share.ts";
import { branchesToSelects, removeBlocks } from "./structure.ts";

function tidy(ir: KernelIR): KernelIR {
  const shared = share(ir);
  return { ...shared, body: removeDeadCode(shared.body) };
}

/** The clean-up that every target wants. It changes no result, and may be run again after another pass. */
export function simplify(ir: KernelIR): KernelIR {
  const straight = tidy(branchesToSelects(removeBlocks(tidy(ir))));
  // A second round reaches branches that held a smaller one.
  const done = tidy(hoistFromLoops(share(branchesToSelects(straight))));
  return { ...done, arrays: arraysIn(done.body) };
}

/** For copies of code that is already simple, where constants and what the copies share are all that is new. */
export function simplifyCopies(ir: KernelIR): KernelIR {
  const done = tidy(hoistFromLoops(removeBlocks(tidy(ir))));
  return { ...done, arrays: arraysIn(done.body) };
}
