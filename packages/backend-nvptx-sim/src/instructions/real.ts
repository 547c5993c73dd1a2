import type { Rounding } from "@offload-ts/sim/float";
import type { Operand } from "../ptx/syntax.ts";
import { B32, HALVES, REALS, resized, type Type } from "../ptx/types.ts";
import { lib } from "../translate/values.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";

const ROUNDINGS = { rn: "nearest", rz: "zero", rm: "down", rp: "up" } as const;
type ExactOperation = "add" | "multiply" | "divide" | "squareRoot" | "fused";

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

function flushesResult(w: Writer): boolean {
  return w.instruction.modifiers.includes("ftz");
}

/** A call of the library's correctly rounded arithmetic. */
function exact(w: Writer, type: Type, rounding: Rounding, name: ExactOperation, ...args: string[]): string {
  const format = flushesResult(w) ? formatOf(type).replace("lib.", "lib.FLUSHING.") : formatOf(type);
  return lib(name, ...args, format, `"${rounding}"`);
}

/** As `exact`, but with JavaScript's own operation where that gives the same. */
function preferring(native: string, ...call: Parameters<typeof exact>): string {
  const [w, type, rounding] = call;
  return rounding === "nearest" && !flushesResult(w) ? rounded(native, type, rounding) : exact(...call);
}

/** A double-precision NaN passes through with its sign and payload, and becomes quiet. */
export function passingNaN(value: string, type: Type, result: string): string {
  return type.name === "f64" ? `(${value} !== ${value} ? ${value} + ${value} : ${result})` : result;
}

function unary(operation: (value: string) => string): Rule {
  return (w) => {
    const type = w.type(REALS);
    lanewise(w, type, 1, (a) => passingNaN(a, type, operation(a)));
  };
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
    if (rounding === "nearest" && type.name === "f32" && !flushesResult(w)) return fusedSingle(w, a, b, c);
    return exact(w, type, rounding, "fused", a, b, c);
  });
};

function arithmetic(operator: "+" | "-" | "*"): Rule {
  return (w) => {
    const type = w.type(REALS);
    const rounding = takeRounding(w) ?? "nearest";
    lanewise(w, type, 2, (a, b) => {
      const second = operator === "-" ? passingNaN(b, type, `-${b}`) : b;
      return preferring(`${a} ${operator} ${b}`, w, type, rounding, operator === "*" ? "multiply" : "add", a, second);
    });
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
  if (type.name !== "f64" || !flushesResult(w)) return operation;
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
  abs: unary((a) => `Math.abs(${a})`),
  neg: unary((a) => `-${a}`),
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
      return preferring(`${a} / ${divisor}`, w, type, rounding, "divide", a, divisor);
    });
  },

  rcp(w) {
    const type = w.type(WIDE);
    const approximates = w.flag("approx");
    const rounding = approximates ? "nearest" : requireRounding(w);
    const reciprocal = (a: string): string => preferring(`1 / ${a}`, w, type, rounding, "divide", "1", a);
    lanewise(w, type, 1, approximates ? coarse(w, type, reciprocal) : reciprocal);
  },

  sqrt(w) {
    const type = w.type(WIDE);
    const rounding = type.name === "f32" && w.flag("approx") ? "nearest" : requireRounding(w);
    lanewise(w, type, 1, (a) => preferring(`Math.sqrt(${a})`, w, type, rounding, "squareRoot", a));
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
