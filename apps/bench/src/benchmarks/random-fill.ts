import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { lengthOf } from "../sizes.ts";

const params = { x: "f32[]" } as const;

/** The mean of a uniform number to this power is 1 / (power + 1), and its variance is below 0.09. */
const POWERS = [1, 2];

/** Uniform random numbers. Each contestant has a generator of its own, so only their distribution is checked. */
export const randomFill: Benchmark<{ x: Float32Array }> = {
  name: "random-fill",
  params,
  kernel: kernel(params, ({ x }, { i }) => {
    x[i] = Math.random();
  }),
  outputs: ["x"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 5003, cpu: 2 ** 24, gpu: 2 ** 26 });
    return { range: n, args: { x: new Float32Array(n) }, bytes: 4 * n, flops: 0 };
  },
  javascript({ x }) {
    for (let i = 0; i < x.length; i++) x[i] = Math.random();
    return undefined;
  },
  checker:
    () =>
    ({ args: { x } }) => {
      // JavaScript's doubles may round up to 1.
      if (!x.every((value) => value >= 0 && value <= 1)) return "some elements of x are not from 0 to 1";
      for (const power of POWERS) {
        const mean = x.reduce((sum, value) => sum + value ** power, 0) / x.length;
        if (Math.abs(mean - 1 / (power + 1)) > 2 / Math.sqrt(x.length)) return `the mean of x ** ${power} is ${mean}`;
      }
      return undefined;
    },
};
