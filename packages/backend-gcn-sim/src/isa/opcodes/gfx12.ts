import type { OpcodeLists } from "./table.ts";

/** Changes to gfx1151. */
export const GFX1201: OpcodeLists = {
  sop2: `
    0:add_co_u32 sub_co_u32 add_co_i32 sub_co_i32 add_co_ci_u32 sub_co_ci_u32 66:min_num_f32 max_num_f32
    75:min_num_f16 max_num_f16 79:minimum_f32 maximum_f32 minimum_f16 maximum_f16 add_nc_u64 sub_nc_u64 mul_u64`,
  sopk: "3:- - - - - - - - - - - - addk_co_i32 22:- - - - - -",
  sop1: `
    78:barrier_signal barrier_signal_isfirst get_barrier_state barrier_init barrier_join 87:wakeup_barrier sleep_var`,
  sopp: `
    4:- 8:wait_alu 20:barrier_wait barrier_leave 39:- - - - 61:- 64:wait_loadcnt wait_storecnt wait_samplecnt
    wait_bvhcnt wait_expcnt 70:wait_dscnt wait_kmcnt wait_loadcnt_dscnt wait_storecnt_dscnt`,
  smem: `
    5:load_b96 8:load_i8 load_u8 load_i16 load_u16 - 16:buffer_load_b32 buffer_load_b64 buffer_load_b128
    buffer_load_b256 buffer_load_b512 buffer_load_b96 24:buffer_load_i8 buffer_load_u8 buffer_load_i16
    buffer_load_u16 32:- 36:prefetch_inst prefetch_inst_pc_rel prefetch_data buffer_prefetch_data
    prefetch_data_pc_rel`,
  vop2: `
    2:add_f64 6:mul_f64 13:min_num_f64 max_num_f64 - - 21:min_num_f32 max_num_f32 31:lshlrev_b64 48:min_num_f16
    max_num_f16 57:- -`,
  vop1: "108:cvt_f32_fp8 cvt_f32_bf8 cvt_pk_f32_fp8 cvt_pk_f32_bf8",
  vopc: `
    0:- 15:- - 31:- - 47:- 64:- 71:- - 79:- - 87:- - 95:- 128:- 143:- - 159:- - 175:- 192:- 199:- - 207:- - 215:- -
    223:-`,
  vop3: `
    537:- 540:- 543:- 553:min3_num_f32 max3_num_f32 min3_num_f16 max3_num_f16 minimum3_f32 maximum3_f32 minimum3_f16
    maximum3_f16 med3_num_f32 med3_num_f16 585:- 588:- 591:- 606:- - - - 616:minmax_num_f32 maxmin_num_f32
    minmax_num_f16 maxmin_num_f16 minimummaximum_f32 maximumminimum_f32 minimummaximum_f16 maximumminimum_f16
    640:s_exp_f32 s_exp_f16 s_log_f32 s_log_f16 s_rcp_f32 s_rcp_f16 s_rsq_f32 s_rsq_f16 s_sqrt_f32 s_sqrt_f16
    766:mad_co_u64_u32 mad_co_i64_i32 783:permlane16_var_b32 permlanex16_var_b32 807:- - - - 828:- 833:minimum_f64
    maximum_f64 869:minimum_f32 maximum_f32 minimum_f16 maximum_f16 cvt_pk_fp8_f32 cvt_pk_bf8_f32 cvt_sr_fp8_f32
    cvt_sr_bf8_f32`,
  vop3p: `
    17:- - 27:pk_min_num_f16 pk_max_num_f16 pk_minimum_f16 pk_maximum_f16 36:dot4_f32_fp8_bf8 dot4_f32_bf8_fp8
    dot4_f32_fp8_fp8 dot4_f32_bf8_bf8 70:wmma_f32_16x16x16_fp8_fp8 wmma_f32_16x16x16_fp8_bf8
    wmma_f32_16x16x16_bf8_fp8 wmma_f32_16x16x16_bf8_bf8 wmma_i32_16x16x32_iu4 80:swmmac_f32_16x16x32_f16
    swmmac_f32_16x16x32_bf16 swmmac_f16_16x16x32_f16 swmmac_bf16_16x16x32_bf16 swmmac_i32_16x16x32_iu8
    swmmac_i32_16x16x32_iu4 swmmac_i32_16x16x64_iu4 swmmac_f32_16x16x32_fp8_fp8 swmmac_f32_16x16x32_fp8_bf8
    swmmac_f32_16x16x32_bf8_fp8 swmmac_f32_16x16x32_bf8_bf8`,
  ds: `
    17:- min_num_f32 max_num_f32 24:- - - - - - 49:- min_num_rtn_f32 max_num_rtn_f32 - 63:- 81:- min_num_f64
    max_num_f64 113:- min_num_rtn_f64 max_num_rtn_f64 122:- - 152:cond_sub_u32 sub_clamp_u32 pk_add_f16 pk_add_bf16
    168:cond_sub_rtn_u32 sub_clamp_rtn_u32 pk_add_rtn_f16 pk_add_rtn_bf16 173:-`,
  flat: `
    55:atomic_sub_clamp_u32 80:atomic_cond_sub_u32 atomic_min_num_f32 atomic_max_num_f32 89:atomic_pk_add_f16
    atomic_pk_add_bf16`,
  scratch: "83:load_block store_block",
  global: `
    43:inv wb 55:atomic_sub_clamp_u32 79:wbinv atomic_cond_sub_u32 atomic_min_num_f32 atomic_max_num_f32 load_block
    store_block 87:load_tr_b128 load_tr_b64 atomic_pk_add_f16 atomic_pk_add_bf16 115:atomic_ordered_add_b64`,
  mubuf: `
    43:- - - - - - - - 55:atomic_sub_clamp_u32 80:atomic_cond_sub_u32 atomic_min_num_f32 atomic_max_num_f32
    89:atomic_pk_add_f16 atomic_pk_add_bf16 128:load_format_x load_format_xy load_format_xyz load_format_xyzw
    store_format_x store_format_xy store_format_xyz store_format_xyzw load_d16_format_x load_d16_format_xy
    load_d16_format_xyz load_d16_format_xyzw store_d16_format_x store_d16_format_xy store_d16_format_xyz
    store_d16_format_xyzw`,
  vopd: "10:max_num_f32 min_num_f32",
};
