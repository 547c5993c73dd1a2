/**
 * Elements as unsigned words. Moving those keeps every bit, as of a NaN or a subnormal number, needs neither f64 nor
 * 64-bit integers of the device, and takes one kernel for all types of one size.
 */
import { helper } from "@offload-ts/compiler";
import type { DeviceArray, ElementType } from "@offload-ts/core";
import { elementBytes, reinterpret } from "@offload-ts/core/internal";
import type { AnyArray } from "./arguments.ts";

/** Kernels are typed as if every word were a `u32`. */
export type Words = Uint32Array | DeviceArray<"u32">;

export interface Layout {
  readonly word: "u32";
  /** The words of an element, of which the first is the lowest. */
  readonly width: number;
}

export function layoutOf(type: ElementType): Layout {
  const bytes = elementBytes(type);
  return { word: `u${8 * Math.min(bytes, 4)}` as "u32", width: bytes === 8 ? 2 : 1 };
}

export function wordsOf(array: AnyArray, type: ElementType): Words {
  return reinterpret(array, layoutOf(type).word) as Words;
}

/** The results of a constant number of calls. The compiler makes no loop of this, so they stay in registers. */
export const unrolled = helper(
  <Value>(count: number, make: (step: number) => Value): Value[] =>
    Array.from({ length: count }, (_, step) => make(step)),
  () => [],
);

export const loadWords = helper(
  (array: Uint32Array, width: number, at: number): number[] => unrolled(width, (word) => array[width * at + word]!),
  () => [unrolled],
);

export const storeWords = helper(
  (array: Uint32Array, at: number, words: readonly number[]): void => {
    words.forEach((value, word) => {
      array[words.length * at + word] = value;
    });
  },
  () => [],
);

/** The number of bits that are set in a word. */
export const populationCount = helper(
  (bits: number): number => {
    const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
    return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  },
  () => [],
);
