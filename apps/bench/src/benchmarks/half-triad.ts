import { randomFillSync } from "node:crypto";
import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { a: "f16[]", b: "f16[]", c: "f16[]", s: "f32" } as const;

/** The bits of halves from 1/8 up to 2. The twins convert only numbers that are normal and positive. */
function randomHalves(length: number): Uint16Array {
  return randomFillSync(new Uint16Array(length)).map((bits) => 0x3000 + (bits & 0xfff));
}

const real = new Float32Array(1);
const bitsOfReal = new Uint32Array(real.buffer);
const REBIAS = (127 - 15) << 23;

function widen(half: number): number {
  bitsOfReal[0] = (half << 13) + REBIAS;
  return real[0]!;
}

function narrow(value: number): number {
  real[0] = value;
  const bits = bitsOfReal[0]! - REBIAS;
  return (bits + 0xfff + ((bits >> 13) & 1)) >> 13;
}

/** STREAM's triad on f16: half the bytes for each element, and a conversion at each access. */
export const halfTriad: Benchmark<{ a: Uint16Array; b: Uint16Array; c: Uint16Array; s: number }> = {
  name: "half-triad",
  params,
  kernel: kernel(params, ({ a, b, c, s }, { i }) => {
    a[i] = b[i]! + s * c[i]!;
  }),
  outputs: ["a"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 5003, cpu: 2 ** 27, gpu: 2 ** 27 });
    const args = { a: new Uint16Array(n), b: randomHalves(n), c: randomHalves(n), s: Math.fround(1 + Math.random()) };
    return { range: n, args, bytes: 6 * n, flops: 2 * n };
  },
  javascript({ a, b, c, s }) {
    for (let i = 0; i < a.length; i++) a[i] = narrow(widen(b[i]!) + s * widen(c[i]!));
    return undefined;
  },
  // A product that is rounded before its sum may move the last bit.
  checker: (args) => likeJavaScript(halfTriad, args, { tolerance: 1 }),
};
