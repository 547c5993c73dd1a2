/**
 * C expressions of `a`, `b` and `c`, each with one meaning on every target. `T` is their type, `U` its unsigned
 * relative, `W` a wider one, and `BITS` its size.
 */

const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];

const WRAPPING = [
  "a + b",
  "a - b",
  "a * b",
  "a * b + c",
  "a + b + c",
  "-a",
  "~a",
  "a & b",
  "a | b | c",
  "a ^ b ^ c",
  "~(a ^ b)",
  "a & ~b",
  "a | ~b",
  "~(a & b)",
  "~(a | b)",
  "(a & b) | c",
  "(a ^ b) + c",
  "(a & b) | (~a & c)",
  "(T)((U)a << (U)(b & (BITS - 1)))",
  "a >> (b & (BITS - 1))",
  "(T)((U)a << 3) + b",
  "(T)((U)(a + b) << 2)",
  "(T)((U)a << 5) | b",
  "(a >> 3) & 15",
  "a * 5 - 17",
  "a / 7",
  "a % 10",
];

const ELEMENTWISE = [
  "MIN(a, b)",
  "MAX(a, b)",
  "MIN(MIN(a, b), c)",
  "MAX(MAX(a, b), c)",
  "MIN(MAX(a, b), c)",
  "MAX(MIN(a, b), c)",
  "MAX(MIN(a, b), MIN(MAX(a, b), c))",
];

const WHOLE = [
  ...WRAPPING,
  ...ELEMENTWISE,
  ...COMPARISONS.flatMap((test) => [`a ${test} b ? c : a`, `a ${test} (T)1234`]),
  "b == 0 || b == (T)-1 ? c : a / b",
  "b == 0 || b == (T)-1 ? c : a % b",
  "(T)((W)a * b >> BITS)",
  "(T)(((W)a + b) >> 1)",
  "a > b ? a - b : b - a",
  "a < 0 ? -a : a",
  "a + (b < c)",
  "a - (b < c)",
  "(T)CLAMP((__int128)a + b)",
  "(T)CLAMP((__int128)a - b)",
  "__builtin_add_overflow(a, b, &c) ? ~c : c",
  "__builtin_sub_overflow(a, b, &c) ? ~c : c",
  "__builtin_mul_overflow(a, b, &c) ? ~c : c",
  "__builtin_popcountg((U)a) + b",
  "__builtin_clzg((U)a, (int)BITS)",
  "__builtin_ctzg((U)a, -1)",
  "__builtin_clrsb(a)",
  "BY_SIZE(__builtin_bitreverse)(a)",
  "BY_SIZE(__builtin_rotateleft)(a, b)",
  "BY_SIZE(__builtin_rotateright)(a, 5)",
  "(T)__builtin_bswap32(a)",
  "(T)__builtin_bswap16(a)",
  "(T)((U)1 << (a & (BITS - 1))) - 1",
  "((U)a >> (b & 7)) & ((1u << (c & 7)) - 1)",
  "(a >> (b & (BITS - 1))) & 1 ? b : c",
  "a | (T)((U)1 << (b & (BITS - 1)))",
  "(T)((signed char)a * (unsigned char)(b >> 4) + (short)c)",
  "(T)((a & 0xffffff) * (b & 0xffffff) + c)",
  "(T)((long)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8) >> 20)",
  "(T)((long)(int)a * (int)b + c)",
  "(T)((unsigned long)(unsigned)a * (unsigned)b + c)",
  "(T)((a & 0xff00ff00) | ((unsigned)b >> 8 & 0xff) | ((unsigned)c << 16 & 0xff0000))",
  "(T)((a & 0xffff) | (unsigned)b << 16)",
  "(T)((unsigned)a >> 16 | (b & 0xffff0000))",
  "(T)__builtin_bit_cast(int, (float)a)",
  "(T)(__builtin_bit_cast(long, (double)a) >> (BITS == 64 ? 0 : 21))",
  "(T)__builtin_bit_cast(short, (_Float16)(short)a)",
  "(T)__builtin_bit_cast(int, (float)(unsigned char)((U)a >> 7 >> 1))",
];

const REAL_ARITHMETIC = ["a + b", "a - b", "a * b", "a / b", "(T)1 / a", "-a * b", "a * (T)4 + (T)0.5", "(T)2.75 - a"];
const REAL_ELEMENTWISE = [
  "FMA(a, b, c)",
  "FMA(-a, ABS(b), -c)",
  "FMA(a, b, -(T)(a * b))",
  "FMA(a, b, (T)1.375)",
  "FMA(a, (T)-2.5, c)",
  // Which zero is the smaller is left open, and adding zero hides it.
  ...ELEMENTWISE.map((expression) => `${expression} + (T)0`),
  "MIN(MAX(a * b, (T)0), (T)1) + (T)0",
  "-ABS(a)",
  "__builtin_elementwise_copysign(a, b == b ? b : c == c ? c : (T)1)",
];

const REAL = [
  ...REAL_ARITHMETIC,
  ...REAL_ELEMENTWISE,
  ...["sqrt", "floor", "ceil", "trunc", "rint", "round"].map((name) => `__builtin_elementwise_${name}(a)`),
  ...COMPARISONS.flatMap((test) => [`a ${test} b ? c : -a`, `!(ABS(a) ${test} -b)`]),
  "__builtin_isunordered(a, b)",
  "__builtin_islessgreater(a, b) ? a : b",
  "a != a || b != b ? a + b : a < b ? a : b",
  ...[0x003, 0x204, 0x108, 0x090, 0x020, 0x2c4].map((classes) => `__builtin_isfpclass(a, ${classes})`),
  "(T)(float)a",
  "(T)(_Float16)a",
  "(T)((double)a * b)",
  "(T)((float)a * (float)b)",
  "(T)__builtin_fmaf(a, b, c)",
  "(T)__builtin_ldexp(a, WITHIN(int, b, -3e3, 3e3))",
  "(T)__builtin_ldexpf(a, WITHIN(int, b, -3e2, 3e2))",
  "({ int e; double m = __builtin_frexp(a, &e); (T)(__builtin_isfinite(a) ? m + e : 0); })",
  "({ int e; float m = __builtin_frexpf(a, &e); (T)(__builtin_isfinite((float)a) ? m + e : 0); })",
  "(T)WITHIN(short, a, -32768.0, 32767.0)",
  "(T)WITHIN(unsigned short, a, -0.9, 65535.0)",
  "(T)WITHIN(int, a, -2147483648.0, 2147483647.0)",
  "(T)WITHIN(unsigned, a, -0.9, 4294967295.0)",
  "(T)WITHIN(long, a, -9.2e18, 9.2e18)",
  "(T)WITHIN(unsigned long, a, -0.9, 1.8e19)",
];

const SHUFFLES = ["a.yxwz + b", "a * b.wzyx", "a.xxzz - b.ywyw", "(T){a.x, b.y, c.w, a.z}"];
const WHOLE_VECTOR = [
  ...WRAPPING,
  ...ELEMENTWISE,
  ...SHUFFLES,
  "__builtin_elementwise_add_sat(a, b)",
  "__builtin_elementwise_sub_sat(a, b)",
  "(T)(a < b) & c",
  "(T)(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w + c.x)",
];
const REAL_VECTOR = [...REAL_ARITHMETIC, ...REAL_ELEMENTWISE.slice(0, -1), ...SHUFFLES, "FMA(a.yxwz, -b, c.xxzz)"];

const whole = (name, bytes, signed) => ({
  name: `${signed ? "signed" : "unsigned"} ${name}`,
  unsigned: `unsigned ${name}`,
  wider: `${signed ? "signed" : "unsigned"} ${bytes === 8 ? "__int128" : "long"}`,
  bytes,
  signed,
  real: false,
  length: 1,
  expressions: WHOLE,
});
const real = (name, bytes) => ({ ...whole("int", bytes, true), name, real: true, expressions: REAL });
const vectorOf = (type) => ({ ...type, length: 4, expressions: type.real ? REAL_VECTOR : WHOLE_VECTOR });

export const SCALAR_TYPES = [
  ...[true, false].flatMap((signed) =>
    ["char", "short", "int", "long"].map((name, size) => whole(name, 2 ** size, signed)),
  ),
  real("_Float16", 2),
  real("float", 4),
  real("double", 8),
];

export const TYPES = [
  ...SCALAR_TYPES,
  ...SCALAR_TYPES.filter(({ bytes, real }) => bytes <= (real ? 4 : 2)).map(vectorOf),
];

export const PRELUDE = `
#define MIN(a, b) __builtin_elementwise_min((T)(a), (T)(b))
#define MAX(a, b) __builtin_elementwise_max((T)(a), (T)(b))
#define ABS __builtin_elementwise_abs
#ifdef __AMDGCN__
#define FMA __builtin_elementwise_fma
#else
// The host's fused halves round twice, by way of float.
#define HALF(value) ((_Float16 *)&value)[at]
#define FMA(a, b, c) ({ T x = a, y = b, z = c; \\
  if (BITS > 16) z = __builtin_elementwise_fma(x, y, z); \\
  else for (int at = 0; at < sizeof(T) / 2; at++) HALF(z) = (double)HALF(x) * HALF(y) + HALF(z); \\
  z; })
#endif
#define HIGHEST ((T)-1 < 0 ? (T)((U)-1 >> 1) : (T)-1)
#define CLAMP(wide) ((wide) > HIGHEST ? HIGHEST : (wide) < (T)~HIGHEST ? (T)~HIGHEST : (wide))
#define WITHIN(Type, value, low, high) ((value) >= low && (value) <= high ? (Type)(value) : (Type)7)
`;

/** The C that gives `T`, `U`, `W` and `BITS` their meanings in a block. */
export function declare({ name, unsigned, wider, bytes, length }) {
  const vector = length === 1 ? "" : ` __attribute__((ext_vector_type(${length})))`;
  return `typedef ${name} T${vector}; typedef ${unsigned} U${vector}; typedef ${wider} W; enum { BITS = ${8 * bytes} };`;
}

/** Builtins whose names end in a size. */
export function spell(expression, { bytes }) {
  return expression.replace(/BY_SIZE\((\w+)\)/, `$1${8 * bytes}`);
}
