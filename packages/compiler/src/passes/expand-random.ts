/**
 * Spells out `random` statements as Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key is the launch's seed, and
 * the counter is the work item's number and a block's. A block has four words, which serve four calls in f32 and two in f64.
 * Most work items make few calls, so two neighbours halve their first block, and a thread that runs both makes it once.
 */
import { SEED_PARAMS } from "@offload-ts/core/internal";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, KernelIR, StatementOf, Value } from "../ir/types.ts";
import { contains, rewrite } from "../ir/walk.ts";
import { simplify } from "./simplify.ts";

type Words = readonly Value[];

const ROUNDS = 10;
const MULTIPLIERS = [0xd2511f53, 0xcd9e8d57] as const;
const KEY_STEPS = [0x9e3779b9, 0xbb67ae85] as const;

const ZERO = constant("u32", 0);
/** No ordinal leads to it. */
const NO_BLOCK = constant("u32", 2 ** 32 - 1);

/** Four words from a counter of four and a key of two. */
export function philox(b: Builder, counter: Words, key: Words): Words {
  let words = counter;
  for (let round = 0; round < ROUNDS; round++) {
    const [first, second, third, fourth] = words as [Value, Value, Value, Value];
    const [low, high] = KEY_STEPS.map((step, at) => b.op("add", key[at]!, (round * step) % 2 ** 32)) as [Value, Value];
    words = [
      b.op("xor", b.op("mulHigh", third, MULTIPLIERS[1]), b.op("xor", second, low)),
      b.op("mul", third, MULTIPLIERS[1]),
      b.op("xor", b.op("mulHigh", first, MULTIPLIERS[0]), b.op("xor", fourth, high)),
      b.op("mul", first, MULTIPLIERS[0]),
    ];
  }
  return words;
}

/** The work item's place in the launch as digits, the slowest first. A thread is placed by its coordinates in the whole grid. */
function digitsOfItem(b: Builder, { threads, rank }: KernelIR): { digit: Value; radix: Value }[] {
  const along = (what: "index" | "team", axis: 0 | 1 | 2) =>
    axis < rank ? [{ digit: b.input({ what, axis }, "u32"), radix: b.input({ what: "extent", axis }, "u32") }] : [];
  if (!threads) return ([0, 1, 2] as const).flatMap((axis) => along("index", axis));
  return ([2, 1, 0] as const).flatMap((axis) => [
    ...along("team", axis),
    ...(threads[axis] > 1
      ? [{ digit: b.input({ what: "thread", axis }, "u32"), radix: constant("u32", threads[axis]) }]
      : []),
  ]);
}

/** Horner's rule on a low and a high word, which vectorises where 64-bit products do not. */
function numberOfItem(b: Builder, ir: KernelIR): Words {
  const [slowest, ...others] = digitsOfItem(b, ir);
  let [low, high] = [slowest!.digit, ZERO as Value];
  for (const { digit, radix } of others) {
    const sum = b.op("add", b.op("mul", low, radix), digit);
    const carry = b.select(b.op("lt", sum, digit), constant("u32", 1), ZERO);
    high = b.op("add", b.op("add", b.op("mul", high, radix), b.op("mulHigh", low, radix)), carry);
    low = sum;
  }
  return [low, high];
}

/** The top `bits` of a word, as a fraction that is scaled by 2^-`places`. */
function fraction(b: Builder, word: Value, bits: number, places: number, type: KernelIR["real"]): Value {
  return b.op("mul", b.convert(b.convert(b.op("shr", word, 32 - bits), "i32"), type), 2 ** -places);
}

export function expandRandom(ir: KernelIR): KernelIR {
  if (!contains(ir.body, ({ kind }) => kind === "random")) return ir;
  const b = new Builder(ir.nextId);
  const key = SEED_PARAMS.map((_, word) => b.input({ what: "scalar", param: ir.params.length + word }, "u32"));
  const [low, high] = numberOfItem(b, ir) as [Value, Value];
  const latest = { block: b.variable("u32"), words: Array.from({ length: 4 }, () => b.variable("u32")) };
  b.set(latest.block, NO_BLOCK);
  for (const word of latest.words) b.set(word, ZERO);

  /** A work item's half of its first block is given as the last two words. */
  function generate(block: Value): Words {
    const isFirst = b.op("eq", block, 0);
    const words = philox(b, [b.select(isFirst, b.op("and", low, 2 ** 32 - 2), low), high, block, ZERO], key);
    const takesFirstHalf = b.op("and", isFirst, b.op("eq", b.op("and", low, 1), 0));
    return words.map((word, at) => b.select(takesFirstHalf, words[at % 2]!, word));
  }

  /** Calls with constant ordinals share a block as a common subexpression, and the others through variables. */
  function wordsOf(block: Value): Words {
    if (block.kind === "constant") return generate(block);
    b.if(b.op("ne", block, b.get(latest.block)), () => {
      b.set(latest.block, block);
      for (const [at, word] of generate(block).entries()) b.set(latest.words[at]!, word);
    });
    return latest.words.map((word) => b.get(word));
  }

  function draw(ordinal: Value): Value {
    const perBlock = ir.real === "f32" ? 4 : 2;
    const place = b.op("add", ordinal, perBlock / 2);
    const words = wordsOf(b.op("shr", place, Math.log2(perBlock)));
    const by = (bit: number, clear: Value, set: Value): Value =>
      b.select(b.op("eq", b.op("and", place, bit), 0), clear, set);
    const [w0, w1, w2, w3] = words as [Value, Value, Value, Value];
    if (ir.real === "f32") return fraction(b, by(2, by(1, w0, w1), by(1, w2, w3)), 24, 24, "f32");
    return b.op("add", fraction(b, by(1, w0, w2), 27, 27, "f64"), fraction(b, by(1, w1, w3), 26, 53, "f64"));
  }

  const expand = ({ args: [ordinal], results: [result], at }: StatementOf<"random">): Body =>
    b.collect(() => {
      b.at = at;
      b.define(result, draw(ordinal));
    });
  b.emitAll(rewrite(ir.body, (statement) => (statement.kind === "random" ? expand(statement) : [statement])));
  return simplify({ ...ir, params: [...ir.params, ...SEED_PARAMS], seeded: true, body: b.list, nextId: b.nextId });
}
