// What a bundle of kernels.js must do on any device, whichever release wrote it.
import assert from "node:assert/strict";
import { struct } from "offload-ts";

const counting = (Type, length) => Type.from({ length }, (_, i) => i % 1000);

async function logOf(work, level = "log") {
  const [lines, original] = [[], console[level]];
  console[level] = (line) => lines.push(line);
  await work().finally(() => Object.assign(console, { [level]: original }));
  return lines;
}

export const CHECKS = {
  async "a graph, with a stored total and a check"(device, { shift, cubes }) {
    const [x, y] = [device.from(Int32Array.of(1, 2, 3, 4)), device.alloc("f32", 2)];
    const [calls, total] = [device.alloc("u32", 1), device.alloc("f32", 1)];
    const stepBy = (by) =>
      device.graph((queue) => {
        queue.run(cubes, { teams: [2] }, { x, calls }, { into: total });
        queue.run(shift, 1, { a: 2, by, x: total, y });
      });
    await stepBy(0).run({ times: 3 });
    await assert.rejects(stepBy(1).run({ times: 3 }), { code: "BOUNDS" });
    assert.deepEqual([...(await y.read()), ...(await calls.read())], [600, 0, 16]);
  },

  async "small and large launches"(device, { shift }) {
    for (const n of [5, 70_001]) {
      const [x, y] = [counting(Float32Array, n + 1), new Float32Array(n).fill(1)];
      await device.run(shift, n, { a: 0.5, by: 1, x, y });
      assert.deepEqual(
        y,
        x.subarray(1).map((value) => 1 + value / 2),
      );
    }
  },

  async "arrays that are the same, or are not aligned"(device, { shift }) {
    const all = counting(Float32Array, 12);
    await device.run(shift, 12, { a: 1, by: 0, x: all, y: all });
    await device.run(shift, 3, { a: 1, by: 0, x: all.subarray(1, 4), y: all.subarray(7, 10) });
    assert.deepEqual([...all], [0, 2, 4, 6, 8, 10, 12, 16, 20, 24, 20, 22]);
  },

  async "more dimensions than the body reads"(device, { shift }) {
    const y = new Float32Array(3);
    await device.run(shift, [3, 1, 1], { a: 2, by: 0, x: counting(Float32Array, 3), y });
    assert.deepEqual([...y], [0, 2, 4]);
  },

  async "BOUNDS names the array, the index and the place, and stops the work behind it"(device, { shift }) {
    const [x, y, later] = [new Float32Array(4).fill(1), new Float32Array(4), new Float32Array(4)];
    device.run(shift, 4, { a: 1, by: -1, x, y });
    await assert.rejects(device.run(shift, 4, { a: 1, by: 0, x, y: later }), {
      code: "BOUNDS",
      message: /"shift": index -1 is outside `x`, whose length is 4.*y\[i\] \+= a \* x\[i \+ by\]/s,
    });
    assert.deepEqual([...later], [0, 0, 0, 0]);
  },

  async "reductions over wide, narrow and deep ranges, with a table"(device, { survey }) {
    const cells = Uint8Array.from({ length: 6000 }, (_, at) => at % 100);
    const run = (range) => device.run(survey, range, { width: range[1], loud: false, cells });
    assert.deepEqual(await run([20, 300]), { sum: 297_000, most: 198 });
    assert.deepEqual(await run([3000, 2]), { sum: 297_000, most: 198 });
    assert.deepEqual(await run([60, 100, 3]), { sum: 891_000, most: 198 });
    assert.deepEqual(await run([0, 1]), { sum: 0, most: -Infinity });
  },

  async "console.log and throw"(device, { survey }) {
    const run = (...cells) => device.run(survey, [2, 2], { width: 2, loud: true, cells: Uint8Array.from(cells) });
    assert.deepEqual(await logOf(() => run(0, 0, 7, 0)), ["seven at 1 0"]);
    await assert.rejects(run(0, 255, 0, 0), { code: "THROWN", message: /a full cell/ });
  },

  async "teams, with a barrier and narrow elements"(device, { reverse }) {
    const x = counting(Int16Array, 17);
    await device.run(reverse, { teams: [2] }, { x: x.subarray(1) });
    assert.deepEqual([...x], [0, 8, 7, 6, 5, 4, 3, 2, 1, 16, 15, 14, 13, 12, 11, 10, 9]);
  },

  async "a team reduction is exact or OVERFLOW, and atomics count"(device, { cubes }) {
    const calls = new Uint32Array(1);
    const run = (...x) => device.run(cubes, { teams: [x.length / 2] }, { x: Int32Array.from(x), calls });
    assert.equal(await run(200_001, -3, 1, 2), 200_001 ** 3 - 18);
    assert.equal(calls[0], 4);
    await assert.rejects(run(2 ** 18, 0), { code: "OVERFLOW", message: /value \* value \* value/ });
    await assert.rejects(run(200_001, 200_001), { code: "OVERFLOW", message: /reduction/ });
  },

  async "arrays that stay on the device"(device, { shift }) {
    const [x, y] = [counting(Float32Array, 4), new Float32Array(4)];
    await device.data({ to: [x], tofrom: [y] }, async () => {
      for (let step = 0; step < 3; step++) device.run(shift, 4, { a: 1, by: 0, x, y });
      await device.finish();
    });
    assert.deepEqual([...y], [0, 3, 6, 9]);
  },

  async f64(device, { nudge }) {
    const x = Float64Array.of(1, 2);
    await device.run(nudge, 2, { by: 2 ** -40, x });
    assert.deepEqual([...x], [1 + 2 ** -40, 2 + 2 ** -40]);
  },
};

/** The same for what kernels-2.js adds. */
export const CHECKS_2 = {
  async "a range with fewer axes than the body reads is refused"(device, { survey }) {
    const launch = device.run(survey, 2, { width: 1, loud: false, cells: new Uint8Array(2) });
    await assert.rejects(launch, { code: "ARGUMENT", message: /reads `j`/ });
  },

  async "whole numbers are exact under small and large scalars"(device, { ramp }) {
    for (const step of [3, 2 ** 30 + 1]) {
      const y = new Float32Array(4);
      assert.equal(await device.run(ramp, 4, { step, scale: 2.5, y }), step / 2);
      assert.deepEqual([...y], [2.5, 2.5, 2.5, 2.5]);
    }
  },

  async "a loop of unknown length"(device, { collatz }) {
    const x = Uint32Array.of(1, 6, 27);
    await device.run(collatz, 3, { x });
    assert.deepEqual([...x], [0, 8, 111]);
  },
};

/** The same for what kernels-3.js adds. */
export const CHECKS_3 = {
  async "shaped halves, structs and a warning"(device, { rowSums }) {
    const pixels = struct({ level: "u8", weight: "f32" }).alloc(2);
    // The bits of 1, 2, 3 and 4.
    const data = Uint16Array.of(0x3c00, 0x4000, 0x4200, 0x4400);
    const weightsOf = async (a) => {
      await device.run(rowSums, 2, { a, pixels });
      return [0, 1].map((at) => pixels.get(at).weight);
    };
    assert.deepEqual(await weightsOf({ data, shape: [2, 2] }), [3, 7]);
    pixels.set(1, { level: 9, weight: 0 });
    const lines = await logOf(() => weightsOf({ data, shape: [2, 2], stride: [1, 2] }), "warn");
    assert.deepEqual([pixels.get(0).weight, pixels.get(1).weight, lines.at(-1)], [4, 6, "level 9"]);
    await assert.rejects(device.run(rowSums, 2, { a: { data, shape: [1, 2] }, pixels }), { code: "BOUNDS" });
  },

  async "64-bit integers"(device, { mix }) {
    const [key, x] = [2n ** 63n + 5n, BigUint64Array.of(0n, 2n ** 64n - 1n)];
    const expected = x.map((value) => (value ^ key) * 0x9e3779b97f4a7c15n);
    const y = new BigUint64Array(2);
    await device.run(mix, 2, { key, x, y });
    assert.deepEqual(y, expected);
  },

  async "seeded numbers, and a reduction in two passes"(device, { draw }) {
    const [y, again] = [new Float32Array(3000), new Float32Array(3000)];
    const result = await device.run(draw, y.length, { y }, { seed: 7 });
    const value = Math.max(...y);
    assert.deepEqual(result, { best: { value, index: y.indexOf(value) }, all: true });
    await device.run(draw, y.length, { y: again }, { seed: 7 });
    assert.deepEqual(again, y);
    assert.ok(new Set(y).size > 2900);
  },
};
