// The source of the stored bundle of version 3, with what that version added to each calling convention.
import { kernel, struct } from "offload-ts";

export * from "./kernels-2.js";

const Pixel = struct({ level: "u8", weight: "f32" });

export const rowSums = kernel(
  { a: "f16[][]", pixels: Pixel.array },
  ({ a, pixels }, { i }) => {
    pixels[i].weight = a[i].reduce((sum, value) => sum + value, 0);
    if (pixels[i].level > 0) console.warn("level", pixels[i].level);
  },
  { name: "rowSums" },
);

export const mix = kernel(
  { key: "u64", x: "u64[]", y: "u64[]" },
  ({ key, x, y }, { i }) => {
    y[i] = (x[i] ^ key) * 0x9e3779b97f4a7c15n;
  },
  { name: "mix" },
);

export const draw = kernel(
  { y: "f32[]" },
  ({ y }, { i }) => {
    const drawn = Math.random();
    y[i] = drawn;
    return { best: drawn, all: drawn < 1 };
  },
  { name: "draw", reduce: { best: "argmax", all: "&&" } },
);
