/** Work items whose loops differ greatly in length, which a thread may run in vectors or one at a time. */
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import cpu from "../src/index.ts";

const ITEMS = 2 ** 14;
const fewLong = Int32Array.from({ length: ITEMS }, (_, i) => (i % 67 === 0 ? 20_000 : i % 3));
const allAlike = Int32Array.from({ length: ITEMS }, (_, i) => 200 + (i % 3));

describe.each(["cpu:wasm", "cpu:native"])("%s", (selector) => {
  describe.runIf(selector === "cpu:wasm" || needs("cc"))("a kernel with uneven loops", () => {
    let runtime;
    const run = (...launch) => runtime.device(selector).run(...launch);
    beforeAll(async () => {
      runtime = await createRuntime({ plugins: [cpu] });
    });
    afterEach(() => vi.restoreAllMocks());
    afterAll(() => runtime.close());

    /** Two neighbours in one vector both start before either ends. */
    const announces = kernel({ lengths: "i32[]", y: "i32[]" }, ({ lengths, y }, { i }) => {
      const speaks = (i & 254) === 128;
      if (speaks) console.log("starts", i);
      let hash = i;
      for (let k = 0; k < lengths[i]; k++) hash = Math.imul(hash ^ (hash >>> 7) ^ (hash << 9) ^ (hash >>> 13), 31) ^ k;
      y[i] = hash;
      if (speaks) console.log("ends", i);
    });

    async function shareRunAlone(lengths) {
      const log = vi.spyOn(console, "log").mockImplementation(() => {});
      await run(announces, ITEMS, { lengths, y: new Int32Array(ITEMS) });
      const lines = log.mock.calls.map((words) => words.join(" "));
      const firsts = Array.from({ length: ITEMS / 256 }, (_, at) => 256 * at + 128);
      expect(lines).toHaveLength(4 * firsts.length);
      return firsts.filter((i) => lines.indexOf(`ends ${i}`) < lines.indexOf(`starts ${i + 1}`)).length / firsts.length;
    }

    test("gives up vectors where a few work items are long", async () => {
      expect(await shareRunAlone(fewLong)).toBeGreaterThan(0);
    });

    test("keeps vectors where lengths are alike", async () => {
      expect(await shareRunAlone(allAlike)).toBe(0);
    });

    const params = { lengths: "i32[]", y: "i32[]", bins: "i32[]" };
    const body = ({ lengths, y, bins }, { i, j, atomicAdd }) => {
      const id = i * 256 + j;
      const last = new Int32Array(2);
      let hash = id;
      for (let k = 0; k < lengths[id]; k++) {
        hash = Math.imul(hash ^ (hash >>> 7) ^ (hash << 9) ^ (hash >>> 13), 31) ^ k;
        last[k & 1] = hash;
      }
      y[id] += last[0] ^ last[1];
      atomicAdd(bins, hash & 7, 1);
      return hash & 1023;
    };
    const mixed = kernel(params, body, { reduce: "+" });

    test("runs each work item once, with its own private array", async () => {
      const [got, wanted] = [0, 1].map(() => ({ lengths: fewLong, y: new Int32Array(ITEMS), bins: new Int32Array(8) }));
      const atomicAdd = (array, at, value) => (array[at] += value);
      let sum = 0;
      for (let id = 0; id < ITEMS; id++) sum += body(wanted, { i: id >> 8, j: id & 255, atomicAdd });
      expect(await run(mixed, [ITEMS / 256, 256], got)).toBe(sum);
      expect(got).toEqual(wanted);
    });

    test("keeps its checks", async () => {
      const args = { lengths: fewLong, y: new Int32Array(ITEMS - 1), bins: new Int32Array(8) };
      await expect(run(mixed, [ITEMS / 256, 256], args)).rejects.toMatchObject({ code: "BOUNDS" });
    });
  });
});
