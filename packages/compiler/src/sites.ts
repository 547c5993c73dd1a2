/** The text behind `fault` and `log` statements: a device reports only a site's number and some 32-bit words. */
import type { SitePart as Part } from "@offload-ts/core/internal";
import type { OffloadError } from "@offload-ts/core/plugin";
import type { Builder } from "./ir/builder.ts";
import { constant } from "./ir/fold.ts";
import { isReal, machineType } from "./ir/scalar-types.ts";
import type { ArrayRef, Position, Type, Value } from "./ir/types.ts";

export type { Part };

export interface Site {
  /** Undefined for a log line. */
  readonly code: OffloadError["code"] | undefined;
  readonly parts: readonly Part[];
  /** The method of `console` that prints a log line, unless it is `log`. */
  readonly level?: "warn" | "error" | undefined;
  readonly at: Position | undefined;
}

export function boundsSite(array: ArrayRef, index: Type, at: Position | undefined): Site {
  return indexSite(array.name, array.space === "global" ? { lengthOf: array.param } : String(array.length), index, at);
}

const INDEX_ADVICE = "An index must be a whole number from 0 to the length less 1: check the range and the index.";

export function indexSite(name: string, length: Part | undefined, index: Type, at: Position | undefined): Site {
  const where =
    length === undefined ? [` is outside \`${name}\``] : [` is outside \`${name}\`, whose length is `, length];
  const parts = ["index ", { value: machineType(index) }, ...where, `. ${INDEX_ADVICE}`];
  return { code: "BOUNDS", parts, at };
}

/** Rounding may have led a large f32 index to a neighbour of the element that was meant. */
export function inexactIndexSite(name: string, at: Position | undefined): Site {
  const why =
    ` into \`${name}\` is an f32 of 2^24 or more, where those stop being exact. Round its parts first, as in ` +
    '`Math.floor(y) * width + Math.floor(x)`, or set `real: "f64"`.';
  return { code: "BOUNDS", parts: ["index ", { value: "f32" }, why], at };
}

/** An update that can be tried only once has found that another work item came between its load and its store. */
export function collisionSite({ name }: ArrayRef, index: Type, at: Position | undefined): Site {
  const why =
    ` of \`${name}\` at once. The update cannot be tried again, since between its load and its store the work item writes ` +
    "elsewhere, or waits for its team. Use `atomicAdd`, `atomicMin` or their like, or a loop on `atomicCompareExchange`.";
  return { code: "RACE", parts: ["two work items updated element ", { value: machineType(index) }, why], at };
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
    case "b64":
      return [builder.convert(value, "u32"), builder.convert(builder.op("shr", value, 32), "u32")];
    default:
      return [builder.convert(value, "u32")];
  }
}

/** The inverse of {@link wordsOf}. */
export function fromWords(builder: Builder, words: readonly Value[], type: Type): Value {
  if (type === "bool") return builder.op("ne", words[0]!, 0);
  const [low, high] = words.length > 1 ? words.map((word) => builder.convert(word, "i64")) : words;
  const bits = high ? builder.op("or", low!, builder.op("shl", high, 32)) : low!;
  return isReal(type) ? builder.bitcast(bits, type) : builder.convert(bits, type);
}
