/** The instructions of WebAssembly 2.0 and of its threads extension, by their names in the text format. */

const SATURATING = 0xfc;
const SIMD = 0xfd;
const ATOMIC = 0xfe;

const ORDER_INT = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const ORDER_REAL = "eq ne lt gt le ge";
const ARITHMETIC_INT = "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u";
const ARITHMETIC_REAL = "abs neg ceil floor trunc nearest sqrt add sub mul div min max";

/** Runs of consecutive opcodes: the prefix byte or 0, the first opcode, the names' common start, and their ends. */
const RUNS: readonly (readonly [prefix: number, first: number, stem: string, names: string])[] = [
  [0, 0x00, "", "unreachable nop block loop if else"],
  [0, 0x0b, "", "end br br_if br_table return"],
  [0, 0x1a, "", "drop select"],
  [0, 0x20, "local.", "get set tee"],
  [0, 0x28, "", "i32.load i64.load f32.load f64.load"],
  [0, 0x2c, "i32.", "load8_s load8_u load16_s load16_u"],
  [0, 0x36, "", "i32.store i64.store f32.store f64.store i32.store8 i32.store16"],
  [0, 0x41, "", "i32.const i64.const f32.const f64.const"],
  [0, 0x45, "i32.", `eqz ${ORDER_INT}`],
  [0, 0x50, "i64.", `eqz ${ORDER_INT}`],
  [0, 0x5b, "f32.", ORDER_REAL],
  [0, 0x61, "f64.", ORDER_REAL],
  [0, 0x67, "i32.", ARITHMETIC_INT],
  [0, 0x79, "i64.", ARITHMETIC_INT],
  [0, 0x8b, "f32.", ARITHMETIC_REAL],
  [0, 0x99, "f64.", ARITHMETIC_REAL],
  [0, 0xa7, "", "i32.wrap_i64"],
  [0, 0xac, "i64.", "extend_i32_s extend_i32_u"],
  [0, 0xb2, "f32.", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64"],
  [0, 0xb7, "f64.", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32"],
  [0, 0xbc, "", "i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64"],
  [SATURATING, 0, "i32.trunc_sat_", "f32_s f32_u f64_s f64_u"],
  [SATURATING, 4, "i64.trunc_sat_", "f32_s f32_u f64_s f64_u"],

  [SIMD, 0x00, "v128.", "load load8x8_s load8x8_u load16x4_s load16x4_u load32x2_s load32x2_u"],
  [SIMD, 0x07, "v128.", "load8_splat load16_splat load32_splat load64_splat store const"],
  [SIMD, 0x0d, "i8x16.", "shuffle swizzle splat"],
  [SIMD, 0x10, "", "i16x8.splat i32x4.splat i64x2.splat f32x4.splat f64x2.splat"],
  [SIMD, 0x1b, "i32x4.", "extract_lane replace_lane"],
  [SIMD, 0x1d, "i64x2.", "extract_lane replace_lane"],
  [SIMD, 0x1f, "f32x4.", "extract_lane replace_lane"],
  [SIMD, 0x21, "f64x2.", "extract_lane replace_lane"],
  [SIMD, 0x37, "i32x4.", ORDER_INT],
  [SIMD, 0x41, "f32x4.", ORDER_REAL],
  [SIMD, 0x47, "f64x2.", ORDER_REAL],
  [SIMD, 0x4d, "v128.", "not and andnot or xor bitselect any_true"],
  [SIMD, 0x54, "v128.", "load8_lane load16_lane load32_lane load64_lane"],
  [SIMD, 0x58, "v128.", "store8_lane store16_lane store32_lane store64_lane load32_zero load64_zero"],
  [SIMD, 0x5e, "", "f32x4.demote_f64x2_zero f64x2.promote_low_f32x4"],
  [SIMD, 0x67, "f32x4.", "ceil floor trunc nearest"],
  [SIMD, 0x74, "f64x2.", "ceil floor"],
  [SIMD, 0x7a, "f64x2.", "trunc"],
  [SIMD, 0x87, "i16x8.", "extend_low_i8x16_s extend_high_i8x16_s extend_low_i8x16_u extend_high_i8x16_u"],
  [SIMD, 0x94, "f64x2.", "nearest"],
  [SIMD, 0xa0, "i32x4.", "abs neg"],
  [SIMD, 0xa3, "i32x4.", "all_true bitmask"],
  [SIMD, 0xa7, "i32x4.", "extend_low_i16x8_s extend_high_i16x8_s extend_low_i16x8_u extend_high_i16x8_u"],
  [SIMD, 0xab, "i32x4.", "shl shr_s shr_u add"],
  [SIMD, 0xb1, "i32x4.", "sub"],
  [SIMD, 0xb5, "i32x4.", "mul min_s min_u max_s max_u"],
  [SIMD, 0xc0, "i64x2.", "abs neg"],
  [SIMD, 0xc3, "i64x2.", "all_true bitmask"],
  [SIMD, 0xc7, "i64x2.", "extend_low_i32x4_s extend_high_i32x4_s extend_low_i32x4_u extend_high_i32x4_u"],
  [SIMD, 0xcb, "i64x2.", "shl shr_s shr_u add"],
  [SIMD, 0xd1, "i64x2.", "sub"],
  [SIMD, 0xd5, "i64x2.", "mul eq ne lt_s gt_s le_s ge_s"],
  [SIMD, 0xdc, "i64x2.", "extmul_low_i32x4_s extmul_high_i32x4_s extmul_low_i32x4_u extmul_high_i32x4_u"],
  [SIMD, 0xe0, "f32x4.", "abs neg"],
  [SIMD, 0xe3, "f32x4.", "sqrt add sub mul div min max pmin pmax"],
  [SIMD, 0xec, "f64x2.", "abs neg"],
  [SIMD, 0xef, "f64x2.", "sqrt add sub mul div min max pmin pmax"],
  [SIMD, 0xf8, "i32x4.", "trunc_sat_f32x4_s trunc_sat_f32x4_u"],
  [SIMD, 0xfa, "f32x4.", "convert_i32x4_s convert_i32x4_u"],
  [SIMD, 0xfc, "i32x4.", "trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero"],
  [SIMD, 0xfe, "f64x2.", "convert_low_i32x4_s convert_low_i32x4_u"],

  [ATOMIC, 0x10, "", "i32.atomic.load i64.atomic.load i32.atomic.load8_u i32.atomic.load16_u"],
  [ATOMIC, 0x17, "", "i32.atomic.store"],
  [ATOMIC, 0x1e, "", "i32.atomic.rmw.add i64.atomic.rmw.add"],
  [ATOMIC, 0x2c, "", "i32.atomic.rmw.and i64.atomic.rmw.and"],
  [ATOMIC, 0x33, "", "i32.atomic.rmw.or i64.atomic.rmw.or"],
  [ATOMIC, 0x3a, "", "i32.atomic.rmw.xor i64.atomic.rmw.xor"],
  [ATOMIC, 0x41, "", "i32.atomic.rmw.xchg i64.atomic.rmw.xchg"],
  [ATOMIC, 0x48, "", "i32.atomic.rmw.cmpxchg i64.atomic.rmw.cmpxchg"],
  [ATOMIC, 0x4a, "", "i32.atomic.rmw8.cmpxchg_u i32.atomic.rmw16.cmpxchg_u"],
];

/** A whole number below 2^32, in LEB128. */
export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)];
}

/** A signed whole number, in LEB128. */
export function signed(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -64n && value < 64n ? [low] : [low | 0x80, ...signed(value >> 7n)];
}

export const OPCODES: ReadonlyMap<string, readonly number[]> = new Map(
  RUNS.flatMap(([prefix, first, stem, names]) =>
    names.split(" ").map((name, k) => [stem + name, prefix ? [prefix, ...unsigned(first + k)] : [first + k]] as const),
  ),
);
