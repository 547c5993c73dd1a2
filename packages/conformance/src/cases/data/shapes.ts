import type { Shaped, TypedArray } from "@offload-ts/core";
import { test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { arrayOf, f32s, i32s, scattered, u8s } from "../../harness/data.ts";
import { compiler, team } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

function dense<Data extends TypedArray>(data: Data, ...shape: number[]): Shaped<Data> {
  return { data, shape };
}

function transposed<Data extends TypedArray>(data: Data, rows: number, columns: number): Shaped<Data> {
  return { data, shape: [rows, columns], stride: [1, rows] };
}

const small = (length: number): Float32Array => f32s(length, scattered(1, 9));

function dot(left: ArrayLike<number>, right: ArrayLike<number>): number {
  let sum = 0;
  for (let k = 0; k < left.length; k++) sum += left[k] * right[k];
  return sum;
}

export const shapes = topic(
  "shaped arrays",
  [compiler],
  [
    test("one kernel takes rows, columns, windows, and negative and zero strides", async (t) => {
      const mix = kernel({ a: "i32[][]", out: "i32[][]" }, ({ a, out }, { i, j }) => {
        out[i][j] = a[i][j] + 100 * a[a.length - 1 - i][a[0].length - 1] + 10000 * out.length;
      });
      const data = i32s(400, scattered(-49, 49));
      const window = { data: i32s(400).fill(-1), shape: [7, 9], stride: [20, 2], offset: 23 };
      await t.agrees(mix, [7, 9], { a: dense(data, 7, 9), out: dense(i32s(63), 7, 9) });
      await t.agrees(mix, [7, 9], { a: transposed(data, 7, 9), out: window });
      const flipped = { data: i32s(70), shape: [7, 9], stride: [-10, -1], offset: 69 };
      await t.agrees(mix, [7, 9], { a: { data, shape: [7, 9], stride: [0, -7], offset: 60 }, out: flipped });
    }),

    test("a product of matrices, one of them transposed", async (t) => {
      const product = kernel({ a: "f32[][]", b: "f32[][]", c: "f32[][]" }, ({ a, b, c }, { i, j }) => {
        let sum = 0;
        for (let k = 0; k < a[i].length; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      });
      const [m, n, k] = [t.size(128, 9), t.size(132, 12), 5];
      const [a, c] = [dense(small(m * k), m, k), dense(f32s(m * n), m, n)];
      await t.agrees(product, [m, n], { a, b: transposed(small(k * n), k, n), c });
    }),

    test("rows are values: helpers take them, and branches and loops choose them", (t) =>
      t.agrees(
        kernel(
          { cube: "u8[][][]", weights: "f32[][]", out: "f32[][]" },
          ({ cube, weights, out }, { i }) => {
            const plane = cube[i];
            let best = plane[0];
            for (const row of plane) if (row[1] > best[1]) best = row;
            const [red, green] = best;
            const mine = out[i];
            mine[0] = dot(best, weights[i & 1]);
            mine[1] = dot(i % 3 ? plane[2] : weights[1], weights[0]);
            mine[2] = red - green + plane.reduce((sum, row) => sum + row.indexOf(row[1]), plane.length);
            for (let k = 0; k < plane[1][0] % 4; k++) mine[3] += plane[k].subarray(1)[1];
          },
          { uses: () => [dot] },
        ),
        37,
        {
          cube: dense(u8s(37 * 15, scattered(0, 255)), 37, 5, 3),
          weights: transposed(small(6), 2, 3),
          out: dense(f32s(37 * 4), 37, 4),
        },
      )),

    test("each axis is checked by itself", async ({ device }) => {
      const pick = kernel({ a: "f32[][]", at: "i32[]", out: "f32[]" }, ({ a, at, out }) => {
        out[0] = a[at[0]][at[1]];
      });
      const run = (a: Shaped<Float32Array>, ...at: number[]) => device.run(pick, 1, { a, at: i32s(at), out: f32s(1) });
      const a = dense(small(6), 2, 3);
      await run(a, 1, 2);
      await rejects(run(a, 0, 3), "BOUNDS", "index 3", "length is 3");
      await rejects(run(a, 1, -1), "BOUNDS", "index -1");
      await rejects(run(a, 2, 0), "BOUNDS", "index 2", "length is 2");
      await rejects(run(dense(f32s(0), 2, 0), 0, 0), "BOUNDS", "length is 0");
    }),

    test("items that share an element through a stride lose no update, and cannot overwrite it", async (t) => {
      const add = kernel({ a: "i32[][]", sums: "i32[][]" }, ({ a, sums }, { i, j }) => {
        sums[i][j] += a[i][j];
      });
      const a = dense(i32s(50 * 21, scattered(-9, 9)), 50, 21);
      await t.agrees(add, [50, 21], { a, sums: { data: i32s(21), shape: [50, 21], stride: [0, 1] } });
      await t.agrees(add, [50, 21], { a, sums: { data: i32s(500), shape: [50, 21], stride: [7, 6] } });
      const mark = kernel({ out: "i32[][]" }, ({ out }, { i, j }) => {
        out[i][j] = i;
      });
      const out = { data: i32s(21), shape: [50, 21], stride: [0, 1] };
      await rejects(t.device.run(mark, [50, 21], { out }), "RACE", /`out\[\d+\]\[\d+\]`/);
      same(out.data, i32s(21));
    }),

    test("a transposition in place is a race, and two windows of one array are not", async (t) => {
      const move = kernel({ from: "f32[][]", to: "f32[][]" }, ({ from, to }, { i, j }) => {
        to[i][j] = from[i][j];
      });
      const data = small(144);
      const inPlace = { from: transposed(data, 12, 12), to: dense(data, 12, 12) };
      await rejects(t.device.run(move, [12, 12], inPlace), "RACE", "same memory");
      const half = { data, shape: [12, 6], stride: [12, 1] };
      await t.agrees(move, [12, 6], { from: half, to: { ...half, offset: 6 } });
    }),

    test("what lies between the rows is the program's, even while a launch runs", async ({ device }) => {
      const negate = kernel({ a: "i16[][]" }, ({ a }, { i, j }) => {
        a[i][j] = -a[i][j];
      });
      const data = arrayOf("i16")(40).fill(1);
      const args = { a: { data, shape: [4, 6], stride: [10, 1] } };
      await device.prepare(negate, [4, 6], args);
      let isOver = false;
      const launch = device.run(negate, [4, 6], args).then(() => (isOver = true));
      let turns = 0;
      for (; !isOver; turns++) {
        data[17] = (data[17] + 1) % 1000;
        await (turns < 50 ? undefined : new Promise((resume) => setTimeout(resume)));
      }
      await launch;
      const expected = (at: number): number => (at === 17 ? (1 + turns) % 1000 : at % 10 < 6 ? -1 : 1);
      same(data, arrayOf("i16")(40, expected));
    }),

    test("halves and BigInts have shapes too", (t) =>
      t.agrees(
        kernel({ halves: "f16[][]", longs: "i64[][]" }, ({ halves, longs }, { i, j }) => {
          halves[i][j] = 2047 + i + j;
          longs[j][i] += BigInt(i - j) << 40n;
        }),
        [5, 7],
        { halves: transposed(new Uint16Array(35), 5, 7), longs: dense(new BigInt64Array(35).fill(3n), 7, 5) },
      )),

    testIf([team(8)], "a team kernel reads a DeviceArray's rows, and has atomics on them", async ({ device }) => {
      const count = kernel(
        { keys: "u8[][]", counts: "u32[][]" },
        ({ keys, counts }, { team, thread, atomicAdd }) => {
          atomicAdd(counts[team.x], keys[team.x][thread.x] & 1, 1);
        },
        { threads: [8] },
      );
      const keys = device.from(u8s(30, (at) => (at % 10 <= at / 10 ? 1 : 0)));
      const counts = device.alloc("u32", 6);
      const args = { keys: { data: keys, shape: [3, 8], stride: [10, 1] }, counts: { data: counts, shape: [3, 2] } };
      await device.run(count, { teams: [3] }, args);
      same(await counts.read(), [7, 1, 6, 2, 5, 3]);
      for (const array of [keys, counts]) array.free();
    }),
  ],
);
