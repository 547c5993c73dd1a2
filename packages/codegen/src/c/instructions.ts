/**
 * Bodies for the prelude's functions that name an instruction, where the vector language has no way to, or gcc makes
 * poor code of it. gcc and clang spell many builtins differently, so a function may list several bodies: a compiler
 * takes the first whose builtins it has, and otherwise the portable one. Parameters are as in the portable ones.
 */
import type { Isa } from "./isa.ts";

type Table = Map<string, readonly string[]>;

/** Each body is an expression, in which `$` stands for the x86 builtins' prefix. */
function x86(table: Table): (name: string, ...expressions: string[]) => void {
  return (name, ...expressions) => {
    const statementOf = (expression: string): string => (/^(store|scatter)/.test(name) ? "" : "return ") + expression;
    table.set(
      name,
      expressions.map((expression) => `${statementOf(expression.replaceAll("$", "__builtin_ia32_"))};`),
    );
  };
}

const REALS = [
  ["f32", "ps"],
  ["f64", "pd"],
] as const;
/** The immediates of `roundps`, with exceptions suppressed. */
const ROUNDINGS = Object.entries({ nearest: 8, floor: 9, ceil: 10, trunc: 11 });
/** Narrow elements, and the letters that `pmov` has for them. */
const NARROW = Object.entries({ i8: "sxb", u8: "zxb", i16: "sxw", u16: "zxw" });
/** The rounding argument that means the current mode. */
const CURRENT = 4;
const NONTEMPORAL = "__builtin_nontemporal_store(a, (vi64 *)p)";

/**
 * A correctly rounded square root that leaves the divider, which is slow on Intel's processors, free: an estimate
 * good to 14 bits, a step of Goldschmidt's iteration, and a correction by the exact remainder. `divided` is for vectors
 * with a magnitude outside 2^-64 to 2^64, where the remainder may not be exact, and for AMD, whose divider is quick.
 */
function refinedRoot(divided: string): string {
  const fused = (a: string, b: string, c: string): string =>
    `__builtin_ia32_vfmaddps512_mask(${a}, ${b}, ${c}, -1, ${CURRENT})`;
  return `vi32 doubled = (vi32)((vu32)a + (vu32)a - (63u << 24));
#ifndef __SSE4A__
  if (__builtin_expect(!__builtin_ia32_ucmpd512_mask(doubled, (vi32)((vu32){0} + (128u << 24)), 5, -1), 1)) {
    vf32 estimate = __builtin_ia32_rsqrt14ps512_mask(a, a, -1), root = a * estimate, half = 0.5f * estimate;
    vf32 error = ${fused("-root", "half", "(vf32){0} + 0.5f")};
    root = ${fused("root", "error", "root")};
    half = ${fused("half", "error", "half")};
    return ${fused(fused("-root", "root", "a"), "half", "root")};
  }
#endif
  return ${divided};`;
}

/** The high words of the products of 32-bit lanes. x86 multiplies only the even lanes into 64 bits, so the odd ones are shifted there. */
function highWords(evenProducts: (a: string, b: string) => string): string {
  const [even, odd] = ["", " >> 32"].map((shift) => evenProducts(`(vi32)((vu64)a${shift})`, `(vi32)((vu64)b${shift})`));
  return `(vu32)((vu64)${even} >> 32 | ((vu64)${odd} & 0xffffffff00000000))`;
}

/** Statements that end in the value of a register made of 16 bytes from each of `p0` and so on. */
function joinedPieces(count: number, insert: (sofar: string, piece: string, at: number) => string): string {
  const inserts = Array.from(
    { length: count - 1 },
    (_, k) => `r = ${insert("r", `*(const piece *)p${k + 1}`, k + 1)};`,
  );
  return `vf32 r; __asm__("vmovups %1, %x0" : "=v"(r) : "m"(*(const piece *)p0)); ${inserts.join(" ")} r;`;
}

function splitPieces(count: number, extract: (at: number) => string): string {
  return Array.from({ length: count }, (_, at) => `*(piece *)p${at} = ${extract(at)};`).join(" ");
}

/** Every processor with AVX2 has F16C. It is assembly, since clang has no builtin that widens and old gcc no `_Float16`. */
function f16c(): Table {
  const assembly = (instruction: string, input: string): string =>
    `__asm__("${instruction} %1, %0" : "=v"(r) : "v"(${input}));`;
  const [narrow, widen] = ["vcvtps2ph $0,", "vcvtph2ps"];
  return new Map([
    ["toF16", [`vu16 r; ${assembly(narrow, "a")} return r;`]],
    ["fromF16", [`vf32 r; ${assembly(widen, "a")} return r;`]],
    ["scalar_toF16", [`shorts8 r; ${assembly(narrow, "(piece){a}")} return (u16)r[0];`]],
    ["scalar_fromF16", [`piece r; ${assembly(widen, "(longs2){(u16)a}")} return r[0];`]],
  ]);
}

function avx512(): Table {
  const table = f16c();
  const add = x86(table);
  for (const [type, p] of REALS) {
    for (const [op, predicate] of Object.entries({ eq: 0, ne: 4, lt: 17, le: 18 })) {
      add(`${op}_${type}`, `$cmp${p}512_mask(a, b, ${predicate}, -1, ${CURRENT})`);
    }
    for (const [op, mode] of ROUNDINGS) add(`${op}_${type}`, `$rndscale${p}_mask(a, ${mode}, a, -1, ${CURRENT})`);
    add(`lesser_${type}`, `$min${p}512_mask(a, b, a, -1, ${CURRENT})`);
    add(`greater_${type}`, `$max${p}512_mask(a, b, a, -1, ${CURRENT})`);
    add(`mulAdd_${type}`, `$vfmadd${p}512_mask(a, b, c, -1, ${CURRENT})`);
    add(`select_${type}`, `$blendm${p}_512_mask(b, a, m)`, `$select${p}_512(m, a, b)`);
  }
  const roots = [`__builtin_ia32_sqrtps512_mask(a, a, -1, ${CURRENT})`, `__builtin_ia32_sqrtps512(a, ${CURRENT})`];
  table.set("sqrt_f32", roots.map(refinedRoot));
  add("sqrt_f64", `$sqrtpd512_mask(a, a, -1, ${CURRENT})`);
  for (const [type, sign, size] of ["i32 s d", "u32 u d", "i64 s q"].map((row) => row.split(" "))) {
    const [a, b] = ["a", "b"].map((name) => `(vi${type!.slice(1)})${name}`);
    for (const [op, predicate] of Object.entries({ eq: 0, ne: 4, lt: 1, le: 2 })) {
      add(`${op}_${type}`, `$${sign === "u" ? "u" : ""}cmp${size}512_mask(${a}, ${b}, ${predicate}, -1)`);
    }
    for (const op of ["min", "max"])
      add(`${op}_${type}`, `(v${type})$p${op}${sign}${size}512_mask(${a}, ${b}, ${a}, -1)`);
    add(`abs_${type}`, `(v${type})$pabs${size}512_mask(${a}, ${a}, -1)`);
    add(
      `select_${type}`,
      `(v${type})$blendm${size}_512_mask(${b}, ${a}, m)`,
      `(v${type})$select${size}_512(m, ${a}, ${b})`,
    );
    if (size === "d") add(`clz_${type}`, `(v${type})$vplzcntd_512_mask(${a}, ${a}, -1)`);
  }
  const conversions = {
    f32_i32: "cvttps2dq",
    f32_u32: "cvttps2udq",
    f32_i64: "cvttps2qq",
    f64_i64: "cvttpd2qq",
    f64_i32: "cvttpd2dq",
    f64_u32: "cvttpd2udq",
  };
  for (const [types, instruction] of Object.entries(conversions)) {
    const size = types.startsWith("f64") && types.endsWith("32") ? "h" : "v";
    const [from, to] = types.split("_");
    add(
      `convert_${from}_${to}`,
      `(${size}${to})$${instruction}512_mask(a, (${size}i${to!.slice(1)}){0}, -1, ${CURRENT})`,
    );
  }
  add("convert_f32_f64", `$cvtps2pd512_mask(a, (vf64){0}, -1, ${CURRENT})`);
  add("convert_i32_f64", "$cvtdq2pd512_mask(a, (vf64){0}, -1)");
  add("convert_u32_f64", "$cvtudq2pd512_mask((hi32)a, (vf64){0}, -1)");
  add("convert_i32_i64", "$pmovsxdq512_mask(a, (vi64){0}, -1)");
  add("convert_u32_i64", "$pmovzxdq512_mask((hi32)a, (vi64){0}, -1)");
  add("convert_f64_f32", `$cvtpd2ps512_mask(a, (hf32){0}, -1, ${CURRENT})`);
  add("convert_i64_i32", "$pmovqd512_mask(a, (hi32){0}, -1)");
  add("convert_i64_u32", "(hu32)$pmovqd512_mask(a, (hi32){0}, -1)");
  for (const [element, letters] of NARROW) {
    const vector = element.endsWith("8") ? "chars16" : "vi16";
    add(`extend_${element}`, `$pmov${letters}d512_mask((${vector})a, (vi32){0}, -1)`);
  }
  add("truncate_8", "(vu8)$pmovdb512_mask(a, (chars16){0}, -1)");
  add("truncate_16", "(vu16)$pmovdw512_mask(a, (vi16){0}, -1)");
  for (const [element, letters] of NARROW.slice(0, 2)) {
    add(`widen_${element}`, `(wu16)$pmov${letters}w512_mask((chars32)a, (shorts32){0}, -1)`);
  }
  add("narrow_wu16", "(wu8)$pmovwb512_mask((shorts32)a, (chars32){0}, -1)");
  const factors = "(shorts32)a, (shorts32)b";
  add("mulHigh_wu16", `(wu16)$pmulhuw512_mask(${factors}, (shorts32){0}, -1)`, `(wu16)$pmulhuw512(${factors})`);
  add(
    "mulHigh_u32",
    highWords((a, b) => `$pmuludq512_mask(${a}, ${b}, (vi64){0}, -1)`),
    highWords((a, b) => `$pmuludq512(${a}, ${b})`),
  );
  add("load_8", "(vu8)$loaddquqi128_mask(p, (chars16){0}, m)");
  add("load_16", "(vu16)$loaddquhi256_mask(p, (vi16){0}, m)");
  add("store_8", "$storedquqi128_mask(p, (chars16)a, m)");
  add("store_16", "$storedquhi256_mask(p, (vi16)a, m)");
  for (const [bits, mode, count] of ["32 si 16", "64 di 8"].map((row) => row.split(" "))) {
    const scale = Number(bits) / 8;
    add(`load_${bits}`, `(vu${bits})$loaddqu${mode}512_mask(p, (vi${bits}){0}, m)`);
    add(`store_${bits}`, `$storedqu${mode}512_mask(p, (vi${bits})a, m)`);
    add(`gather_u${bits}`, `(vu${bits})$gathersiv${count}${mode}((vi${bits}){0}, p, at, m, ${scale})`);
    add(`scatter_${bits}`, `$scattersiv${count}${mode}(p, m, at, (vi${bits})a, ${scale})`);
  }
  add("store_streaming", "$movntdq512(p, a)", NONTEMPORAL);
  add(
    "load_pieces",
    `({ ${joinedPieces(4, (sofar, piece, at) => `$insertf32x4_mask(${sofar}, ${piece}, ${at}, r, -1)`)} })`,
  );
  add("store_pieces", `({ ${splitPieces(4, (at) => `$extractf32x4_mask(a, ${at}, (piece){0}, -1)`)} })`);
  add("store_quarters", "$storedquqi512_mask(p, (chars64)a, 0x1111111111111111)");
  // gcc 12 may spill a comparison's narrow mask and reload it as 32 bits. Hiding where it came from makes it extend it.
  for (const bits of [32, 64])
    table.set(`bits_${bits}`, ['if (!__builtin_constant_p(m)) __asm__("" : "+r"(m)); return m;']);
  add("any", "!$kortestzhi(m, m)");
  add("low_mask", "m");
  add("high_mask", "$kshiftrihi(m, 8)");
  add("join_masks", "$kunpckhi(b, a)");
  return table;
}

/** SSE4.1, or with the suffix "256", AVX2. */
function sseOrAvx2(wide: "" | "256"): Table {
  const table: Table = wide ? f16c() : new Map();
  const add = x86(table);
  const packed = wide || "128";
  for (const [type, p] of REALS) {
    const bits = type.slice(1);
    for (const [op, mode] of ROUNDINGS) add(`${op}_${type}`, `$round${p}${wide}(a, ${mode})`);
    add(`lesser_${type}`, `$min${p}${wide}(a, b)`);
    add(`greater_${type}`, `$max${p}${wide}(a, b)`);
    add(`sqrt_${type}`, `$sqrt${p}${wide}(a)`);
    if (wide) add(`mulAdd_${type}`, `$vfmadd${p}256(a, b, c)`);
    for (const of of ["f", "i", "u"].map((kind) => kind + bits)) {
      add(`select_${of}`, `(v${of})$blendv${p}${wide}((v${type})b, (v${type})a, (v${type})m)`);
    }
    add(`bits_${bits}`, `$movmsk${p}${wide}((v${type})m)`);
  }
  add("store_streaming", `$movntdq${wide}(p, a)`, NONTEMPORAL);
  add("any", `$movmskps${wide}((vf32)m) != 0`);
  for (const op of ["min", "max"]) {
    add(`${op}_i32`, `$p${op}sd${packed}(a, b)`);
    add(`${op}_u32`, `(vu32)$p${op}ud${packed}((vi32)a, (vi32)b)`);
  }
  add("abs_i32", `$pabsd${packed}(a)`);
  add("convert_f32_i32", `$cvttps2dq${wide}(a)`);
  for (const [element, letters] of NARROW) {
    const size = (element.endsWith("8") ? 4 : 8) * (wide ? 2 : 1);
    const padded = size === 16 ? "a" : `(longs2){(${size === 4 ? "u32" : "i64"})a}`;
    add(`extend_${element}`, `$pmov${letters}d${packed}((${element.endsWith("8") ? "chars16" : "shorts8"})${padded})`);
  }
  for (const [element, letters] of NARROW.slice(0, 2)) {
    add(`widen_${element}`, `(wu16)$pmov${letters}w${packed}((chars16)${wide ? "a" : "(longs2){(i64)a}"})`);
  }
  const words = wide ? "shorts16" : "shorts8";
  add("mulHigh_wu16", `(wu16)$pmulhuw${packed}((${words})a, (${words})b)`);
  add(
    "mulHigh_u32",
    highWords((a, b) => `$pmuludq${packed}(${a}, ${b})`),
  );
  if (!wide) return table;
  add("load_pieces", `({ ${joinedPieces(2, (sofar, piece, at) => `$vinsertf128_ps256(${sofar}, ${piece}, ${at})`)} })`);
  add("store_pieces", `({ ${splitPieces(2, (at) => `$vextractf128_ps256(a, ${at})`)} })`);
  add("convert_f32_f64", "$cvtps2pd256(a)");
  add("convert_i32_f64", "$cvtdq2pd256(a)");
  add("convert_i32_i64", "$pmovsxdq256(a)");
  add("convert_u32_i64", "$pmovzxdq256((hi32)a)");
  add("convert_f64_f32", "$cvtpd2ps256(a)");
  add("convert_f64_i32", "$cvttpd2dq256(a)");
  for (const [bits, size, mode] of ["32 d 8si", "64 q 4di"].map((row) => row.split(" "))) {
    const gathered = `((vi${bits}){0}, p, at, m, ${Number(bits) / 8})`;
    add(`load_${bits}`, `(vu${bits})$maskload${size}256(p, m)`);
    add(`gather_u${bits}`, `(vu${bits})$gathersiv${mode}${gathered}`, `(vu${bits})$gatherd_${size}256${gathered}`);
  }
  return table;
}

/** gcc and clang share no NEON builtins, but they read the same assembly. */
function neon(): Table {
  const table: Table = new Map();
  const unary = { sqrt: "fsqrt", floor: "frintm", ceil: "frintp", trunc: "frintz", nearest: "frintn" };
  const add = (name: string, result: string, instruction: string, lanes: string, ...inputs: string[]): void => {
    const operands = [result, ...inputs].map((_, at) => `%${at}.${lanes}`).join(", ");
    const read = inputs.map((input) => `"w"(${input})`).join(", ");
    table.set(name, [`v${result} r; __asm__("${instruction} ${operands}" : "=w"(r) : ${read}); return r;`]);
  };
  for (const [bits, lanes] of [
    ["32", "4s"],
    ["64", "2d"],
  ] as const) {
    const real = `f${bits}`;
    for (const [op, instruction] of Object.entries(unary)) add(`${op}_${real}`, real, instruction, lanes, "a");
    for (const op of ["min", "max"]) add(`${op}_${real}`, real, `f${op}`, lanes, "a", "b");
    add(`convert_${real}_i${bits}`, `i${bits}`, "fcvtzs", lanes, "a");
    const fused = `"fmla %0.${lanes}, %1.${lanes}, %2.${lanes}" : "+w"(c) : "w"(a), "w"(b)`;
    table.set(`mulAdd_${real}`, [`__asm__(${fused}); return c;`]);
  }
  for (const type of ["i32", "u32"]) add(`clz_${type}`, type, "clz", "4s", "a");
  table.set("toF16", ['vu16 r; __asm__("fcvtn %0.4h, %1.4s" : "=w"(r) : "w"(a)); return r;']);
  table.set("fromF16", ['vf32 r; __asm__("fcvtl %0.4s, %1.4h" : "=w"(r) : "w"(a)); return r;']);
  table.set("any", ['mask r; __asm__("umaxp %0.4s, %1.4s, %1.4s" : "=w"(r) : "w"(m)); return ((vi64)r)[0] != 0;']);
  return table;
}

export function instructionsOf(isa: Isa): ReadonlyMap<string, readonly string[]> {
  if (isa === "sse4" || isa === "avx2") return sseOrAvx2(isa === "avx2" ? "256" : "");
  return isa === "avx512" ? avx512() : isa === "neon" ? neon() : new Map();
}
