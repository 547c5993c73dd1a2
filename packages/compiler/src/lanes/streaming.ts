/**
 * An output too large for the caches is written around them, which saves reading each line before overwriting it. That
 * takes whole, aligned lines, so in such a launch a masked step first brings the main output to the start of one.
 */
import type { Body, GlobalArray, Statement, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import type { Analysis } from "./analysis.ts";
import { type LaneBuilder, literal } from "./builder.ts";
import { SLOTS } from "./plan.ts";
import { bytesOfElement } from "./storage.ts";
import type { LaneValue } from "./types.ts";
import type { Values } from "./values.ts";

export interface Streaming {
  /** The ids of the arrays that may be streamed. */
  readonly arrays: ReadonlySet<number>;
  /** The one that steps are aligned to, and the index of its store, which is known at the start of a step. */
  readonly main: GlobalArray;
  readonly index: Value;
}

/** Finds the arrays that nothing reads, and that one statement fills, element after element. */
export function findStreaming(body: Body, analysis: Analysis): Streaming | undefined {
  const accesses = new Map<number, Statement | undefined>();
  walk(body, (statement) => {
    if (!("array" in statement) || statement.array.space !== "global") return;
    accesses.set(statement.array.group, accesses.has(statement.array.group) ? undefined : statement);
  });
  const fills = [...accesses.values()].flatMap((access) => {
    if (access?.kind !== "store" || bytesOfElement(access.array.element) < 4) return [];
    const [index] = access.args;
    return analysis.isEarly(index) && analysis.shape(index).stride === 1
      ? { main: access.array as GlobalArray, index }
      : [];
  });
  return fills[0] && { ...fills[0], arrays: new Set(fills.map(({ main }) => main.id)) };
}

/** The work items, as an `i64`, until the main output starts a cache line; 0 if this launch does not stream. */
export function itemsToAlign(b: LaneBuilder, streaming: Streaming | undefined, start: Values): LaneValue {
  if (!streaming) return literal("i64", 0);
  const position = b.op("add", start.base(streaming.index), b.slot(SLOTS.streamSkew, "i32"));
  return b.convert(b.op("and", b.op("neg", position), b.slot(SLOTS.streamMask, "i32")), "i64");
}
