import ndarray from "ndarray";
import { afterAll, describe, expect, test } from "vitest";
import { createRuntime, kernel, kernelFromImages, struct } from "../src/index.ts";

const runtime = await createRuntime({ plugins: ["cpu"] });
const device = runtime.device("cpu:wasm");
afterAll(() => runtime.close());

const Point = struct({ x: "f32", y: "f32" });
const Body = struct({ id: "u8", at: Point });
const counting = (length: number) => Float32Array.from({ length }, (_, at) => at);
const refusal = (message: RegExp) =>
  expect.objectContaining({ code: "ARGUMENT", message: expect.stringMatching(message) });

const add = kernel(
  { from: "f32[][]", to: "f32[][]" },
  ({ from, to }, { i, j }) => {
    to[i][j] += from[i][j];
  },
  { name: "add" },
);
const move = kernel(
  { bodies: Body.array, by: Body },
  ({ bodies, by }, { i }) => {
    bodies[i].at.x += by.at.x + by.id;
  },
  { name: "move" },
);

describe("shaped arrays", () => {
  test("the views of the ndarray package are taken as they are", async () => {
    const from = ndarray(counting(60), [3, 4, 5]).pick(1, null, null).transpose(1, 0).step(-2, 1);
    const whole = ndarray(new Float32Array(30), [5, 6]);
    const to = whole.lo(1, 2).hi(3, 4);
    await device.run(add, [3, 4], { from, to });
    await device.copy(whole.pick(0, null).hi(3), from.pick(null, 0));
    const expected = (i: number, j: number) =>
      i === 0 && j < 3 ? from.get(j, 0) : i >= 1 && i < 4 && j >= 2 ? from.get(i - 1, j - 2) : 0;
    expect([...whole.data]).toEqual(Array.from({ length: 30 }, (_, at) => expected(Math.floor(at / 6), at % 6)));
  });

  test("a shape is read at each call, and a graph keeps the one that it recorded", async () => {
    const [from, to] = [device.from(counting(6)), device.alloc("f32", 6)];
    const args = { from: ndarray(counting(6), [2, 3]), to: { data: to, shape: [2, 3] } };
    args.from.data = from;
    const graph = device.graph((queue) => void queue.run(add, [2, 3], args));
    device.run(add, [2, 3], args);
    args.from.stride[0] = 0;
    device.run(add, [2, 3], args);
    await graph.run();
    expect([...(await to.read())]).toEqual([0, 3, 6, 6, 9, 12]);
  });

  test.each([
    [
      counting(6),
      /from of add must be a shaped array, like \{ data, shape: \[rows, columns\] \}, but is a Float32Array/,
    ],
    [{ data: [1, 2], shape: [1, 2] }, /The data of the argument from of add must be a typed array/],
    [{ data: new Int32Array(6), shape: [2, 3] }, /a Float32Array or a DeviceArray of f32, but its elements are i32/],
    [{ data: counting(6), shape: [6] }, /shape of the argument from of add must be a list of 2 whole numbers/],
    [{ data: counting(6), shape: [2, -3] }, /each 0 or more, but is \[2, -3\]/],
    [{ data: counting(6), shape: [2, 3], stride: [1.5, 1] }, /stride of the argument/],
    [{ data: counting(6), shape: [2, 3], offset: Number.NaN }, /offset of the argument/],
    [{ data: counting(6), shape: [2, 4] }, /reach element 7 of its data, but that has 6 elements/],
    [{ data: counting(6), shape: [2, 3], stride: [-3, 1] }, /reach element -3/],
    [{ data: counting(6), shape: [2 ** 32, 3], stride: [0, 1] }, /lengths below 2\^32/],
    [undefined, /from of add is missing/],
  ])("a launch refuses argument %#", async (from, message) => {
    const to = { data: counting(6), shape: [2, 3] };
    await expect(device.run(add, [2, 3], { from, to })).rejects.toEqual(refusal(message));
  });

  test("a range that passes a row is BOUNDS and no RACE, though items would meet in the next row", async () => {
    const number = kernel({ a: "f64[][]" }, ({ a }, { i, j }) => {
      a[i][j] = (i + 1) / (j + 3);
    });
    const a = { data: new Float64Array(20), shape: [4, 5] };
    await expect(device.run(number, [2, 6], { a })).rejects.toMatchObject({ code: "BOUNDS" });
    await device.run(number, [4, 5], { a });
    expect(a.data[0]).toBe(1 / 3);
  });

  test("a refused launch stops the work on another queue that reads its results", async () => {
    const to = { data: device.alloc("f32", 6), shape: [2, 3] };
    const refused = device.run(add, [2, 3], { from: { data: counting(5), shape: [2, 3] }, to });
    const later = device.queue().copy(counting(6), to.data);
    const outcomes = await Promise.allSettled([refused, later]);
    expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  });

  test("only update takes a shape, and a kernel from elsewhere takes none", async () => {
    await expect(device.enter({ to: [{ data: counting(6), shape: [6] }] })).rejects.toEqual(refusal(/Map its data/));
    const declare = () => kernelFromImages({ entry: "k", params: { a: "f32[][]" }, images: [] });
    expect(declare).toThrow(refusal(/C has no type/));
  });
});

describe("structs", () => {
  test("set converts as a typed array does, and changes nothing if a field is bad", () => {
    const bodies = Body.view(new SharedArrayBuffer(24));
    bodies.set(1, { id: 257, at: { x: 0.1, y: 2 } });
    expect(() => bodies.set(1, { id: 9, at: { x: 9 } })).toThrow(refusal(/field at\.y .* must be a number/));
    expect([bodies.length, bodies.get(1)]).toEqual([2, { id: 1, at: { x: Math.fround(0.1), y: 2 } }]);
  });

  test.each([
    [() => struct({}), /one or more fields/],
    [() => struct({ on: "bool" }), /another struct, or one of f32/],
    [() => struct({ all: Point.array }), /another struct/],
    [() => struct({ 1: "f32" }), /cannot be named "1"/],
    [() => [1, 2, 3, 4, 5, 6, 7, 8].reduce((half) => struct({ a: half, b: half }), Point), /256 numbers/],
    [() => Body.alloc(-1), /0 or more/],
    [() => Body.alloc(2).get(2), /below the length, 2/],
    [() => Body.view(new ArrayBuffer(13)), /13 bytes.* has 12/],
    [() => Body.view(new Uint8Array(12)), /an ArrayBuffer/],
    [() => Body.view(new ArrayBuffer(24), 12), /no offset/],
    [() => kernel({ p: Point, "p.x": "f32" }, () => {}), /go by the name p\.x/],
  ])("mistake %# is refused", (attempt, message) => {
    expect(attempt).toThrow(refusal(message));
  });

  test.each([
    [{ bodies: counting(3) }, /bodies of move must be an array of struct \{ id: u8, at: \{ x: f32, y: f32 \} \}/],
    [{ bodies: Point.alloc(1) }, /but is one of struct \{ x: f32, y: f32 \}/],
    [{ by: 3 }, /by of move must be an object with the field id, but is 3/],
    [{ by: { id: 300, at: { x: 0, y: 0 } } }, /field id of the argument by of move .* range of u8/],
  ])("a launch refuses argument %#", async (change, message) => {
    const args = { bodies: Body.alloc(1), by: { id: 1, at: { x: 0, y: 0 } }, ...change };
    await expect(device.run(move, 1, args)).rejects.toEqual(refusal(message));
  });

  test("a copy needs one struct on both sides, and a freed array is refused", async () => {
    await expect(device.copy(Body.alloc(2), Point.alloc(3))).rejects.toEqual(
      refusal(/source is \{ x: f32, y: f32 \}\[3\]/),
    );
    const bodies = device.alloc(Body, 2);
    bodies.subarray(1).free();
    await expect(device.run(move, 1, { bodies, by: Body.alloc(1).get(0) })).rejects.toEqual(refusal(/freed/));
  });
});
