import type { Operand, Space } from "../ptx/syntax.ts";
import { F32, HALVES, REALS, type Type } from "../ptx/types.ts";
import { loadWords, type Pair, storeWords, type Words } from "../translate/values.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { accessMemory, elementsOf, type Target, takeSpace, takeVector } from "./addressing.ts";
import { ON_WORDS } from "./bits.ts";
import { extreme } from "./integer.ts";
import { emitFence, takeHints, takeScope } from "./memory.ts";
import { flushed, rounded } from "./real.ts";
import { addPairs } from "./wide.ts";

const BITS = ["b32", "b64"];
const INTEGERS = ["u32", "s32", "u64", "s64"];

const TYPES_BY_OPERATION = {
  and: BITS,
  or: BITS,
  xor: BITS,
  exch: BITS,
  cas: ["b16", ...BITS],
  inc: ["u32"],
  dec: ["u32"],
  add: [...INTEGERS, ...REALS],
  min: [...INTEGERS, ...HALVES],
  max: [...INTEGERS, ...HALVES],
};

type Operation = keyof typeof TYPES_BY_OPERATION;

function combineReals(w: Writer, operation: Operation, type: Type, old: Words, value: Operand, flushes: string): Words {
  const flush = (real: string): string =>
    type === F32 ? w.temp(`${flushes} ? ${flushed(real, type)} : ${real}`) : real;
  const values = w.reals(value, type).map(flush);
  const results = w.decode(old, type).map((real, lane) => {
    const [a, b] = [flush(real), values[lane]];
    if (operation === "add") return flush(w.temp(rounded(`${a} + ${b}`, type, "nearest")));
    return `${a} !== ${a} ? ${b} : ${b} !== ${b} ? ${a} : Math.${operation}(${a}, ${b})`;
  });
  return w.encode(results, type);
}

function combineIntegers(w: Writer, operation: Operation, type: Type, old: Words, value: Words, swap?: Operand): Words {
  switch (operation) {
    case "exch":
      return value;
    case "cas": {
      const matches = w.temp(old.map((word, index) => `${word} === ${value[index]}`).join(" && "));
      return w.words(swap!, type).map((word, index) => `${matches} ? ${word} : ${old[index]}`);
    }
    case "inc":
      return [`${old[0]} >>> 0 >= ${value[0]} >>> 0 ? 0 : ${old[0]} + 1`];
    case "dec":
      return [`${old[0]} === 0 || ${old[0]} >>> 0 > ${value[0]} >>> 0 ? ${value[0]} : ${old[0]} - 1`];
    case "add":
      return type.bits === 64 ? addPairs(w, old as Pair, value as Pair) : [`(${old[0]} + ${value[0]}) | 0`];
    case "min":
    case "max":
      return extreme(w, operation, old, value, type);
    default:
      return old.map((word, index) => `${word} ${ON_WORDS[operation]} ${value[index]}`);
  }
}

/** Single-precision atomics flush subnormal numbers in global memory only. */
function flushCondition(space: Space | undefined, region: string): string {
  return space === undefined ? `${region}.kind !== "team"` : `${space === "global"}`;
}

function atomic(returnsOld: boolean): Rule {
  return (w) => {
    const operation = w.choice(...(Object.keys(TYPES_BY_OPERATION) as Operation[]));
    const [space, lanes, type] = [takeSpace(w), takeVector(w), w.type(TYPES_BY_OPERATION[operation])];
    if (space !== undefined && space !== "global" && space !== "shared")
      throw w.error(`${w.name} is in the wrong space`);
    if (HALVES.includes(type.name)) w.choice("noftz");
    takeScope(w);
    const ordering = w.option("relaxed", "acquire", "release", "acq_rel");
    const count = (returnsOld ? 3 : 2) + (operation === "cas" ? 1 : 0);
    const operands = w.operands(count as 2, takeHints(w)) as Operand[];
    const [to, address, value, swap] = returnsOld ? operands : [undefined, ...operands];
    const targets = to && to.kind !== "sink" ? elementsOf(w, to, lanes) : [];

    if (ordering === "release" || ordering === "acq_rel") emitFence(w);
    const elementBytes = type.bits / 8;
    const access = {
      bytes: lanes * elementBytes,
      elementBytes,
      unusedElements: 0,
      atomic: true,
      reads: true,
      writes: true,
    };
    const swapNarrow = (region: string, offset: string, site: number): void => {
      const words = [value!, swap!].flatMap((operand) => w.words(operand, type));
      const old = w.temp(`grid.execution.swapNarrow(t, ${region}, ${offset}, sites[${site}], ${words.join(", ")})`);
      for (const target of targets) w.setWords(target, type, [old]);
    };
    const update = ({ region, view, offset }: Target): void => {
      const olds = elementsOf(w, value!, lanes).map((element, lane) => {
        const at = `${offset} + ${lane * elementBytes}`;
        const old = loadWords(view, at, type.bits).map((word) => w.temp(word));
        const result =
          type.kind === "real"
            ? combineReals(w, operation, type, old, element, flushCondition(space, region))
            : combineIntegers(w, operation, type, old, w.words(element, type), swap);
        w.emit(storeWords(view, at, type.bits, result));
        return old;
      });
      for (const [lane, target] of targets.entries()) w.setWords(target, type, olds[lane]!);
    };
    accessMemory(w, address!, space, access, update, operation === "cas" && type.bits === 32 ? swapNarrow : undefined);
  };
}

export const ATOMIC_RULES: Rules = { atom: atomic(true), red: atomic(false) };
