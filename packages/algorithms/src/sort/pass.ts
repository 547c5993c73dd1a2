/** What the kernels of a pass of a radix sort have in common, whether they take chunks or tiles. */
import { helper } from "@offload-ts/compiler";
import type { ElementType } from "@offload-ts/core";
import { type Layout, layoutOf } from "../words.ts";
import { digitAt, ordinalFor } from "./ordinal.ts";

export interface Pass {
  readonly key: ElementType;
  readonly value: Layout | undefined;
  /**
   * How a part learns where its keys of each digit go. It is `alone`; it is `given` that in `offsets`, which has a row for
   * each digit; or it finds it by a `look-back` through `status`, from the count of each digit in `offsets`.
   */
  readonly role: "alone" | "given" | "look-back";
}

/** `counts` gets a row for each digit, with the count of each of the parts, which have `size` keys. */
export function countParams(key: ElementType) {
  return { counts: "u32[]", keys: `${layoutOf(key).word}[]`, size: "u32", shift: "u32", flip: "i32" } as const;
}

export function scatterParams({ key, value }: Pass) {
  const [keys, values] = [`${layoutOf(key).word}[]`, `${value?.word ?? "u32"}[]`] as const;
  const arrays = { keysOut: keys, valuesOut: values, keys, values, offsets: "u32[]", status: "u32[]" } as const;
  return { ...arrays, size: "u32", shift: "u32", flip: "i32" } as const;
}

export function digitFor(key: ElementType, radix: number): (words: number[], shift: number, flip: number) => number {
  const ordinalOf = ordinalFor(key);
  return helper(
    (words: number[], shift: number, flip: number) => digitAt(ordinalOf(words, flip), shift, radix),
    () => [digitAt, ordinalOf, radix],
  );
}
