/** All-reduces in the middle of a kernel, as schedules make them: in loops, and after checks that fail. */
import { kernel } from "@offload-ts/compiler";
import { arraysIn, Builder, rewrite } from "@offload-ts/compiler/ir";
import { createRuntime } from "offload-ts";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import webgpuPlugin from "../../backend-webgpu/src/index.ts";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";
import { allReduce } from "../../compiler/src/grid/all-reduce.ts";
import { pluginFor } from "./plugins.ts";

const THREADS = 128;
const GROUPS = { sinh: 2, cosh: 16, tanh: THREADS };

/** The language has no groups of 2 or 16, so these functions stand for sums over groups of those sizes. */
function withAllReduces(plugin, shuffleWidth) {
  function compile(device, program, signal) {
    const { ir } = program;
    const b = new Builder(ir.nextId);
    const sum = ({ fn, args, results }) =>
      b.define(results[0], allReduce(b, "add", args[0], GROUPS[fn], { threads: ir.threads, shuffleWidth }));
    const body = rewrite(ir.body, (each) => (each.kind === "math" ? b.collect(() => sum(each)) : [each]));
    return plugin.compile(
      device,
      { ...program, ir: { ...ir, body, arrays: arraysIn(body), nextId: b.nextId } },
      signal,
    );
  }
  return { ...plugin, compile };
}

const rows = kernel(
  { x: "f32[]", at: "i32[]", y: "f32[]", n: "i32" },
  ({ x, at, y, n }, { thread }) => {
    for (let row = 0; row < n; row++) {
      let own = 0;
      // Threads burn their fuel at different rates.
      for (let k = 0; k < at[row * 128 + thread.x]; k++) own += x[k];
      y[3 * (row * 128 + thread.x)] = Math.sinh(own);
      y[3 * (row * 128 + thread.x) + 1] = Math.cosh(own);
      y[3 * (row * 128 + thread.x) + 2] = Math.tanh(own);
    }
  },
  { threads: [THREADS] },
);

const ROWS = 3;
const LENGTH = 900;
const at = Int32Array.from({ length: ROWS * THREADS }, (_, n) => (n % 5 === 0 ? (n * 37) % LENGTH : n % 7));
const sums = [...at].flatMap((_, n) =>
  Object.values(GROUPS).map((size) => at.subarray(n & -size, (n & -size) + size).reduce((a, b) => a + b)),
);

describe.each([
  ["nvptx-sim:sm_90", 32, () => true],
  ["gcn-sim:gfx90a", 64, () => needs("clang-19", "ld.lld-19")],
  ["gcn-sim:gfx1100", 32, () => needs("clang-19", "ld.lld-19")],
  ["webgpu", 4, useVulkan],
])("an all-reduce on %s", (selector, shuffleWidth, canRun) => {
  let runtime;
  const run = (args) =>
    runtime.device(selector).run(rows, { teams: [1] }, { x: new Float32Array(LENGTH).fill(1), n: ROWS, ...args });

  describe.runIf(canRun())("in a team", () => {
    beforeAll(async () => {
      const plugin = selector === "webgpu" ? webgpuPlugin : pluginFor(selector);
      runtime = await createRuntime({ plugins: [withAllReduces(plugin, shuffleWidth)] });
    });
    afterAll(() => runtime.close());

    test.each([[[35, 2]], [[3]], [[251]]])(
      "of %j threads, whose last subgroup is short, loses no share",
      async (threads) => {
        const made = kernel({}, (_, { thread }) => ({ sum: 2 ** 33 + thread.x, most: thread.x / 2 }), {
          threads,
          reduce: { sum: "+", most: "max" },
        });
        const [x, y = 1] = threads;
        const wanted = { sum: 2 * y * (x * 2 ** 33 + (x * (x - 1)) / 2), most: (x - 1) / 2 };
        expect(await runtime.device(selector).run(made, { teams: [2] }, {})).toEqual(wanted);
      },
    );

    test("gives each thread its group's sum, in each trip of a loop", async () => {
      const y = new Float32Array(sums.length);
      await run({ at, y });
      expect([...y]).toEqual(sums);
    });

    test("gives no thread a sum that lacks the share of one that failed a check", async () => {
      const y = runtime.device(selector).from(new Float32Array(sums.length).fill(-1));
      await expect(run({ at: at.with(THREADS + 70, LENGTH + 1), y })).rejects.toMatchObject({ code: "BOUNDS" });
      const left = [...(await y.read())];
      expect(left.filter((value, n) => value !== -1 && value !== sums[n])).toEqual([]);
      expect(left.slice(3 * (THREADS + 70), 3 * (THREADS + 72))).toEqual(Array(6).fill(-1));
    });
  });
});
