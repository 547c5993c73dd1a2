/** Software prefetching, for rows that follow one another in memory. */
import { CPU } from "../../costs.ts";
import { sameValue } from "../../ir/fold.ts";
import type { Access } from "../analysis/access-groups.ts";
import { type Counted, hasLoop } from "../analysis/counted-loops.ts";
import { bytesOfElement } from "../ir/types.ts";
import { kindOfAccess, type Site } from "./accesses.ts";
import type { Storage } from "./storage.ts";
import type { Values } from "./values.ts";

const LINE_BYTES = 64;

/**
 * Emits it before a scalar loop over a sparse row, for each array that its counter indexes. The end of such a row is
 * mispredicted, so the processor never runs far enough ahead to ask for the next ones by itself.
 */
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

/** Emits it for the lines that a contiguous access will reach later. */
export function prefetchAhead({ values, array }: Site, access: Access): void {
  const { b, uniformity, lanes } = values;
  if (!b.target.prefetches || array.space !== "global" || kindOfAccess(access, uniformity) !== "contiguous") return;
  const [first, size] = [b.convert(values.index(access.args[0]), "i64"), bytesOfElement(array.element)];
  for (let bytes = 0; bytes < lanes * size; bytes += LINE_BYTES) {
    const index = b.op("add", first, (CPU.prefetching.nextRowBytes + bytes) / size);
    b.emit({ kind: "prefetch", array, args: [index], results: [] });
  }
}
