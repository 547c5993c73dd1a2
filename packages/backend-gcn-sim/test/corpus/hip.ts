/** Each runs one kernel of kernels.hip, and compares its results with plain JavaScript's. */
import { expect } from "vitest";
import { sum, tabulate, wholes } from "../support/data.ts";
import { line } from "../support/gpu.ts";

const atomicsOf = (Type) => (run) => {
  const big = Type.name.startsWith("Big");
  const number = big ? BigInt : Number;
  const input = wholes(Type, 96, -1000, 1000).map((value) => (big ? value * 0x10000001n : value));
  const cells = tabulate(Type, 40, (at) => number(at % 10 === 4 ? -1 : 5));
  const rules = [
    (a, b) => a + b,
    (a, b) => a - b,
    (a, b) => Type.of(a, b).sort()[0],
    (a, b) => Type.of(a, b).sort()[1],
  ];
  if (!Type.name.startsWith("Float")) {
    rules.push(
      (a, b) => a & (b | number(~6)),
      (a, b) => a | (b & number(0x50)),
      (a, b) => a ^ b,
    );
    rules.push(
      (a, b) => a + b,
      (a) => a,
      (a) => a + number(3),
    );
  }
  const expected = cells.slice();
  for (let set = 0; set < 4; set++) {
    for (const value of input.filter((_, thread) => thread % 2 === set % 2)) {
      for (const [cell, rule] of rules.entries()) expected[10 * set + cell] = rule(expected[10 * set + cell], value);
    }
  }
  run(line(96, 96), input, cells);
  // Which thread exchanges last is not fixed, but no value is lost.
  const merged = (array) =>
    array.map((value, at) => (at % 10 === 7 ? value + array[at + 1] : at % 10 === 8 ? number(0) : value));
  expect(merged(cells)).toEqual(merged(expected));
};

export const HIP_CASES = {
  atomics_i32: atomicsOf(Int32Array),
  atomics_u32: atomicsOf(Uint32Array),
  atomics_i64: atomicsOf(BigInt64Array),
  atomics_u64: atomicsOf(BigUint64Array),
  atomics_f32: atomicsOf(Float32Array),
  atomics_f64: atomicsOf(Float64Array),

  butterfly_sum(run) {
    const values = wholes(Float64Array, 192, -1e9, 1e9).map((value) => value / 1024);
    const expected = values.map((_, i) => sum(32, (k) => values[(i & ~31) + k]));
    run(line(192, 192), values);
    expect(values).toEqual(expected);
  },

  compact(run) {
    const [input, out, count] = [wholes(Int32Array, 384, -500, 500), new Int32Array(384), new Uint32Array(1)];
    run(line(384, 128), input, out, count);
    expect(out.slice(0, count[0]).sort()).toEqual(input.filter((value) => value % 3 === 0).sort());
  },

  row_scan(run) {
    const [values, mirrored] = [wholes(Int32Array, 128, -99, 99), new Float32Array(128)];
    const expected = values.map((_, i) => sum((i % 16) + 1, (back) => values[i - back]));
    run(line(128), values, mirrored);
    expect(values).toEqual(expected);
    expect(mirrored).toEqual(mirrored.map((_, i) => expected[i] - expected[i ^ 15]));
  },

  lane_moves(run, { width }) {
    const [input, out] = [wholes(Int32Array, 128, 0, 1e6), new Int32Array(128 * 5)];
    run(line(128), input, out, 21);
    const from = (i) => [i ^ 3, i ^ 5, i - (i % width) + 21, (i & ~31) | ((i - 3) & 31), (i & ~15) | ((i - 3) & 15)];
    expect(out).toEqual(out.map((_, at) => input[from(Math.floor(at / 5))[at % 5]]));
  },

  combined_atomics(run) {
    const [input, totals, tickets] = [wholes(Uint32Array, 200, 0, 1000), new Uint32Array(3), new Uint32Array(200)];
    run(line(200, 100), input, totals, tickets);
    const takers = [...input.keys()].filter((i) => input[i] % 5 !== 0).sort((a, b) => tickets[a] - tickets[b]);
    const values = takers.map((i) => input[i]);
    expect(takers.map((i) => tickets[i])).toEqual(values.map((_, place) => sum(place, (k) => values[k])));
    expect([...totals]).toEqual([values.reduce((a, b) => a + b), Math.max(...values), values.reduce((a, b) => a ^ b)]);
  },

  recursion(run) {
    const ways = new Int32Array(40);
    run(line(40, 40), ways);
    expect(ways).toEqual(ways.map((_, i) => [1, 1, 2, 3, 5, 7, 11, 15, 22][i % 9]));
  },

  virtual_calls(run) {
    const sizes = wholes(Float32Array, 128, 1, 99);
    const expected = sizes.map((size, i) => (i % 3 ? size * size : size * 1.5));
    run(line(128), sizes);
    expect(sizes).toEqual(expected);
  },

  function_table(run, { gpu }) {
    const values = wholes(Int32Array, 128, -999, 999);
    const expected = values.map((value, i) => [2 * value + 100, -value - 200, value * value + 300][i % 3]);
    run(line(128), values);
    expect(values).toEqual(expected);
    expect(gpu.copy(gpu.symbol("calls"), new Int32Array(1), false)[0]).toBe(7 + 128);
  },

  generic_pointers(run) {
    const pairs = new Int16Array(512).fill(3);
    run(line(256, 128), pairs);
    const seconds = (i) => [1, 2, 3].map((start, space) => (space === i % 3 ? (start + i) * 2 : start));
    expect(pairs).toEqual(
      pairs.map((_, at) => (at & 1 ? seconds(at >> 1)[2] : seconds(at >> 1).reduce((a, b) => a + b))),
    );
  },

  horner(run) {
    const polynomial = Float64Array.of(0, 3, -1, 0.5, 2, -4, 99);
    new Int16Array(polynomial.buffer).set([4, -7]);
    const values = wholes(Float64Array, 64, -20, 20);
    const expected = values.map((x) => sum(5, (power) => polynomial[power + 1] * (x - 7) ** power));
    run(line(64), { bytes: polynomial }, values);
    expect(values).toEqual(expected);
  },

  spills(run) {
    const data = wholes(Uint32Array, 70 * 140, 0, 2 ** 32);
    const expected = data.map((_, at) => data[at - 2 * (at % 140) + 139] + (at % 140));
    run(line(70, 70), data, 2);
    expect(data).toEqual(expected);
  },

  bytecode(run) {
    const [program, values] = [wholes(Uint8Array, 30, 0, 256), wholes(Int32Array, 128, -9999, 9999)];
    const expected = values.map((start, i) => {
      let value = start;
      for (let at = 0; at < program.length; at++) {
        const code = (program[at] + i) % 7;
        if (code === 5) at += value & 1;
        if (code === 6 && value % 11 === 0) break;
        value = (([value + at, value << 3, value / 7, ~(value ^ 0x5555), ~value][code] ?? value) << 16) >> 16;
      }
      return value;
    });
    run(line(128), program, program.length, values);
    expect(values).toEqual(expected);
  },

  last_team_sums(run) {
    const [input, finished, total] = [wholes(Int32Array, 5 * 128, -999, 999), new Uint32Array(1), new Int32Array(1)];
    run(line(input.length, 128), input, new Int32Array(5), finished, total, 5);
    expect([total[0], finished[0]]).toEqual([sum(input.length, (i) => input[i]), 0]);
  },

  relay(run) {
    const order = new Uint32Array(5);
    run(line(5 * 64), new Uint32Array(1), order, 5);
    expect([...order]).toEqual([1, 5, 12, 25, 50]);
  },

  modular_power(run) {
    const modulus = 2n ** 61n - 1n;
    const values = wholes(BigUint64Array, 64, 1, 2 ** 32).map((value) => value * value);
    const expected = values.map((value) => value ** 11n % modulus);
    run(line(64), values, 11, modulus);
    expect(values).toEqual(expected);
  },

  byte_copies(run) {
    const [input, out] = [wholes(Uint8Array, 200, 0, 256), new Uint8Array(128 * 41)];
    run(line(128, 128, 128 * 40), input, out);
    const byteOf = (i, at) => (at === 40 ? 0 : at >= 3 && at < 3 + (i % 37) ? input[i + at - 3] : i);
    expect(out).toEqual(out.map((_, at) => byteOf(Math.floor(at / 41) ^ 65, at % 41)));
  },
};
