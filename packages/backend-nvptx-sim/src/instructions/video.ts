/**
 * The video instructions: arithmetic on the bytes, halves or whole of a word, which may then saturate, and be accumulated
 * or merged into a third operand. Intermediate results are exact.
 */
import type { Operand } from "../ptx/syntax.ts";
import { quote } from "../ptx/tokens.ts";
import { B32, U32 } from "../ptx/types.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";

type Operation = (a: string, b: string) => string;

/** A byte, a half or all of a word. */
interface Field {
  readonly bits: number;
  readonly shift: number;
}

const ARITHMETIC: Readonly<Record<string, Operation>> = {
  vadd: (a, b) => `${a} + ${b}`,
  vsub: (a, b) => `${a} - ${b}`,
  vabsdiff: (a, b) => `Math.abs(${a} - ${b})`,
  vmin: (a, b) => `Math.min(${a}, ${b})`,
  vmax: (a, b) => `Math.max(${a}, ${b})`,
};

/** It rounds away from zero. */
const average: Operation = (a, b) => `(${a} + ${b} + (${a} + ${b} >= 0 ? 1 : 0)) >> 1`;

const COMPARISONS = { eq: "===", ne: "!==", lt: "<", le: "<=", gt: ">", ge: ">=" };

function comparison(w: Writer): Operation {
  const operator = COMPARISONS[w.choice("eq", "ne", "lt", "le", "gt", "ge")];
  return (a, b) => `${a} ${operator} ${b} ? 1 : 0`;
}

function shift(w: Writer, operator: "<<" | ">>"): Operation {
  const clamps = w.choice("clamp", "wrap") === "clamp";
  return (a, b) =>
    `Number(BigInt.asIntN(32, BigInt(${a}) ${operator} BigInt(${clamps ? `Math.min(${b}, 32)` : `${b} & 31`})))`;
}

/** Whether the result and each source is signed. A comparison's result has no type of its own. */
function takeSigns(w: Writer): [result: boolean, a: boolean, b: boolean] {
  const take = (): boolean => w.type(["u32", "s32"]) !== U32;
  return [w.instruction.opcode.startsWith("vset") ? false : take(), take(), take()];
}

function extract(word: string, { bits, shift }: Field, signed: boolean): string {
  return `(${word} << ${32 - bits - shift} ${signed ? ">>" : ">>>"} ${32 - bits})`;
}

function insert(word: string, { bits, shift }: Field, value: string): string {
  const mask = (2 ** bits - 1) << shift;
  return `(${word} & ${~mask} | (${value}) << ${shift} & ${mask})`;
}

function saturated(value: string, bits: number, signed: boolean): string {
  const span = 2 ** (signed ? bits - 1 : bits);
  return `Math.min(Math.max(${value}, ${signed ? -span : 0}), ${span - 1})`;
}

/** The operand without its selector, and the selector, which must match `allowed`. */
function selected(w: Writer, operand: Operand, allowed: RegExp): [operand: Operand, selector: string | undefined] {
  if (operand.kind !== "selection") return [operand, undefined];
  if (!allowed.test(operand.selector)) throw w.error(`${w.name} cannot select ${quote(`.${operand.selector}`)}`);
  return [operand.register, operand.selector];
}

function scalarField(w: Writer, operand: Operand): [Operand, Field] {
  const [word, selector] = selected(w, operand, /^(b[0-3]|h[01])$/);
  const bits = selector === undefined ? 32 : selector[0] === "b" ? 8 : 16;
  return [word, { bits, shift: bits * Number(selector?.[1] ?? 0) }];
}

/** A card departs from the manual where these merge, take a minimum or a maximum, or saturate what is unsigned. */
function scalar(takeOperation: (w: Writer) => Operation): Rule {
  return (w) => {
    const [signed, ...signs] = takeSigns(w);
    const [operation, saturates, accumulates] = [takeOperation(w), w.flag("sat"), w.flag("add")];
    const merges = w.instruction.operands[0]?.kind === "selection";
    if (merges || w.option("min", "max") || (saturates && [signed, ...signs].includes(false))) {
      throw w.lacks(`${w.name}: the simulator runs no such form of a video instruction`);
    }
    const [to, a, b, c] = accumulates ? w.operands(4) : w.operands(3);
    const [left, right] = [a, b].map((operand, position) => {
      const [word, field] = scalarField(w, operand);
      return w.temp(extract(w.int(word, B32), field, signs[position]!));
    });
    const exact = w.temp(operation(left!, right!));
    w.setInt(to, B32, `${saturates ? saturated(exact, 32, true) : exact} + ${accumulates ? w.int(c!, B32) : 0}`);
  };
}

/** A source's selector names a field of `a` and `b` together for each lane; the result's lists the lanes that count. */
function simd(lanes: 2 | 4, takeOperation: (w: Writer) => Operation): Rule {
  const bits = 32 / lanes;
  const [sourceSelector, mask] = lanes === 2 ? [/^h[0-3]{2}$/, /^h1?0?$/] : [/^b[0-7]{4}$/, /^b3?2?1?0?$/];
  const fieldOf = (position: number): Field => ({ bits, shift: bits * (position % lanes) });
  return (w) => {
    const [signed, ...signs] = takeSigns(w);
    const [operation, secondary] = [takeOperation(w), w.option("sat", "add")];
    const [target, a, b, c] = w.operands(4);
    const [to, written = "3210"] = selected(w, target, mask);
    const sources = [a, b].map((operand) => selected(w, operand, sourceSelector));
    const words = sources.map(([operand]) => w.int(operand, B32));
    let result = w.int(c, B32);
    for (let lane = 0; lane < lanes; lane++) {
      if (!written.includes(`${lane}`)) continue;
      const [left, right] = sources.map(([, selector], side) => {
        const position = Number(selector?.[lanes - lane] ?? side * lanes + lane);
        return w.temp(extract(words[position < lanes ? 0 : 1]!, fieldOf(position), signs[side]!));
      });
      const value = w.temp(operation(left!, right!));
      if (secondary === "add") result = `${result} + ${value}`;
      else result = insert(result, fieldOf(lane), secondary === "sat" ? saturated(value, bits, signed) : value);
    }
    w.setInt(to, B32, result);
  };
}

function inAllWidths(name: string, takeOperation: (w: Writer) => Operation): Rules {
  return { [name]: scalar(takeOperation), [`${name}2`]: simd(2, takeOperation), [`${name}4`]: simd(4, takeOperation) };
}

export const VIDEO_RULES: Rules = {
  ...Object.assign({}, ...Object.entries(ARITHMETIC).map(([name, operation]) => inAllWidths(name, () => operation))),
  ...inAllWidths("vset", comparison),
  vavrg2: simd(2, () => average),
  vavrg4: simd(4, () => average),
  vshl: scalar((w) => shift(w, "<<")),
  vshr: scalar((w) => shift(w, ">>")),
};
