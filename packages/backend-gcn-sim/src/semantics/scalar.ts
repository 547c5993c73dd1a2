/** The scalar unit's arithmetic. The `bit` that these read and write is SCC. */
import {
  addWide,
  countOnes,
  joinWords,
  leadingZeros,
  lowestOne,
  multiplyHigh,
  multiplyHighSigned,
  ones,
  packHalves,
  reverse,
  shiftLeftWide,
  shiftRightWide,
  shiftRightWideSigned,
  signExtend,
  splitWords,
} from "./bits.ts";
import { flagged, type Operation, operations, wide } from "./operation.ts";

/** By the middle of their names, which `saveexec` and `wrexec` instructions share. */
export const LOGIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  andn1: (a, b) => ~a & b,
  andn2: (a, b) => a & ~b,
  orn1: (a, b) => ~a | b,
  orn2: (a, b) => a | ~b,
  nand: (a, b) => ~(a & b),
  nor: (a, b) => ~(a | b),
  xnor: (a, b) => ~(a ^ b),
};

const withCarry = (sum: number): number => flagged(sum, sum !== sum >>> 0);
const withOverflow = (sum: number): number => flagged(sum, sum !== (sum | 0));

/** `field` has the offset in its low bits, and the width in bits 16 to 22. */
function extract(word: number, field: number, signed: boolean): number {
  const width = (field >>> 16) & 127;
  const shifted = signed ? word >> field : word >>> field;
  if (width === 0 || width >= 32) return width === 0 ? 0 : shifted;
  return signed ? signExtend(shifted, width) : shifted & ones(width);
}

function extractWide(low: number, high: number, field: number, cut: (width: number, value: bigint) => bigint): number {
  return splitWords(cut((field >>> 16) & 127, cut(64, joinWords(low, high)) >> BigInt(field & 63)));
}

function leadingZerosWide(low: number, high: number): number {
  if (high !== 0) return Math.clz32(high);
  return low === 0 ? -1 : 32 + Math.clz32(low);
}

function lowestOneWide(low: number, high: number): number {
  return low !== 0 || high === 0 ? lowestOne(low) : 32 + lowestOne(high);
}

/** Sets each group of four bits that has any bit set. */
function wholeQuads(word: number): number {
  return Math.imul((word | (word >>> 1) | (word >>> 2) | (word >>> 3)) & 0x11111111, 15);
}

function doubleBits(half: number): number {
  let doubled = 0;
  for (let bit = 0; bit < 16; bit++) doubled |= (((half >>> bit) & 1) * 3) << (2 * bit);
  return doubled;
}

const bitAt = (low: number, high: number, at: number): number => ((at & 32 ? high : low) >>> at) & 1;

export const SCALAR_OPERATIONS: readonly Operation[] = [
  ...Object.entries(LOGIC).flatMap(([name, logic]) => [
    ...operations("i32 i32 -> i32 nonzero", { [`s_${name}_b32`]: logic }),
    ...operations("u64 u64 -> u64 nonzero", {
      [`s_${name}_b64`]: (aLow, aHigh, bLow, bHigh) => wide(logic(aLow, bLow), logic(aHigh, bHigh)),
    }),
  ]),
  ...["i32", "u32"].flatMap((type) => [
    ...operations(`${type} ${type} -> bit`, {
      [`s_cmp_eq_${type}`]: (a, b) => a === b,
      [`s_cmp_lg_${type}`]: (a, b) => a !== b,
      [`s_cmp_gt_${type}`]: (a, b) => a > b,
      [`s_cmp_ge_${type}`]: (a, b) => a >= b,
      [`s_cmp_lt_${type}`]: (a, b) => a < b,
      [`s_cmp_le_${type}`]: (a, b) => a <= b,
    }),
    ...operations(`${type} ${type} -> ${type} flag`, {
      [`s_min_${type}`]: (a, b) => flagged(Math.min(a, b), a < b),
      [`s_max_${type}`]: (a, b) => flagged(Math.max(a, b), a > b),
    }),
  ]),
  ...operations("u64 u64 -> bit", {
    s_cmp_eq_u64: (aLow, aHigh, bLow, bHigh) => aLow === bLow && aHigh === bHigh,
    s_cmp_lg_u64: (aLow, aHigh, bLow, bHigh) => aLow !== bLow || aHigh !== bHigh,
  }),
  ...operations("i32 i32 -> bit", {
    s_bitcmp0_b32: (word, at) => ((word >>> at) & 1) === 0,
    s_bitcmp1_b32: (word, at) => ((word >>> at) & 1) === 1,
  }),
  ...operations("u64 i32 -> bit", {
    s_bitcmp0_b64: (low, high, at) => bitAt(low, high, at) === 0,
    s_bitcmp1_b64: (low, high, at) => bitAt(low, high, at) === 1,
  }),

  ...operations("u32 u32 -> u32 flag", {
    s_add_u32: (a, b) => withCarry(a + b),
    s_sub_u32: (a, b) => withCarry(a - b),
    s_lshl1_add_u32: (a, b) => withCarry(a * 2 + b),
    s_lshl2_add_u32: (a, b) => withCarry(a * 4 + b),
    s_lshl3_add_u32: (a, b) => withCarry(a * 8 + b),
    s_lshl4_add_u32: (a, b) => withCarry(a * 16 + b),
  }),
  ...operations("u32 u32 bit -> u32 flag", {
    s_addc_u32: (a, b, carry) => withCarry(a + b + carry),
    s_subb_u32: (a, b, borrow) => withCarry(a - b - borrow),
  }),
  ...operations("i32 i32 -> i32 flag", {
    s_add_i32: (a, b) => withOverflow(a + b),
    s_sub_i32: (a, b) => withOverflow(a - b),
  }),
  ...operations("i32 i32 -> i32", {
    s_mul_i32: Math.imul,
    s_mul_hi_u32: multiplyHigh,
    s_mul_hi_i32: multiplyHighSigned,
    s_bfm_b32: (width, offset) => ones(width) << offset,
    s_pack_ll_b32_b16: packHalves,
    s_pack_lh_b32_b16: (a, b) => packHalves(a, b >>> 16),
    s_pack_hl_b32_b16: (a, b) => packHalves(a >>> 16, b),
    s_pack_hh_b32_b16: (a, b) => packHalves(a >>> 16, b >>> 16),
  }),
  ...operations("i32 i32 -> i32 nonzero", {
    s_lshl_b32: (a, count) => a << count,
    s_lshr_b32: (a, count) => a >>> count,
    s_ashr_i32: (a, count) => a >> count,
    s_bfe_u32: (a, field) => extract(a, field, false),
    s_bfe_i32: (a, field) => extract(a, field, true),
    s_absdiff_i32: (a, b) => Math.abs((a - b) | 0),
  }),
  ...operations("u64 i32 -> u64 nonzero", {
    s_lshl_b64: shiftLeftWide,
    s_lshr_b64: shiftRightWide,
    s_bfe_u64: (low, high, field) => extractWide(low, high, field, BigInt.asUintN),
  }),
  ...operations("i64 i32 -> i64 nonzero", {
    s_ashr_i64: shiftRightWideSigned,
    s_bfe_i64: (low, high, field) => extractWide(low, high, field, BigInt.asIntN),
  }),
  ...operations("u64 u64 -> u64", {
    s_add_u64: addWide,
    s_sub_u64: (aLow, aHigh, bLow, bHigh) => wide((aLow - bLow) | 0, (aHigh - bHigh - +(aLow >>> 0 < bLow >>> 0)) | 0),
    s_mul_u64: (aLow, aHigh, bLow, bHigh) =>
      wide(Math.imul(aLow, bLow), (multiplyHigh(aLow, bLow) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0),
  }),
  ...operations("i32 i32 -> u64", {
    s_bfm_b64: (width, offset) => splitWords(((1n << BigInt(width & 63)) - 1n) << BigInt(offset & 63)),
  }),

  ...operations("i32 i32 bit -> i32", { s_cselect_b32: (a, b, first) => (first ? a : b) }),
  ...operations("u64 u64 bit -> u64", {
    s_cselect_b64: (aLow, aHigh, bLow, bHigh, first) => (first ? wide(aLow, aHigh) : wide(bLow, bHigh)),
  }),
  ...operations("i32 bit &i32 -> i32", { s_cmov_b32: (a, moves, old) => (moves ? a : old) }),
  ...operations("u64 bit &u64 -> u64", {
    s_cmov_b64: (low, high, moves, oldLow, oldHigh) => (moves ? wide(low, high) : wide(oldLow, oldHigh)),
  }),
  ...operations("i32 &i32 -> i32", {
    s_bitset0_b32: (at, old) => old & ~(1 << at),
    s_bitset1_b32: (at, old) => old | (1 << at),
  }),
  ...operations("i32 &u64 -> u64", {
    s_bitset0_b64: (at, low, high) => (at & 32 ? wide(low, high & ~(1 << at)) : wide(low & ~(1 << at), high)),
    s_bitset1_b64: (at, low, high) => (at & 32 ? wide(low, high | (1 << at)) : wide(low | (1 << at), high)),
  }),

  ...operations("i32 -> i32", {
    s_mov_b32: (a) => a,
    s_brev_b32: reverse,
    s_ff0_i32_b32: (a) => lowestOne(~a),
    s_ff1_i32_b32: lowestOne,
    s_flbit_i32_b32: leadingZeros,
    s_flbit_i32: (a) => leadingZeros(a ^ (a >> 31)),
    s_sext_i32_i8: (a) => signExtend(a, 8),
    s_sext_i32_i16: (a) => signExtend(a, 16),
  }),
  ...operations("i32 -> i32 nonzero", {
    s_not_b32: (a) => ~a,
    s_abs_i32: Math.abs,
    s_wqm_b32: wholeQuads,
    s_bcnt0_i32_b32: (a) => countOnes(~a),
    s_bcnt1_i32_b32: countOnes,
  }),
  ...operations("u64 -> u64", {
    s_mov_b64: wide,
    s_brev_b64: (low, high) => wide(reverse(high), reverse(low)),
  }),
  ...operations("u64 -> u64 nonzero", {
    s_not_b64: (low, high) => wide(~low, ~high),
    s_wqm_b64: (low, high) => wide(wholeQuads(low), wholeQuads(high)),
  }),
  ...operations("u64 -> i32", {
    s_ff0_i32_b64: (low, high) => lowestOneWide(~low, ~high),
    s_ff1_i32_b64: lowestOneWide,
    s_flbit_i32_b64: leadingZerosWide,
  }),
  ...operations("i64 -> i32", {
    s_flbit_i32_i64: (low, high) => leadingZerosWide(low ^ (high >> 31), high ^ (high >> 31)),
  }),
  ...operations("u64 -> i32 nonzero", {
    s_bcnt0_i32_b64: (low, high) => countOnes(~low) + countOnes(~high),
    s_bcnt1_i32_b64: (low, high) => countOnes(low) + countOnes(high),
  }),
  ...operations("i32 -> u64", { s_bitreplicate_b64_b32: (a) => wide(doubleBits(a), doubleBits(a >>> 16)) }),
];
