import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomReals } from "../data.ts";

const params = { y: "f32[]", starts: "i32[]", columns: "i32[]", values: "f32[]", x: "f32[]" } as const;

type System = Record<"y" | "values" | "x", Float32Array> & Record<"starts" | "columns", Int32Array>;

/** A matrix in compressed rows, each with 4 to 28 elements in random columns, times a vector. */
export const sparse: Benchmark<System> = {
  name: "sparse",
  params,
  kernel: kernel(params, ({ y, starts, columns, values, x }, { i }) => {
    let sum = 0;
    for (let k = starts[i]!; k < starts[i + 1]!; k++) sum += values[k]! * x[columns[k]!]!;
    y[i] = sum;
  }),
  outputs: ["y"],
  boundBy: "memory",
  problem(size) {
    const n = { small: 503, cpu: 2 ** 19, gpu: 2 ** 21 }[size];
    const starts = new Int32Array(n + 1);
    for (let i = 0; i < n; i++) starts[i + 1] = starts[i]! + 4 + Math.floor(25 * Math.random());
    const count = starts[n]!;
    const columns = new Int32Array(count);
    for (let k = 0; k < count; k++) columns[k] = n * Math.random();
    const args = { y: new Float32Array(n), starts, columns, values: randomReals(count), x: randomReals(n) };
    return { range: n, args, bytes: 8 * count + 12 * n, flops: 2 * count };
  },
  javascript({ y, starts, columns, values, x }) {
    for (let i = 0; i < y.length; i++) {
      let sum = 0;
      for (let k = starts[i]!; k < starts[i + 1]!; k++) sum += values[k]! * x[columns[k]!]!;
      y[i] = sum;
    }
    return undefined;
  },
  checker: (args) => likeJavaScript(sparse, args, { tolerance: 1e-5 }),
};
