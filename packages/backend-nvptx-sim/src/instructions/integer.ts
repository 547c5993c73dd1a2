import type { Operand } from "../ptx/syntax.ts";
import { INTEGERS, resized, S32, type Type, U32 } from "../ptx/types.ts";
import { extend, lib, type Pair, type Words } from "../translate/values.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { addPairs, multiplyPairs, multiplyWords, pairBelow, subtractPairs } from "./wide.ts";

const WORDS = ["u32", "s32"];
const PACKED = ["u16x2", "s16x2"];
const SIGNED = ["s16", "s32", "s64"];

function saturate(value: string): string {
  return `Math.min(Math.max(${value}, -0x80000000), 0x7fffffff)`;
}

function sum(w: Writer, a: Words, b: Words, operator: "+" | "-"): Words {
  if (a.length === 1) return [`${a[0]} ${operator} ${b[0]}`];
  return (operator === "+" ? addPairs : subtractPairs)(w, a as Pair, b as Pair);
}

/** A link of a carry chain. The condition code holds a carry, which a subtraction reads as the lack of a borrow. */
function chainedSum(
  w: Writer,
  a: Words,
  b: Words,
  operator: "+" | "-",
  takesCarry: boolean,
  setsCarry: boolean,
): Words {
  const { carry: code } = w.context;
  let carry = takesCarry ? w.int(code, U32) : operator === "+" ? "0" : "1";
  const words = a.map((word, index) => {
    const total = w.temp(`(${word} >>> 0) + (${operator === "+" ? "" : "~"}${b[index]} >>> 0) + ${carry}`);
    carry = `(${total} > 0xffffffff ? 1 : 0)`;
    return total;
  });
  if (setsCarry) w.setInt(code, U32, carry);
  return words;
}

function onHalves(w: Writer, type: Type, operands: Operand[], combine: (a: string, b: string) => string): string {
  const [a, b] = operands.map((operand) => w.int(operand, type));
  const half = (shift: number): string =>
    combine(extend(`(${a} >> ${shift})`, resized(type, 16)), extend(`(${b} >> ${shift})`, resized(type, 16)));
  return `((${half(0)}) & 0xffff) | (${half(16)}) << 16`;
}

function addition(operator: "+" | "-", takesCarry: boolean): Rule {
  return (w) => {
    const setsCarry = w.flag("cc");
    const chained = takesCarry || setsCarry;
    const type = w.type(chained ? [...WORDS, "u64", "s64"] : [...INTEGERS, ...(operator === "+" ? PACKED : [])]);
    const [to, a, b] = w.operands(3);
    if (type.packed)
      return w.setInt(
        to,
        type,
        onHalves(w, type, [a, b], (x, y) => `${x} + ${y}`),
      );
    const [left, right] = [w.words(a, type), w.words(b, type)];
    if (chained) return w.setWords(to, type, chainedSum(w, left, right, operator, takesCarry, setsCarry));
    const result = sum(w, left, right, operator);
    w.setWords(to, type, type === S32 && w.flag("sat") ? [saturate(result[0]!)] : result);
  };
}

function product(w: Writer, type: Type, a: Operand, b: Operand): [words: Words, type: Type] {
  const part = type.bits === 64 ? w.choice("lo", "hi") : w.choice("lo", "hi", "wide");
  if (type.bits === 64) {
    if (part === "lo") return [multiplyPairs(w, w.pair(a, type), w.pair(b, type)), type];
    w.emit(`BIG[0] = (${w.big(a, type)} * ${w.big(b, type)}) >> 64n;`);
    return [[w.temp("WORDS[0]"), w.temp("WORDS[1]")], type];
  }
  const [left, right] = [w.int(a, type), w.int(b, type)];
  const resultType = part === "wide" ? resized(type, type.bits * 2) : type;
  if (part === "lo" || type.bits === 16) {
    return [[w.temp(`Math.imul(${left}, ${right})${part === "hi" ? " >> 16" : ""}`)], resultType];
  }
  const whole = multiplyWords(w, left, right, type.kind === "signed");
  return [part === "wide" ? whole : [whole[1]], resultType];
}

function product24(w: Writer, type: Type, a: Operand, b: Operand): string {
  const low24 = (operand: Operand): string => `(${w.int(operand, type)} << 8 ${type === S32 ? ">>" : ">>>"} 8)`;
  const whole = `${low24(a)} * ${low24(b)}`;
  return w.temp(w.choice("lo", "hi") === "lo" ? `(${whole}) | 0` : `Math.floor(${whole} / 65536) | 0`);
}

function multiplyAdd(takesCarry: boolean): Rule {
  return (w) => {
    const setsCarry = w.flag("cc");
    const chained = takesCarry || setsCarry;
    const [to, a, b, c] = w.operands(4);
    const [left, type] = product(w, w.type(chained ? [...WORDS, "u64", "s64"] : INTEGERS), a, b);
    const right = w.words(c, type);
    const result = chained ? chainedSum(w, left, right, "+", takesCarry, setsCarry) : sum(w, left, right, "+");
    w.setWords(to, type, !chained && type === S32 && w.flag("sat") ? [saturate(result[0]!)] : result);
  };
}

function division(operator: "/" | "%"): Rule {
  return (w) => {
    const type = w.type(INTEGERS);
    const [to, a, b] = w.operands(3);
    if (type.bits === 64) {
      const signed = type.kind === "signed";
      return w.setFromScratch(
        to,
        type,
        lib("divide64", ...w.pair(a, type), ...w.pair(b, type), signed, operator === "%"),
      );
    }
    const divisor = w.whole(b, type);
    w.setInt(to, type, `${divisor} === 0 ? -1 : (${w.whole(a, type)} ${operator} ${divisor}) | 0`);
  };
}

/** Whether `a` is less than `b`. */
export function below(a: Words, b: Words, type: Type): string {
  if (type.bits === 64) return pairBelow(a as Pair, b as Pair, type.kind === "signed");
  return type.kind === "signed" ? `(${a[0]} < ${b[0]})` : `(${a[0]} >>> 0 < ${b[0]} >>> 0)`;
}

export function extreme(w: Writer, which: "min" | "max", a: Words, b: Words, type: Type): Words {
  const takesFirst = w.temp(which === "min" ? below(a, b, type) : below(b, a, type));
  return a.map((word, index) => `${takesFirst} ? ${word} : ${b[index]}`);
}

function minOrMax(which: "min" | "max"): Rule {
  return (w) => {
    const type = w.type([...INTEGERS, ...PACKED]);
    const [to, a, b] = w.operands(3);
    const relu = type.kind === "signed" && type.bits === 32 && w.flag("relu");
    const combine = (x: string, y: string): string => `Math.max(Math.${which}(${x}, ${y}), ${relu ? 0 : "-Infinity"})`;
    if (type.packed) w.setInt(to, type, onHalves(w, type, [a, b], combine));
    else if (relu) w.setInt(to, type, combine(w.int(a, type), w.int(b, type)));
    else w.setWords(to, type, extreme(w, which, w.words(a, type), w.words(b, type), type));
  };
}

function negation(onlyNegatives: boolean): Rule {
  return (w) => {
    const type = w.type(SIGNED);
    const [to, a] = w.operands(2);
    const words = w.words(a, type);
    const negated = sum(w, ["0", "0"].slice(0, words.length), words, "-");
    const absolute = words.map((word, index) => `${words.at(-1)} < 0 ? ${negated[index]} : ${word}`);
    w.setWords(to, type, onlyNegatives ? absolute : negated);
  };
}

/** `a` has `count` elements; `b` has bytes. */
function dotProduct(count: 2 | 4): Rule {
  return (w) => {
    const firstByte = count === 2 && w.choice("lo", "hi") === "hi" ? 2 : 0;
    const [aType, bType] = [w.type(WORDS), w.type(WORDS)];
    const [to, a, b, c] = w.operands(4);
    const [left, right, width] = [w.int(a, aType), w.int(b, bType), 32 / count];
    const terms = Array.from({ length: count }, (_, index) => {
      const element = extend(`(${left} >> ${index * width})`, resized(aType, width));
      return `${element} * ${extend(`(${right} >> ${(firstByte + index) * 8})`, resized(bType, 8))}`;
    });
    w.setInt(to, U32, [w.int(c, U32), ...terms].join(" + "));
  };
}

export const INTEGER_RULES: Rules = {
  add: addition("+", false),
  addc: addition("+", true),
  sub: addition("-", false),
  subc: addition("-", true),
  mad: multiplyAdd(false),
  madc: multiplyAdd(true),
  div: division("/"),
  rem: division("%"),
  min: minOrMax("min"),
  max: minOrMax("max"),
  neg: negation(false),
  abs: negation(true),
  dp2a: dotProduct(2),
  dp4a: dotProduct(4),

  mul(w) {
    const [to, a, b] = w.operands(3);
    const [words, type] = product(w, w.type(INTEGERS), a, b);
    w.setWords(to, type, words);
  },

  mul24(w) {
    const type = w.type(WORDS);
    const [to, a, b] = w.operands(3);
    w.setInt(to, type, product24(w, type, a, b));
  },

  mad24(w) {
    const type = w.type(WORDS);
    const [to, a, b, c] = w.operands(4);
    const total = `${product24(w, type, a, b)} + ${w.int(c, type)}`;
    w.setInt(to, type, type === S32 && w.flag("sat") ? saturate(total) : total);
  },

  sad(w) {
    const type = w.type(INTEGERS);
    const [to, a, b, c] = w.operands(4);
    if (type.bits < 64)
      return w.setInt(to, type, `Math.abs(${w.whole(a, type)} - ${w.whole(b, type)}) + ${w.int(c, type)}`);
    const difference = w.temp(`${w.big(a, type)} - ${w.big(b, type)}`);
    w.setBig(to, type, `(${difference} < 0n ? -${difference} : ${difference}) + ${w.big(c, type)}`);
  },
};
