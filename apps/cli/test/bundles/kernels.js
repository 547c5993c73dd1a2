// The source of the stored bundles. Between them these use every part of each target's calling convention.
import { kernel } from "offload-ts";

const WEIGHTS = new Float32Array([1, 2, 4]);

export const shift = kernel(
  { a: "f32", by: "i32", x: "f32[]", y: "f32[]" },
  ({ a, by, x, y }, { i }) => {
    y[i] += a * x[i + by];
  },
  { name: "shift" },
);

export const survey = kernel(
  { width: "u32", loud: "bool", cells: "u8[]" },
  ({ width, loud, cells }, { i, j }) => {
    const cell = cells[i * width + j];
    if (loud && cell === 7) console.log("seven at", i, j);
    if (cell === 255) throw new Error("a full cell");
    return { sum: cell, most: cell * WEIGHTS[cell & 1] };
  },
  { name: "survey", uses: () => [WEIGHTS], reduce: { sum: "+", most: "max" } },
);

export const reverse = kernel(
  { x: "i16[]" },
  ({ x }, { team, thread, shared, barrier }) => {
    const tile = shared("i32", 8);
    tile[thread.x] = x[team.x * 8 + thread.x];
    barrier();
    x[team.x * 8 + thread.x] = tile[7 - thread.x];
  },
  { name: "reverse", threads: [8] },
);

export const cubes = kernel(
  { x: "i32[]", calls: "u32[]" },
  ({ x, calls }, { team, thread, atomicAdd }) => {
    const value = x[team.x * 2 + thread.x];
    atomicAdd(calls, 0, 1);
    return value * value * value;
  },
  { name: "cubes", threads: [2], reduce: "+" },
);

export const nudge = kernel(
  { by: "f64", x: "f64[]" },
  ({ by, x }, { i }) => {
    x[i] += by;
  },
  { name: "nudge" },
);
