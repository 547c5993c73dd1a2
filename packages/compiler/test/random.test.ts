import { atOnce } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { kernel } from "../src/index.ts";
import { Builder } from "../src/ir/builder.ts";
import { constant } from "../src/ir/fold.ts";
import { walk } from "../src/ir/walk.ts";
import { philox } from "../src/passes/expand-random.ts";
import { toGrid } from "../src/pipeline/gpu.ts";
import { TINY } from "./grid/support.ts";
import { compile } from "./support/run.ts";

const words = (text) => text.split(" ").map((word) => constant("u32", Number.parseInt(word, 16)));

/** Constants fold, so the builder works the block out. */
const block = (counter, key) => philox(new Builder(), counter, key).map(({ value }) => value);

describe("Philox4x32-10", () => {
  // From Random123's file kat_vectors.
  test.each([
    ["0 0 0 0", "0 0", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"],
    ["ffffffff ffffffff ffffffff ffffffff", "ffffffff ffffffff", "408f276d 41c83b0e a20bc7c6 6d5451fd"],
    ["243f6a88 85a308d3 13198a2e 03707344", "a4093822 299f31d0", "d16cfe09 94fdcceb 5001e420 24126ea1"],
  ])("gives the known answer for the counter %s and the key %s", (counter, key, answer) => {
    expect(block(words(counter), words(key))).toEqual(words(answer).map(({ value }) => value));
  });

  test("the seeds 0, 1 and 2 give streams with no correlation at small lags", () => {
    const ITEMS = 1024;
    const streams = [0, 1, 2].map((seed) =>
      Array.from({ length: ITEMS }, (_, item) => block(words(`${item.toString(16)} 0 0 0`), words(`${seed} 0`)))
        .flat()
        .map((word) => word / 2 ** 32 - 0.5),
    );
    for (const [first, a] of streams.entries()) {
      for (const [second, b] of streams.entries()) {
        for (let lag = first === second ? 1 : 0; lag <= 12; lag++) {
          const correlation = (12 * a.slice(lag).reduce((sum, value, at) => sum + value * b[at], 0)) / a.length;
          expect(Math.abs(correlation)).toBeLessThan(4 / Math.sqrt(a.length));
        }
      }
    }
  });
});

test("a block serves several calls, and on a GPU the first serves two neighbours", () => {
  const blocksIn = ({ body }) => {
    let products = 0;
    walk(body, ({ op }) => op === "mulHigh" && products++);
    return Math.round(products / 19);
  };
  const six = kernel({}, () => Math.hypot(...Array.from({ length: 6 }, () => Math.random())), { reduce: "+" });
  expect(blocksIn(compile(six, 64).ir)).toBe(2);
  const fill = kernel({ x: "f32[]" }, ({ x }, { i }) => {
    x[i] = Math.random();
  });
  // Two for a thread's four items, and one for the items that are left over.
  expect(blocksIn(atOnce(toGrid(compile(fill, 64, { x: { length: 64 } }).ir, TINY)).ir)).toBe(3);
});
