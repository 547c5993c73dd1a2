/**
 * Software prefetching for short rows that follow one another, as a sparse matrix's do. The end of each is mispredicted,
 * so the processor never runs far enough ahead to ask for the next ones by itself.
 */
import { CPU } from "../../costs.ts";
import { sameValue } from "../../ir/fold.ts";
import { type Counted, hasLoop } from "../analysis/counted-loops.ts";
import { bytesOfElement } from "../ir/types.ts";
import type { Storage } from "./storage.ts";
import type { Values } from "./values.ts";

/** Emits it before a scalar loop whose start is not known ahead, for each array that its counter indexes. */
export function prefetchRows(values: Values, storage: Storage, { original, isUnit, startsFromMemory }: Counted): void {
  const { b, uniformity } = values;
  const [[start], [induction]] = [original.args, original.results];
  if (
    !b.target.prefetches ||
    !isUnit ||
    !startsFromMemory ||
    !uniformity.isUniform(induction) ||
    hasLoop(original.body)
  )
    return;
  for (const load of original.body) {
    if (load.kind !== "load" || load.array.space !== "global" || !sameValue(load.args[0], induction)) continue;
    for (const bytes of CPU.prefetching.bytesAhead) {
      const index = b.op("add", b.convert(values.of(start), "i64"), bytes / bytesOfElement(load.array.element));
      b.emit({ kind: "prefetch", array: storage.of(load.array), args: [index], results: [] });
    }
  }
}
