/** Single instructions that plain C seldom or never gives, against LLVM's own folding or a worked example. */
import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { tabulate, words } from "./support/data.ts";
import { Gpu, line } from "./support/gpu.ts";
import { stored } from "./support/objects.ts";
import { expectAgreement } from "./support/syntax.ts";
import { compile, disassemble, TOOLS, widthOf } from "./support/toolchain.ts";

const PRELUDE = `#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((address_space(1)))
#define BITS(Type, value) __builtin_bit_cast(Type, value)
`;

/** The prefix of each is left out. `a`, `b` and `c` are words, `x`, `y` and `z` floats, and `d` a double. */
const FOLDED = [
  "perm(a, b, c & 0x0f0f0f0f)",
  "ubfe(a, b, c)",
  "sbfe(a, b, c)",
  "alignbit(a, b, c)",
  "fmed3f(x, y, z)",
  "fractf(x)",
  "fract(d)",
  "frexp_mantf(x)",
  "frexp_exp(d)",
  "ldexpf(x, (int)b >> 24)",
  "classf(x, c & 1023)",
  "class(d, c & 1023)",
  "cvt_pkrtz(x, y)",
  "trig_preop(d, c % 3)",
  "rcpf(x)",
];

describe.runIf(needs(...TOOLS))("builtins", () => {
  it("give at run time what LLVM folds them to", () => {
    const next = words(3);
    const real = (range) => `${(next() / 2 ** 31 - 1) * 2 ** ((next() % (2 * range)) - range)}`;
    const rows = Array.from(
      { length: 48 },
      (_, row) =>
        `{${next()}, ${next()}, ${next()}, ${real(18)}, ${real(18)}, ${real(18)}, ${real(row % 2 ? 1020 : 60)}}`,
    );
    const stores = FOLDED.map(
      (call, at) => `*(GLOBAL __typeof__(__builtin_amdgcn_${call}) *)(out + ${at}) = __builtin_amdgcn_${call};`,
    );
    const text = `${PRELUDE}
typedef struct { unsigned a, b, c; float x, y, z; double d; } Row;
static inline __attribute__((always_inline)) void all(Row row, GLOBAL long *out) {
  unsigned a = row.a, b = row.b, c = row.c; float x = row.x, y = row.y, z = row.z; double d = row.d;
  ${stores.join("\n")}
}
Row rows[] = {${rows.join(", ")}};
KERNEL computed(GLOBAL long *out) { int at = __builtin_amdgcn_workitem_id_x(); all(rows[at], out + at * ${FOLDED.length}); }
KERNEL folded(GLOBAL long *out) { ${rows.map((row, at) => `all((Row)${row}, out + ${at * FOLDED.length});`).join("\n")} }`;
    const image = compile("builtins.c", text, "gfx1030", ["-O2", "-w"]);
    const uses = (pattern) => disassemble(image, 32).filter(({ text }) => pattern.test(text)).length;
    expect(uses(/^v_(perm_b32|bfe_|alignbit|med3|fract|frexp|ldexp|cmp_class|cvt_pkrtz|trig_preop|rcp)/)).toBeLessThan(
      2 * FOLDED.length,
    );
    const gpu = new Gpu("gfx1030").load(image);
    const [computed, folded] = [0, 1].map(() => new BigInt64Array(rows.length * FOLDED.length));
    gpu.run("computed", line(rows.length, rows.length), computed);
    gpu.run("folded", line(1, 1), folded);
    expect(
      FOLDED.filter((_, call) =>
        rows.some((_, row) => computed[row * FOLDED.length + call] !== folded[row * FOLDED.length + call]),
      ),
    ).toEqual([]);
  });
});

const OLD = 0x7777_7777;
const first = (lane) => 0x80f0_0100 + lane;
const SECOND = 0x0003_fffe;
const half = { 1: 0x3c00, 2: 0x4000, 3: 0x4200, 4: 0x4400, 6: 0x4600, 8: 0x4800 };
const pair = (low, high) => (high << 16) | low;
const inRow = (lane, position) => first((lane & ~15) | position);

/** `%0` starts as `OLD`, `%1` is `first(lane)`, `%2` is `SECOND`, `%3` the halves 1 and 2, and `%4` the halves 3 and 4. */
const EXAMPLES = {
  gfx90a: {
    "v_mov_b32_dpp %0, %1 row_shl:3": (lane) => ((lane & 15) < 13 ? first(lane + 3) : OLD),
    "v_mov_b32_dpp %0, %1 row_shr:3 bound_ctrl:1": (lane) => ((lane & 15) > 2 ? first(lane - 3) : 0),
    "v_mov_b32_dpp %0, %1 wave_shr:1": (lane) => (lane > 0 ? first(lane - 1) : OLD),
    "v_mov_b32_dpp %0, %1 wave_rol:1": (lane) => first((lane + 1) % 64),
    "v_mov_b32_dpp %0, %1 row_bcast:15 row_mask:0xa": (lane) => (lane & 16 ? first((lane & 32) + 15) : OLD),
    "v_mov_b32_dpp %0, %1 row_bcast:31 row_mask:0xc": (lane) => (lane & 32 ? first(31) : OLD),
    "v_mov_b32_dpp %0, %1 row_newbcast:6": (lane) => inRow(lane, 6),
    "v_sub_u32_dpp %0, %1, %1 row_half_mirror bank_mask:0x1": (lane) => (lane & 12 ? OLD : (lane ^ 7) - lane),
    "v_mov_b32_sdwa %0, sext(%1) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2": () => 0xfff0_7777,
    "v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3": () => 0xffff_8000,
    "v_add_u16 %0, %2, %2": () => 0xfffc,
    "v_mad_u16 %0, %2, %2, 1 op_sel:[1,1,0,1]": () => 0x000a_7777,
    "v_add_i16 %0, %1, %1 op_sel:[1,1,0] clamp": () => 0x7777_8000,
    "v_sub_u32_e64 %0, %2, %1 clamp": () => 0,
    "v_pk_sub_u16 %0, %2, 3 op_sel:[1,0] op_sel_hi:[0,0]": () => pair(0, 0xfffb),
    "v_pk_mul_f16 %0, %3, %4 op_sel:[1,0] neg_hi:[0,1]": () => pair(half[6], 0x8000 | half[8]),
    "v_fma_mixhi_f16 %0, %3, %4, 2.0 op_sel:[0,1,0] op_sel_hi:[1,1,0]": () => pair(0x7777, half[6]),
    "v_dot2_f32_f16 %0, %3, %4, 0 neg_lo:[1,0,0]\\n v_cvt_i32_f32 %0, %0": () => 5,
    "v_dot4_i32_i8 %0, %2, %2, 1": () => 4 + 1 + 9 + 1,
    "v_sad_u8 %0, %2, 0, 1": () => 254 + 255 + 3 + 1,
    "v_lerp_u8 %0, %2, 0, -1": () => 0x0002_807f,
    "v_cvt_f32_ubyte2_e64 %0, %2 mul:4\\n v_cvt_u32_f32 %0, %0": () => 12,
    "v_sin_f32 %0, 0x3e800000\\n v_cvt_i32_f32 %0, %0": () => 1,
    "s_mov_b64 s[20:21], exec\\n v_cmpx_gt_u32_e32 vcc, 0x80f00105, %1\\n v_mov_b32 %0, vcc_lo\\n s_mov_b64 exec, s[20:21]":
      (lane) => (lane < 5 ? 31 : OLD),
    "ds_swizzle_b32 %0, %1 offset:0xc060\\n s_waitcnt lgkmcnt(0)": (lane) => first((lane & 32) | ((lane + 3) & 31)),
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\\n v_add_f32 %0, %2, %2": () => 0,
    "v_add_f32 %0, %2, %2": () => 2 * SECOND,
  },
  gfx1100: {
    "v_mov_b32_dpp %0, %1 dpp8:[7,6,5,4,3,2,1,1]": (lane) => first((lane & ~7) | Math.max(7 - (lane & 7), 1)),
    "v_add3_u32_e64_dpp %0, %1, %2, %2 row_xmask:9": (lane) => first(lane ^ 9) + 2 * SECOND,
    "s_mov_b32 s20, 0x89abcdef\\n v_permlane16_b32 %0, %1, s20, 0": (lane) =>
      inRow(lane, lane & 8 ? 0 : 15 - (lane & 7)),
    "v_permlanex16_b32 %0, %1, -1, -1": (lane) => inRow(lane ^ 16, 15),
    "v_mov_b32 v20, %1\\n v_mov_b32 v21, %2\\n v_dual_mov_b32 v20, v21 :: v_dual_mov_b32 v21, v20\\n v_sub_nc_u32 %0, v21, v20":
      (lane) => first(lane) - SECOND,
    "v_mov_b32 v20, %2\\n v_mov_b16 v20.h, v20.l\\n v_mov_b32 %0, v20": () => 0xfffe_fffe,
    "v_add_nc_u16 %0, %2, %2": () => 0x7777_fffc,
    "v_pk_fmac_f16 %3, %3, %4\\n v_mov_b32 %0, %3": () => pair(half[4], 0x4900),
    "v_dot4_i32_iu8 %0, %2, %2, 0 neg_lo:[1,0,0]": () => -2 * 254 - 255 + 9,
    "v_maxmin_i32 %0, %1, -5, 7": () => -5,
    "v_cvt_pk_i16_i32 %0, %1, %2": () => pair(0x8000, 0x7fff),
    "v_cvt_pk_norm_u16_f32 %0, 0.5, 2.0": () => pair(0x8000, 0xffff),
  },
  gfx908: {
    "v_accvgpr_write_b32 a1, %1\\n s_nop 7\\n v_accvgpr_read_b32 %0, a1": first,
  },
  gfx1201: {
    "v_minimum_f32 %0, 1.0, 0x7fc00000\\n v_cmp_u_f32 vcc_lo, %0, %0\\n v_cndmask_b32 %0, 0, 1, vcc_lo": () => 1,
    "v_min_num_f32_e64 %0, 1.0, 0x7fc00000": () => 0x3f80_0000,
    "v_maximumminimum_f32 %0, 1.0, 4.0, 2.0": () => 0x4000_0000,
    "v_s_rsq_f32 s20, -4.0 mul:2\\n v_s_rcp_f32 s21, -|4.0|\\n v_mov_b32 %0, s21": () => 0xbe80_0000,
    "s_mov_b32 s20, 0x44003c00\\n s_cvt_hi_f32_f16 s20, s20\\n s_fmamk_f32 s20, s20, 0x40400000, 1.0\\n s_cvt_u32_f32 s20, s20\\n v_mov_b32 %0, s20":
      () => 13,
    "s_mov_b64 s[20:21], -3\\n s_mul_u64 s[20:21], s[20:21], 5\\n s_sub_nc_u64 s[20:21], 0, s[20:21]\\n v_add_nc_u32_e64 %0, s20, s21":
      () => 15,
  },
};

const REFUSED = {
  gfx90a: {
    "v_mfma_f32_4x4x1f32 a[0:3], %1, %2, a[0:3]": /does not run v_mfma_f32_4x4x1f32, at <bytes of example0>/,
    "image_load v20, v21, s[20:27] dmask:0x1 unorm": /does not run an image instruction/,
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3": /rounds other than to nearest/,
    "v_mov_b32 v200, 0": /writes v200, but its descriptor asks for/,
    "s_mov_b64 s[20:21], 0\\n s_setpc_b64 s[20:21]": /jumps to 0x0/,
  },
  gfx1100: {
    "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]": /does not run v_wmma_f32_16x16x16_f16/,
    ".long 0xbfff0000": /unassigned SOPP opcode 127/,
    "s_sendmsg sendmsg(MSG_INTERRUPT)": /a message to the host/,
  },
  gfx908: { "v_mfma_f32_4x4x1f32 a[0:3], %1, %2, a[0:3]": /does not run v_mfma_f32_4x4x1f32/ },
  gfx1201: {
    "s_barrier_signal 1": /s_barrier_signal on a named barrier/,
    "v_cvt_f32_fp8 %0, %1": /does not run v_cvt_f32_fp8/,
  },
};

function assemble(target, snippets) {
  const kernels = snippets.map(
    (snippet, index) => `KERNEL example${index}(GLOBAL unsigned *out) {
  unsigned lane = __builtin_amdgcn_workitem_id_x(), result = ${OLD}, first = ${first(0)}u + lane, second = ${SECOND};
  unsigned halves = ${pair(half[1], half[2])}, more = ${pair(half[3], half[4])};
  asm volatile("${snippet}" : "+&v"(result), "+v"(first), "+v"(second), "+v"(halves), "+v"(more) : : "vcc", "s20", "s21", "v20", "v21");
  out[lane] = result;
}`,
  );
  return compile("examples.c", PRELUDE + kernels.join("\n"), target, ["-O2"]);
}

describe.runIf(needs(...TOOLS)).each(Object.keys(EXAMPLES))("%s", (target) => {
  const width = widthOf(target);

  it("runs worked examples", () => {
    const image = assemble(target, Object.keys(EXAMPLES[target]));
    expectAgreement(image, target, width);
    const gpu = new Gpu(target).load(image);
    Object.entries(EXAMPLES[target]).forEach(([snippet, expected], index) => {
      const out = new Uint32Array(width);
      gpu.run(`example${index}`, line(width, width), out);
      expect.soft(out, snippet).toEqual(tabulate(Uint32Array, width, expected));
    });
  });

  it("refuses by name what it does not run", () => {
    const gpu = new Gpu(target).load(assemble(target, Object.keys(REFUSED[target])));
    Object.values(REFUSED[target]).forEach((message, index) => {
      expect(() => gpu.run(`example${index}`, line(width, width), new Uint32Array(width))).toThrow(message);
    });
  });
});

it("gfx950 has truth tables, packing conversions and 160 KiB of team memory", () => {
  const out = new Uint32Array(6);
  new Gpu("gfx950")
    .load(stored("cdna4-gfx950"))
    .run("examples", line(1, 1), out, 0xf0f0_1234, 0xcccc_0300, 0xaaaa_0002);
  const [a, b, c] = [0xf0f0_1234, 0xcccc_0300, 0xaaaa_0002];
  expect(out).toEqual(Uint32Array.of((a & b) ^ (b | ~c), 0x7f80, 0xff00, pair(half[1], 0x3555), 1, a));
});
