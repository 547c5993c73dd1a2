/** Passes over what the threads of a team give each other. */
import type { ArrayRef, LocalArray, Statement } from "../ir/types.ts";
import { contains, isLoop, rewrite, walk } from "../ir/walk.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { KernelBuilder } from "./builder.ts";
import type { TeamIR } from "./target.ts";

/** Type legalisation: hardware shuffles 32-bit words. */
export function splitShuffles(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  return b.expand("shuffle", ({ args: [value, source], results: [result], mask }) => {
    const words = wordsOf(b, value).map((word) => b.shuffle(word, source ?? mask!));
    b.define(result, fromWords(b, words, value.type));
  });
}

export function mergeTransientArrays(ir: TeamIR): TeamIR {
  const isTransient = (array: ArrayRef): array is LocalArray => array.space === "team" && array.transient === true;
  const [longest] = ir.arrays.filter(isTransient).sort((left, right) => right.length - left.length);
  if (longest === undefined) return ir;
  const body = rewrite(ir.body, (each) => [
    "array" in each && isTransient(each.array) ? { ...each, array: longest } : each,
  ]);
  return new KernelBuilder(ir).finish(body);
}

/** Barriers need order no global array unless an access to one that may be written can come before a barrier. */
export function relaxBarriers(ir: TeamIR): TeamIR {
  const isShared = (each: Statement): boolean =>
    "array" in each && each.array.space === "global" && !each.array.readOnly;
  const ordersAll = (each: Statement): boolean => each.kind === "barrier" && !each.teamArraysOnly;
  let [accessed, isNeeded] = [false, false];
  walk(ir.body, (statement) => {
    const repeats = isLoop(statement) && contains(statement.body, ordersAll);
    accessed ||= isShared(statement) || (repeats && contains([statement], isShared));
    isNeeded ||= accessed && ordersAll(statement);
  });
  const b = new KernelBuilder(ir);
  return isNeeded ? ir : b.expand("barrier", () => b.barrier(true));
}
