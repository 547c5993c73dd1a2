import { kernel } from "offload-ts";
import { type Benchmark, POISON } from "../benchmark.ts";
import { countMisses, randomBytes } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { bins: "u32[]", values: "u8[]" } as const;

const BINS = 256;

/** Counts bytes. Each run adds to the counts of the last. */
export const histogram: Benchmark<{ bins: Uint32Array; values: Uint8Array }> = {
  name: "histogram",
  params,
  kernel: kernel(params, ({ bins, values }, { i, atomicAdd }) => {
    atomicAdd(bins, values[i]!, 1);
  }),
  outputs: ["bins"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 5003, cpu: 2 ** 26, gpu: 2 ** 28 });
    return { range: n, args: { bins: new Uint32Array(BINS), values: randomBytes(n) }, bytes: n, flops: 0 };
  },
  javascript({ bins, values }) {
    for (let i = 0; i < values.length; i++) bins[values[i]!]!++;
    return undefined;
  },
  checker({ values }) {
    const once = new Uint32Array(BINS);
    histogram.javascript({ bins: once, values });
    return ({ args: { bins }, runs }) => {
      const expected = once.map((count) => POISON + runs * count);
      const misses = countMisses(bins, expected, 0);
      return misses === 0 ? undefined : `${misses} bins differ`;
    };
  },
};
