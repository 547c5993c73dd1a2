import type { GlobalArray, Value } from "../../ir/types.ts";
import { walk } from "../../ir/walk.ts";
import type { Region } from "../analysis/region.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue } from "../ir/types.ts";
import { bytesOfElement } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import type { Values } from "./values.ts";

export interface Streaming {
  /** The ids of the arrays that may be streamed. */
  readonly arrays: ReadonlySet<number>;
  /** The one that steps are aligned to, and the index of its store, which is known at the start of a step. */
  readonly main: GlobalArray;
  readonly index: Value;
}

/** Finds the stores that go element after element. An array may be streamed if nothing else touches it. */
export function findStreaming({ body, uniformity }: Region): Streaming | undefined {
  const accesses = new Map<number, number>();
  const stores: Omit<Streaming, "arrays">[] = [];
  walk(body, (statement) => {
    if (!("array" in statement) || statement.array.space !== "global") return;
    const [main, [index]] = [statement.array, statement.args];
    accesses.set(main.group, (accesses.get(main.group) ?? 0) + 1);
    if (statement.kind !== "store" || bytesOfElement(main.element) < 4) return;
    if (uniformity.isEarly(index) && uniformity.shape(index).stride === 1) stores.push({ main, index });
  });
  const fills = stores.filter(({ main }) => accesses.get(main.group) === 1);
  const chosen = fills[0] ?? stores[0];
  return chosen && { ...chosen, arrays: new Set(fills.map(({ main }) => main.id)) };
}

/** The work items, as an `i64`, until the main output starts a cache line; 0 if this launch does not align. */
export function itemsToAlign(b: LaneBuilder, streaming: Streaming | undefined, start: Values): LaneValue {
  if (!streaming) return literal("i64", 0);
  const position = b.op("add", start.base(streaming.index), b.slot(SLOTS.streamSkew, "i32"));
  return b.convert(b.op("and", b.op("neg", position), b.slot(SLOTS.streamMask, "i32")), "i64");
}
