import type { NumberType } from "@offload-ts/core/internal";
import type { TypedArray } from "@offload-ts/core/plugin";
import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { same } from "../../harness/check.ts";
import { arrayOf, f32s, I32_EDGES, i32s, NUMBER_TYPES, SPECIAL_REALS, scattered, u8s } from "../../harness/data.ts";
import { compiler, f64, ieee } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const INTEGERS = {
  i32: "i32[]",
  u32: "u32[]",
  i16: "i16[]",
  u16: "u16[]",
  i8: "i8[]",
  u8: "u8[]",
  u8c: "u8c[]",
} as const;

function integerArrays(length: number): Record<string, TypedArray> {
  return Object.fromEntries(Object.keys(INTEGERS).map((type) => [type, arrayOf(type as NumberType)(length)]));
}

/** Stores each element of `x` in every type of integer array, and adds up what is read back. */
function storeEverywhere(type: "i32[]" | "f32[]"): object {
  return kernel({ ...INTEGERS, x: type, back: "i32[]" }, ({ x, back, i32, u32, i16, u16, i8, u8, u8c }, { i }) => {
    i32[i] = u32[i] = i16[i] = u16[i] = i8[i] = u8[i] = u8c[i] = x[i];
    back[i] = Math.floor((i32[i] + u32[i] * 3) / 8) + i16[i] * 5 + u16[i] * 7 + i8[i] * 11 + u8[i] * 13 + u8c[i] * 17;
  });
}

function stores(type: "i32" | "f32", values: readonly number[]): Case["run"] {
  const n = values.length;
  return (t) =>
    t.agrees(storeEverywhere(`${type}[]`), n, { ...integerArrays(n), x: arrayOf(type)(values), back: i32s(n) });
}

/** Each way in which work items can reach an array, on a view that starts at an odd element. */
function accessPatterns(type: NumberType): Case {
  return testIf(type === "f64" ? [f64] : [], `${type} elements are read and written in any pattern`, (t) => {
    const array = `${type}[]` as "i32[]";
    const patterns = kernel({ x: array, y: array, order: "u8[]" }, ({ x, y, order }, { i }) => {
      const n = order.length;
      y[i] = x[i] * 2;
      y[n + order[i]] = x[n - 1 - i];
      if (x[i] > 0 && i % 3 !== 0) y[2 * n + i] += x[order[i]] - x[0];
      y[3 * n + 2 * i]++;
    });
    const n = 77;
    const make = (length: number) => arrayOf(type)(length + 4, scattered(-70000, 70000)).subarray(1, length + 1);
    return t.agrees(patterns, n, { x: make(n), y: make(5 * n), order: u8s(n, (i) => (i * 10) % n) });
  });
}

export const elements = topic(
  "elements",
  [compiler],
  [
    ...NUMBER_TYPES.map(accessPatterns),

    test(
      "a stored whole wraps, or clamps for u8c",
      stores("i32", [...I32_EDGES, 127, 128, -129, 256, 300, 32768, -32769]),
    ),

    test(
      "a stored real is truncated, or rounded to even for u8c",
      stores("f32", [0.5, 1.5, 2.5, 2.75, -0.75, -1.5, 254.5, 255.5, 300.25, -40000.5, 3e9, -3e9, 1e12, 1e30]),
    ),

    testIf(
      [ieee],
      "NaN and the infinities are stored in integer arrays as in JavaScript",
      stores("f32", SPECIAL_REALS),
    ),

    test("narrow elements are widened when read, and their neighbours are untouched", async ({ device }) => {
      const narrow = kernel({ signed: "i8[]", wide: "i32[]", bytes: "u8[]" }, ({ signed, wide, bytes }, { i }) => {
        wide[i] = signed[i] * 2;
        if (i === 0) bytes[1] = 300;
        else bytes[5] = signed[i] + 173;
      });
      const [wide, bytes] = [i32s(2), u8s([1, 2, 3, 4, 5, 6, 7])];
      await device.run(narrow, 2, { signed: Int8Array.of(-3, 127), wide, bytes });
      same(wide, [-6, 254]);
      same(bytes, [1, 44, 3, 4, 5, 44, 7]);
    }),

    test("an assignment's value is what was assigned, not what was stored", (t) =>
      t.agrees(
        kernel({ bytes: "u8[]", clamped: "u8c[]", y: "f32[]" }, ({ bytes, clamped, y }, { i }) => {
          y[4 * i] = bytes[i] += 200;
          y[4 * i + 1] = ++clamped[i];
          y[4 * i + 2] = clamped[i] *= 0.5;
          y[4 * i + 3] = bytes[i]-- + bytes[i];
        }),
        4,
        { bytes: u8s([0, 55, 56, 255]), clamped: Uint8ClampedArray.of(0, 2, 254, 255), y: f32s(16) },
      )),

    test("many work items write neighbouring bytes at once", (t) => {
      const n = t.size(300_001, 3001);
      const interleave = kernel({ y: "u8[]" }, ({ y }, { i }) => {
        y[(i * 7) % y.length] = i;
      });
      return t.agrees(interleave, n, { y: u8s(n) });
    }),
  ],
);
