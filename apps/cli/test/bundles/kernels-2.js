// The source of the stored bundle of version 2, with what that version added to each calling convention.
import { kernel } from "offload-ts";

export * from "./kernels.js";

export const ramp = kernel(
  { step: "i32", scale: "f64", y: "f32[]" },
  ({ step, scale, y }, { i }) => {
    y[i] = (i * step * 0.5 + 1 - i * step * 0.5) * scale;
    return i === 0 ? Infinity : (i * step) / 2;
  },
  { name: "ramp", real: "f32", reduce: "min" },
);

export const collatz = kernel(
  { x: "u32[]" },
  ({ x }, { i }) => {
    let steps = 0;
    for (let n = x[i]; n !== 1; n = n & 1 ? (3 * n + 1) >>> 0 : n >>> 1) steps = (steps + 1) | 0;
    x[i] = steps;
  },
  { name: "collatz" },
);
