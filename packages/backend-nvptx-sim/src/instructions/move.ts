import type { Operand } from "../ptx/syntax.ts";
import { B32, MOVABLE, PRED, resized, type Type, U64 } from "../ptx/types.ts";
import { WINDOWS } from "../runtime/addresses.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { elementsOf, takeSpace, takeVector } from "./addressing.ts";

function partType(w: Writer, type: Type, count: number): Type {
  if (type.kind !== "bits" || (count !== 2 && count !== 4) || type.bits / count < 8) {
    throw w.error(`${w.name} cannot be made of ${count} parts`);
  }
  return resized(B32, type.bits / count);
}

function packParts(w: Writer, to: Operand, parts: readonly Operand[], type: Type): void {
  const part = partType(w, type, parts.length);
  const words: string[][] = [[], []];
  parts.forEach((operand, index) => {
    words[(index * part.bits) >> 5]!.push(`${w.int(operand, part)} << ${(index * part.bits) & 31}`);
  });
  w.setWords(
    to,
    type,
    words.map((terms) => terms.join(" | ")),
  );
}

function unpackParts(w: Writer, parts: readonly Operand[], from: Operand, type: Type): void {
  const part = partType(w, type, parts.length);
  const words = w.words(from, type);
  parts.forEach((operand, index) => {
    w.setInt(operand, part, `${words[(index * part.bits) >> 5]} >> ${(index * part.bits) & 31}`);
  });
}

export const MOVE_RULES: Rules = {
  mov(w) {
    const lanes = takeVector(w);
    const type = w.type([...MOVABLE, "pred"]);
    const [to, from] = w.operands(2);
    if (type === PRED) w.setPredicate(to, w.predicate(from));
    else if (lanes > 1) {
      const values = elementsOf(w, from, lanes).map((element) => w.words(element, type).map((word) => w.temp(word)));
      for (const [lane, element] of elementsOf(w, to, lanes).entries()) w.setWords(element, type, values[lane]!);
    } else if (from.kind === "vector") packParts(w, to, from.items, type);
    else if (to.kind === "vector") unpackParts(w, to.items, from, type);
    else w.copy(to, from, type);
  },

  cvta(w) {
    const toSpace = w.flag("to");
    const space = takeSpace(w);
    const type = w.type(["u64"]);
    if (space === undefined) throw w.error(`${w.name} needs a state space`);
    const [to, from] = w.operands(2);
    const [low, high] = w.pair(from, type);
    if (space === "global" || space === "const") w.setWords(to, type, [low, high]);
    else w.setWords(to, type, [low, toSpace ? "0" : `${WINDOWS[space]}`]);
  },

  isspacep(w) {
    const space = takeSpace(w);
    if (space === undefined) throw w.error(`${w.name} needs a state space`);
    const [to, address] = w.operands(2);
    const [, high] = w.pair(address, U64);
    const isConstant = `regions[${high}]?.kind === "constant"`;
    if (space === "const") w.setPredicate(to, isConstant);
    else if (space !== "global") w.setPredicate(to, `${high} === ${WINDOWS[space]}`);
    else w.setPredicate(to, `${high} !== ${WINDOWS.shared} && ${high} !== ${WINDOWS.local} && !(${isConstant})`);
  },
};
