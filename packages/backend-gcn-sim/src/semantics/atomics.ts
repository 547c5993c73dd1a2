/** What atomic instructions do to memory, in any address space. */
import { f16FromBits, f32Bits, f32FromBits, f64Bits, f64FromBits } from "@offload-ts/sim/float";
import { joinWords, packHalves, splitWords } from "./bits.ts";
import { wide } from "./operation.ts";
import { halfBits, maximum, minimum } from "./reals.ts";

/**
 * The new bits from the old ones, the value and a second value; each is a low and a high word, and so is the result,
 * by `wide`. For a comparing swap the second value is the expected one.
 */
export type Update = (
  oldLow: number,
  oldHigh: number,
  low: number,
  high: number,
  otherLow: number,
  otherHigh: number,
) => number;

type Rule<T> = (old: T, value: T, other: T) => T;

const swap = <T>(_old: T, value: T): T => value;
const compareAndSwap = <T>(old: T, value: T, expected: T): T => (old === expected ? value : old);
const lower = <T>(old: T, value: T): T => (value < old ? value : old);
const higher = <T>(old: T, value: T): T => (value > old ? value : old);

const WORD_RULES: Record<string, Rule<number>> = {
  swap,
  cmpswap: compareAndSwap,
  min: lower,
  max: higher,
  add: (old, value) => old + value,
  sub: (old, value) => old - value,
  rsub: (old, value) => value - old,
  csub: (old, value) => Math.max(old - value, 0),
  cond_sub: (old, value) => (old >= value ? old - value : old),
  and: (old, value) => old & value,
  or: (old, value) => old | value,
  xor: (old, value) => old ^ value,
  mskor: (old, mask, value) => (old & ~mask) | value,
  inc: (old, limit) => (old >= limit ? 0 : old + 1),
  dec: (old, limit) => (old === 0 || old > limit ? limit : old - 1),
};

const WIDE_RULES: Record<string, Rule<bigint>> = {
  swap,
  cmpswap: compareAndSwap,
  min: lower,
  max: higher,
  add: (old, value) => old + value,
  sub: (old, value) => old - value,
  rsub: (old, value) => value - old,
  and: (old, value) => old & value,
  or: (old, value) => old | value,
  xor: (old, value) => old ^ value,
  mskor: (old, mask, value) => (old & ~mask) | value,
  inc: (old, limit) => (old >= limit ? 0n : old + 1n),
  dec: (old, limit) => (old === 0n || old > limit ? limit : old - 1n),
};

const REAL_RULES: Record<string, Rule<number>> = {
  cmpswap: compareAndSwap,
  min: minimum,
  max: maximum,
  add: (old, value) => old + value,
};

function updates<T>(
  types: readonly string[],
  rules: Record<string, Rule<T>>,
  read: (low: number, high: number) => T,
  write: (value: T) => number,
): [string, Update][] {
  return types.flatMap((type) =>
    Object.entries(rules).map(([name, rule]): [string, Update] => [
      `${name}_${type}`,
      (oldLow, oldHigh, low, high, otherLow, otherHigh) =>
        write(rule(read(oldLow, oldHigh), read(low, high), read(otherLow, otherHigh))),
    ]),
  );
}

const word = (value: number): number => wide(value | 0, 0);
const addHalves = (a: number, b: number): number => halfBits(f16FromBits(a) + f16FromBits(b));

/** By `accessName`. */
export const ATOMICS: ReadonlyMap<string, Update> = new Map([
  ...updates(["u32", "b32"], WORD_RULES, (low) => low >>> 0, word),
  ...updates(["i32"], WORD_RULES, (low) => low, word),
  ...updates(["u64", "b64"], WIDE_RULES, joinWords, splitWords),
  ...updates(["i64"], WIDE_RULES, (low, high) => BigInt.asIntN(64, joinWords(low, high)), splitWords),
  ...updates(["f32"], REAL_RULES, f32FromBits, (value) => word(f32Bits(value))),
  ...updates(
    ["f64"],
    REAL_RULES,
    (low, high) => f64FromBits(joinWords(low, high)),
    (value) => splitWords(f64Bits(value)),
  ),
  ["pk_add_f16", (old, _, value) => word(packHalves(addHalves(old, value), addHalves(old >>> 16, value >>> 16)))],
]);
