import { MAX_EXTENT } from "@offload-ts/core/internal";
import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, refuses, same } from "../../harness/check.ts";
import { f32s, i32s, u8s } from "../../harness/data.ts";
import { arrayBytes, compiler, hardwareSpeed } from "../../harness/needs.ts";
import { kernel, untypedRun } from "../../harness/trial.ts";
import { add } from "./kernels.ts";

const saxpy = kernel({ a: "f32", x: "f32[]", y: "f32[]" }, ({ a, x, y }, { i }) => {
  y[i] += a * x[i];
});

const visit = kernel({ b: "i32", c: "i32", y: "i32[]" }, ({ b, c, y }, item) => {
  y[(item.i * b + item.j) * c + item.k] += 1 + item.i * 1e6 + item.j * 1e3 + item.k;
});

const visitRows = kernel({ b: "i32", y: "i32[]" }, ({ b, y }, { i, j }) => {
  y[i * b + j] += 1 + i * 1e6 + j * 1e3;
});

const PAST_2_GIB = 2 ** 31 + 64;

export const ranges = topic(
  "ranges",
  [compiler],
  [
    test("each item runs once, and a tail touches nothing more", async (t) => {
      for (const n of [
        1,
        2,
        3,
        4,
        5,
        7,
        8,
        9,
        15,
        16,
        17,
        31,
        33,
        63,
        64,
        65,
        255,
        257,
        1023,
        4099,
        t.size(300_007, 9001),
      ]) {
        await t.agrees(saxpy, n, { a: 2, x: f32s(n, (i) => i), y: f32s(n + 70, () => 0.5) });
      }
    }),

    test("subarrays at any offset", async (t) => {
      for (const [from, to] of [
        [1, 0],
        [0, 3],
        [2, 2],
        [4, 64],
      ]) {
        const x = f32s(200, (i) => i).subarray(from, from + 101);
        await t.agrees(saxpy, 101, { a: -0.5, x, y: f32s(200, () => 1).subarray(to, to + 101) });
      }
    }),

    test("two dimensions of awkward shapes", async (t) => {
      for (const [a, b] of [
        [1, 1],
        [1, 70],
        [70, 1],
        [3, 5],
        [33, 17],
        [2, 999],
        [999, 2],
        [64, 64],
      ]) {
        await t.agrees(visitRows, [a, b], { b, y: i32s(a * b + 9) });
      }
    }),

    test("three dimensions of awkward shapes", async (t) => {
      for (const [a, b, c] of [
        [1, 1, 1],
        [2, 3, 5],
        [70, 1, 1],
        [1, 70, 1],
        [1, 1, 70],
        [9, 33, 2],
        [3, 2, 131],
      ]) {
        await t.agrees(visit, [a, b, c], { b, c, y: i32s(a * b * c + 9) });
      }
    }),

    test("a transpose and a stencil with clamped edges", (t) => {
      const filter = kernel(
        { rows: "i32", columns: "i32", x: "u8[]", y: "f32[]" },
        ({ rows, columns, x, y }, { i, j }) => {
          const at = (row: number, column: number): number =>
            x[Math.min(Math.max(row, 0), rows - 1) * columns + Math.min(Math.max(column, 0), columns - 1)];
          y[j * rows + i] = (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1)) * 0.25;
        },
      );
      return t.agrees(filter, [23, 41], { rows: 23, columns: 41, x: u8s(23 * 41, (at) => at * 7), y: f32s(23 * 41) });
    }),

    test("empty work resolves and changes nothing", async (t) => {
      for (const range of [0, [0], [0, 5], [5, 0], [2, 3, 0]] as const)
        await t.agrees(saxpy, range, { a: 1, x: f32s([1, 2]), y: f32s(2) });
      await t.agrees(saxpy, 0, { a: 1, x: f32s(0), y: f32s(0) });
    }),

    test("a range with fewer axes than the body reads is refused", async ({ device }) => {
      const args = { b: 1, c: 1, y: i32s(6) };
      await refuses(() => device.run(visitRows, 6, args), "ARGUMENT", "`j`", "one axis");
      await refuses(() => device.run(visit, [3, 2], args), "ARGUMENT", "`k`", "two axes");
      everyElement(args.y, 0, "y");
    }),

    test("an empty body runs, and an unused array is unchanged", async (t) => {
      await t.agrees(
        kernel({ x: "i32[]" }, () => {}),
        9,
        { x: i32s([1, 2]) },
      );
      const usesOne = kernel({ x: "i32[]", y: "i32[]", sized: "u8[]" }, ({ y, sized }, { i }) => {
        y[i] = sized.length;
      });
      await t.agrees(usesOne, 2, { x: i32s([1, 2]), y: i32s(2), sized: u8s(5) });
    }),

    testIf([hardwareSpeed, arrayBytes(2 ** 26)], "more items than 65,535 teams of 256", async ({ device }) => {
      const x = i32s(16_776_961);
      await device.run(add, x.length, { amount: 1, x });
      everyElement(x, 1, "x");
    }),

    test("more than 65,535 along an outer dimension", async (t) => {
      const sum = kernel({}, (_, { i, j, k }) => i + 3 * j + 5 * k + 1, { reduce: "+" });
      const long = t.size(70_001, 66_001);
      await t.agrees(
        kernel({}, (_, { i, j }) => i + 3 * j + 1, { reduce: "+" }),
        [long, 1],
        {},
      );
      for (const range of [
        [long, 1, 1],
        [1, long, 1],
      ] as const)
        await t.agrees(sum, range, {});
    }),

    testIf([hardwareSpeed], "an index past 2^31", async ({ device }) => {
      const late = kernel({ y: "u32[]" }, ({ y }, { i }) => {
        if (i >= 2147483646) y[i - 2147483646] = i;
      });
      const y = new Uint32Array(5);
      await device.run(late, 2 ** 31 + 3, { y });
      same(
        y,
        [-2, -1, 0, 1, 2].map((offset) => 2 ** 31 + offset),
      );
    }),

    testIf([hardwareSpeed], "the last element of 2^25 + 1 is reached, or the limit is named", async ({ device }) => {
      const y = f32s(2 ** 25 + 1);
      const last = kernel({ y: "f32[]" }, ({ y }) => void (y[y.length - 1] = 7));
      const limit = device.manifest.limits.arrayBytes;
      if (y.byteLength > limit) {
        await refuses(
          () => device.alloc("f32", y.length),
          ["UNSUPPORTED", "OUT_OF_MEMORY"],
          `${y.byteLength}`,
          `${limit}`,
        );
        return;
      }
      await device.run(last, 1, { y });
      same(y.subarray(-2), [0, 7]);
    }),

    testIf([hardwareSpeed, arrayBytes(PAST_2_GIB)], "an array over 2 GiB", async ({ device }) => {
      const mark = kernel({ bytes: "u8[]", at: "u32[]" }, ({ bytes, at }, { i }) => {
        bytes[at[i]] += i + 1;
        bytes[bytes.length - 1 - i] = 9;
      });
      const bytes = device.alloc("u8", PAST_2_GIB);
      const [start, end] = [u8s(2), u8s(66)];
      try {
        device.run(mark, 3, { bytes, at: Uint32Array.of(1, 2 ** 31 - 1, 2 ** 31) });
        device.copy(start, bytes.subarray(0, 2));
        await device.copy(end, bytes.subarray(2 ** 31 - 2));
      } finally {
        bytes.free();
      }
      same([...start, ...end.subarray(0, 4), ...end.subarray(-4)], [0, 1, 0, 2, 3, 0, 0, 9, 9, 9]);
    }),

    test("a range that is malformed or past the limit is refused before the launch", async ({ device }) => {
      const x = i32s(4);
      const malformed = [-1, 1.5, NaN, Infinity, "4", undefined, [], [1, 1, 1, 1], [2, -1], { teams: [1] }];
      for (const range of malformed) await refuses(() => untypedRun(device, add, range, { amount: 1, x }), "ARGUMENT");
      for (const range of [MAX_EXTENT + 1, [2 ** 31, 2 ** 31, 2 ** 31]]) {
        await refuses(() => untypedRun(device, add, range, { amount: 1, x }), ["ARGUMENT", "UNSUPPORTED"]);
      }
      const inTeams = kernel({ x: "i32[]" }, ({ x }) => void (x[0] = 1), { threads: [1] });
      await refuses(() => untypedRun(device, inTeams, 4, { x }), "ARGUMENT", "teams");
      everyElement(x, 0, "x");
    }),
  ],
);
