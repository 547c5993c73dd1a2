import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { a: "f32[]", b: "f32[]", c: "f32[]", s: "f32" } as const;

/** STREAM's triad: bound by memory. */
export const triad: Benchmark<{ a: Float32Array; b: Float32Array; c: Float32Array; s: number }> = {
  name: "triad",
  params,
  kernel: kernel(params, ({ a, b, c, s }, { i }) => {
    a[i] = b[i]! + s * c[i]!;
  }),
  outputs: ["a"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 5003, cpu: 2 ** 26, gpu: 2 ** 26 });
    const args = { a: new Float32Array(n), b: randomReals(n), c: randomReals(n), s: Math.fround(1 + Math.random()) };
    return { range: n, args, bytes: 12 * n, flops: 2 * n };
  },
  javascript({ a, b, c, s }) {
    for (let i = 0; i < a.length; i++) a[i] = b[i]! + s * c[i]!;
    return undefined;
  },
  checker: (args) => likeJavaScript(triad, args, { tolerance: 1e-6 }),
};
