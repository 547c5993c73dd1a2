import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomReals } from "../data.ts";
import { plainLoop } from "../plain-loop.ts";
import { lengthOf } from "../sizes.ts";

const params = { y: "f32[]", starts: "i32[]", columns: "i32[]", values: "f32[]", x: "f32[]" } as const;

type System = Record<"y" | "values" | "x", Float32Array> & Record<"starts" | "columns", Int32Array>;

const ROWS = { small: 503, cpu: 2 ** 19, gpu: 2 ** 21 };
const LONG_ROWS = 16;

function multiplyRow({ y, starts, columns, values, x }: System, { i }: { i: number }): void {
  let sum = 0;
  for (let k = starts[i]!; k < starts[i + 1]!; k++) sum += values[k]! * x[columns[k]!]!;
  y[i] = sum;
}

function shortRows(n: number): Int32Array {
  return new Int32Array(n).map(() => 4 + 25 * Math.random());
}

/** A square matrix whose rows have those lengths, in random columns. */
function systemOf(lengths: Int32Array): System {
  const n = lengths.length;
  const starts = new Int32Array(n + 1);
  for (let i = 0; i < n; i++) starts[i + 1] = starts[i]! + lengths[i]!;
  const count = starts[n]!;
  const columns = new Int32Array(count);
  for (let k = 0; k < count; k++) columns[k] = n * Math.random();
  return { y: new Float32Array(n), starts, columns, values: randomReals(count), x: randomReals(n) };
}

/** A matrix in compressed rows, each with 4 to 28 elements, times a vector. */
export const sparse: Benchmark<System> = {
  name: "sparse",
  params,
  kernel: kernel(params, multiplyRow),
  outputs: ["y"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, ROWS);
    const args = systemOf(shortRows(n));
    return { range: n, args, bytes: 8 * args.values.length + 12 * n, flops: 2 * args.values.length };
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

/** The same, where a few rows are thousands of times as long as the rest, as the hubs of a graph are. */
export const unevenSparse = plainLoop<System>({
  name: "uneven-sparse",
  twin: sparse.name,
  params,
  output: "y",
  boundBy: "memory",
  body: multiplyRow,
  data(size, odd) {
    const lengths = shortRows(lengthOf(size, odd, { ...ROWS, small: 131 }));
    const longest = size === "small" ? 301 : 2 ** 16;
    for (let row = 0; row < LONG_ROWS; row++) {
      lengths[Math.floor(lengths.length * Math.random())] = (longest * (1 + Math.random())) / 2;
    }
    return systemOf(lengths);
  },
  range: ({ y }) => [y.length],
  flops: ({ values }) => 2 * values.length,
  tolerance: ({ starts }, { index }) => 1e-5 + 3e-7 * (starts[index + 1]! - starts[index]!),
  checkEveryItem: true,
});
