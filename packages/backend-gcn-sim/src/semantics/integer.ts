/** The vector unit's integer arithmetic. */
import {
  addWide,
  between,
  countOnes,
  highWord,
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
} from "./bits.ts";
import { type Compute, flagged, type Operation, operations, wide } from "./operation.ts";

const signed24 = (word: number): number => (word << 8) >> 8;
const unsigned24 = (word: number): number => word & 0xffffff;
const byteOf = (word: number, index: number): number => (word >>> (8 * index)) & 255;
const saturate16 = (value: number): number => between(value, -0x8000, 0x7fff);

/** Selectors 0 to 7 pick a byte, 8 to 11 repeat the sign of a half, 12 gives zeros, and the rest give ones. */
function permute(high: number, low: number, selectors: number): number {
  let result = 0;
  for (let index = 0; index < 4; index++) {
    const selector = byteOf(selectors, index);
    let byte = selector === 12 ? 0 : 255;
    if (selector < 8) byte = byteOf(selector < 4 ? low : high, selector & 3);
    else if (selector < 12) byte = ((selector < 10 ? low : high) >>> (selector & 1 ? 31 : 15)) & 1 ? 255 : 0;
    result |= byte << (8 * index);
  }
  return result;
}

/** Sums `term` over the fields of two words. */
function sumOfFields(a: number, b: number, width: number, term: (a: number, b: number) => number): number {
  let sum = 0;
  for (let shift = 0; shift < 32; shift += width) sum += term((a >>> shift) & ones(width), (b >>> shift) & ones(width));
  return sum;
}

/** Each bit of the result is the table's entry for the three operands' bits, with `a` the most significant. */
function lookUpBits(a: number, b: number, c: number, table: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++) {
    if ((table >> row) & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

function shiftAndPack(lowest: number): Compute {
  const byte = (value: number): number => between(value, lowest, lowest + 255) & 255;
  return (a, b, count) => byte(a >> count) | (byte(b >> count) << 8);
}

const distance = (a: number, b: number): number => Math.abs(a - b);

function dot(width: number, aSigned: boolean, bSigned: boolean): Compute {
  const term = (a: number, b: number): number =>
    (aSigned ? signExtend(a, width) : a) * (bSigned ? signExtend(b, width) : b);
  return (a, b, sum) => sumOfFields(a, b, width, term) + sum;
}

/** GFX11's dot products take the signs of their operands from modifiers. The names end in a bit for each. */
function mixedSignDots(signs: number): Operation[] {
  const [aSigned, bSigned] = [(signs & 1) !== 0, (signs & 2) !== 0];
  return operations("i32 i32 i32 -> i32", {
    [`v_dot4_i32_iu8/${signs}`]: dot(8, aSigned, bSigned),
    [`v_dot8_i32_iu4/${signs}`]: dot(4, aSigned, bSigned),
  });
}

function ofEveryType(type: string): Operation[] {
  return [
    ...operations(`${type} ${type} -> ${type}`, {
      [`v_add_${type}`]: (a, b) => a + b,
      [`v_sub_${type}`]: (a, b) => a - b,
      [`v_subrev_${type}`]: (a, b) => b - a,
      [`v_min_${type}`]: Math.min,
      [`v_max_${type}`]: Math.max,
    }),
    ...operations(`${type} ${type} ${type} -> ${type}`, {
      [`v_min3_${type}`]: Math.min,
      [`v_max3_${type}`]: Math.max,
      [`v_med3_${type}`]: (a, b, c) => between(c, Math.min(a, b), Math.max(a, b)),
      [`v_maxmin_${type}`]: (a, b, c) => Math.min(Math.max(a, b), c),
      [`v_minmax_${type}`]: (a, b, c) => Math.max(Math.min(a, b), c),
    }),
  ];
}

export const INTEGER_OPERATIONS: readonly Operation[] = [
  ...["i16", "u16", "i32", "u32"].flatMap(ofEveryType),
  ...[0, 1, 2, 3].flatMap(mixedSignDots),

  ...operations("i32 -> i32", {
    v_mov_b32: (a) => a,
    v_not_b32: (a) => ~a,
    v_bfrev_b32: reverse,
    v_ffbh_u32: leadingZeros,
    v_ffbh_i32: (a) => leadingZeros(a ^ (a >> 31)),
    v_ffbl_b32: lowestOne,
  }),
  ...operations("i32 i32 -> i32", {
    v_and_b32: (a, b) => a & b,
    v_or_b32: (a, b) => a | b,
    v_xor_b32: (a, b) => a ^ b,
    v_xnor_b32: (a, b) => ~(a ^ b),
    v_lshlrev_b32: (count, a) => a << count,
    v_lshrrev_b32: (count, a) => (a >>> count) | 0,
    v_ashrrev_i32: (count, a) => a >> count,
    v_mul_lo_u32: Math.imul,
    v_mul_hi_u32: multiplyHigh,
    v_mul_hi_i32: multiplyHighSigned,
    v_mul_i32_i24: (a, b) => signed24(a) * signed24(b),
    v_mul_hi_i32_i24: (a, b) => multiplyHighSigned(signed24(a), signed24(b)),
    v_mul_hi_u32_u24: (a, b) => multiplyHigh(unsigned24(a), unsigned24(b)),
    v_bcnt_u32_b32: (a, b) => countOnes(a) + b,
    v_bfm_b32: (width, offset) => ones(width) << offset,
    v_cvt_pk_i16_i32: (a, b) => packHalves(saturate16(a), saturate16(b)),
  }),
  ...operations("u32 u32 -> u32", {
    v_mul_u32_u24: (a, b) => unsigned24(a) * unsigned24(b),
    v_cvt_pk_u16_u32: (a, b) => packHalves(Math.min(a, 0xffff), Math.min(b, 0xffff)),
  }),
  ...operations("i32 i32 i32 -> i32", {
    v_add3_u32: (a, b, c) => (a + b + c) | 0,
    v_or3_b32: (a, b, c) => a | b | c,
    v_xor3_b32: (a, b, c) => a ^ b ^ c,
    v_and_or_b32: (a, b, c) => (a & b) | c,
    v_xad_u32: (a, b, c) => ((a ^ b) + c) | 0,
    v_lshl_add_u32: (a, count, c) => ((a << count) + c) | 0,
    v_lshl_or_b32: (a, count, c) => (a << count) | c,
    v_add_lshl_u32: (a, b, count) => (a + b) << count,
    v_bfe_u32: (a, offset, width) => (a >>> offset) & ones(width),
    v_bfe_i32: (a, offset, width) => (width & 31 ? signExtend(a >> offset, width & 31) : 0),
    v_bfi_b32: (mask, a, b) => (mask & a) | (~mask & b),
    v_alignbit_b32: (high, low, count) => shiftRightWide(low, high, count & 31),
    v_alignbyte_b32: (high, low, count) => shiftRightWide(low, high, (count & 3) * 8),
    v_perm_b32: permute,
    v_lerp_u8: (a, b, up) => (a & b) + (((a ^ b) & 0xfefefefe) >>> 1) + ((a ^ b) & up & 0x01010101),
    v_mad_i32_i24: (a, b, c) => signed24(a) * signed24(b) + c,
    v_dot2_i32_i16: dot(16, true, true),
    v_dot4_i32_i8: dot(8, true, true),
    v_dot8_i32_i4: dot(4, true, true),
  }),
  ...operations("i32 i32 &i32 -> i32", {
    v_dot2c_i32_i16: dot(16, true, true),
    v_dot4c_i32_i8: dot(8, true, true),
    v_dot8c_i32_i4: dot(4, true, true),
  }),
  ...operations("u32 u32 u32 -> u32", {
    v_mad_u32_u24: (a, b, c) => unsigned24(a) * unsigned24(b) + c,
    v_sad_u8: (a, b, sum) => sumOfFields(a, b, 8, distance) + sum,
    v_sad_hi_u8: (a, b, sum) => sumOfFields(a, b, 8, distance) * 0x10000 + sum,
    v_sad_u16: (a, b, sum) => sumOfFields(a, b, 16, distance) + sum,
    v_sad_u32: (a, b, sum) => distance(a, b) + sum,
    v_msad_u8: (a, b, sum) => sumOfFields(a, b, 8, (byte, wanted) => wanted && distance(byte, wanted)) + sum,
    v_dot2_u32_u16: dot(16, false, false),
    v_dot4_u32_u8: dot(8, false, false),
    v_dot8_u32_u4: dot(4, false, false),
  }),
  ...operations("i32 i32 i32 i32 -> i32", { v_bitop3_b32: lookUpBits }),
  ...operations("u16 u16 u16 i32 -> u16", { v_bitop3_b16: lookUpBits }),
  ...operations("i32 i32 i32 -> u16", { v_ashr_pk_i8_i32: shiftAndPack(-128), v_ashr_pk_u8_i32: shiftAndPack(0) }),
  ...operations("i32 i32 bit -> i32", { v_cndmask_b32: (a, b, second) => (second ? b : a) }),
  ...operations("i32 i32 lane -> i32", {
    v_mbcnt_lo_u32_b32: (mask, sum, lane) => (countOnes(lane < 32 ? mask & ones(lane) : mask) + sum) | 0,
    v_mbcnt_hi_u32_b32: (mask, sum, lane) => ((lane < 32 ? 0 : countOnes(mask & ones(lane))) + sum) | 0,
  }),

  ...operations("u32 u32 -> u32 flag", {
    v_add_co_u32: (a, b) => flagged(a + b, a + b > 0xffffffff),
    v_sub_co_u32: (a, b) => flagged(a - b, a < b),
    v_subrev_co_u32: (a, b) => flagged(b - a, b < a),
  }),
  ...operations("u32 u32 bit -> u32 flag", {
    v_addc_co_u32: (a, b, carry) => flagged(a + b + carry, a + b + carry > 0xffffffff),
    v_subb_co_u32: (a, b, borrow) => flagged(a - b - borrow, a - b - borrow < 0),
    v_subbrev_co_u32: (a, b, borrow) => flagged(b - a - borrow, b - a - borrow < 0),
  }),

  ...operations("u64 -> u64", { v_mov_b64: wide }),
  ...operations("i32 u64 -> u64", {
    v_lshlrev_b64: (count, low, high) => shiftLeftWide(low, high, count),
    v_lshrrev_b64: (count, low, high) => shiftRightWide(low, high, count),
  }),
  ...operations("i32 i64 -> i64", { v_ashrrev_i64: (count, low, high) => shiftRightWideSigned(low, high, count) }),
  ...operations("u64 i32 u64 -> u64", {
    v_lshl_add_u64: (aLow, aHigh, count, bLow, bHigh) =>
      addWide(shiftLeftWide(aLow, aHigh, count & 7), highWord(), bLow, bHigh),
  }),
  // The flag of these two is bit 64 of the sum.
  ...operations("i32 i32 u64 -> u64 flag", {
    v_mad_u64_u32(a, b, low, high) {
      const productHigh = multiplyHigh(a, b);
      const sum = addWide(Math.imul(a, b), productHigh, low, high);
      return flagged(sum, ((productHigh & high) | ((productHigh | high) & ~highWord())) < 0);
    },
  }),
  ...operations("i32 i32 i64 -> i64 flag", {
    v_mad_i64_i32(a, b, low, high) {
      const productHigh = multiplyHighSigned(a, b);
      const sum = addWide(Math.imul(a, b), productHigh, low, high);
      return flagged(sum, ((productHigh & high) | ((productHigh | high) & highWord())) < 0);
    },
  }),

  ...operations("u16 -> u16", { v_mov_b16: (a) => a, v_not_b16: (a) => ~a }),
  ...operations("u16 -> u32", { v_cvt_u32_u16: (a) => a }),
  ...operations("i16 -> i32", { v_cvt_i32_i16: (a) => a }),
  ...operations("i32 -> u16", {
    v_sat_pk_u8_i16: (a) => between(signExtend(a, 16), 0, 255) | (between(a >> 16, 0, 255) << 8),
  }),
  ...operations("u16 u16 -> u16", {
    v_and_b16: (a, b) => a & b,
    v_or_b16: (a, b) => a | b,
    v_xor_b16: (a, b) => a ^ b,
    v_mul_lo_u16: (a, b) => a * b,
    v_lshlrev_b16: (count, a) => a << (count & 15),
    v_lshrrev_b16: (count, a) => a >> (count & 15),
  }),
  ...operations("u16 i16 -> i16", { v_ashrrev_i16: (count, a) => a >> (count & 15) }),
  ...operations("u16 u16 bit -> u16", { v_cndmask_b16: (a, b, second) => (second ? b : a) }),
  ...operations("u16 u16 u16 -> u16", { v_mad_u16: (a, b, c) => a * b + c }),
  ...operations("i16 i16 i16 -> i16", { v_mad_i16: (a, b, c) => a * b + c }),
  ...operations("u16 u16 u32 -> u32", { v_mad_u32_u16: (a, b, c) => a * b + c }),
  ...operations("i16 i16 i32 -> i32", { v_mad_i32_i16: (a, b, c) => a * b + c }),
];
