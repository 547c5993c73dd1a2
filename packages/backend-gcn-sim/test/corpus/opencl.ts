/** Each runs one kernel of kernels.cl, and compares its results with plain JavaScript's. */
import { crc32 } from "node:zlib";
import { expect } from "vitest";
import { sum, tabulate, wholes } from "../support/data.ts";
import { f32, line } from "../support/gpu.ts";

export const OPENCL_CASES = {
  saxpy(run) {
    const [x, y] = [wholes(Float32Array, 300, -99, 99), wholes(Float32Array, 300, -9, 9)];
    const expected = y.map((value, i) => value + 1.5 * x[i]);
    run(line(320), f32(1.5), x, y, 300);
    expect(y).toEqual(expected);
  },

  tiled_product(run) {
    const n = 32;
    const [a, b, c] = [
      wholes(Float32Array, n * n, -9, 9),
      wholes(Float32Array, n * n, -9, 10),
      new Float32Array(n * n),
    ];
    run({ size: [n, n], threads: [16, 16] }, a, b, c, n);
    expect(c).toEqual(c.map((_, at) => sum(n, (k) => a[at - (at % n) + k] * b[k * n + (at % n)])));
  },

  transpose(run) {
    const [rows, columns] = [24, 32];
    const [input, out] = [tabulate(Float64Array, rows * columns, Math.sqrt), new Float64Array(rows * columns)];
    run({ size: [columns, rows], threads: [16, 8] }, input, out, rows, columns);
    expect(out).toEqual(out.map((_, at) => input[(at % rows) * columns + Math.floor(at / rows)]));
  },

  tree_sum(run) {
    const [input, total] = [wholes(Int32Array, 768, -(2 ** 31), 2 ** 30), new BigInt64Array(1)];
    run(line(768, 256, 256 * 8), input, total);
    expect(Number(total[0])).toBe(sum(768, (i) => input[i]));
  },

  prefix_sum(run) {
    const data = wholes(Uint16Array, 512, 0, 1000);
    const expected = data.map((_, i) => sum((i % 256) + 1, (back) => data[i - back]));
    run(line(512, 256), data);
    expect(data).toEqual(expected);
  },

  bitonic_sort(run) {
    const data = tabulate(Float32Array, 256, (i) => Math.tan(i + 1));
    const expected = data.toSorted();
    run(line(256, 256), data);
    expect(data).toEqual(expected);
  },

  histogram(run) {
    const [bytes, counts] = [wholes(Uint8Array, 1999, 0, 256), new Uint32Array(256)];
    run(line(288, 96), bytes, counts, bytes.length);
    expect(counts).toEqual(counts.map((_, bin) => bytes.filter((byte) => byte === bin).length));
  },

  stencil(run) {
    const n = 8;
    const [input, out] = [wholes(Float64Array, n ** 3, 1, 1000), new Float64Array(n ** 3)];
    run({ size: [n, n, n], threads: [4, 2, 4] }, input, out, n);
    const steps = [1, n, n * n];
    const onEdge = (at) => steps.some((step) => (Math.floor(at / step) % n) % (n - 1) === 0);
    const around = (at) => sum(3, (axis) => input[at - steps[axis]] + input[at + steps[axis]]);
    expect(out).toEqual(input.map((value, at) => (onEdge(at) ? -value : around(at) / 6)));
  },

  mandelbrot(run) {
    const width = 24;
    const steps = new Int16Array(width * width);
    run(line(steps.length), steps, width, 40);
    const escapeTime = (_, i) => {
      const [re, im] = [((i % width) * 2.5) / width - 2, (Math.floor(i / width) * 2.5) / width - 1.25];
      let [x, y, step] = [0, 0, 0];
      for (; step < 40 && x * x + y * y <= 4; step++) [x, y] = [x * x - y * y + re, 2 * x * y + im];
      return step;
    };
    expect(steps).toEqual(steps.map(escapeTime));
  },

  gravity(run) {
    const n = 64;
    const [bodies, pull] = [wholes(Float32Array, 4 * n, 1, 9), new Float32Array(4 * n)];
    run(line(n), bodies, pull, n);
    const errors = pull.map((value, at) => {
      const [own, axis] = [at & ~3, at & 3];
      const apart = (other, along) => bodies[4 * other + along] - bodies[own + along];
      const term = (other) =>
        (apart(other, axis) * bodies[4 * other + 3]) / (sum(3, (k) => apart(other, k) ** 2) + 1) ** 1.5;
      return Math.abs(value - (axis === 3 ? 0 : sum(n, term)));
    });
    expect(Math.max(...errors)).toBeLessThan(1e-5);
  },

  crc32(run) {
    const [text, sums] = [wholes(Uint8Array, 127, 0, 256), new Uint32Array(128)];
    run(line(128), text, sums);
    expect(sums).toEqual(sums.map((_, length) => crc32(text.subarray(0, length))));
  },

  collatz(run) {
    const first = 2n ** 33n - 30n;
    const peaks = new BigUint64Array(64);
    run(line(64), peaks, first);
    const path = (n) => (n === 1n ? [n] : [n, ...path(n % 2n ? 3n * n + 1n : n / 2n)]);
    expect(peaks).toEqual(
      peaks.map((_, i) =>
        BigUint64Array.from(path(first + BigInt(i)))
          .sort()
          .at(-1),
      ),
    );
  },

  half_pairs(run) {
    const [input, out] = [wholes(Int16Array, 256, -30, 30), new Float32Array(256)];
    run(line(128), input, out);
    const value = (at) => input[at] / 4;
    const expected = out.map((_, at) => Math.max(value(at) * value(at ^ 1) - 1, -value(at)) * 2 + value(at | 1));
    expect(out).toEqual(expected);
  },

  blend(run) {
    const [over, under] = [wholes(Uint8Array, 512, 0, 256), wholes(Uint8Array, 512, 0, 255)];
    const expected = under.map((bottom, at) => (over[at] * over[at | 3] + bottom * (255 - over[at | 3])) / 255);
    run(line(128), over, under);
    expect(under).toEqual(expected);
  },

  sparse_product(run) {
    const lengths = wholes(Int32Array, 100, 0, 9);
    const starts = tabulate(Int32Array, 101, (row) => sum(row, (before) => lengths[before]));
    const [columns, values] = [wholes(Int16Array, starts[100], 0, 50), wholes(Int8Array, starts[100], -128, 128)];
    const [x, y] = [wholes(Float32Array, 50, -99, 99), new Float32Array(100)];
    run(line(100, 50), starts, columns, values, x, y);
    expect(y).toEqual(
      y.map((_, row) => sum(lengths[row], (k) => values[starts[row] + k] * x[columns[starts[row] + k]])),
    );
  },

  private_sort(run) {
    const length = 23;
    const rows = wholes(Int32Array, 70 * length, -1000, 1000);
    const expected = rows.slice();
    for (let start = 0; start < rows.length; start += length) expected.subarray(start, start + length).sort();
    run(line(70, 70), rows, length);
    expect(rows).toEqual(expected);
  },

  indexed_registers(run) {
    const [rows, picks] = [wholes(Int32Array, 64 * 32, -1000, 1000), wholes(Int32Array, 64, 0, 32)];
    const expected = rows.slice();
    picks.forEach((pick, i) => {
      expected[32 * i + 13] += expected[32 * i + pick];
      expected[32 * i + (pick ^ 1)] = expected[32 * i + 14] * 3;
    });
    run(line(64), rows, picks, 13);
    expect(rows).toEqual(expected);
  },

  lower_bound(run) {
    const spread = (length) => wholes(BigInt64Array, length, -5000, 5000).map((value) => value * 0x1234567n);
    const [sorted, wanted, found] = [spread(500).sort(), spread(128), new Int32Array(128)];
    run(line(128), sorted, sorted.length, wanted, found);
    expect(found).toEqual(found.map((_, i) => sorted.filter((value) => value < wanted[i]).length));
  },

  packed_records(run) {
    const records = wholes(Uint8Array, 64 * 15, 0, 256);
    for (let at = 0; at < records.length; at += 15) new DataView(records.buffer).setFloat64(at + 7, at / 7, true);
    const expected = new DataView(records.buffer.slice());
    for (let at = 0; at < records.length; at += 15) {
      const count = expected.getInt32(at + 1, true) + expected.getInt8(at) * expected.getInt16(at + 5, true);
      expected.setInt32(at + 1, count, true);
      expected.setFloat64(at + 7, (at / 7) * -0.5, true);
    }
    run(line(64), records);
    expect(records).toEqual(new Uint8Array(expected.buffer));
  },

  mix_audio(run) {
    const [a, b] = [wholes(Int16Array, 512, -32768, 32768), wholes(Int16Array, 512, -32768, 32767)];
    const expected = a.map((value, at) => Math.min(Math.max(value + b[at ^ 3], -32768), 32767) >> (at & 3));
    run(line(128), a, b);
    expect(b).toEqual(expected);
  },

  walsh(run) {
    const data = wholes(Float32Array, 256, 1, 1000);
    const sign = (bits) => (bits === 0 ? 1 : -sign(bits & (bits - 1)));
    const expected = data.map((_, at) => sum(128, (k) => sign(k & (at >> 1)) * data[2 * k + (at & 1)]));
    run(line(128, 128), data);
    expect(data).toEqual(expected);
  },
};
