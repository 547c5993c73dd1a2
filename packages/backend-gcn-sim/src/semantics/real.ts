/** The vector unit's floating-point arithmetic and conversions. */
import {
  F16,
  F32,
  F64,
  type Format,
  f16Bits,
  f16FromBits,
  fused,
  fusedF64,
  narrow,
  powerOfTwo,
  roundToWhole,
} from "@offload-ts/sim/float";
import { between, packHalves, signExtend } from "./bits.ts";
import { type Compute, type Operation, operations } from "./operation.ts";
import {
  exponentOf,
  flush32,
  fusedF32,
  halfBits,
  mantissaOf,
  maximum,
  minimum,
  roundToHalf,
  scaleBy,
} from "./reals.ts";

const fusedF16: Compute = (a, b, c) => fused(a, b, c, F16, "nearest");
const flush16 = (value: number): number => (Math.abs(value) < F16.smallestNormal ? value * 0 : value);

/** The unfused multiply-adds round twice, and flush subnormal numbers whatever the mode. */
const unfusedF32: Compute = (a, b, c) => flush32(flush32(flush32(a) * flush32(b)) + flush32(c));
const unfusedF16: Compute = (a, b, c) =>
  flush16(roundToHalf(flush16(roundToHalf(flush16(a) * flush16(b))) + flush16(c)));

/** By the rules of Direct3D 9, zero times anything is zero. */
const legacyFused: Compute = (a, b, c) => (a === 0 || b === 0 ? 0 + c : fusedF32(a, b, c));

/** Toward zero, saturating; NaN gives 0. */
const toWhole = (value: number, lowest: number, highest: number): number => between(value, lowest, highest) | 0;
const toI32 = (value: number): number => toWhole(value, -0x80000000, 0x7fffffff);
const toU32 = (value: number): number => toWhole(value, 0, 0xffffffff);
const toI16 = (value: number): number => toWhole(value, -0x8000, 0x7fff);
const toU16 = (value: number): number => toWhole(value, 0, 0xffff);
const toSignedNorm = (value: number): number => roundToWhole(between(value, -1, 1) * 0x7fff, "nearest") | 0;
const toUnsignedNorm = (value: number): number => roundToWhole(between(value, 0, 1) * 0xffff, "nearest") | 0;

/** The angle is in turns, so multiples of a quarter are exact. */
function sine(turns: number): number {
  const part = turns - Math.round(turns);
  const folded = Math.abs(part) > 0.25 ? Math.sign(part) * 0.5 - part : part;
  return turns === 0 ? turns : Math.sin(2 * Math.PI * folded);
}

/** Hardware is within an ulp or so of these. */
const APPROXIMATED: Record<string, (value: number) => number> = {
  rcp: (value) => 1 / value,
  rsq: (value) => 1 / Math.sqrt(value),
  sqrt: Math.sqrt,
  exp: (value) => 2 ** value,
  log: Math.log2,
  sin: sine,
  cos: (turns) => sine(0.25 - Math.abs(turns - Math.round(turns))),
};

function ofEveryType(type: string, format: Format, multiplyAdd: Compute): Operation[] {
  const belowOne = 1 - powerOfTwo(-format.precision);
  return [
    ...operations(`${type} -> ${type}`, {
      [`v_floor_${type}`]: Math.floor,
      [`v_ceil_${type}`]: Math.ceil,
      [`v_trunc_${type}`]: Math.trunc,
      [`v_rndne_${type}`]: (a) => roundToWhole(a, "nearest"),
      [`v_fract_${type}`]: (a) => Math.min(a - Math.floor(a), belowOne),
      [`v_frexp_mant_${type}`]: mantissaOf,
    }),
    ...operations(`${type} ${type} -> ${type}`, {
      [`v_add_${type}`]: (a, b) => a + b,
      [`v_sub_${type}`]: (a, b) => a - b,
      [`v_subrev_${type}`]: (a, b) => b - a,
      [`v_mul_${type}`]: (a, b) => a * b,
      [`v_min_${type}`]: minimum,
      [`v_max_${type}`]: maximum,
      // IEEE 754's `minimum` and `maximum`, in which a NaN wins.
      [`v_minimum_${type}`]: Math.min,
      [`v_maximum_${type}`]: Math.max,
    }),
    ...operations(`${type} ${type} ${type} -> ${type}`, {
      [`v_fma_${type}`]: multiplyAdd,
      [`v_min3_${type}`]: (a, b, c) => minimum(minimum(a, b), c),
      [`v_max3_${type}`]: (a, b, c) => maximum(maximum(a, b), c),
      [`v_maxmin_${type}`]: (a, b, c) => minimum(maximum(a, b), c),
      [`v_minmax_${type}`]: (a, b, c) => maximum(minimum(a, b), c),
      [`v_minimum3_${type}`]: Math.min,
      [`v_maximum3_${type}`]: Math.max,
      [`v_maximumminimum_${type}`]: (a, b, c) => Math.min(Math.max(a, b), c),
      [`v_minimummaximum_${type}`]: (a, b, c) => Math.max(Math.min(a, b), c),
      [`v_med3_${type}`](a, b, c) {
        const median = between(c, Math.min(a, b), Math.max(a, b));
        return Number.isNaN(median) ? minimum(minimum(a, b), c) : median;
      },
    }),
    ...operations(`${type} ${type} &${type} -> ${type}`, { [`v_fmac_${type}`]: multiplyAdd }),
    ...operations(`${type} ${format === F16 ? "i16" : "i32"} -> ${type}`, { [`v_ldexp_${type}`]: scaleBy }),
  ];
}

const halvesDot: Compute = (a, b, sum) =>
  f16FromBits(a) * f16FromBits(b) + f16FromBits(a >>> 16) * f16FromBits(b >>> 16) + sum;

export const REAL_OPERATIONS: readonly Operation[] = [
  ...ofEveryType("f16", F16, fusedF16),
  ...ofEveryType("f32", F32, fusedF32),
  ...ofEveryType("f64", F64, fusedF64),
  ...Object.entries(APPROXIMATED).flatMap(([name, exact]) => [
    ...operations("f16 -> f16", { [`v_${name}_f16`]: exact }),
    // The f32 unit has no subnormal numbers; compilers scale around it.
    ...operations("f32 -> f32", { [`v_${name}_f32`]: (a) => flush32(exact(flush32(a))) }),
    ...operations("f64 -> f64", { [`v_${name}_f64`]: exact }),
  ]),
  ...operations("f32 -> f32", { v_rcp_iflag_f32: (a) => flush32(1 / flush32(a)) }),

  ...operations("f32 f32 -> f32", { v_mul_legacy_f32: (a, b) => (a === 0 || b === 0 ? 0 : a * b) }),
  ...operations("f32 f32 f32 -> f32", { v_mad_f32: unfusedF32, v_fma_legacy_f32: legacyFused }),
  ...operations("f32 f32 &f32 -> f32", { v_mac_f32: unfusedF32, v_fmac_legacy_f32: legacyFused }),
  ...operations("f16 f16 f16 -> f16", { v_mad_f16: unfusedF16 }),
  ...operations("f16 f16 &f16 -> f16", { v_mac_f16: unfusedF16 }),
  ...operations("i32 i32 f32 -> f32", { v_dot2_f32_f16: halvesDot }),
  ...operations("i32 i32 &f32 -> f32", { v_dot2c_f32_f16: halvesDot }),

  ...operations("f32 -> i32", {
    v_cvt_i32_f32: toI32,
    v_cvt_u32_f32: toU32,
    v_cvt_flr_i32_f32: (a) => toI32(Math.floor(a)),
    v_cvt_rpi_i32_f32: (a) => toI32(Math.floor(a + 0.5)),
    v_frexp_exp_i32_f32: exponentOf,
  }),
  ...operations("f64 -> i32", { v_cvt_i32_f64: toI32, v_cvt_u32_f64: toU32, v_frexp_exp_i32_f64: exponentOf }),
  ...operations("f16 -> i16", {
    v_cvt_i16_f16: toI16,
    v_cvt_norm_i16_f16: toSignedNorm,
    v_frexp_exp_i16_f16: exponentOf,
  }),
  ...operations("f16 -> u16", { v_cvt_u16_f16: toU16, v_cvt_norm_u16_f16: toUnsignedNorm }),
  ...[
    "f32_i32",
    "f32_u32",
    "f64_i32",
    "f64_u32",
    "f16_i16",
    "f16_u16",
    "f32_f64",
    "f64_f32",
    "f16_f32",
    "f32_f16",
  ].flatMap((types) => operations(`${types.slice(4)} -> ${types.slice(0, 3)}`, { [`v_cvt_${types}`]: (a) => a })),
  ...operations("i32 -> f32", {
    v_cvt_f32_ubyte0: (a) => a & 255,
    v_cvt_f32_ubyte1: (a) => (a >>> 8) & 255,
    v_cvt_f32_ubyte2: (a) => (a >>> 16) & 255,
    v_cvt_f32_ubyte3: (a) => a >>> 24,
    s_cvt_hi_f32_f16: (a) => f16FromBits(a >>> 16),
    v_cvt_off_f32_i4: (a) => signExtend(a, 4) / 16,
  }),
  ...operations("f32 f32 -> i32", {
    v_cvt_pkrtz_f16_f32: (a, b) => packHalves(f16Bits(narrow(a, F16, "zero")), f16Bits(narrow(b, F16, "zero"))),
    v_cvt_pk_f16_f32: (a, b) => packHalves(halfBits(a), halfBits(b)),
    v_cvt_pk_i16_f32: (a, b) => packHalves(toI16(a), toI16(b)),
    v_cvt_pk_u16_f32: (a, b) => packHalves(toU16(a), toU16(b)),
  }),
  ...["f16", "f32"].flatMap((type) =>
    operations(`${type} ${type} -> i32`, {
      [`v_cvt_pknorm_i16_${type}`]: (a, b) => packHalves(toSignedNorm(a), toSignedNorm(b)),
      [`v_cvt_pknorm_u16_${type}`]: (a, b) => packHalves(toUnsignedNorm(a), toUnsignedNorm(b)),
    }),
  ),
  ...operations("f16bits f16bits -> i32", { v_pack_b32_f16: packHalves }),
  // No instruction: it applies the modifiers of a dot product's operands.
  ...operations("f16bits -> u16", { v_mov_f16: (a) => a }),
];
