/** Small PTX modules, as another compiler might have written them. */

function module(target: string, text: string): string {
  return `.version 7.0\n.target ${target}\n.address_size 64\n${text}`;
}

/** `scale(f32 *x, i32 n)` multiplies by `factor`, and counts the elements in the module variable `counter`, from 5. */
export function scalePtx(factor: number, target = "sm_52"): string {
  return module(
    target,
    `
.visible .global .align 4 .u32 counter = 5;
.visible .entry scale(.param .u64 x, .param .u32 n) {
  .reg .pred %p;
  .reg .b32 %r<6>;
  .reg .b64 %a<2>;
  .reg .f32 %f<2>;
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.s32 %r3, %r0, %r1, %r2;
  ld.param.u32 %r4, [n];
  setp.ge.s32 %p, %r3, %r4;
  @%p ret;
  ld.param.u64 %a0, [x];
  cvta.to.global.u64 %a0, %a0;
  mad.wide.s32 %a1, %r3, 4, %a0;
  ld.global.f32 %f0, [%a1];
  cvt.rn.f32.s32 %f1, ${factor};
  mul.rn.f32 %f0, %f0, %f1;
  st.global.f32 [%a1], %f0;
  atom.global.add.u32 %r5, [counter], 1;
  ret;
}`,
  );
}

/**
 * `echo(u32 *out, f32 a, i64 b, u32 c, f64 d, u64 e, u8 *p)` stores the words of its arguments: b, d, e, a, c and the
 * low byte of p's address. `reverse(i32 *x)` reverses each team's elements through dynamic team memory.
 */
export const TOOLS_PTX = module(
  "sm_52",
  `
.extern .shared .align 4 .b8 dynamic[];
.visible .entry echo(
  .param .u64 out, .param .f32 a, .param .s64 b, .param .u32 c, .param .f64 d, .param .u64 e, .param .u64 p
) {
  .reg .b32 %r;
  .reg .b64 %out, %w;
  ld.param.u64 %out, [out];
  cvta.to.global.u64 %out, %out;
  ld.param.b64 %w, [b];
  st.global.b64 [%out], %w;
  ld.param.b64 %w, [d];
  st.global.b64 [%out+8], %w;
  ld.param.b64 %w, [e];
  st.global.b64 [%out+16], %w;
  ld.param.b32 %r, [a];
  st.global.b32 [%out+24], %r;
  ld.param.b32 %r, [c];
  st.global.b32 [%out+28], %r;
  ld.param.b64 %w, [p];
  cvt.u32.u64 %r, %w;
  and.b32 %r, %r, 255;
  st.global.b32 [%out+32], %r;
  ret;
}
.visible .entry reverse(.param .u64 x) {
  .reg .b32 %r<8>;
  .reg .b64 %a<2>;
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.s32 %r3, %r0, %r1, %r2;
  ld.param.u64 %a0, [x];
  cvta.to.global.u64 %a0, %a0;
  mad.wide.s32 %a1, %r3, 4, %a0;
  ld.global.u32 %r4, [%a1];
  mov.u32 %r5, dynamic;
  mad.lo.s32 %r6, %r2, 4, %r5;
  st.shared.u32 [%r6], %r4;
  bar.sync 0;
  sub.s32 %r7, %r1, %r2;
  mad.lo.s32 %r6, %r7, 4, %r5;
  ld.shared.u32 %r4, [%r6+-4];
  st.global.u32 [%a1], %r4;
  ret;
}`,
);

/** A constructor as LLVM lays it out: the loader lists it between two variables, and launches a kernel that calls it. */
export const CONSTRUCTED_PTX = module(
  "sm_52",
  `
.visible .global .align 4 .u32 state = 1;
.visible .global .align 8 .u64 __init_array_start;
.visible .global .align 8 .u64 __init_array_end;
.func setUp() {
  .reg .b32 %r;
  atom.global.add.u32 %r, [state], 41;
  ret;
}
.visible .const .align 8 .u64 __init_array_object_setUp_0_65535 = setUp;
.visible .entry nvptx$device$init() {
  .reg .pred %p;
  .reg .b64 %at, %end, %f;
  ld.global.u64 %at, [__init_array_start];
  ld.global.u64 %end, [__init_array_end];
next:
  setp.eq.u64 %p, %at, %end;
  @%p ret;
  ld.u64 %f, [%at];
  {
    plain: .callprototype ()_ ();
    call %f, (), plain;
  }
  add.s64 %at, %at, 8;
  bra next;
}
.visible .entry nothing() {
  ret;
}`,
);
