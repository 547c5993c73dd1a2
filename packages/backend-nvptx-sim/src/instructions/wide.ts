/** Arithmetic on 64-bit integers as pairs of int32 words. Operands are variables or literals. */
import type { Pair } from "../translate/values.ts";
import type { Writer } from "../translate/writer.ts";

export function addPairs(w: Writer, [aLow, aHigh]: Pair, [bLow, bHigh]: Pair): Pair {
  const low = w.temp(`(${aLow} + ${bLow}) | 0`);
  // The carry is the top bit of this, which costs no branch.
  const carry = `((${aLow} & ${bLow}) | ((${aLow} | ${bLow}) & ~${low})) >>> 31`;
  return [low, w.temp(`(${aHigh} + ${bHigh} + (${carry})) | 0`)];
}

export function subtractPairs(w: Writer, [aLow, aHigh]: Pair, [bLow, bHigh]: Pair): Pair {
  const borrow = `${aLow} >>> 0 < ${bLow} >>> 0 ? 1 : 0`;
  return [w.temp(`(${aLow} - ${bLow}) | 0`), w.temp(`(${aHigh} - ${bHigh} - (${borrow})) | 0`)];
}

/** The whole product of two words. */
export function multiplyWords(w: Writer, a: string, b: string, signed: boolean): Pair {
  const shift = Math.log2(Number(b));
  if (Number.isInteger(shift) && shift > 0) {
    return [w.temp(`${a} << ${shift}`), w.temp(`${a} ${signed ? ">>" : ">>>"} ${32 - shift}`)];
  }
  const low = w.temp(`Math.imul(${a}, ${b})`);
  // A double's product is off by far less than the half that is added before rounding down.
  const product = signed ? `${a} * ${b}` : `(${a} >>> 0) * (${b} >>> 0)`;
  return [low, w.temp(`Math.floor((${product} - (${low} >>> 0)) * ${1 / 2 ** 32} + 0.5) | 0`)];
}

export function multiplyPairs(w: Writer, [aLow, aHigh]: Pair, [bLow, bHigh]: Pair): Pair {
  const [low, high] = multiplyWords(w, aLow, bLow, false);
  return [low, w.temp(`(${high} + Math.imul(${aLow}, ${bHigh}) + Math.imul(${aHigh}, ${bLow})) | 0`)];
}

export function pairsEqual([aLow, aHigh]: Pair, [bLow, bHigh]: Pair): string {
  return `(${aLow} === ${bLow} && ${aHigh} === ${bHigh})`;
}

export function pairBelow([aLow, aHigh]: Pair, [bLow, bHigh]: Pair, signed: boolean): string {
  const highs = signed ? `${aHigh} < ${bHigh}` : `${aHigh} >>> 0 < ${bHigh} >>> 0`;
  return `(${aHigh} === ${bHigh} ? ${aLow} >>> 0 < ${bLow} >>> 0 : ${highs})`;
}

/** Chooses at translation if the count is a literal. Counts are unsigned, and any from 64 up shift all out. */
function byCount(count: string, [none, under32, under64, all]: readonly [string, string, string, string]): string {
  const known = Number(count);
  if (Number.isNaN(known))
    return `${count} === 0 ? ${none} : ${count} < 32 ? ${under32} : ${count} < 64 ? ${under64} : ${all}`;
  if (known === 0) return none;
  return known < 32 ? under32 : known < 64 ? under64 : all;
}

export function shiftPairLeft([low, high]: Pair, count: string): Pair {
  return [
    byCount(count, [low, `${low} << ${count}`, "0", "0"]),
    byCount(count, [high, `${high} << ${count} | ${low} >>> (32 - ${count})`, `${low} << ${count}`, "0"]),
  ];
}

export function shiftPairRight([low, high]: Pair, count: string, signed: boolean): Pair {
  const shifted = `${high} ${signed ? ">>" : ">>>"} ${count}`;
  const fill = signed ? `${high} >> 31` : "0";
  return [
    byCount(count, [low, `${low} >>> ${count} | ${high} << (32 - ${count})`, shifted, fill]),
    byCount(count, [high, shifted, fill, fill]),
  ];
}
