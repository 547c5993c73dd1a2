import { test, testIf, topic } from "../../harness/case.ts";
import { near, rejects, same } from "../../harness/check.ts";
import { f32s, f64s } from "../../harness/data.ts";
import { compiler, f64, team } from "../../harness/needs.ts";
import { kernel, type Trial, untypedKernel, untypedRun } from "../../harness/trial.ts";

/** Term `r` is `x[0]` for the first, and `x[1]` for the others. */
type Terms = { n: number; x: Float32Array; y: Float32Array };

const PARAMS = { n: "i32", x: "f32[]", y: "f32[]" } as const;

const SPELLINGS: Record<string, (terms: Terms) => void> = {
  "a for loop": ({ n, x, y }) => {
    let sum = 0;
    for (let r = 0; r < n; r++) sum += x[Math.min(r, 1)];
    y[0] = sum;
  },
  "a while loop that counts nothing": ({ n, x, y }) => {
    let [sum, r] = [0, 0];
    while (r !== n) {
      sum += x[Math.min(r, 1)];
      r += x[1] > 0 ? 1 : 2;
    }
    y[0] = sum;
  },
  "a loop with a break": ({ n, x, y }) => {
    let sum = 0;
    for (let r = 0; r < 2 * n; r++) {
      if (r * x[1] < 0 || r === n) break;
      sum -= x[Math.min(r, 1)];
    }
    y[0] = -sum;
  },
  "many short inner loops": ({ n, x, y }) => {
    let sum = 0;
    for (let r = 0; r < n; r += 8) for (let q = 0; q < 8; q++) sum += x[Math.min(r + q, 1)];
    y[0] = sum;
  },
  "a few long inner loops": ({ n, x, y }) => {
    let sum = 0;
    for (let q = 0; q < 16; q++) for (let r = 0; r < n >> 4; r++) sum += x[Math.min(r + q, 1)];
    y[0] = sum;
  },
  "inner loops whose totals are stored": ({ n, x, y }) => {
    let sum = 0;
    for (let q = 0; q < n >> 11; q++) {
      for (let r = 0; r < 2048; r++) sum += x[Math.min(r + q, 1)];
      y[0] = sum;
    }
  },
  "one loop after another": ({ n, x, y }) => {
    let sum = x[0];
    for (let r = 4; r < n - 8192; r++) sum += x[1];
    sum += 3 * x[1];
    for (let r = 0; r < 4096; r++) sum += x[1];
    if (n > 0) for (let r = 0; r < 4096; r++) sum += x[1];
    y[0] = sum;
  },
  "a function that returns from its loop": ({ n, x, y }) => {
    const total = (terms: Float32Array, count: number): number => {
      let sum = 0;
      for (let r = 0; ; r++) {
        if (r === count) return sum;
        sum += terms[Math.min(r, 1)];
      }
    };
    y[0] = total(x, n);
  },
  "a loop that copies its total": ({ n, x, y }) => {
    let [sum, last] = [0, 0];
    for (let r = 0; r < n; r++) {
      sum += x[Math.min(r, 1)];
      last = sum;
    }
    y[0] = last;
  },
};

/**
 * Hardware adds 2^25 ones. A simulator adds fewer to a first term of 2^24, where a plain sum stalls at once, and a
 * blocked one loses only the rest of its first block.
 */
async function addsOnes(t: Trial, launched: object, range: unknown): Promise<void> {
  const [n, first, mayLose] = [t.size(2 ** 25, 2 ** 14), t.size(1, 2 ** 24), t.size(0, 4100)];
  const y = f32s(1);
  await untypedRun(t.device, launched, range, { n, x: f32s([first, 1]), y });
  near(y[0], first + n - 1, mayLose / 2 ** 24, "the sum");
}

/** Their sum has other last bits in almost any other order. */
const ragged = (at: number): number => 1 / (1 + ((at * 37) % 101));

function rowSums(type: "f32" | "f64", options: object): object {
  const body = ({ n, x, y }: Terms, { i }: { i: number }): void => {
    let sum = 0;
    for (let r = 0; r < n; r++) sum += x[i * n + r];
    y[i] = sum;
  };
  return untypedKernel({ n: "i32", x: `${type}[]`, y: `${type}[]` }, body, options);
}

export const sums = topic(
  "sums",
  [compiler],
  [
    ...Object.entries(SPELLINGS).map(([spelling, body]) =>
      test(`an f32 sum does not stall at 2^24 in ${spelling}`, (t) => addsOnes(t, untypedKernel(PARAMS, body), 1)),
    ),

    testIf([team(2)], "an f32 sum does not stall at 2^24 in a team kernel", (t) => {
      const inTeam = kernel(
        PARAMS,
        ({ n, x, y }, { thread, barrier }) => {
          let sum = 0;
          for (let q = 0; q < n >> 11; q++) {
            for (let r = 0; r < 2048; r++) sum += x[Math.min(r + q, 1)];
            barrier();
          }
          if (thread.x === 1) y[0] = sum;
        },
        { threads: [2] },
      );
      return addsOnes(t, inTeam, { teams: [1] });
    }),

    test("an f32 sum that starts from a large value keeps its small terms", (t) => {
      const continued = kernel({ n: "i32", x: "f32[]", y: "f32[]" }, ({ n, x, y }, { i }) => {
        let [literal, loaded, scaled, broken] = [16_777_216, y[4 * i + 1], 2 * y[4 * i + 2], x[0]];
        for (let r = 0; r < n; r++) {
          literal += x[1];
          loaded += x[1];
          scaled -= x[1];
        }
        for (let r = 0; r * x[1] < n; r++) broken += x[1];
        let counted = literal;
        for (let r = 0; r < 100; r++) counted += x[1];
        [y[4 * i], y[4 * i + 1], y[4 * i + 2], y[4 * i + 3]] = [counted, loaded, scaled, broken];
      });
      return t.agrees(continued, 5, { n: 1000, x: f32s([2 ** 24, 1]), y: f32s(20, () => 2 ** 24) });
    }),

    test("a few very long work items give JavaScript's results, and report a failed check", async (t) => {
      const long = kernel(
        { n: "i32", x: "f32[]", y: "f32[]", found: "f32[]" },
        ({ n, x, y, found }, { i }) => {
          if (x[i] < -50) return 0;
          let [least, at, sum, odd] = [Infinity, -1, 3, 0];
          for (let r = 0; r < n; r++) {
            if (x[i * n + r] < least) [least, at] = [x[i * n + r], r];
            sum += x[i * n + r];
          }
          for (let r = n - 1; r >= 0; r -= 3) y[i * n + r] = x[i * n + r] - least;
          [found[3 * i], found[3 * i + 1], found[3 * i + 2]] = [least, at, sum];
          for (let r = 0; r < n; r++) odd += r % (i + 2) === 1 ? 1 : 0;
          return odd;
        },
        { reduce: "+" },
      );
      const n = t.size(2 ** 20 + 77, 301);
      const x = f32s(3 * n, (at) => (at === 1 ? -99 : at % n === n >> 1 || at % n === n - 9 ? -7 : (at % 7) - 3));
      const args = { n, x, y: f32s(3 * n), found: f32s(9) };
      await t.agrees(long, 3, args);
      const found = f32s(9);
      await rejects(t.device.run(long, 3, { ...args, x: x.subarray(0, -1), found }), "BOUNDS", `index ${3 * n - 1}`);
    }),

    test("a graph replays a very long work item", async (t) => {
      const [n, x, y] = [t.size(2 ** 20, 300), t.device.from(f32s([1, 1])), t.device.alloc("f32", 1)];
      const add = kernel(PARAMS, SPELLINGS["a for loop"]);
      const graph = t.device.graph((queue) => void queue.run(add, 1, { n, x, y }));
      try {
        await graph.run({ times: 2 });
        same(await y.read(), [n]);
      } finally {
        for (const each of [graph, x, y]) each.free();
      }
    }),

    test("ten million tenths add up about as well as in blocks", async (t) => {
      const n = t.size(1e7, 1e5);
      for (const spelling of ["a for loop", "a loop with a break"]) {
        const y = f32s(1);
        await untypedRun(t.device, untypedKernel(PARAMS, SPELLINGS[spelling]), 1, { n, x: f32s([0.1, 0.1]), y });
        near(y[0], n / 10, 1e-4, `in ${spelling}, the sum`);
      }
    }),

    test("a compensated sum, and one whose running totals are stored, keep their order", async ({ device }) => {
      const both = kernel({ x: "f32[]", totals: "f32[]", y: "f32[]" }, ({ x, totals, y }) => {
        let [sum, excess, running] = [0, 0, 0];
        for (let r = 0; r < x.length; r++) {
          const term = x[r] - excess;
          const next = sum + term;
          excess = next - sum - term;
          sum = next;
        }
        for (let r = 0; r < x.length; r++) {
          running += x[r];
          totals[r] = running;
        }
        y[0] = sum;
      });
      const [x, totals, y] = [f32s(9000, ragged), f32s(9000), f32s(1)];
      await device.run(both, 1, { x, totals, y });
      const { fround: f } = Math;
      let [sum, excess, running] = [0, 0, 0];
      for (const each of x) {
        const term = f(each - excess);
        [sum, excess] = [f(sum + term), f(f(f(sum + term) - sum) - term)];
      }
      same(y[0], sum, "the compensated sum");
      same(
        totals,
        x.map((each) => (running = f(running + each))),
        "totals",
      );
    }),

    test('with arithmetic: "strict", an f32 sum keeps its order', async ({ device }) => {
      const [x, y] = [f32s(9000, ragged), f32s(1)];
      await untypedRun(device, rowSums("f32", { arithmetic: "strict" }), 1, { n: x.length, x, y });
      same(
        y[0],
        x.reduce((sum, each) => Math.fround(sum + each)),
      );
    }),

    testIf([f64], 'an f64 sum keeps its order; with arithmetic: "relaxed", its accuracy and its bits', async (t) => {
      const [n, x] = [9000, f64s(18_000, ragged)];
      const run = async (launched: object): Promise<Float64Array> => {
        const y = f64s(2);
        await untypedRun(t.device, launched, 2, { n, x, y });
        return y;
      };
      const inOrder = [0, n].map((start) => x.subarray(start, start + n).reduce((sum, each) => sum + each));
      same(await run(rowSums("f64", {})), inOrder, "the plain sums");
      const relaxed = rowSums("f64", { arithmetic: "relaxed" });
      const first = await run(relaxed);
      for (const row of [0, 1]) near(first[row], inOrder[row], 1e-12, "a relaxed sum");
      same(await run(relaxed), first, "the relaxed sums of a second launch");
    }),
  ],
);
