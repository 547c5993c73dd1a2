/** Scalar C with no undefined behaviour: integers wrap, and nothing traps. */
import { type AtomicOperator, type Element, type Operator, type Type, typeOfElement } from "@offload-ts/compiler/ir";
import type { Prelude } from "./prelude.ts";

/** Where small functions are defined. */
type Library = Pick<Prelude, "call" | "fuses">;

export function isReal(type: string): boolean {
  return type === "f32" || type === "f64";
}

export function bitsOf(type: string): number {
  return type === "bool" ? 32 : Number(type.slice(1));
}

/** The C type. The prelude defines the IR's own names, but for this one. */
export function scalarType(type: Type): string {
  return type === "bool" ? "int" : type;
}

export function literal(type: Type, value: number): string {
  if (type === "bool") return `${value}`;
  if (!isReal(type)) return type === "u32" ? `${value}u` : `((${type})${BigInt(value)}ll)`;
  const suffix = type === "f32" ? "f" : "";
  if (Number.isNaN(value)) return `__builtin_nan${suffix}("")`;
  const size = Number.isFinite(value) ? `${Math.abs(value).toExponential(17)}${suffix}` : `__builtin_inf${suffix}()`;
  return value < 0 || Object.is(value, -0) ? `(-${size})` : size;
}

export const SYMBOLS: Partial<Record<Operator, string>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  and: "&",
  or: "|",
  xor: "^",
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
};

/** The functions of libm, which compilers turn into instructions. */
const REAL_FUNCTIONS: Partial<Record<Operator, string>> = {
  abs: "fabs",
  sqrt: "sqrt",
  floor: "floor",
  ceil: "ceil",
  trunc: "trunc",
  nearest: "rint",
};

function libm(name: string, type: Type, ...args: string[]): string {
  return `__builtin_${name}${type === "f32" ? "f" : ""}(${args.join(", ")})`;
}

function onReals(c: Library, op: Operator, type: Type, [x, y, z]: readonly string[]): string | undefined {
  const name = REAL_FUNCTIONS[op];
  if (name) return libm(name, type, x!);
  if (op === "neg") return `-${x}`;
  if (op === "fence") return x;
  if (op === "mulAdd") return c.fuses ? libm("fma", type, x!, y!, z!) : `${x} * ${y} + ${z}`;
  if (op !== "min" && op !== "max") return undefined;
  const [first, second] = op === "min" ? ["a", "b"] : ["b", "a"];
  const tie = `a != b ? a + b : __builtin_signbit(a) ? ${first} : ${second}`;
  const body = `return __builtin_expect(a < b || b < a, 1) ? (${first} < ${second} ? a : b) : ${tie};`;
  return c.call(`scalar_${op}_${type}`, `${type} (${type} a, ${type} b)`, () => body, x!, y!);
}

function onIntegers(c: Library, op: Operator, type: Type, [x, y, z]: readonly string[]): string | undefined {
  const unsigned = `u${bitsOf(type)}`;
  const count = `(${y} & ${bitsOf(type) - 1})`;
  switch (op) {
    case "add":
    case "sub":
    case "mul":
      return `(${type})((${unsigned})${x} ${SYMBOLS[op]} (${unsigned})${y})`;
    case "mulAdd":
      return `(${type})((${unsigned})${x} * (${unsigned})${y} + (${unsigned})${z})`;
    case "neg":
      return `(${type})-(${unsigned})${x}`;
    case "abs":
      return type === "u32" ? x : `(${type})(${x} < 0 ? -(${unsigned})${x} : (${unsigned})${x})`;
    case "min":
      return `${x} < ${y} ? ${x} : ${y}`;
    case "max":
      return `${x} < ${y} ? ${y} : ${x}`;
    case "not":
      return `~${x}`;
    case "shl":
      return `(${type})((${unsigned})${x} << ${count})`;
    case "shr":
      return `${x} >> ${count}`;
    case "clz":
      return `${x} ? __builtin_clz(${x}) : 32`;
    case "mulHigh":
      return `(u32)((u64)${x} * ${y} >> 32)`;
    case "div":
    case "rem": {
      const byMinusOne = type === "u32" ? "" : `b == -1 ? ${op === "div" ? `(${type})-(${unsigned})a` : 0} : `;
      const body = `return b == 0 ? 0 : ${byMinusOne}a ${op === "div" ? "/" : "%"} b;`;
      return c.call(`scalar_${op}_${type}`, `${type} (${type} a, ${type} b)`, () => body, x!, y!);
    }
    default:
      return undefined;
  }
}

/** C leaves undefined a real that does not fit the integer. The least integer is the one case that fits and fails. */
function convert(from: Type, to: Type, x: string): string {
  if (!isReal(from) || isReal(to)) return `(${to})${x}`;
  const bits = to === "i32" ? 32 : 64;
  const limit = literal(from, 2 ** (bits - 1));
  return `(${to})(${libm("fabs", from, x)} < ${limit} ? (i${bits})${x} : (i${bits})((u${bits})1 << ${bits - 1}))`;
}

/** Only a target that has these conversions is given them. */
const F16 = {
  toF16: "return (union { _Float16 from; u16 to; }){a}.to;",
  fromF16: "return (union { u16 from; _Float16 to; }){a}.to;",
};

/** `type` is that of the last operand. Operands are names or literals, so they may be repeated. */
export function scalarOp(c: Library, op: Operator, type: Type, result: Type, args: readonly string[]): string {
  const [x, y, z] = args;
  if (op === "select") return `${x} ? ${y} : ${z}`;
  if (op === "convert") return convert(type, result, x!);
  if (op === "bitcast") return `(union { ${type} from; ${result} to; }){${x}}.to`;
  if (op === "toF16" || op === "fromF16") return c.call(`scalar_${op}`, `${result} (${type} a)`, () => F16[op], x!);
  if (type === "bool") return op === "not" ? `!${x}` : `${x} ${SYMBOLS[op]} ${y}`;
  return (isReal(type) ? onReals : onIntegers)(c, op, type, args) ?? `${x} ${SYMBOLS[op]} ${y}`;
}

export function atomic(
  c: Library,
  op: AtomicOperator,
  cell: Element,
  address: string,
  args: readonly string[],
): string {
  const [type, order] = [typeOfElement(cell), "__ATOMIC_ACQ_REL"];
  const swap = (weak: number): string =>
    `__atomic_compare_exchange(p, &old, &next, ${weak}, ${order}, __ATOMIC_ACQUIRE)`;
  if (op === "exchange") {
    const body = (): string => `${cell} old; __atomic_exchange(p, &next, &old, ${order}); return old;`;
    return c.call(`atomic_exchange_${cell}`, `${type} (${cell} *p, ${cell} next)`, body, address, ...args);
  }
  if (op === "compareExchange") {
    const signature = `${type} (${cell} *p, ${cell} next, ${cell} old)`;
    return c.call(`atomic_swap_${cell}`, signature, () => `${swap(0)}; return old;`, address, ...args);
  }
  if (op !== "min" && op !== "max" && !isReal(type)) return `__atomic_fetch_${op}(${address}, ${args[0]}, ${order})`;
  const body = (): string =>
    `${cell} old, next; __atomic_load(p, &old, __ATOMIC_ACQUIRE);
  do next = ${scalarOp(c, op, type, type, ["old", "a"])}; while (${isReal(type) ? "" : "next != old && "}!${swap(1)});
  return old;`;
  return c.call(`atomic_${op}_${cell}`, `${type} (${cell} *p, ${type} a)`, body, address, ...args);
}
