import { test, testIf, topic } from "../../harness/case.ts";
import { f32s, f64s, I32_EDGES, i32s, scattered } from "../../harness/data.ts";
import { compiler, f64 } from "../../harness/needs.ts";

export const bitCasts = topic(
  "bit casts",
  [compiler],
  [
    test("two typed arrays share the bits of one buffer", (t) =>
      t.evaluates({ a: f32s(35, (i) => (i - 9) * 1.37), b: i32s(35, scattered(0, 7)), out: "i32" }, (put, a, b) => {
        const real = new Float32Array(2);
        const [words, bytes] = [new Int32Array(real.buffer), new Int8Array(real.buffer)];
        real[b & 1] = a;
        put(words[0]);
        put(bytes[b]);
        bytes[b] ^= 5;
        put(words[1] + new Uint16Array(real.buffer, 2, 2)[b & 1]);

        const buffer = new ArrayBuffer(4);
        const [float, bits] = [new Float32Array(buffer), new Uint32Array(buffer)];
        float[0] = Math.abs(a) + 1;
        bits[0] = 0x5f3759df - (bits[0] >> 1);
        put(float[0] * 2 ** 28);
      })),

    test("a DataView has both byte orders, at any offset", (t) =>
      t.evaluates({ a: i32s(I32_EDGES), b: i32s(I32_EDGES.length, (i) => i % 7), out: "i32" }, (put, a, b) => {
        const view = new DataView(new ArrayBuffer(12));
        view.setInt32(0, a);
        view.setFloat32(4, a, true);
        put(view.getUint32(0, true));
        put(view.getInt32(4));
        put(view.getInt16(b, a > 0));
        view.setUint16(b + 1, a);
        put(view.getInt32(b));
        put(view.getFloat32(8) + view.getInt8(b + 2));
      })),

    test("an f32 kernel can take a double apart", (t) =>
      t.evaluates({ a: i32s(I32_EDGES), out: "i32" }, (put, a) => {
        const view = new DataView(new ArrayBuffer(8));
        view.setFloat64(0, a / 3);
        put(view.getInt32(0));
        put(view.getInt32(4));
        view.setInt32(4, 0x400000);
        put(view.getFloat64(0) * 3);
      })),

    testIf([f64], "an f64 is two words", (t) =>
      t.evaluates({ a: f64s([0, -0, 0.1, -1e300, 5e-324, Infinity]), out: "f64" }, (put, a) => {
        const real = Float64Array.of(a);
        const words = new Uint32Array(real.buffer);
        put(words[0]);
        put(words[1]);
        words[1] ^= 1 << 31;
        put(real[0]);
      }),
    ),
  ],
);
