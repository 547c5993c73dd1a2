/**
 * The forms of instructions whose results are recorded. Each has a result `d` and operands `a`, `b`, `c` and `e`, of
 * the types that its signature lists. "count" is a small `u32`.
 */

/** "a{b,c}" gives "ab" and "ac". */
function expand(pattern) {
  const [whole, choices] = /\{([^{} ]*)\}/.exec(pattern) ?? [];
  if (whole === undefined) return [pattern];
  return choices.split(",").flatMap((choice) => expand(pattern.replace(whole, choice)));
}

export const FORMS = [];

/** `T` stands for each of the types in turn. A pattern with no semicolon is one instruction on all the operands. */
function forms(types, signature, ...patterns) {
  for (const type of types.split(" ")) {
    const [result, ...operands] = signature.replaceAll("T", type).split(" ");
    const registers = ["d", ...["a", "b", "c", "e"].slice(0, operands.length)].join(", ");
    for (const name of patterns.flatMap((pattern) => expand(pattern.replaceAll("T", type)))) {
      const text = name.includes(";") ? name : `${name} ${registers};`;
      FORMS.push({ name, text, result, operands, approximate: /approx|full/.test(name) });
    }
  }
}

const INTEGERS = "s16 u16 s32 u32 s64 u64";
const WIDE = "s32 u32 s64 u64";
const BITS = "b16 b32 b64";
const ROUND = "{rn,rz,rm,rp}";
const WHOLE = "{rni,rzi,rmi,rpi}";
const REAL_TESTS = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";

forms(INTEGERS, "T T T", "{add,sub,mul.lo,mul.hi,div,rem,min,max}.T");
forms(INTEGERS, "T T T T", "{mad.lo,mad.hi,sad}.T");
forms(INTEGERS, "pred T T", "setp.{eq,ne,lt,le,gt,ge}.T");
forms("u32 u64", "pred T T", "setp.{lo,ls,hi,hs}.T");
forms("s16 s32 s64", "T T", "{abs,neg}.T");
forms("s16 u16", "b32 T T", "mul.wide.T");
forms("s32 u32", "b64 T T", "mul.wide.T");
forms("s16 u16", "b32 T T b32", "mad.wide.T");
forms("s32 u32", "b64 T T b64", "mad.wide.T");
forms("s32 u32", "b64 T", "mul.wide.T d, a, {1,4,65536,-8,12};");
forms("s32", "T T T", "{add.sat,sub.sat,min.relu,max.relu}.T");
forms("s32", "T T T T", "{mad.hi.sat,mad24.hi.sat}.T");
forms("s32 u32", "T T T", "mul24.{lo,hi}.T");
forms("s32 u32", "T T T T", "mad24.{lo,hi}.T", "{dp4a,dp2a.lo,dp2a.hi}.T.{s32,u32}");
forms("s16x2 u16x2", "b32 b32 b32", "{add,min,max}.T");
forms(
  "u32 u64",
  "T T T T",
  "{add,sub}.cc.T d, a, b; {addc,subc}.T d, c, 1;",
  "mad.{lo,hi}.cc.T d, a, b, c; addc.T d, d, 0;",
);
forms("u32 u64", "T T T T", "add.cc.T d, a, b; {addc.cc.T,subc.cc.T} d, c, a; addc.T d, d, d;");
forms("s32 u64", "T T T T", "add.cc.T d, a, b; madc.{lo,hi}.cc.T d, a, b, c; addc.T d, d, d;");

forms(BITS, "T T T", "{and,or,xor}.T");
forms(BITS, "T T", "{not,cnot}.T");
forms(BITS, "T T count", "{shl,shr}.T");
forms(INTEGERS, "T T count", "shr.T");
forms("b64", "T T", "shl.T d, a, {0,1,31,32,33,63,64};", "shr.{s64,u64} d, a, {0,1,31,32,33,63,64};");
forms("b32 b64", "u32 T", "{popc,clz}.T");
forms("b32 b64", "T T", "brev.T");
forms(WIDE, "u32 T", "bfind{,.shiftamt}.T");
forms(WIDE, "T T count count", "bfe.T");
forms("b32 b64", "T T T count count", "bfi.T");
forms("b32 b64", "T T count count", "bfi.T d, a, 0x55555555, b, c;");
forms("b32", "T T T count", "shf.{l,r}.{clamp,wrap}.T");
forms("b32", "T count count", "bmsk.{clamp,wrap}.T");
forms("s32 u32", "T T count", "szext.{clamp,wrap}.T");
forms("b32", "T T T T", "prmt.T{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "lop3.T d, a, b, c, {0x1a,0x96,0xe8};");
forms("b32", "T T count count", "and.b32 d, b, 31; sub.s32 scratch, c, 8; fns.T d, a, d, scratch;");
forms("pred", "T T T", "{and,or,xor}.T");
forms("s32", "pred T T pred", "setp.lt.{and,or,xor}.T", "setp.ge.and.T flag|d, a, b, !c;");
forms("s32 f32", "b32 T T", "set.lt.{u32,f32}.T");
forms("s32 f32", "b32 b32 b32 T", "slct.b32.T");
forms("f32", "b32 b32 b32 T", "slct.ftz.b32.T");
forms("f32 f64", "T T T pred", "selp.T");

forms("f32", "T T T", `{add,sub,mul}.${ROUND}{,.ftz}.T`, "{add,mul}.rn.sat.T", `div.${ROUND}{,.ftz}.T`, "copysign.T");
forms("f32", "T T T", "{min,max}{,.ftz,.NaN,.xorsign.abs,.NaN.xorsign.abs}.T", "div.{approx,full}{,.ftz}.T");
forms("f32", "T T T T", `fma.${ROUND}{,.ftz,.sat}.T`, "mad.rn.T");
forms(
  "f32",
  "T T",
  "{abs,neg}{,.ftz}.T",
  `{rcp,sqrt}.${ROUND}{,.ftz}.T`,
  "{rcp,sqrt,rsqrt,lg2,ex2}.approx{,.ftz}.T",
  "tanh.approx.T",
);
forms("f32", "T T T", `fma.${ROUND}{,.ftz}.T d, a, b, 0f80000000;`);
forms("f32", "T angle", "{sin,cos}.approx{,.ftz}.T");
forms("f64", "T T T", `{add,sub,mul,div}.${ROUND}.T`, "{min,max,copysign}.T");
forms("f64", "T T T T", `fma.${ROUND}.T`);
forms("f64", "T T", "{abs,neg}.T", `{rcp,sqrt}.${ROUND}.T`, "{rcp.approx.ftz,rsqrt.approx,rsqrt.approx.ftz}.T");
forms("f32 f64", "pred T", "testp.{finite,infinite,number,notanumber,normal,subnormal}.T");
forms("f32 f64 f16 bf16", "pred T T", `setp.${REAL_TESTS}.T`);
forms("f32 f16", "pred T T", "setp.{eq,lt}.ftz.T");

forms(
  "f16 f16x2",
  "T T T",
  "{add,sub,mul}.rn{,.ftz,.sat}.T",
  "{min,max}{,.ftz,.NaN,.xorsign.abs}.T",
  "set.{lt,neu}.T.T",
);
forms("f16 f16x2", "T T T T", "fma.rn{,.ftz,.sat,.relu}.T");
forms("f16 f16x2", "T T", "{abs,neg}{,.ftz}.T");
forms("f16", "T T", "{ex2,tanh}.approx.T");
forms("bf16 bf16x2", "T T T", "{add,sub,mul}.rn.T", "{min,max}{,.NaN}.T");
forms("bf16 bf16x2", "T T T T", "fma.rn{,.relu}.T");
forms("bf16 bf16x2", "T T", "{abs,neg}.T");
forms("f16x2 bf16x2", "b32 T T", "set.gt.u32.T");
forms("f16x2", "pred T T", "setp.le.T flag|d, a, b;");

for (const from of `s8 u8 ${INTEGERS}`.split(" ")) {
  forms(`s8 u8 ${INTEGERS}`, `T ${from}`, `cvt.T.${from}`);
  forms("f16 f32 f64", `T ${from}`, `cvt.${ROUND}.T.${from}`);
}
forms("s8 u8 s16 u16 u32", "T s32", "cvt.sat.T.s32");
forms("s8 u16 s32 u32 u64", "T s64", "cvt.sat.T.s64");
forms("u8 s16 s32 u32 s64", "T u64", "cvt.sat.T.u64");
forms("s8 u8 s16 u16", "b64 s32", "cvt.T.s32 d, a;");
for (const from of ["f16", "f32", "f64"]) {
  forms(`s8 u8 ${INTEGERS}`, `T ${from}`, `cvt.${WHOLE}.T.${from}`);
  forms(from, "T T", `cvt.${WHOLE}.T.T`, "cvt.sat.T.T");
}
forms("s32 u64", "T f32", "cvt.{rmi,rpi}.ftz.T.f32");
forms("f32", "T T", "cvt.ftz.T.T", "cvt.rmi.ftz.T.T");
forms("f16 f32 bf16", "T f64", `cvt.${ROUND}.T.f64`);
forms("f32", "T f64", `cvt.${ROUND}.ftz.T.f64`, "cvt.rn.sat.T.f64");
forms("f16 bf16", "T f32", `cvt.${ROUND}.T.f32`, "cvt.rn.{relu,satfinite}.T.f32");
forms("f16x2 bf16x2", "T f32 f32", "cvt.{rn,rz}{,.relu}.T.f32");
forms("f32 f64", "T f16", "cvt.T.f16");
forms("f32", "T bf16", "cvt.T.bf16");
forms("s32", "T bf16", "cvt.rni.T.bf16");
forms("bf16", "T s32", "cvt.rn.T.s32");
forms("f64", "T f32", "cvt{,.ftz}.T.f32");
forms("tf32", "f32 f32", "cvt.{rna,rn,rz}.T.f32");
forms("s16 u16", "b32 s32 s32", "cvt.pack.sat.T.s32");
forms("s8 u8 s4 u2", "b32 s32 s32 b32", "cvt.pack.sat.T.s32.b32");

// `slot` and `cell` are the thread's own words of global and shared memory.
for (const [space, address] of [
  ["global", "[slot]"],
  ["shared", "[cell]"],
]) {
  const atomic = (types, operation, bits, operands = "b") =>
    forms(
      types,
      "T T T T",
      `st.${space}.${bits} ${address}, a; atom.${space}.${operation}.T d, ${address}, ${operands}; ld.${space}.${bits} d, ${address};`,
    );
  atomic("s32 u32", "{add,min,max}", "b32");
  atomic("s64 u64", "{min,max}", "b64");
  atomic("u64 f64", "add", "b64");
  atomic("u32", "{inc,dec}", "b32");
  atomic("b64", "{and,or,xor,exch}", "b64");
  atomic("f32", "add", "b32");
  atomic("f16x2", "add.noftz", "b32");
  for (const bits of BITS.split(" ")) atomic(bits, "cas", bits, "b, c");
}

forms("b32", "T T count", "shfl.sync.{up,down,bfly,idx}.T d, a, b, {0,31,0x181f,0x1000,0x1c03,13}, -1;");
forms("b32", "pred T count", "shfl.sync.{up,down,bfly,idx}.T scratch|d, a, b, {0,31,0x181f,13}, -1;");
forms("pred", "T T", "vote.sync.{all,any,uni}.T d, a, -1;");
forms("b32", "T pred", "vote.sync.ballot.T d, !a, -1;");
forms("b32 b64", "b32 T T", "match.{any,all}.sync.T d, a, -1;");
forms("s32 u32", "T T T", "redux.sync.{add,min,max}.T d, b, -1;");
forms("b32", "T T T", "redux.sync.{and,or,xor}.T d, b, -1;");
forms("u32", "T T", "mov.T d, %lanemask_{eq,lt,le,gt,ge};");

const EXPRESSIONS = [
  "1 << 2",
  "2 + 3 * 4 - 10 / 3",
  "-7 / 2",
  "-7U / 2",
  "-7 % 5",
  "(-7 % 5 - 9) >> 60",
  "-8 >> 1",
  "~7 >> 1",
  "(.s64)~7 >> 1",
  "(.u64)-8 >> 1",
  "0x8000000000000000 >> 4",
  "(-1 & -2) >> 8",
  "(-1 | 1U) >> 8",
  "1 << 65",
  "-5 >> 64",
  "1 | 6 ^ 12 & 10",
  "(-1 < 1) + 2 * (-1 < 1U) + 4 * (2 >= 2 == 1) + 8 * (1.5 != 1.5) + 16 * (0.5 <= 1.0)",
  "!0 + !5 + (2 && 0) + (2 || 0)",
  "0 ? 1 : 2 ? 3 : 4",
  "(1 ? -1 : 1U) >> 8",
  "WARP_SZ * 2",
];
forms("u64", "T T", ...EXPRESSIONS.map((expression) => `add.T d, a, ${expression};`));
forms("f32 f64", "T T", "mul.rn.T d, a, 1.0 / 3.0 - -2.5e-1 * 0d4000000000000000;");
forms("s16 u32 s64", "T T T", "sub.T d, a + 1, b + -2 * 3;");
forms("s32 u32", "b64 T T", "mul.wide.T d, a + 1, b;", "cvt.s64.T d, a + 5;");
forms("u64", "T T", "st.global.T [slot + 2 * 4 - 8], a + 1; ld.global.T d, [slot];");
forms("u32", "T T", "mov.T d, %tid.x; st.shared.T cells[d], a; ld.shared.T d, [cell];");
forms("u32", "T T", "mov.T d, %tid.x; st.shared.T [cell], a; sub.T d, d, 2; ld.shared.T d, cells[d + 2];");
forms("b32", "T T T", ".reg .v2 .T v<2>; mov.v2.T v1, { a, b }; mov.v2.T v0, v1; sub.s32 d, v0.y, v0.x;");

forms("e4m3x2 e5m2x2", "b16 f32 f32", "cvt.rn.satfinite{,.relu}.T.f32");
forms("e4m3x2 e5m2x2", "b16 f16x2", "cvt.rn.satfinite{,.relu}.T.f16x2");
forms("e4m3x2 e5m2x2", "f16x2 b16", "cvt.rn{,.relu}.f16x2.T");

const VIDEO = "{vadd,vsub,vabsdiff,vmin,vmax}";
const SIGNS = "u32.u32.u32 s32.s32.s32 s32.u32.s32 u32.s32.u32";
forms(SIGNS, "b32 b32 b32", `${VIDEO}.T`);
forms(SIGNS, "b32 b32 b32 b32", "{vadd,vsub}.T.add");
forms("s32.s32.s32", "b32 b32 b32", `${VIDEO}.T.sat`, `${VIDEO}.T.sat d, a.b1, b.h1;`);
forms("s32.s32.s32", "b32 b32 b32 b32", "{vadd,vsub}.T.sat.add");
forms("u32.u32 s32.s32 u32.s32", "b32 b32 count", "{vshl,vshr}.T.u32.{clamp,wrap}");
forms("u32.u32 s32.s32", "b32 b32 count b32", "{vshl,vshr}.T.u32.clamp.add");
forms("u32.u32 s32.u32", "b32 b32 b32 b32", "vset.T.{lt,ge}.add");
forms("u32.u32 s32.s32", "b32 b32 b32 b32", "vset{2,4}.T.{eq,ne,lt,le,gt,ge}", "vset{2,4}.T.lt.add");
forms(
  SIGNS,
  "b32 b32 b32 b32",
  "{vadd,vsub,vavrg,vabsdiff,vmin,vmax}{2,4}.T{,.sat,.add}",
  "vsub2.T{,.add} d.{h0,h1}, a.h02, b.h13, c;",
  "vsub4.T{,.add} d.{b0,b31}, a.b0426, b.b7713, c;",
);
