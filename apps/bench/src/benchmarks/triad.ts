import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { countMisses, randomReals } from "../data.ts";

const params = { a: "f32[]", b: "f32[]", c: "f32[]", s: "f32" } as const;

/** STREAM's triad: bound by memory. */
export const triad: Benchmark<{ a: Float32Array; b: Float32Array; c: Float32Array; s: number }> = {
  name: "triad",
  params,
  kernel: kernel(params, ({ a, b, c, s }, { i }) => {
    a[i] = b[i]! + s * c[i]!;
  }),
  outputs: ["a"],
  problem(small) {
    const n = small ? 5003 : 2 ** 26;
    const args = { a: new Float32Array(n), b: randomReals(n), c: randomReals(n), s: Math.fround(1 + Math.random()) };
    return { range: n, args, work: { amount: (12 * n) / 1e9, unit: "GB" } };
  },
  javascript({ args: { a, b, c, s } }) {
    for (let i = 0; i < a.length; i++) a[i] = b[i]! + s * c[i]!;
    return undefined;
  },
  check(actual, expected) {
    const misses = countMisses(actual.args.a, expected.args.a, 1e-6);
    return misses === 0 ? undefined : `${misses} elements differ`;
  },
};
