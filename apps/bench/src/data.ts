import { randomFillSync } from "node:crypto";
import { type Args, type Benchmark, type Check, type NumberArray, POISON } from "./benchmark.ts";

/** Uniform from `low` to `high`, and new on every run. */
export function randomReals(length: number, low = -1, high = 1): Float32Array {
  const values = new Float32Array(length);
  const bits = randomFillSync(new Uint32Array(values.buffer));
  const scale = (high - low) / 2 ** 24;
  for (let i = 0; i < length; i++) values[i] = low + scale * (bits[i]! >>> 8);
  return values;
}

export function randomBytes(length: number): Uint8Array {
  return randomFillSync(new Uint8Array(length));
}

/** Arrays are compared in pieces of one type, since a loop that has seen many types is ten times slower. */
const PIECE = 4096;
const [found, wanted] = [new Float64Array(PIECE), new Float64Array(PIECE)];

/** How many elements are further than `tolerance` from those expected. NaN is far from everything. */
export function countMisses(actual: NumberArray, expected: NumberArray, tolerance: number): number {
  let misses = 0;
  for (let start = 0; start < expected.length; start += PIECE) {
    const piece = expected.subarray(start, start + PIECE);
    found.fill(Number.NaN).set(actual.subarray(start, start + PIECE));
    wanted.set(piece);
    for (let i = 0, end = piece.length; i < end; i++) if (!(Math.abs(found[i]! - wanted[i]!) <= tolerance)) misses++;
  }
  return misses;
}

/** Compares each element of the outputs with plain JavaScript's. A share `excused` of them may differ. */
export function likeJavaScript<A extends Args>(
  { outputs, javascript }: Benchmark<A>,
  args: A,
  { tolerance = 0, excused = 0 } = {},
): Check<A> {
  const blanks = outputs.map((name) => [name, (args[name] as NumberArray).slice().fill(POISON)]);
  const expected: A = { ...args, ...Object.fromEntries(blanks) };
  javascript(expected);
  return (actual) => {
    for (const name of outputs) {
      const right = expected[name] as NumberArray;
      const misses = countMisses(actual.args[name] as NumberArray, right, tolerance);
      if (misses > excused * right.length) return `${misses} elements of ${name} differ`;
    }
    return undefined;
  };
}
