import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { describe, expect, it, onTestFinished } from "vitest";
import { watched } from "./simulated.ts";

/** Each leaves in `y[i]` a hash of the rounds that it made, and of where its counter ended. */
const LOOPS = {
  "runs out, or never starts": "for (; k < n - i; k++) mix(k);",
  "includes its bound": "for (; k <= n; k++) mix(k);",
  "has a second condition": "while (k < n && (h & 63) !== i) mix(k++);",
  "has an effect in its test": "while (((h = (h + 1) | 0), k < n)) mix(k++);",
  "breaks, or skips rounds": "for (; k < n; k++) { if (x[k & 7] === i) continue; if ((h & 127) === i) break; mix(k); }",
  "leaves for an outer one":
    "outer: for (let a = 0; a < n; a++) for (k = a; k < n; k++) { mix(k); if ((h & 15) === 3) continue outer; }",
  "counts down by threes": "for (k = n; k > i; k -= 3) mix(k);",
};

describe.each([0, 70, 1000])("polls every %d operations", (pollInterval) => {
  async function open() {
    const runtime = await createRuntime({ plugins: [watched({ pollInterval }).plugin], memory: "copy" });
    onTestFinished(() => runtime.close());
    return runtime.devices[0];
  }

  it.each(Object.entries(LOOPS))("change nothing in a loop that %s", async (_, loop) => {
    const start = "let h = i, k = x[0]; const mix = (v) => { h = (Math.imul(h, 31) + v) | 0; };";
    const body = new Function("{ x, y, n }", "{ i }", `${start} ${loop} y[i] = h ^ k;`);
    const made = kernel({ x: "i32[]", y: "i32[]", n: "i32" }, body);
    const device = await open();
    for (const n of [0, 33, 150]) {
      const args = { x: Int32Array.of(-3, 1, 2, 3, 4, 5, 6, 7), y: new Int32Array(40), n };
      const wanted = structuredClone(args);
      for (let i = 0; i < 40; i++) body(wanted, { i });
      await device.run(made, 40, args);
      expect(args).toEqual(wanted);
    }
  });

  it("lose no tile of a reduction", async () => {
    const total = kernel({}, (_, { i }) => i, { reduce: "+" });
    expect(await (await open()).run(total, 300_001, {})).toBe((300_001 * 300_000) / 2);
  });
});
