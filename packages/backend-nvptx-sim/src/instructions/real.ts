import type { Rounding } from "@offload-ts/sim/float";
import type { Operand } from "../ptx/syntax.ts";
import { B32, HALVES, REALS, resized, type Type } from "../ptx/types.ts";
import { lib } from "../translate/values.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";

const ROUNDINGS = { rn: "nearest", rz: "zero", rm: "down", rp: "up" } as const;
const WIDE = ["f32", "f64"];

export function takeRounding(w: Writer): Rounding | undefined {
  const name = w.option("rn", "rz", "rm", "rp");
  return name && ROUNDINGS[name];
}

function requireRounding(w: Writer): Rounding {
  return ROUNDINGS[w.choice("rn", "rz", "rm", "rp")];
}

/** The library's description of a type's format. */
export function formatOf(type: Type): string {
  return `lib.${type.name.replace("x2", "").toUpperCase()}`;
}

export function flushed(value: string, type: Type): string {
  return lib("flush", value, formatOf(type));
}

/** Rounds a double. */
export function rounded(value: string, type: Type, rounding: Rounding): string {
  if (type.name === "f64") return value;
  if (type.name === "f32" && rounding === "nearest") return `Math.fround(${value})`;
  return lib("narrow", value, formatOf(type), `"${rounding}"`);
}

/** Applies `.sat` or `.relu`. */
export function clamping(w: Writer): (value: string) => string {
  const clamp = w.option("sat", "relu");
  return (value) => (clamp === undefined ? value : lib(clamp === "sat" ? "saturate" : "rectify", value));
}

/** Applies an operation to each lane, with the modifiers that flush and clamp. */
function lanewise(w: Writer, type: Type, inputs: 1 | 2 | 3, operation: (...values: string[]) => string): void {
  const [to, ...sources] = w.operands((inputs + 1) as 2) as Operand[];
  const flushes = w.flag("ftz");
  const flush = (value: string): string => (flushes ? w.temp(flushed(value, type)) : value);
  const clamp = type.name === "f64" ? (value: string): string => value : clamping(w);
  const operands = sources.map((source) => w.reals(source, type).map(flush));
  const results = operands[0]!.map((_, lane) => clamp(flush(operation(...operands.map((lanes) => lanes[lane]!)))));
  w.setReals(to!, type, results);
}

/** An exact operation, which JavaScript's own does when rounding to nearest. */
function exact(
  type: Type,
  rounding: Rounding,
  native: string,
  name: "add" | "multiply" | "divide" | "squareRoot",
  ...args: string[]
): string {
  return rounding === "nearest" ? rounded(native, type, rounding) : lib(name, ...args, formatOf(type), `"${rounding}"`);
}

function fusedSingle(w: Writer, a: string, b: string, c: string): string {
  // Rounding the double again goes wrong only from exactly half-way between two floats. There the float on the far
  // side is as far from the double as the near one.
  const sum = w.temp(`${a} * ${b} + ${c}`);
  const near = w.temp(`Math.fround(${sum})`);
  const far = w.temp(`${sum} + (${sum} - ${near})`);
  return `${near} !== ${sum} && Math.fround(${far}) === ${far} ? Math.fround(${lib("sumToOdd", `${a} * ${b}`, c)}) : ${near}`;
}

const fusedMultiplyAdd: Rule = (w) => {
  const type = w.type(REALS);
  const rounding = requireRounding(w);
  lanewise(w, type, 3, (a, b, c) => {
    if (rounding === "nearest" && type.name === "f32") return fusedSingle(w, a, b, c);
    return lib("fused", a, b, c, formatOf(type), `"${rounding}"`);
  });
};

function arithmetic(operator: "+" | "-" | "*"): Rule {
  return (w) => {
    const type = w.type(REALS);
    const rounding = takeRounding(w) ?? "nearest";
    lanewise(w, type, 2, (a, b) =>
      exact(
        type,
        rounding,
        `${a} ${operator} ${b}`,
        operator === "*" ? "multiply" : "add",
        a,
        operator === "-" ? `-${b}` : b,
      ),
    );
  };
}

function minOrMax(which: "min" | "max"): Rule {
  return (w) => {
    const type = w.type(REALS);
    const passesNaN = type.name !== "f64" && w.flag("NaN");
    const xorsSigns = type.name !== "f64" && w.flag("xorsign") && w.choice("abs");
    const pick = (a: string, b: string): string =>
      passesNaN
        ? `Math.${which}(${a}, ${b})`
        : `(${a} !== ${a} ? ${b} : ${b} !== ${b} ? ${a} : Math.${which}(${a}, ${b}))`;
    if (!xorsSigns) return lanewise(w, type, 2, pick);
    const [, first, second] = w.operands(3);
    const signs = w.temp(`${w.int(first, type)} ^ ${w.int(second, type)}`);
    let signBit = type.name === "f32" ? 31 : 15;
    lanewise(w, type, 2, (a, b) => {
      const size = pick(w.temp(`Math.abs(${a})`), w.temp(`Math.abs(${b})`));
      const sign = `(${signs} & (1 << ${signBit}) ? -1 : 1)`;
      signBit += 16;
      return `${sign} * ${size}`;
    });
  };
}

/** Hardware approximates these within stated bounds. The simulator gives the nearest result. */
function approximation(types: readonly string[], operation: (value: string) => string): Rule {
  return (w) => {
    const type = w.type(types);
    w.choice("approx");
    lanewise(w, type, 1, (a) => rounded(operation(a), type, "nearest"));
  };
}

/** `.approx.ftz.f64` reads and writes only the upper word. */
function coarse(w: Writer, type: Type, operation: (value: string) => string): (value: string) => string {
  if (type.name !== "f64" || !w.instruction.modifiers.includes("ftz")) return operation;
  return (value) => lib("upperWordOnly", operation(lib("upperWordOnly", value)));
}

const TESTS = {
  finite: (size: string) => `${size} < Infinity`,
  infinite: (size: string) => `${size} === Infinity`,
  number: (size: string) => `${size} === ${size}`,
  notanumber: (size: string) => `${size} !== ${size}`,
  normal: (size: string, smallest: string) => `${size} === 0 || (${size} >= ${smallest} && ${size} < Infinity)`,
  subnormal: (size: string, smallest: string) => `${size} > 0 && ${size} < ${smallest}`,
};

export const REAL_RULES: Rules = {
  add: arithmetic("+"),
  sub: arithmetic("-"),
  mul: arithmetic("*"),
  fma: fusedMultiplyAdd,
  mad: fusedMultiplyAdd,
  min: minOrMax("min"),
  max: minOrMax("max"),
  abs: (w) => lanewise(w, w.type(REALS), 1, (a) => `Math.abs(${a})`),
  neg: (w) => lanewise(w, w.type(REALS), 1, (a) => `-${a}`),
  sin: approximation(["f32"], (a) => `Math.sin(${a})`),
  cos: approximation(["f32"], (a) => `Math.cos(${a})`),
  lg2: approximation(["f32"], (a) => `Math.log2(${a})`),
  ex2: approximation(["f32", ...HALVES], (a) => `2 ** ${a}`),
  tanh: approximation(["f32", ...HALVES], (a) => `Math.tanh(${a})`),

  div(w) {
    const type = w.type(WIDE);
    const method = type.name === "f32" ? w.option("approx", "full") : undefined;
    const rounding = method === undefined ? requireRounding(w) : "nearest";
    lanewise(w, type, 2, (a, b) => {
      // The quick division multiplies by a reciprocal, which is 0 for the largest divisors.
      const divisor = method === "approx" ? `(Math.abs(${b}) > ${2 ** 126} ? ${b} * Infinity : ${b})` : b;
      return exact(type, rounding, `${a} / ${divisor}`, "divide", a, b);
    });
  },

  rcp(w) {
    const type = w.type(WIDE);
    const approximates = w.flag("approx");
    const rounding = approximates ? "nearest" : requireRounding(w);
    const reciprocal = (a: string): string => exact(type, rounding, `1 / ${a}`, "divide", "1", a);
    lanewise(w, type, 1, approximates ? coarse(w, type, reciprocal) : reciprocal);
  },

  sqrt(w) {
    const type = w.type(WIDE);
    const rounding = type.name === "f32" && w.flag("approx") ? "nearest" : requireRounding(w);
    lanewise(w, type, 1, (a) => exact(type, rounding, `Math.sqrt(${a})`, "squareRoot", a));
  },

  rsqrt(w) {
    const type = w.type(WIDE);
    w.choice("approx");
    lanewise(
      w,
      type,
      1,
      coarse(w, type, (a) => rounded(`1 / Math.sqrt(${a})`, type, "nearest")),
    );
  },

  copysign(w) {
    const type = w.type(WIDE);
    const [to, sign, size] = w.operands(3);
    const words = [...w.words(size, type)];
    words.push(`(${words.pop()} & 0x7fffffff) | (${w.words(sign, type).at(-1)} & 0x80000000)`);
    w.setWords(to, resized(B32, type.bits), words);
  },

  testp(w) {
    const test = TESTS[w.choice(...(Object.keys(TESTS) as (keyof typeof TESTS)[]))];
    const type = w.type(WIDE);
    const [to, a] = w.operands(2);
    w.setPredicate(to, test(w.temp(`Math.abs(${w.real(a, type)})`), `${formatOf(type)}.smallestNormal`));
  },
};
