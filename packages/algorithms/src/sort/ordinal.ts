/** A key's ordinal: unsigned words whose order is that of `TypedArray.prototype.sort`, with every NaN last and equal. */
import { helper } from "@offload-ts/compiler";
import type { ElementType } from "@offload-ts/core";
import { elementBytes } from "@offload-ts/core/internal";

/** The highest word of infinity. */
const INFINITIES: Partial<Record<ElementType, number>> = {
  f16: 0x7c00,
  bf16: 0x7f80,
  f32: 0x7f800000,
  f64: 0x7ff00000,
};

/** `flip` is -1 to reverse the order, and otherwise 0. */
export type Ordinal = (key: readonly number[], flip: number) => number[];

export function ordinalFor(type: ElementType): Ordinal {
  const unused = Math.max(32 - 8 * elementBytes(type), 0);
  const infinity = INFINITIES[type] ?? 0;
  const sign = infinity > 0 || type.startsWith("i") ? 1 << (31 - unused) : 0;
  return helper(
    (key: readonly number[], flip: number): number[] => {
      const isWide = key.length === 2;
      const high = key[key.length - 1]!;
      // A negative real has all its bits inverted, since a greater magnitude makes it less.
      const negative = infinity > 0 ? (high << unused) >> 31 : 0;
      const magnitude = (high & (sign - 1) & 0x7fffffff) | (isWide && key[0] !== 0 ? 1 : 0);
      const nan = infinity > 0 && magnitude > infinity ? -1 : 0;
      const finish = (word: number): number => (((word | nan) ^ flip) << unused) >>> unused;
      const top = finish(high ^ (negative | sign));
      return isWide ? [finish(key[0]! ^ negative), top] : [top];
    },
    () => [unused, infinity, sign],
  );
}

/** The type of which those words are an element. */
export function ordinalTypeOf(type: ElementType): ElementType {
  return `u${8 * elementBytes(type)}` as ElementType;
}

/** The digit that starts at that bit. None lies across two words. */
export const digitAt = helper(
  (ordinal: readonly number[], shift: number, radix: number): number =>
    ((shift < 32 ? ordinal[0]! : ordinal[ordinal.length - 1]!) >>> (shift & 31)) & (radix - 1),
  () => [],
);

/** Where the digits start, from the lowest up. */
export function shiftsOf(type: ElementType, radix: number): number[] {
  const shifts: number[] = [];
  for (let bit = 0; bit < 8 * elementBytes(type); bit++) if ((bit % 32) % Math.log2(radix) === 0) shifts.push(bit);
  return shifts;
}
