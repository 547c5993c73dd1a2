/** Legalises what the threads of a team exchange: a shuffle moves 32-bit words, and transient arrays share their memory. */
import { Builder } from "../ir/builder.ts";
import type { ArrayRef, KernelIR, LocalArray } from "../ir/types.ts";
import { arraysIn, contains, isLoop, rewrite } from "../ir/walk.ts";
import { fromWords, wordsOf } from "../sites.ts";

function isTransient(array: ArrayRef): array is LocalArray {
  return array.space === "team" && array.transient === true;
}

export function legaliseExchanges(ir: KernelIR): KernelIR {
  const b = new Builder(ir.nextId);
  const [longest] = ir.arrays.filter(isTransient).sort((left, right) => right.length - left.length);
  const mayStop = contains(ir.body, (each) => each.kind === "fault" || isLoop(each));
  const body = rewrite(ir.body, (statement) => {
    if ("array" in statement && isTransient(statement.array)) return [{ ...statement, array: longest! }];
    if (statement.kind !== "shuffle") return [statement];
    const { args, results, mask } = statement;
    return b.collect(() => {
      // At a barrier, a team finds out that one of its threads has stopped.
      if (mayStop && mask === 1) b.barrier();
      const words = wordsOf(b, args[0]).map((word) => b.shuffle(word, mask));
      b.define(results[0], fromWords(b, words, args[0].type));
    });
  });
  return { ...ir, body, arrays: arraysIn(body), nextId: b.nextId };
}
