/** Uniform in [-1, 1), and new on every run. */
export function randomReals(length: number): Float32Array {
  const values = new Float32Array(length);
  for (let i = 0; i < length; i++) values[i] = 2 * Math.random() - 1;
  return values;
}

/** How many elements are further than `tolerance` from those expected. NaN is far from everything. */
export function countMisses(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number): number {
  let misses = 0;
  for (let i = 0; i < expected.length; i++) if (!(Math.abs(actual[i]! - expected[i]!) <= tolerance)) misses++;
  return misses;
}
