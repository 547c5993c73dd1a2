/** The kernel that finishes a reduction on a device must give the host's bits for any number of partial results. */

import { interpret, verify } from "@offload-ts/compiler/ir";
import { arrayOfValues, programFrom } from "@offload-ts/core/internal";
import { expect, test } from "vitest";
import { finisherFor, finishingLaunch } from "../../backend-kit/src/builtins/index.ts";

const CLASSES = { f32: Float32Array, f64: Float64Array, i32: Int32Array, i64: BigInt64Array };
const SHAPES = [
  { threads: 1, unrolls: false },
  { threads: 8, unrolls: true, shuffleWidth: 4 },
];

async function bothWays(op, type, values, stored, shape) {
  const list = CLASSES[type].from(values, type === "i64" ? BigInt : Number);
  const host = programFrom("k", { sites: [], outputs: [{ op, type }] }, {}).finish([list]);
  const result = arrayOfValues(stored, [1]);
  const total = { op, reduction: 0, type: stored, to: { memory: result, offset: 0, bytes: result.byteLength } };
  const finisher = finisherFor(total, { types: [type], count: list.length }, shape);
  const partials = { memory: list, offset: 0, bytes: list.byteLength };
  const { range, args } = finishingLaunch(finisher, total, partials, 0, list.length);
  const ir = await finisher.ir();
  verify(ir);
  interpret(ir, { range, args: args.map((arg) => arg.span?.memory ?? arg), report: {} });
  return [result[0], arrayOfValues(stored, [host])[0]];
}

test.each(SHAPES)("with %o, sums round in the host's order", async (shape) => {
  for (const length of [...Array(72).keys(), 127, 128, 129, 135, 1000, 4099].filter(Boolean)) {
    const values = Array.from({ length }, (_, at) => Math.sin(at + length) * 2 ** ((7 * at) % 40));
    const [device, host] = await bothWays("add", "f64", values, "f64", shape);
    expect(device, `${length} partial results`).toBe(host);
  }
});

test.each([
  ["min", "f32", [0, -0, 3], "f32"],
  ["max", "f64", [1, Number.NaN], "f64"],
  ["max", "i64", [-(2 ** 62), -(2 ** 62)], "f32"],
  ["min", "i64", [2 ** 62, 2 ** 53 - 1], "f64"],
  ["add", "i64", [2 ** 40, -5], "u32"],
  ["mul", "f32", [1e30, 1e30, 1e-30], "f32"],
  ["and", "i32", [-2, -5], "i8"],
  ["add", "f64", [Number.POSITIVE_INFINITY], "i32"],
  ["add", "f64", [1e20, 65536], "i32"],
  ["add", "f64", [Number.NaN], "u8c"],
  ["add", "f64", [2, 0.5], "u8c"],
  ["add", "f64", [2049, 2 ** -20], "f16"],
  ["add", "f64", [257, 2 ** -30], "bf16"],
])("%s of %s %j is stored in %s as on the host", async (op, type, values, stored) => {
  const [device, host] = await bothWays(op, type, values, stored, SHAPES[1]);
  expect(device).toBe(host);
});
