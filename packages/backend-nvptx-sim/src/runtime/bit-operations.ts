export function countOnes(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function reverseBits(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

/** The position of the nth set bit from `base`, upward or downward by the sign of `nth`; -1 if there is none. */
export function findNthOne(mask: number, base: number, nth: number): number {
  if (nth === 0) return (mask >>> base) & 1 ? base : -1;
  let left = Math.abs(nth);
  for (let bit = base; bit >= 0 && bit < 32; bit += Math.sign(nth)) {
    if ((mask >>> bit) & 1 && --left === 0) return bit;
  }
  return -1;
}

export function extractField(word: number, startByte: number, lengthByte: number, signed: boolean): number {
  const [start, length] = [startByte & 0xff, lengthByte & 0xff];
  if (length === 0) return 0;
  if (start > 31) return signed ? word >> 31 : 0;
  const above = Math.max(32 - start - length, 0);
  return signed ? (word << above) >> (above + start) : (word << above) >>> (above + start);
}

export function insertField(field: number, word: number, startByte: number, lengthByte: number): number {
  const [start, length] = [startByte & 0xff, lengthByte & 0xff];
  if (start > 31) return word;
  const mask = (length > 31 ? -1 : ~(-1 << length)) << start;
  return (word & ~mask) | ((field << start) & mask);
}

/** Unlike the 32-bit forms, the 64-bit ones use all the bits of a position and of a length. */
export function extractField64(value: bigint, start: number, length: number, signed: boolean): bigint {
  return (signed ? BigInt.asIntN : BigInt.asUintN)(Math.min(length, 64), value >> BigInt(start));
}

export function insertField64(field: bigint, value: bigint, start: number, length: number): bigint {
  const shift = BigInt(Math.min(start, 64));
  const mask = BigInt.asUintN(Math.min(length, 64), -1n) << shift;
  return (value & ~mask) | ((field << shift) & mask);
}

/** For each mode of `prmt`, the plain selector that each value of its own two bits stands for. */
export const PERMUTE_MODES: ReadonlyMap<string, readonly number[]> = new Map([
  ["f4e", [0x3210, 0x4321, 0x5432, 0x6543]],
  ["b4e", [0x5670, 0x6701, 0x7012, 0x0123]],
  ["rc8", [0x0000, 0x1111, 0x2222, 0x3333]],
  ["ecl", [0x3210, 0x3211, 0x3222, 0x3333]],
  ["ecr", [0x0000, 0x1110, 0x2210, 0x3210]],
  ["rc16", [0x1010, 0x3232, 0x1010, 0x3232]],
]);

/** Each nibble of the selector picks one of eight bytes, and with its top bit only that byte's sign. */
export function permute(low: number, high: number, selector: number): number {
  let result = 0;
  for (let byte = 0; byte < 4; byte++) {
    const choice = selector >>> (4 * byte);
    const picked = (choice & 4 ? high : low) >> (8 * (choice & 3));
    result |= ((choice & 8 ? (picked << 24) >> 31 : picked) & 0xff) << (8 * byte);
  }
  return result;
}
