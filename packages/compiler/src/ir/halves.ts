/** The operators between an `f32` and the bits of each 16-bit real. */
import type { HalfType } from "@offload-ts/core/internal";
import type { Builder } from "./builder.ts";
import type { Value } from "./types.ts";

export const HALF_CONVERSIONS = {
  f16: { narrow: "toF16", widen: "fromF16" },
  bf16: { narrow: "toBF16", widen: "fromBF16" },
} as const;

/** The `f32` that an element of that type gives back after `x` was stored in it. */
export function roundedToHalf(b: Builder, type: HalfType, x: Value): Value {
  const { narrow, widen } = HALF_CONVERSIONS[type];
  return b.compute(widen, "f32", [b.compute(narrow, "i32", [x])]);
}
