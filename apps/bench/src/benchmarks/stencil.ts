import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { next: "f32[]", grid: "f32[]", n: "i32" } as const;

/** One step of heat flow on a square, whose edges are left alone. */
export const stencil: Benchmark<{ next: Float32Array; grid: Float32Array; n: number }> = {
  name: "stencil",
  params,
  kernel: kernel(params, ({ next, grid, n }, { i, j }) => {
    if (i === 0 || j === 0 || i === n - 1 || j === n - 1) return;
    const at = i * n + j;
    next[at] = 0.2 * (grid[at]! + grid[at - 1]! + grid[at + 1]! + grid[at - n]! + grid[at + n]!);
  }),
  outputs: ["next"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 70, cpu: 8192, gpu: 8192 });
    const args = { next: new Float32Array(n * n), grid: randomReals(n * n), n };
    return { range: [n, n], args, bytes: 8 * n * n, flops: 5 * n * n };
  },
  javascript({ next, grid, n }) {
    for (let i = 1; i < n - 1; i++) {
      for (let at = i * n + 1; at < i * n + n - 1; at++) {
        next[at] = 0.2 * (grid[at]! + grid[at - 1]! + grid[at + 1]! + grid[at - n]! + grid[at + n]!);
      }
    }
    return undefined;
  },
  checker: (args) => likeJavaScript(stencil, args, { tolerance: 1e-6 }),
};
