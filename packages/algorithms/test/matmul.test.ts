/** matmul against plain JavaScript. The elements are small whole numbers, so every order of summation is exact. */
import type { Device, DeviceArray, ElementType, Shaped } from "@offload-ts/core";
import { arrayOfValues } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { matmul } from "../src/index.ts";
import { open, SELECTORS } from "./devices.ts";
import { upload, valuesOf, wordsFrom } from "./oracles.ts";

type Layout = "rows" | "columns" | "padded" | "backwards";
type Types = readonly [c: ElementType, a: ElementType, b: ElementType];
type Matrices = Shaped<DeviceArray> & { readonly stride: number[]; readonly offset: number };

function place([count, rows, columns]: number[], layout: Layout): { stride: number[]; offset: number; length: number } {
  const size = rows! * (layout === "padded" ? columns! + 3 : columns!);
  const length = count! * size + 2;
  if (layout === "backwards") return { stride: [-size, -columns!, -1], offset: length - 1, length };
  if (layout === "padded") return { stride: [size, columns! + 3, 1], offset: 1, length };
  return { stride: layout === "rows" ? [size, columns!, 1] : [size, 1, rows!], offset: 0, length };
}

/** With `broadcasts`, b is one matrix with two axes. */
async function checkProduct(
  device: Device,
  types: Types,
  [count, m, n, depth]: readonly [number, number, number, number],
  layouts: readonly [Layout, Layout, Layout] = ["rows", "rows", "rows"],
  broadcasts = false,
): Promise<void> {
  const next = wordsFrom(count + m * n + depth);
  const shapes = [
    [count, m, n],
    [count, m, depth],
    [broadcasts ? 1 : count, depth, n],
  ];
  const made = shapes.map((shape, at) => {
    const { length, ...dope } = place(shape, layouts[at]!);
    const array = arrayOfValues(
      types[at]!,
      Array.from({ length }, () => ((next() >>> 8) % 9) - 4),
    );
    const matrices: Matrices = { data: upload(device, types[at]!, array), shape, ...dope };
    return { matrices, values: valuesOf(types[at]!, array) as number[] };
  });
  const [c, a, b] = made as [(typeof made)[0], (typeof made)[0], (typeof made)[0]];
  const single = { ...b.matrices, shape: [depth, n], stride: b.matrices.stride.slice(1) };
  await matmul(device, c.matrices, a.matrices, broadcasts ? single : b.matrices);

  const indexOf = ({ matrices: { stride, offset } }: typeof c, ...subscripts: number[]): number =>
    subscripts.reduce((index, subscript, axis) => index + subscript * stride[axis]!, offset);
  for (let item = 0; item < count * m * n; item++) {
    const [batch, i, j] = [Math.floor(item / (m * n)), Math.floor(item / n) % m, item % n];
    let sum = 0;
    for (let k = 0; k < depth; k++)
      sum += a.values[indexOf(a, batch, i, k)]! * b.values[indexOf(b, broadcasts ? 0 : batch, k, j)]!;
    c.values[indexOf(c, batch, i, j)] = sum;
  }
  const found = valuesOf(types[0], await c.matrices.data.read());
  expect(found, `${types} of ${[count, m, n, depth]}, by ${layouts}`).toEqual(
    valuesOf(types[0], arrayOfValues(types[0], c.values)),
  );
  for (const { matrices } of made) matrices.data.free();
}

const F32: Types = ["f32", "f32", "f32"];
const cpu = await open("cpu:wasm");

test.each(SELECTORS)("a batch on %s", async (selector) => {
  const device = await open(selector);
  await checkProduct(device, F32, [2, 19, 21, 7], ["padded", "rows", "columns"]);
  await checkProduct(device, ["f16", "f16", "bf16"], [3, 5, 2, 9], ["rows", "columns", "rows"], true);
});

test("tiles, and matrix units", async () => {
  const device = await open("nvptx-sim");
  await checkProduct(device, F32, [1, 129, 131, 5]);
  await checkProduct(device, ["f16", "f16", "f16"], [2, 64, 136, 32], ["columns", "rows", "columns"], true);
});

test("every length from 0, and every layout", async () => {
  for (const sizes of [
    [0, 2, 2, 2],
    [1, 0, 3, 2],
    [1, 3, 0, 2],
    [2, 3, 2, 0],
    [1, 1, 1, 1],
    [1, 40, 1, 70],
  ] as const)
    await checkProduct(cpu, F32, sizes);
  await checkProduct(cpu, ["f64", "f64", "f32"], [2, 9, 10, 11], ["columns", "backwards", "padded"]);
  await checkProduct(cpu, F32, [2, 9, 10, 11], ["backwards", "padded", "backwards"]);
});

test("integers wrap as a store does", async () => {
  await checkProduct(cpu, ["i32", "i8", "u8"], [1, 9, 10, 11]);
  const square = { data: Uint32Array.of(2 ** 32 - 1, 2 ** 31, 3, 5), shape: [2, 2] };
  const c = new Uint32Array(4);
  await matmul(cpu, { data: c, shape: [2, 2] }, square, square);
  expect([...c]).toEqual([2 ** 31 + 1, 0, 12, 2 ** 31 + 25]);
});

describe.each(["cpu:wasm", "nvptx-sim"] as const)("as a call on %s", async (selector) => {
  const device = await open(selector);

  test("keeps its place in a queue and in a graph, and takes a signal", async () => {
    using data = device.from(Float32Array.of(1, 1, 0, 1, 0, 0, 0, 0));
    const [x, y] = [0, 4].map((offset) => ({ data, shape: [2, 2], offset })) as [Shaped, Shaped];
    using fourth = device.graph((queue) => {
      matmul(queue, y, x, x);
      return matmul(queue, x, y, y);
    });
    fourth.run({ times: 2 });
    matmul(device, y, x, x);
    expect([...(await data.read())]).toEqual([1, 16, 0, 1, 1, 32, 0, 1]);
    const reason = new Error("enough");
    await expect(matmul(device, x, y, y, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  });
});

test("a wrong argument is refused, with nothing written", async () => {
  const data = new Float32Array(12).fill(9);
  const c = { data, shape: [2, 2] };
  const shaped = (...shape: number[]): Shaped => ({ data: new Float32Array(12), shape });
  const a = shaped(2, 2);
  const refusals: [Parameters<typeof matmul>, RegExp][] = [
    [[cpu, c, data as never, a], /matrix a of matmul must be a shaped array/],
    [[cpu, c, a, shaped(4)], /matrix b of matmul is f32\[4\]/],
    [[cpu, c, a, shaped(4, 4)], /reach element 15/],
    [[cpu, c, a, shaped(3, 2)], /must be \[m\]\[n\], \[m\]\[k\] and \[k\]\[n\]/],
    [[cpu, c, shaped(3, 2, 2), a], /A batch of a or b/],
    [[cpu, c, c, a], /overlaps the matrix a/],
    [[cpu, c, a, { ...c, data: data.subarray(3) }], /overlaps the matrix b/],
    [[cpu, { ...c, stride: [1, 1] }, a, a], /its axes overlap/],
    [[cpu, c, a, { ...a, data: new Int32Array(4) }], /must all hold reals/],
    [[cpu, c, a, { ...a, data: new Uint16Array(4) }], /For halves, pass a DeviceArray/],
    [[cpu, c, a, a, { alpha: 2 } as never], /cannot have "alpha"/],
  ];
  for (const [args, message] of refusals)
    await expect(matmul(...args)).rejects.toMatchObject({ code: "ARGUMENT", message: expect.stringMatching(message) });
  expect(data).toEqual(new Float32Array(12).fill(9));
});
