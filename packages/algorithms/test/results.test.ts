/** scan, compact, sort and topK against plain JavaScript. Compiling is what takes time, so the devices share the types. */
import type { Device } from "@offload-ts/core";
import { describe, expect, test } from "vitest";
import { scan } from "../src/index.ts";
import { type Strategy, strategies, strategyFor, type Tiles } from "../src/strategy.ts";
import { open, SELECTORS, type Selector } from "./devices.ts";
import { TYPES } from "./oracles.ts";
import { checkCompact, checkScan, checkSort, checkTopK } from "./properties.ts";

const SMALL_CHUNKS: Strategy = { kind: "chunks", length: 32 };
/** Tiles of 128 elements. */
const SMALL_TILES: Tiles = { kind: "tiles", threads: 64, run: 2, rounds: 1, keys: 2, forwardProgress: true };
const IN_PASSES: Tiles = { ...SMALL_TILES, forwardProgress: false };

async function openWith(selector: Selector, strategy: Strategy): Promise<Device> {
  const device = await open(selector);
  strategies.set(device.manifest, strategy);
  return device;
}

describe("in chunks", async () => {
  const device = await openWith("cpu:wasm", SMALL_CHUNKS);

  test.each(TYPES.map((type, at) => [type, at] as const))("%s elements", async (type, at) => {
    await checkSort(device, [type, TYPES[(5 * at) % (TYPES.length + 1)]], 300, at % 2 === 0);
    await checkCompact(device, type, 700, at % 2 === 1);
    await checkScan(device, ["+", type], 75, at % 3 === 0);
  });

  test.each([
    ["*", "i32"],
    ["*", "u64"],
    ["*", "f32"],
    ["min", "u32"],
    ["min", "f64"],
    ["max", "i8"],
    ["max", "i64"],
    ["&", "u16"],
    ["|", "u64"],
    ["^", "i16"],
    ["&&", "f32", "u8"],
    ["||", "i64", "f32"],
    ["+", "u32", "u64"],
    ["+", "i16", "f64"],
    ["+", "f16", "f32"],
    ["+", "i32", "u8"],
  ] as const)("a scan by %s of %s %s", (...kind) => checkScan(device, kind, 75, true));

  test("lengths around the ends of a run, a chunk and a level", async () => {
    for (const length of [0, 1, 2, 7, 8, 9, 31, 32, 33, 64, 1023, 1024, 1025, 8193]) {
      await checkScan(device, ["+", "u32"], length, true);
      await checkCompact(device, "u8", length, false);
      await checkSort(device, ["u16"], length, false);
    }
  });

  test("topK, with delegates and without", async () => {
    for (const k of [1, 3, 255, 257, 4099]) await checkTopK(device, "f16", 4099, k, k % 3 === 0);
    for (const smallest of [false, true]) await checkTopK(device, "f64", 5000, 20, smallest);
    await checkTopK(device, "i8", 5000, 200, false);
  });
});

describe.runIf(SELECTORS.includes("cpu:native"))("cpu:native", () => {
  test("its own chunks", async () => {
    const device = await open("cpu:native");
    await checkScan(device, ["+", "u32"], 2 * 16384 + 1, true);
    await checkCompact(device, "f32", 40_003, true);
    await checkSort(device, ["f32", "u32"], 40_003, true);
    await checkTopK(device, "f32", 40_003, 10, false);
  });
});

describe("nvptx-sim", () => {
  test("its own tiles, which look back", async () => {
    const device = await open("nvptx-sim");
    expect(strategyFor(device.manifest)).toMatchObject({ threads: 256, forwardProgress: true });
    await checkScan(device, ["+", "f32"], 8192 + 1, true);
    await checkSort(device, ["i8", "u64"], 5120 + 77, false);
  });

  test("many tiles that look back", async () => {
    const device = await openWith("nvptx-sim", SMALL_TILES);
    await checkScan(device, ["+", "u8", "i32"], 66 * 128 + 1, false);
    await checkScan(device, ["min", "i16"], 33 * 128, true);
    await checkCompact(device, "f64", 4200, true);
    await checkSort(device, ["f64", "i64"], 300, true);
    await checkTopK(device, "u8", 4100, 2, true);
  });

  test("the passes that need no forward progress", async () => {
    const device = await openWith("nvptx-sim", IN_PASSES);
    await checkScan(device, ["+", "i64"], 3 * 128 + 1, true);
    await checkSort(device, ["f16", "u8"], 300, false);
  });

  test("a function that is not commutative keeps its order", async () => {
    const device = await openWith("nvptx-sim", SMALL_TILES);
    const input = Int32Array.from({ length: 300 }, (_, at) => (at % 37 === 5 ? at : -1));
    const out = new Int32Array(300);
    await scan(device, out, input, { op: { identity: -1, combine: (a, b) => (b === -1 ? a : b) } });
    expect([...out]).toEqual([...input.keys()].map((at) => (at < 5 ? -1 : at - ((at - 5) % 37))));
  });
});

describe.runIf(SELECTORS.includes("gcn-sim"))("gcn-sim", () => {
  test("many tiles that look back", async () => {
    const device = await open("gcn-sim");
    expect(strategyFor(device.manifest)).toMatchObject({ forwardProgress: true });
    strategies.set(device.manifest, SMALL_TILES);
    await checkScan(device, ["+", "u32"], 33 * 128 + 1, true);
    await checkCompact(device, "i16", 300, false);
    await checkSort(device, ["f16", "u32"], 300, true);
    await checkTopK(device, "u8", 100, 5, false);
  });
});

describe.runIf(SELECTORS.includes("webgpu"))("webgpu", () => {
  test("many tiles, in passes", async () => {
    const device = await open("webgpu");
    expect(strategyFor(device.manifest)).toMatchObject({ kind: "tiles", forwardProgress: false });
    strategies.set(device.manifest, IN_PASSES);
    await checkScan(device, ["+", "u32"], 3 * 128 + 1, true);
    await checkCompact(device, "i16", 300, false);
    // It has no f64, but keys are only bits.
    await checkSort(device, ["f64", "u8"], 300, true);
    await checkTopK(device, "u8", 100, 5, false);
  });
});
