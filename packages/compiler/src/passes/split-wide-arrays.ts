/** Legalisation for a target whose memory has only 32-bit words: each array of 64 bits becomes one of `u32`, low word first. */
import { OffloadError } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { ELEMENTS } from "../ir/scalar-types.ts";
import type { ArrayRef, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import { arraysIn, contains, mayOverlap, rewrite, usedTemps, walk } from "../ir/walk.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { simplify } from "./simplify.ts";

type Atomic = StatementOf<"atomic">;

function isWideAccess(statement: Statement): statement is StatementOf<"load" | "store" | "atomic"> {
  return "array" in statement && ELEMENTS[statement.array.element].bits === 64;
}

function asWords(array: ArrayRef): ArrayRef {
  if (array.space === "global") return { ...array, element: "u32" };
  const words = { ...array, element: "u32", length: 2 * array.length } as const;
  return "data" in words ? { ...words, data: [...new Uint32Array(Float64Array.from(words.data).buffer)] } : words;
}

/**
 * An element that is updated a word at a time is torn on the way. It ends right if nothing looks at it meanwhile, and all
 * that update it commute word by word.
 */
function checkAtomics({ name, body }: KernelIR): void {
  const atomics: Atomic[] = [];
  walk(body, (statement) => statement.kind === "atomic" && atomics.push(statement));
  const used = usedTemps(body);
  const kinds = [...new Map(atomics.map((each) => [`${each.array.id} ${each.op}`, each])).values()];
  for (const { op, array, results } of atomics.filter(isWideAccess)) {
    const isAlone = kinds.every((each) => !mayOverlap(each.array, array) || (each.op === op && isWideAccess(each)));
    if (["add", "and", "or", "xor"].includes(op) && isAlone && !used.has(results[0].id)) continue;
    throw new OffloadError(
      "UNSUPPORTED",
      `The kernel "${name}" needs a 64-bit atomic on \`${array.name}\`, which this device lacks. It can only add to ` +
        "such an array, or apply one of &, | and ^ to it, without using the old value.",
    );
  }
}

/** The old low word tells whether this addition was the one that carried. */
function updateWords(b: Builder, { op, args }: Atomic, array: ArrayRef, [first, second]: readonly Value[]): void {
  const [low, high] = wordsOf(b, args[1]) as [Value, Value];
  const old = b.atomic(op, array, first!, low);
  if (op !== "add") {
    b.atomic(op, array, second!, high);
    return;
  }
  const upper = b.op("add", high, b.select(b.op("lt", b.op("add", old, low), old), constant("u32", 1), 0));
  b.if(b.op("ne", upper, 0), () => b.atomic(op, array, second!, upper));
}

/** Throws `UNSUPPORTED` for an atomic that words cannot stand in for. */
export function splitWideArrays(ir: KernelIR): KernelIR {
  if (!contains(ir.body, isWideAccess)) return ir;
  checkAtomics(ir);
  const b = new Builder(ir.nextId);
  const arrays = new Map<number, ArrayRef>();
  const body = rewrite(ir.body, (statement) => {
    if (!isWideAccess(statement)) return [statement];
    if (!arrays.has(statement.array.id)) arrays.set(statement.array.id, asWords(statement.array));
    const array = arrays.get(statement.array.id)!;
    return b.collect(() => {
      b.at = statement.at;
      const first = b.op("mul", b.convert(statement.args[0], "u32"), 2);
      const indices = [first, b.op("add", first, 1)];
      if (statement.kind === "atomic") {
        updateWords(b, statement, array, indices);
      } else if (statement.kind === "store") {
        for (const [at, word] of wordsOf(b, statement.args[1]!).entries()) b.store(array, indices[at]!, word);
      } else {
        const [words, result] = [indices.map((index) => b.load(array, index)), statement.results[0]!];
        b.define(result, fromWords(b, words, result.type));
      }
    });
  });
  return simplify({ ...ir, body, arrays: arraysIn(body), nextId: b.nextId });
}
