/**
 * Persistent sets of small numbers, as binary tries with 32 bits in a leaf. A changed set shares all but one path with the
 * old one, so a set for every statement takes memory in proportion to the kernel, however many variables it has.
 */

/** 0 is the empty set at any height. */
export type BitTrie = number | readonly [BitTrie, BitTrie];

const halvesOf = (set: BitTrie): readonly [BitTrie, BitTrie] => (typeof set === "number" ? [0, 0] : set);
const sideOf = (bit: number, height: number): 0 | 1 => ((bit >> (4 + height)) & 1) as 0 | 1;

export function heightFor(count: number): number {
  return 32 - Math.clz32(count >> 5);
}

export function hasBit(set: BitTrie, bit: number, height: number): boolean {
  return typeof set === "number" ? (set & (1 << bit)) !== 0 : hasBit(set[sideOf(bit, height)], bit, height - 1);
}

export function withBit(set: BitTrie, bit: number, isOn: boolean, height: number): BitTrie {
  if (height === 0) return isOn ? (set as number) | (1 << bit) : (set as number) & ~(1 << bit);
  const [halves, side] = [halvesOf(set), sideOf(bit, height)];
  const changed = withBit(halves[side], bit, isOn, height - 1);
  if (changed === halves[side]) return set;
  if (changed === 0 && halves[1 - side] === 0) return 0;
  return side === 0 ? [changed, halves[1]] : [halves[0], changed];
}

export function union(a: BitTrie, b: BitTrie): BitTrie {
  if (typeof a === "number") return typeof b === "number" ? a | b : b;
  if (typeof b === "number" || a === b) return a;
  const [low, high] = [union(a[0], b[0]), union(a[1], b[1])];
  return [a, b].find((each) => each[0] === low && each[1] === high) ?? [low, high];
}
