import type { Operand } from "../ptx/syntax.ts";
import { B32, BITS, INTEGERS, PRED, U32 } from "../ptx/types.ts";
import { PERMUTE_MODES } from "../runtime/bit-operations.ts";
import { lib } from "../translate/values.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { shiftPairLeft, shiftPairRight } from "./wide.ts";

const WIDE_BITS = ["b32", "b64"];
const WIDE_INTEGERS = ["u32", "s32", "u64", "s64"];

export const ON_PREDICATES = { and: "&&", or: "||", xor: "!=" } as const;
export const ON_WORDS = { and: "&", or: "|", xor: "^" } as const;

function logic(name: keyof typeof ON_WORDS): Rule {
  return (w) => {
    const type = w.type([...BITS, "pred"]);
    const [to, a, b] = w.operands(3);
    if (type === PRED) return w.setPredicate(to, `${w.predicate(a)} ${ON_PREDICATES[name]} ${w.predicate(b)}`);
    const right = w.words(b, type);
    w.setWords(
      to,
      type,
      w.words(a, type).map((word, index) => `${word} ${ON_WORDS[name]} ${right[index]}`),
    );
  };
}

/** A literal where it is known, so that the code for other counts is left out. */
function shiftCount(w: Writer, count: Operand): string {
  return count.kind === "integer" ? `${BigInt.asUintN(32, count.value)}` : w.temp(w.whole(count, U32));
}

/** For instructions whose counts either stop at 32 or wrap there. */
function limitedCount(w: Writer, count: Operand, clamps: boolean): string {
  return w.temp(clamps ? `Math.min(${w.whole(count, U32)}, 32)` : `${w.int(count, U32)} & 31`);
}

export const BIT_RULES: Rules = {
  and: logic("and"),
  or: logic("or"),
  xor: logic("xor"),

  not(w) {
    const type = w.type([...BITS, "pred"]);
    const [to, a] = w.operands(2);
    if (type === PRED) w.setPredicate(to, `!${w.predicate(a)}`);
    else
      w.setWords(
        to,
        type,
        w.words(a, type).map((word) => `~${word}`),
      );
  },

  cnot(w) {
    const type = w.type(BITS);
    const [to, a] = w.operands(2);
    w.setWords(to, type, [`(${w.words(a, type).join(" | ")}) === 0 ? 1 : 0`, "0"]);
  },

  lop3(w) {
    w.type(["b32"]);
    const [to, a, b, c, table] = w.operands(5);
    if (table.kind !== "integer") throw w.error("the truth table of lop3 must be a number");
    const inputs = [a, b, c].map((operand) => w.int(operand, B32));
    const rows = [0, 1, 2, 3, 4, 5, 6, 7].filter((row) => (table.value >> BigInt(row)) & 1n);
    const terms = rows.map((row) =>
      inputs.map((input, index) => (row & (4 >> index) ? input : `~${input}`)).join(" & "),
    );
    w.setInt(to, B32, ["0", ...terms].join(" | "));
  },

  shl(w) {
    const type = w.type(BITS);
    const [to, a, b] = w.operands(3);
    const count = shiftCount(w, b);
    if (type.bits === 64) w.setWords(to, type, shiftPairLeft(w.pair(a, type), count));
    else w.setInt(to, type, `${count} < 32 ? ${w.int(a, type)} << ${count} : 0`);
  },

  shr(w) {
    const type = w.type([...BITS, ...INTEGERS]);
    const [to, a, b] = w.operands(3);
    const count = shiftCount(w, b);
    const signed = type.kind === "signed";
    if (type.bits === 64) w.setWords(to, type, shiftPairRight(w.pair(a, type), count, signed));
    else if (signed) w.setInt(to, type, `${w.int(a, type)} >> (${count} < 32 ? ${count} : 31)`);
    else w.setInt(to, type, `${count} < 32 ? (${w.int(a, type)} >>> ${count}) | 0 : 0`);
  },

  shf(w) {
    w.type(["b32"]);
    const [to, a, b, c] = w.operands(4);
    const pair = [w.int(a, B32), w.int(b, B32)] as const;
    const count = limitedCount(w, c, w.choice("clamp", "wrap") === "clamp");
    w.setInt(
      to,
      B32,
      w.choice("l", "r") === "l" ? shiftPairLeft(pair, count)[1] : shiftPairRight(pair, count, false)[0],
    );
  },

  popc(w) {
    const type = w.type(WIDE_BITS);
    const [to, a] = w.operands(2);
    w.setInt(
      to,
      U32,
      w
        .words(a, type)
        .map((word) => lib("countOnes", word))
        .join(" + "),
    );
  },

  clz(w) {
    const type = w.type(WIDE_BITS);
    const [to, a] = w.operands(2);
    const [low, high] = w.words(a, type);
    w.setInt(
      to,
      U32,
      high === undefined ? `Math.clz32(${low})` : `${high} === 0 ? 32 + Math.clz32(${low}) : Math.clz32(${high})`,
    );
  },

  brev(w) {
    const type = w.type(WIDE_BITS);
    const [to, a] = w.operands(2);
    w.setWords(
      to,
      type,
      w
        .words(a, type)
        .map((word) => lib("reverseBits", word))
        .reverse(),
    );
  },

  bfind(w) {
    const type = w.type(WIDE_INTEGERS);
    const [to, a] = w.operands(2);
    const words = w.words(a, type);
    const sign = type.kind === "signed" ? `${words.at(-1)} >> 31` : "0";
    const [low, high = "0"] = words.map((word) => w.temp(`${word} ^ (${sign})`));
    const top = w.temp(`${high} === 0 ? 31 - Math.clz32(${low}) : 63 - Math.clz32(${high})`);
    w.setInt(to, U32, w.flag("shiftamt") ? `${top} < 0 ? -1 : ${type.bits - 1} - ${top}` : top);
  },

  fns(w) {
    w.type(["b32"]);
    const [to, mask, base, offset] = w.operands(4);
    w.setInt(to, B32, lib("findNthOne", w.int(mask, B32), w.int(base, B32), w.int(offset, B32)));
  },

  bfe(w) {
    const type = w.type(WIDE_INTEGERS);
    const [to, a, start, length] = w.operands(4);
    const field = [w.whole(start, U32), w.whole(length, U32), type.kind === "signed"];
    if (type.bits === 64) w.setBig(to, type, lib("extractField64", w.big(a, type), ...field));
    else w.setInt(to, type, lib("extractField", w.int(a, type), ...field));
  },

  bfi(w) {
    const type = w.type(WIDE_BITS);
    const [to, a, b, start, length] = w.operands(5);
    const field = [w.whole(start, U32), w.whole(length, U32)];
    if (type.bits === 64) w.setBig(to, type, lib("insertField64", w.big(a, type), w.big(b, type), ...field));
    else w.setInt(to, type, lib("insertField", w.int(a, type), w.int(b, type), ...field));
  },

  bmsk(w) {
    w.type(["b32"]);
    const [to, start, length] = w.operands(3);
    const clamps = w.choice("clamp", "wrap") === "clamp";
    w.setInt(to, B32, lib("insertField", -1, 0, limitedCount(w, start, clamps), limitedCount(w, length, clamps)));
  },

  szext(w) {
    const type = w.type(["u32", "s32"]);
    const [to, a, length] = w.operands(3);
    const count = limitedCount(w, length, w.choice("clamp", "wrap") === "clamp");
    w.setInt(to, type, lib("extractField", w.int(a, type), 0, count, type.kind === "signed"));
  },

  prmt(w) {
    w.type(["b32"]);
    const [to, a, b, c] = w.operands(4);
    const mode = w.option(...PERMUTE_MODES.keys());
    const selector = mode === undefined ? w.int(c, B32) : `[${PERMUTE_MODES.get(mode)}][${w.int(c, B32)} & 3]`;
    w.setInt(to, B32, lib("permute", w.int(a, B32), w.int(b, B32), selector));
  },
};
