/** Families spell one operation in several ways. The semantics know it by one name: mostly GFX9's, for memory GFX11's. */

type Renames = readonly (readonly [RegExp, string])[];

const ARITHMETIC: Renames = [
  [/^v_(dual|s)_/, "v_"],
  [/^v_accvgpr_(read|write|mov)_/, "v_mov_"],
  [/^s_(c?mov|cmp|add|mul)k_/, "s_$1_"],
  [/^s_add_co_ci_/, "s_addc_"],
  [/^s_sub_co_ci_/, "s_subb_"],
  [/^(s_add|s_sub|v_mad)_co_/, "$1_"],
  [/^s_(c?mov)_i32/, "s_$1_b32"],
  [/_(and|or)_not1_/, "_$1n2_"],
  [/_(and|or)_not0_/, "_$1n1_"],
  [/^s_ctz_/, "s_ff1_"],
  [/^s_clz_i32_u/, "s_flbit_i32_b"],
  [/^s_cls_/, "s_flbit_"],
  [/^v_clz_i32_u32/, "v_ffbh_u32"],
  [/^v_ctz_i32_b32/, "v_ffbl_b32"],
  [/^v_cls_i32/, "v_ffbh_i32"],
  [/_(nc|num)_/, "_"],
  [/^v_add_co_ci_/, "v_addc_co_"],
  [/^v_sub(rev)?_co_ci_/, "v_subb$1_co_"],
  [/_dx9_zero_/, "_legacy_"],
  [/_legacy_([fiu]16)$/, "_$1"],
  [/_(fma|mad)[am]k_/, "_$1_"],
  [/^v_cvt_nearest_/, "v_cvt_rpi_"],
  [/^v_cvt_floor_/, "v_cvt_flr_"],
  [/_cvt_pk_(rtz|norm)_/, "_cvt_pk$1_"],
  [/^v_dot2acc_/, "v_dot2c_"],
  [/^v_cmpx_/, "v_cmp_"],
  [/^v_cmp_tru_/, "v_cmp_t_"],
];

const MEMORY: Renames = [
  [/^(s|ds|flat|global|scratch|buffer)_/, ""],
  [/^read/, "load"],
  [/^write/, "store"],
  [/^(wrxchg|storexchg)_/, "swap_"],
  [/^(load|store)2_/, "$1_2addr_"],
  [/^(load|store)2st64_/, "$1_2addr_stride64_"],
  [/_num_/, "_"],
  [/_rtn_/, "_"],
  [/sub_clamp_/, "csub_"],
  [/_dwordx16$/, "_b512"],
  [/_dwordx8$/, "_b256"],
  [/_dwordx4$/, "_b128"],
  [/_dwordx3$/, "_b96"],
  [/_dwordx2$/, "_b64"],
  [/_dword$/, "_b32"],
  [/_ubyte/, "_u8"],
  [/_sbyte/, "_i8"],
  [/_byte/, "_b8"],
  [/_ushort/, "_u16"],
  [/_sshort/, "_i16"],
  [/_short/, "_b16"],
  [/_([biu]\d+)_(d16(_hi)?)$/, "_$2_$1"],
  [/^atomic_f(\w+)_x2$/, "$1_f64"],
  [/^atomic_f(\w+)$/, "$1_f32"],
  [/^atomic_s(min|max)_x2$/, "$1_i64"],
  [/^atomic_s(min|max)$/, "$1_i32"],
  [/^atomic_u?([a-z]+)_x2$/, "$1_u64"],
  [/^atomic_u?([a-z]+)$/, "$1_u32"],
  [/^atomic_/, ""],
];

function renamer(renames: Renames): (name: string) => string {
  const known = new Map<string, string>();
  return (name) => {
    let renamed = known.get(name);
    if (renamed === undefined) {
      renamed = renames.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), name);
      known.set(name, renamed);
    }
    return renamed;
  };
}

/** For scalar and vector instructions. */
export const operationName = renamer(ARITHMETIC);

/** For memory instructions, without their address space: "load_u8", "store_2addr_b32", "min_i64". */
export const accessName = renamer(MEMORY);
