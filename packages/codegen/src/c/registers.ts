/** Operations on one vector register, each written portably. `instructions.ts` has better bodies for many. */
import type { Operator, Type } from "@offload-ts/compiler/ir";
import type { Prelude } from "./prelude.ts";
import { bitsOf, isReal, literal, SYMBOLS, scalarOp } from "./scalars.ts";

export function maskType(type: string): string {
  return bitsOf(type) === 64 ? "halfmask" : "mask";
}

export function upTo(count: number, map: (lane: number) => number | string): string {
  return Array.from({ length: count }, (_, lane) => map(lane)).join(", ");
}

export function lanesOf(c: Prelude, type: string): number {
  return bitsOf(type) === 64 ? c.unit / 2 : c.unit;
}

export function splat(c: Prelude, type: Type, x: string): string {
  if (type === "bool") return c.isa === "avx512" ? `((mask)-${x})` : splat(c, "i32", `-${x}`);
  const body = (): string => `return (v${type}){${upTo(lanesOf(c, type), () => "a")}};`;
  return c.call(`splat_${type}`, `v${type} (${type} a)`, body, x);
}

/** Lanes of 16 bits that take these scalars in turn. */
export function repeat(c: Prelude, scalars: readonly string[]): string {
  return `(wu16){${upTo(2 * c.unit, (lane) => scalars[lane % scalars.length]!)}}`;
}

/** Keeps a loaded value in a register. gcc would fold the load into each use, and each may span two cache lines. */
export function pinned(c: Prelude, x: string): string {
  if (c.isa !== "avx512") return x;
  return c.call("pinned", "wu16 (wu16 a)", () => '__asm__("" : "+v"(a)); return a;', x);
}

/** An operator on lanes of 16 bits. The count of a shift is a scalar. */
export function narrowedOp(c: Prelude, op: Operator, x: string, y: string): string {
  if (op !== "mulHigh") return `${x} ${op === "shl" ? "<<" : op === "shr" ? ">>" : SYMBOLS[op]} ${y}`;
  const body = (): string => `for (int l = 0; l < ${2 * c.unit}; l++) a[l] = (u32)a[l] * b[l] >> 16; return a;`;
  return c.call("mulHigh_wu16", "wu16 (wu16 a, wu16 b)", body, x, y);
}

/** Counts up from `first`. */
export function iota(c: Prelude, first: number): string {
  return `(vi32){${upTo(c.unit, (lane) => first + lane)}}`;
}

/** One bit for each lane of a mask over elements of this type. */
export function bitmask(c: Prelude, type: string, mask: string): string {
  const body = (): string =>
    `return ${upTo(lanesOf(c, type), (lane) => `(m[${lane}] & ${2 ** lane})`).replaceAll(",", " |")};`;
  return c.call(`bits_${bitsOf(type) === 64 ? 64 : 32}`, `u32 (${maskType(type)} m)`, body, mask);
}

export function any(c: Prelude, mask: string): string {
  return c.call("any", "int (mask m)", () => `return ${bitmask(c, "i32", "m")} != 0;`, mask);
}

/** Lanes of `a` and then `b`, both of type `from`, as a vector of type `to`. */
export function shuffle(_c: Prelude, from: string, to: string, lanes: string, count: number): string {
  const picked = lanes.replace(/\d+/g, (lane) => (+lane < count ? `x[${lane}]` : `y[${+lane - count}]`));
  return `${from} x = (${from})a, y = (${from})b;
#if __has_builtin(__builtin_shufflevector)
  ${to} r = __builtin_shufflevector(x, y, ${lanes});
#else
  ${to} r = {${picked}};
#endif
 `;
}

export function butterfly(c: Prelude, type: Type, x: string, mask: number): string {
  if (mask === 0) return x;
  const count = lanesOf(c, type);
  const lanes = upTo(count, (lane) => lane ^ mask);
  return define(
    c,
    `butterfly${mask}`,
    type,
    [x],
    () => `v${type} b = a; ${shuffle(c, `v${type}`, `v${type}`, lanes, count)} return r;`,
  );
}

/** The mask for the lower or upper register of a unit of 64 bits. */
export function halfOfMask(c: Prelude, mask: string, upper: boolean): string {
  const { unit } = c;
  const lanes = upTo(unit, (lane) => (lane >> 1) + (upper ? unit / 2 : 0));
  const body = (): string =>
    c.isa === "avx512"
      ? "return m >> 8;"
      : `mask a = m, b = m; ${shuffle(c, "vi32", "vi32", lanes, unit)} return (halfmask)r;`;
  return c.call(`${upper ? "high" : "low"}_mask`, "halfmask (mask m)", body, mask);
}

export function joinMasks(c: Prelude, lower: string, upper: string): string {
  const { unit } = c;
  const lanes = upTo(unit, (lane) => 2 * lane);
  const body = (): string =>
    c.isa === "avx512" ? "return a | b << 8;" : `${shuffle(c, "vf32", "vf32", lanes, unit)} return (mask)r;`;
  return c.call("join_masks", "mask (halfmask a, halfmask b)", body, lower, upper);
}

export function half(c: Prelude, type: Type, x: string, upper: boolean): string {
  const { unit } = c;
  const lanes = upTo(unit / 2, (lane) => lane + (upper ? unit / 2 : 0));
  const body = (): string => `v${type} b = a; ${shuffle(c, `v${type}`, `h${type}`, lanes, unit)} return r;`;
  return c.call(`${upper ? "high" : "low"}_${type}`, `h${type} (v${type} a)`, body, x);
}

export function joinHalves(c: Prelude, type: Type, lower: string, upper: string): string {
  const { unit } = c;
  const body = (): string => `${shuffle(c, `h${type}`, `v${type}`, upTo(unit, String), unit / 2)} return r;`;
  return c.call(`join_${type}`, `v${type} (h${type} a, h${type} b)`, body, lower, upper);
}

/** Where the sizes differ, the side of 32 bits is half a register. */
export function convert(c: Prelude, from: Type, to: Type, x: string): string {
  if (!isReal(from) && !isReal(to) && bitsOf(from) === bitsOf(to)) return `(v${to})${x}`;
  const [source, result] = [
    `${bitsOf(from) < bitsOf(to) ? "h" : "v"}${from}`,
    `${bitsOf(to) < bitsOf(from) ? "h" : "v"}${to}`,
  ];
  const body = (): string => {
    if (!isReal(from) || isReal(to)) return `return __builtin_convertvector(a, ${result});`;
    // C leaves undefined a real that does not fit, so such a lane becomes the least that does.
    const [least, limit] = to === "u32" ? [0, 2 ** 32] : [-(2 ** (bitsOf(to) - 1)), 2 ** (bitsOf(to) - 1)];
    const [low, high] = [literal(from, least), literal(from, limit)];
    return `__auto_type fits = (a > ${low}) & (a < ${high});
  __auto_type raw = (fits & (__typeof__(fits))a) | (~fits & (__typeof__(fits))((${source}){0} + ${low}));
  return __builtin_convertvector((${source})raw, ${result});`;
  };
  return c.call(`convert_${from}_${to}`, `${result} (${source} a)`, body, x);
}

export function compare(c: Prelude, op: Operator, type: Type, x: string, y: string): string {
  const body = (): string =>
    c.isa === "avx512"
      ? `u32 r = 0; for (int l = 0; l < ${lanesOf(c, type)}; l++) r |= (a[l] ${SYMBOLS[op]} b[l]) << l; return r;`
      : `return (${maskType(type)})(a ${SYMBOLS[op]} b);`;
  return c.call(`${op}_${type}`, `${maskType(type)} (v${type} a, v${type} b)`, body, x, y);
}

export function select(c: Prelude, type: Type, mask: string, yes: string, no: string): string {
  if (type === "bool") return `(${mask} & ${yes}) | (~${mask} & ${no})`;
  const raw = `vi${bitsOf(type)}`;
  const body = (): string =>
    c.isa === "avx512"
      ? `for (int l = 0; l < ${lanesOf(c, type)}; l++) if (m >> l & 1) b[l] = a[l]; return b;`
      : `return (v${type})((m & (${raw})a) | (~m & (${raw})b));`;
  return c.call(`select_${type}`, `v${type} (${maskType(type)} m, v${type} a, v${type} b)`, body, mask, yes, no);
}

function define(c: Prelude, name: string, type: Type, args: readonly string[], body: () => string): string {
  const params = args.map((_, at) => `v${type} ${"abc"[at]}`).join(", ");
  return c.call(`${name}_${type}`, `v${type} (${params})`, body, ...args);
}

/** `a` where it is the lesser, or the greater, and otherwise `b`: so `b` for NaN and for two zeros. */
export function extreme(c: Prelude, op: "min" | "max", type: Type, x: string, y: string): string {
  const name = !isReal(type) ? op : op === "min" ? "lesser" : "greater";
  const wins = (): string => (op === "min" ? compare(c, "lt", type, "a", "b") : compare(c, "lt", type, "b", "a"));
  return define(c, name, type, [x, y], () => `return ${select(c, type, wins(), "a", "b")};`);
}

/** `Math.min` or `Math.max`. Taken both ways round, the lesser differs only for NaN and for zeros of both signs. */
function realExtreme(c: Prelude, op: "min" | "max", type: Type, args: readonly string[]): string {
  const sign = op === "min" ? "" : "-";
  const lesser = (x: string, y: string): string => `(vi${bitsOf(type)})${extreme(c, "min", type, sign + x, sign + y)}`;
  return define(c, op, type, args, () => `return ${sign}(v${type})(${lesser("a", "b")} | ${lesser("b", "a")});`);
}

/** An operator whose operands and result are of one type. The count of a shift may be a scalar. */
export function operator(c: Prelude, op: Operator, type: Type, args: readonly string[]): string {
  const [x, y, z] = args;
  const bits = bitsOf(type);
  const wrapping = (name: string | undefined): string => (isReal(type) ? name! : `(vu${bits})${name}`);
  switch (op) {
    case "not":
      return `~${x}`;
    case "and":
    case "or":
    case "xor":
    case "div":
      return `${x} ${SYMBOLS[op]} ${y}`;
    case "add":
    case "sub":
    case "mul":
      return `(v${type})(${wrapping(x)} ${SYMBOLS[op]} ${wrapping(y)})`;
    case "neg":
      return `(v${type})-${wrapping(x)}`;
    case "shl":
      return `(v${type})(${wrapping(x)} << (${y} & ${bits - 1}))`;
    case "shr":
      return `${x} >> (${y} & ${bits - 1})`;
    case "min":
    case "max":
      return isReal(type) ? realExtreme(c, op, type, args) : extreme(c, op, type, x!, y!);
    case "abs":
      if (isReal(type)) return `(v${type})((vu${bits})${x} & ((u${bits})-1 >> 1))`;
      if (type === "u32") return x!;
      return define(
        c,
        op,
        type,
        args,
        () => `return ${extreme(c, "max", type, "a", operator(c, "neg", type, ["a"]))};`,
      );
    default:
      if (op === "mulAdd" && !(isReal(type) && c.fuses)) {
        return `(v${type})(${wrapping(x)} * ${wrapping(y)} + ${wrapping(z)})`;
      }
      return define(c, op, type, args, () => {
        const lane = scalarOp(c, op, type, type, ["a[l]", "b[l]", "c[l]"]);
        return `for (int l = 0; l < ${lanesOf(c, type)}; l++) a[l] = ${lane}; return a;`;
      });
  }
}
