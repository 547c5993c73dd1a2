import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { x: "f32[]", y: "f32[]" } as const;

/** A dot product: a reduction that is bound by memory. */
export const dot: Benchmark<{ x: Float32Array; y: Float32Array }> = {
  name: "dot",
  params,
  kernel: kernel(params, ({ x, y }, { i }) => x[i]! * y[i]!, { reduce: "+" }),
  reduces: true,
  outputs: [],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 5003, cpu: 2 ** 26, gpu: 2 ** 26 });
    return { range: n, args: { x: randomReals(n), y: randomReals(n) }, bytes: 8 * n, flops: 2 * n };
  },
  javascript({ x, y }) {
    let sum = 0;
    for (let i = 0; i < x.length; i++) sum += x[i]! * y[i]!;
    return sum;
  },
  checker(args) {
    const expected = dot.javascript(args)!;
    // The sum of n such terms is near the square root of n in size. This allows for the peers' plain f32 sums.
    const tolerance = 1e-4 * Math.sqrt(args.x.length);
    return ({ result }) => (Math.abs(result! - expected) <= tolerance ? undefined : `${result} is not ${expected}`);
  },
};
