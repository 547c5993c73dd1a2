import { Builder } from "../ir/builder.ts";
import type { ArrayRef, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { arraysIn, contains, rewrite } from "../ir/walk.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { simplify } from "./simplify.ts";

function isDoubleAccess(statement: Statement): statement is StatementOf<"load" | "store"> {
  return "array" in statement && statement.array.element === "f64";
}

function asWords(array: ArrayRef): ArrayRef {
  if (array.space === "global") return { ...array, element: "u32" };
  const words = { ...array, element: "u32", length: 2 * array.length } as const;
  return "data" in words ? { ...words, data: [...new Uint32Array(Float64Array.from(words.data).buffer)] } : words;
}

/** For a target whose memory has only 32-bit words: each f64 array becomes one of `u32`, with the low word first. */
export function splitDoubleArrays(ir: KernelIR): KernelIR {
  if (!contains(ir.body, isDoubleAccess)) return ir;
  const b = new Builder(ir.nextId);
  const arrays = new Map<number, ArrayRef>();
  const body = rewrite(ir.body, (statement) => {
    if (!isDoubleAccess(statement)) return [statement];
    if (!arrays.has(statement.array.id)) arrays.set(statement.array.id, asWords(statement.array));
    const array = arrays.get(statement.array.id)!;
    return b.collect(() => {
      b.at = statement.at;
      const first = b.op("mul", b.convert(statement.args[0], "u32"), 2);
      const indices = [first, b.op("add", first, 1)];
      if (statement.kind === "store") {
        for (const [at, word] of wordsOf(b, statement.args[1]!).entries()) b.store(array, indices[at]!, word);
        return;
      }
      const words = indices.map((index) => b.load(array, index));
      b.define(statement.results[0]!, fromWords(b, words, "f64"));
    });
  });
  return simplify({ ...ir, body, arrays: arraysIn(body), nextId: b.nextId });
}
