/**
 * Products of halves on the simulator's matrix units. Those add 16 products at once and truncate, and plain code rounds, so a
 * result's bits also tell which way it was made.
 */

import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";
import { fromHalfBits, toHalfBits } from "@offload-ts/core/internal";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { fusedDot } from "../../backend-nvptx-sim/src/runtime/tensor-core.ts";
import { GPU } from "../../compiler/src/costs.ts";

const machine = { version: 1, devices: [{ architecture: "sm_90" }, { architecture: "sm_75" }] };
const runtime = await createRuntime({ plugins: [createSimulator({ check: "all", machine })], policy: "mandatory" });
const [hopper, turing] = [runtime.device("nvptx-sim:0"), runtime.device("nvptx-sim:1")];
afterAll(() => runtime.close());

/** Changes the cost model for one test, so that small launches take the ways of large ones. */
function assume(costs, changes) {
  const before = { ...costs };
  Object.assign(costs, changes);
  onTestFinished(() => void Object.assign(costs, before));
}

function halves(type, length) {
  let state = length;
  return Uint16Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return toHalfBits(type, state / 2 ** 31 - 1);
  });
}

/** `factors` gives those of a trip. The sum is set aside after each `block` of trips. */
function sumOnUnits(type, trips, factors, block = Infinity) {
  let [total, sum] = [0, 0];
  for (let first = 0; first < trips; first += 16) {
    const pairs = Array.from({ length: Math.min(16, trips - first) }, (_, at) => factors(first + at));
    const [a, b] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    sum = fusedDot(a, b, sum, { factors: type, addend: "f32", result: "f32" });
    if ((first + 16) % block === 0) [total, sum] = [Math.fround(total + sum), 0];
  }
  return Math.fround(total + sum);
}

function sumInOrder(_, trips, factors) {
  return Array.from({ length: trips }, (_, k) => factors(k)).reduce((sum, [a, b]) => Math.fround(sum + a * b), 0);
}

const matrixOf = (rows, columns, element) =>
  Float32Array.from({ length: rows * columns }, (_, at) => element(Math.floor(at / columns), at % columns));

const flatProduct = (type, options) =>
  kernel(
    { c: "f32[]", a: `${type}[]`, b: `${type}[]`, n: "i32", depth: "i32" },
    ({ c, a, b, n, depth }, { i, j }) => {
      let sum = 0;
      for (let k = 0; k < depth; k++) sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    },
    options,
  );

async function checkFlat(device, product, type, [m, n, depth], sumOf = sumOnUnits, block = Infinity) {
  const [a, b, c] = [halves(type, m * depth), halves(type, depth * n), new Float32Array(m * n)];
  await device.run(product, [m, n], { c, a, b, n, depth });
  const factors = (i, j) => (k) => [fromHalfBits(type, a[i * depth + k]), fromHalfBits(type, b[k * n + j])];
  expect(c).toEqual(matrixOf(m, n, (i, j) => sumOf(type, depth, factors(i, j), block)));
}

describe("a plain product of halves", () => {
  it("runs on matrix units from its first launch", () => checkFlat(hopper, flatProduct("f16"), "f16", [128, 136, 40]));

  it.each([
    ["f16", [1, 1], [40, 24, 200]],
    ["bf16", [0, 1], [24, 72, 40]],
    ["f16", [1, 0], [72, 16, 32]],
    ["bf16", [0, 0], [17, 67, 35]],
    ["f16", [1, 1], [24, 19, 65]],
  ])("of %s, with the transposes %j and the sizes %j", async (type, [turnsA, turnsB], [m, n, depth]) => {
    assume(GPU.blocks, { minItems: 1 });
    const product = kernel({ c: "f32[][]", a: `${type}[][]`, b: `${type}[][]` }, ({ c, a, b }, { i, j }) => {
      c[i][j] = a[i].reduce((sum, value, k) => b[k][j] * value + sum, 0);
    });
    const a = { data: halves(type, m * depth), shape: [m, depth], stride: turnsA ? [1, m] : [depth, 1] };
    const b = { data: halves(type, depth * n), shape: [depth, n], stride: turnsB ? [1, depth] : [n, 1] };
    const c = new Float32Array(m * n);
    await hopper.run(product, [m, n], { c: { data: c, shape: [m, n] }, a, b });
    const at = ({ data, stride }, row, column) => fromHalfBits(type, data[row * stride[0] + column * stride[1]]);
    expect(c).toEqual(matrixOf(m, n, (i, j) => sumOnUnits(type, depth, (k) => [at(a, i, k), at(b, k, j)])));
  });

  it("has the same bits in a wide, deep tile", async () => {
    assume(GPU.blocks, { minItems: 1 });
    assume(GPU.fragments, { shapes: [{ subgroups: [4, 1], items: [64, 16], depth: 64, stages: 3, slowness: 1 }] });
    await checkFlat(hopper, flatProduct("f16"), "f16", [16, 136, 200]);
  });

  it("has the same bits in a general program, which keeps its checks", async () => {
    assume(GPU.blocks, { minItems: 1 });
    const product = flatProduct("f16");
    for (let size = 1; size <= 34; size++) {
      const [c, a, b] = [
        new Float32Array(size * 4 * size),
        halves("f16", 4 * size * size),
        halves("f16", 16 * size * size),
      ];
      await hopper.prepare(product, [size, 4 * size], { c, a, b, n: 4 * size, depth: 4 * size });
    }
    await checkFlat(hopper, product, "f16", [24, 16, 72]);
    const args = {
      c: new Float32Array(24 * 16),
      a: halves("f16", 24 * 72),
      b: halves("f16", 72 * 16 - 1),
      n: 16,
      depth: 72,
    };
    await expect(hopper.run(product, [24, 16], args)).rejects.toMatchObject({
      code: "BOUNDS",
      message: expect.stringContaining("1151"),
    });
  });

  it("has the same bits where its indices have 64 bits", async () => {
    assume(GPU.blocks, { minItems: 1 });
    const params = { c: "f32[]", a: "f16[]", b: "f16[]", n: "i32", depth: "i32" };
    const far = kernel(params, ({ c, a, b, n, depth }, { i, j }) => {
      const start = depth * 2 ** 33;
      let sum = 0;
      for (let k = start; k < start + depth; k++) sum += a[i * depth + k - start] * b[k * n + j - start * n];
      c[i * n + j] = sum;
    });
    await checkFlat(hopper, far, "f16", [24, 16, 40]);
  });

  it("adds a long sum in blocks", async () => {
    assume(GPU.blocks, { minItems: 1 });
    assume(GPU.fragments, { block: 64 });
    await checkFlat(hopper, flatProduct("bf16"), "bf16", [16, 16, 200], sumOnUnits, 64);
  });

  it("keeps its start, its epilogue and its reduction, in a batch", async () => {
    assume(GPU.blocks, { minItems: 1 });
    const [count, m, n, depth] = [2, 17, 24, 40];
    const layer = kernel(
      { y: "f32[][][]", x: "f16[][][]", weights: "f16[][]", bias: "f32[]" },
      ({ y, x, weights, bias }, { i, j, k }) => {
        const [input, row] = [x[i][j], weights[k]];
        let sum = bias[k];
        for (let at = 1; at < row.length; at++) sum += input[at] * row[at];
        y[i][j][k] = Math.max(sum, 0);
        return sum;
      },
      { reduce: "min" },
    );
    const [x, weights, y] = [
      halves("f16", count * m * depth),
      halves("f16", n * depth),
      new Float32Array(count * m * n),
    ];
    const bias = Float32Array.from({ length: n }, (_, at) => at / 7 - 1);
    const least = await hopper.run(layer, [count, m, n], {
      y: { data: y, shape: [count, m, n] },
      x: { data: x, shape: [count, m, depth] },
      weights: { data: weights, shape: [n, depth] },
      bias,
    });
    const at = (array, row, k) => fromHalfBits("f16", array[row * depth + k + 1]);
    const sums = matrixOf(
      count * m,
      n,
      (i, j) => bias[j] + sumOnUnits("f16", depth - 1, (k) => [at(x, i, k), at(weights, j, k)]),
    );
    expect(y).toEqual(sums.map((sum) => Math.max(sum, 0)));
    expect(least).toBe(Math.min(...sums));
  });

  it("keeps its order where that is strict, or the GPU has no such units", async () => {
    assume(GPU.blocks, { minItems: 1 });
    await checkFlat(hopper, flatProduct("f16", { arithmetic: "strict" }), "f16", [16, 24, 40], sumInOrder);
    await checkFlat(turing, flatProduct("f16"), "f16", [16, 24, 40], sumInOrder);
  });
});
