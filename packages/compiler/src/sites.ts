/** The text behind `fault` and `log` statements: a device reports only a site's number and some 32-bit words. */
import type { OffloadError, SitePart as Part } from "@offload-ts/core/plugin";
import type { Builder } from "./ir/builder.ts";
import { constant } from "./ir/fold.ts";
import type { ArrayRef, Position, Type, Value } from "./ir/types.ts";

export type { Part };

export interface Site {
  /** Undefined for a log line. */
  readonly code: OffloadError["code"] | undefined;
  readonly parts: readonly Part[];
  readonly at: Position | undefined;
}

export function boundsSite(array: ArrayRef, index: Type, at: Position | undefined): Site {
  return indexSite(array.name, array.space === "global" ? { lengthOf: array.param } : String(array.length), index, at);
}

export function indexSite(name: string, length: Part, index: Type, at: Position | undefined): Site {
  const advice = ". An index must be a whole number from 0 to the length less 1: check the range and the index.";
  return {
    code: "BOUNDS",
    parts: ["index ", { value: index }, ` is outside \`${name}\`, whose length is `, length, advice],
    at,
  };
}

/** The words that carry a value to the host. */
export function wordsOf(builder: Builder, value: Value): Value[] {
  switch (value.type) {
    case "bool":
      return [builder.select(value, constant("u32", 1), 0)];
    case "f32":
      return [builder.bitcast(value, "u32")];
    case "f64":
      return wordsOf(builder, builder.bitcast(value, "i64"));
    case "i64":
      return [builder.convert(value, "u32"), builder.convert(builder.op("shr", value, 32), "u32")];
    default:
      return [builder.convert(value, "u32")];
  }
}
