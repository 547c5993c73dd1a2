/** `Math.random` as the manual defines it, in plain JavaScript. */
import type { RealType } from "./ulps.ts";

/** The two words of a product of words, the high one first. */
function multiply(a: number, b: number): [high: number, low: number] {
  const carried = Math.floor((a * (b & 0xffff)) / 2 ** 16);
  return [Math.floor((a * (b >>> 16) + carried) / 2 ** 16), Math.imul(a, b) >>> 0];
}

/** Philox4x32-10. */
export function philox(counter: readonly number[], [low, high]: readonly number[]): number[] {
  let [a, b, c, d] = counter;
  for (let round = 0; round < 10; round++) {
    const [left, right] = [multiply(c, 0xcd9e8d57), multiply(a, 0xd2511f53)];
    [a, b, c, d] = [(left[0] ^ b ^ low) >>> 0, left[1], (right[0] ^ d ^ high) >>> 0, right[1]];
    [low, high] = [(low + 0x9e3779b9) >>> 0, (high + 0xbb67ae85) >>> 0];
  }
  return [a, b, c, d];
}

function wordsOf(whole: number): number[] {
  return [whole >>> 0, Math.floor(whole / 2 ** 32) >>> 0];
}

/** The `Math.random` of one work item. */
export function randomOf(seed: number, item: number, real: RealType): () => number {
  const shared = philox([...wordsOf(item - (item % 2)), 0, 0], wordsOf(seed));
  let [words, blocks] = [item % 2 ? shared.slice(2) : shared.slice(0, 2), 1];
  const next = (): number => {
    if (words.length === 0) words = philox([...wordsOf(item), blocks++, 0], wordsOf(seed));
    return words.shift()!;
  };
  return real === "f32" ? () => (next() >>> 8) / 2 ** 24 : () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

/** Runs synchronous code with another `Math.random`. */
export function withRandom<T>(random: () => number, run: () => T): T {
  const original = Math.random;
  Math.random = random;
  try {
    return run();
  } finally {
    Math.random = original;
  }
}
