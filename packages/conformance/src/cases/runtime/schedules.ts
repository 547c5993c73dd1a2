import { test, topic } from "../../harness/case.ts";
import { everyElement, rejects, same, word } from "../../harness/check.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const PARAMS = { m: "i32", n: "i32", a: "f32[]", b: "f32[]", c: "f32[]" } as const;

const product = kernel(PARAMS, ({ m, n, a, b, c }, { i, j }) => {
  let sum = 0;
  for (let r = 0; r < n; r++) sum += a[i * n + r] * b[r * m + j];
  c[i * m + j] = sum;
});

/** Rows, columns and trips. There are items enough for a GPU to work in tiles, after `prepare` or a first launch. */
const TILED = [130, 127, 5] as const;

/** Small whole numbers at an odd offset, with NaN on both sides. */
function amidNaN(length: number): Float32Array {
  const view = f32s(length + 8)
    .fill(Number.NaN)
    .subarray(3, 3 + length);
  view.set(f32s(length, scattered(1, 7)));
  return view;
}

function operands(rows: number, m: number, n: number) {
  return { m, n, a: amidNaN(rows * n), b: amidNaN(n * m), c: amidNaN(rows * m) };
}

/** A device may tile a nest of loops, or share one item's loops among threads. None of that may show. */
export const schedules = topic(
  "loop nests",
  [compiler],
  [
    test("products of ragged sizes take nothing from around their arrays", async (t) => {
      for (const [rows, m, n] of [[1, 1, 4097], [33, 65, 127], [0, 5, 5], TILED]) {
        await t.device.prepare(product, [rows, m], operands(rows, m, n));
        await t.agrees(product, [rows, m], operands(rows, m, n));
      }
    }),

    test("a product whose last row of B is missing names the array and an index in that row", async ({ device }) => {
      for (const [rows, m, n] of [[3, 2, 500], TILED]) {
        const { b, ...rest } = operands(rows, m, n);
        const lastRow = Array.from({ length: m }, (_, j) => (n - 1) * m + j);
        const args = { ...rest, b: b.subarray(0, (n - 1) * m) };
        await device.prepare(product, [rows, m], args);
        const launch = device.run(product, [rows, m], args);
        await rejects(launch, "BOUNDS", "`b`", new RegExp(`index (${lastRow.join("|")}) `));
      }
    }),

    test("a product that a first launch adds to its output is added once", async (t) => {
      const adding = kernel(PARAMS, ({ m, n, a, b, c }, { i, j }) => {
        for (let r = 0; r < n; r++) c[i * m + j] += a[i * n + r] * b[r * m + j];
      });
      for (let launch = 0; launch < 2; launch++) await t.agrees(adding, [TILED[0], TILED[1]], operands(...TILED));
    }),

    test("a product keeps all 24 bits of its operands", async (t) => {
      for (const size of [32, t.size(256, 32)]) {
        const [a, b, c] = [f32s(size * 32).fill(4097), f32s(32 * size).fill(1), f32s(size * size)];
        for (let launch = 0; launch < 2; launch++) {
          await t.device.run(product, [size, size], { m: size, n: 32, a, b, c: c.fill(0) });
          everyElement(c, 131104, "c");
        }
      }
    }),

    test("a product of the lower triangle leaves the rest alone", async (t) => {
      const triangle = kernel(PARAMS, ({ m, n, a, b, c }, { i, j }) => {
        if (j > i || i >= m) return;
        let sum = 0;
        for (let r = 0; r < n; r++) sum += a[i * n + r] * b[j * n + r];
        c[i * m + j] = sum;
      });
      await t.device.prepare(triangle, [130, 130], operands(100, 100, 5));
      await t.agrees(triangle, [130, 130], operands(100, 100, 5));
    }),

    test("rows are rescaled in place", (t) => {
      const rescale = kernel({ n: "i32", x: "f32[]", y: "f32[]" }, ({ n, x, y }, { i }) => {
        let most = 0;
        for (let r = 0; r < n; r++) most = Math.max(most, x[i * (n + 1) + r]);
        for (let r = 0; r < n; r++) y[i * (n + 1) + r] = most - x[i * (n + 1) + r];
      });
      const inPlace = (shift: number): Promise<void> => {
        const x = f32s(3 * 301, scattered(1, 999));
        return t.agrees(rescale, 3, { n: 300, x, y: x.subarray(shift) });
      };
      return inPlace(0).then(() => inPlace(1));
    }),

    test("a loop stops at its first throw, before any later trip fails a check", async ({ device }) => {
      const checking = kernel({ n: "i32", x: "i32[]", y: "i32[]" }, ({ n, x, y }) => {
        let most = 0;
        for (let r = 0; r < n; r++) {
          if (x[r] < 0) throw new Error(`negative at ${r}`);
          most = Math.max(most, x[r]);
        }
        y[0] = most;
      });
      const x = i32s(700, (at) => 300 - at);
      await rejects(device.run(checking, 1, { n: 4000, x, y: i32s(1) }), "THROWN", word(301));
    }),

    test("a long count that passes 2^53 is an OVERFLOW, though no part of it does", async ({ device }) => {
      const count = kernel({ n: "i32", x: "i32[]" }, ({ n, x }) => {
        let total = 0;
        for (let r = 0; r < n; r++) if (x[r] === 0) total += 2 ** 42;
        x[0] = total % 7;
      });
      const x = i32s(4096);
      await device.run(count, 1, { n: 2047, x });
      same(x[0], (2047 * 2 ** 42) % 7);
      await rejects(device.run(count, 1, { n: 4096, x }), "OVERFLOW");
    }),
  ],
);
