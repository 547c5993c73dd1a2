import { kernel } from "offload-ts";
import { type Benchmark, POISON } from "../benchmark.ts";
import { countMisses, randomBytes } from "../data.ts";
import { shapeOf } from "../sizes.ts";

const params = { sums: "f32[]", keys: "i32[]", weights: "f32[]", bins: "i32" } as const;

type Weighted = { sums: Float32Array; keys: Int32Array; weights: Float32Array; bins: number };

/** Each bin's total stays about this near to 0. */
const DRIFT = 8;

/** Adds real weights into a few bins. Each run adds to the sums of the last. */
export const scatter: Benchmark<Weighted> = {
  name: "scatter",
  params,
  kernel: kernel(params, ({ sums, keys, weights }, { i, atomicAdd }) => {
    atomicAdd(sums, keys[i]!, weights[i]!);
  }),
  outputs: ["sums"],
  boundBy: "memory",
  // The weights are eighths, and their totals are small. So sums are exact in f32, in any order and after many runs,
  // and one lost update shows.
  problem(size, odd) {
    const [n, bins] = shapeOf(size, odd, { small: [2003, 13], cpu: [2 ** 23, 64], gpu: [2 ** 24, 64] });
    const [keys, weights, totals] = [new Int32Array(n), new Float32Array(n), new Float64Array(bins)];
    const bytes = randomBytes(n);
    for (let i = 0; i < n; i++) {
      const key = Math.floor(bins * Math.random());
      const weight = ((bytes[i]! & 15) - 7.5) / 4;
      keys[i] = key;
      weights[i] = Math.abs(totals[key]! + weight) > DRIFT ? -weight : weight;
      totals[key]! += weights[i]!;
    }
    return { range: n, args: { sums: new Float32Array(bins), keys, weights, bins }, bytes: 8 * n, flops: n };
  },
  javascript({ sums, keys, weights }) {
    for (let i = 0; i < keys.length; i++) sums[keys[i]!]! += weights[i]!;
    return undefined;
  },
  checker(args) {
    const once = new Float32Array(args.bins);
    scatter.javascript({ ...args, sums: once });
    return ({ args: { sums }, runs }) => {
      const expected = once.map((total) => POISON + runs * total);
      const misses = countMisses(sums, expected, 0);
      return misses === 0 ? undefined : `${misses} bins differ`;
    };
  },
};
