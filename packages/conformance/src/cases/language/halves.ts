import type { HalfType } from "@offload-ts/core/internal";
import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, scattered, u8s } from "../../harness/data.ts";
import { halfValue, halves, infinityOf, roundedTo, valuesOfHalves } from "../../harness/halves.ts";
import { compiler, f64, hasIeeeReals, type Need, team } from "../../harness/needs.ts";
import { kernel, type Trial } from "../../harness/trial.ts";

const float16Array: Need = () => ("Float16Array" in globalThis ? undefined : "Float16Array");

/** Not every library of types has it. */
interface WithF16round {
  f16round(x: number): number;
}

/** Whether the device's f32 is sure to keep the number. */
function isKept({ device }: Trial, value: number): boolean {
  return hasIeeeReals(device) || value === 0 || (Math.abs(value) >= 2 ** -126 && Math.abs(value) < 2 ** 127);
}

/** All the bit patterns on hardware, and elsewhere those around each change of exponent. */
function patterns(t: Trial, type: HalfType): number[] {
  const all = Array.from({ length: 2 ** 16 }, (_, bits) => bits);
  const some = all.filter((bits) => (bits + 2) % (type === "f16" ? 512 : 128) < 4 || bits % 251 === 0);
  return t.device.manifest.simulated ? some : all;
}

/** Each tie between neighbours, with a number that is `step` of itself to either side. */
function aroundTies(t: Trial, type: HalfType, step: number): number[] {
  const finite = patterns(t, type).filter((bits) => bits % 0x8000 < infinityOf(type));
  const ties = finite.map((bits) => {
    const [value, next] = [halfValue(type, bits), halfValue(type, bits + 1)];
    return value + (Number.isFinite(next) ? next - value : value - halfValue(type, bits - 1)) / 2;
  });
  const extremes = [0, -0, 1e-30, 1e-45, 3e38, -1e300, 1e-300, Infinity, -Infinity, NaN];
  return [...ties.flatMap((tie) => [tie * (1 - step), tie, tie * (1 + step)]), ...extremes];
}

function sameRounded(type: HalfType, stored: Uint16Array, values: ArrayLike<number>, what: string): void {
  const expected = Float64Array.from(values, (value) => roundedTo(type, value));
  same(valuesOfHalves(type, stored), expected, what);
}

function casesOf(type: HalfType): Case[] {
  const half = `${type}[]` as "f16[]";
  return [
    test(`${type} is read exactly, and an f32 is stored to the nearest, ties to even`, async (t) => {
      const convert = kernel({ bits: half, wide: "f32[]", x: "f32[]", y: half }, ({ bits, wide, x, y }, { i }) => {
        if (i < bits.length) wide[i] = bits[i];
        y[i] = x[i];
      });
      const bits = Uint16Array.from(patterns(t, type).filter((each) => isKept(t, halfValue(type, each))));
      const x = f32s(aroundTies(t, type, 2 ** -23)).filter((value) => isKept(t, value));
      const [wide, y] = [f32s(bits.length), new Uint16Array(x.length)];
      await t.device.run(convert, x.length, { bits, wide, x, y });
      same(wide, valuesOfHalves(type, bits), "wide");
      sameRounded(type, y, x, "y");
    }),

    testIf([f64], `an f64 is stored as ${type} with one rounding`, async (t) => {
      const narrow = kernel({ x: "f64[]", y: half }, ({ x, y }, { i }) => {
        y[i] = x[i];
      });
      const x = f64s([65519.9, 65520, 2 ** -25, 2049 + 2 ** -20, ...aroundTies(t, type, 2 ** -40)]);
      const y = new Uint16Array(x.length);
      await t.device.run(narrow, x.length, { x, y });
      sameRounded(type, y, x, "y");
      if (type === "f16") same(valuesOfHalves(type, y.subarray(0, 4)), [65504, Infinity, 0, 2050]);
    }),

    test(`whole numbers, quotients and constants are stored as ${type} with one rounding`, (t) => {
      const narrow = kernel({ x: "i32[]", y: half }, ({ x, y }, { i }) => {
        y[3 * i] = x[i] % 60000;
        y[3 * i + 1] = x[i] / 2 ** 19;
        y[3 * i + 2] = i % 2 ? 2049 + 2 ** -20 : 257 + 2 ** -20;
      });
      const ties = [2049, 2051, 257, 259].flatMap((tie) => [tie, tie * 2 ** 19 - 1, tie * 2 ** 19 + 1]);
      return t.agrees(narrow, ties.length, { x: i32s(ties), y: new Uint16Array(3 * ties.length) });
    }),

    test(`${type} elements are read and written in any pattern`, async (t) => {
      const scramble = kernel({ x: half, y: half, order: "u8[]" }, ({ x, y, order }, { i }) => {
        const n = order.length;
        y[i] = x[i] * 3;
        y[n + order[i]] = x[n - 1 - i];
        if (x[i] > 0 && i % 3 !== 0) y[2 * n + i] += x[order[i]] - x[0];
        y[3 * n + 2 * i] += 0.25;
        y[3 * n + 2 * i + 1] = y[3 * n + 2 * i] - y[i];
      });
      const triad = kernel({ x: half, y: half }, ({ x, y }, { i }) => {
        y[i] = y[i] + 3 * x[i];
      });
      const n = 77;
      const make = (length: number): Uint16Array => halves(type, f32s(length, scattered(-5000, 5000)));
      const [x, y] = [n, 5 * n].map((length) => make(length + 4).subarray(1, length + 1));
      await t.agrees(scramble, n, { x, y, order: u8s(n, (i) => (i * 10) % n) });
      await t.agrees(triad, 4099, { x: make(4099), y: make(4099).reverse() });
    }),

    test(`products of ${type} matrices, and sums of their rows, accumulate in f32`, async (t) => {
      const product = kernel({ n: "i32", a: half, b: half, c: half }, ({ n, a, b, c }, { i, j }) => {
        let sum = 0;
        for (let k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      });
      const rows = kernel({ n: "i32", a: half, sums: "f32[]" }, ({ n, a, sums }, { i }) => {
        let sum = 0;
        for (let k = 0; k < n; k++) sum += a[i * n + k];
        sums[i] = sum;
      });
      const n = t.size(36, 12);
      const a = halves(type, f32s(n * n, scattered(-99, 99)));
      await t.agrees(product, [n, n], { n, a, b: a.slice().reverse(), c: new Uint16Array(n * n) });
      await t.agrees(rows, 4, { n: (n * n) / 4, a, sums: f32s(4) });
    }),

    test(`updates of ${type} that work items share lose nothing, and round one by one`, (t) => {
      const count = kernel({ key: "u8[]", h: half }, ({ key, h }, { i, atomicAdd, atomicMax }) => {
        h[key[i]] += 1;
        h[5] = Math.min(h[5], 0.3 - key[i]);
        if (i === 0) for (let k = 0; k < 40; k++) atomicAdd(h, 6, 1);
        if (i < 200) atomicAdd(h, 7, -1);
        atomicMax(h, 8, key[i] * 100.7);
      });
      const n = t.size(3001, 401);
      const h = halves(type, [9, 0, 0, 0, 2040, 250, 0, type === "f16" ? 2040 : 250, 0, 0, 9]).subarray(1, 10);
      return t.agrees(count, n, { key: u8s(n, scattered(0, 4)), h });
    }),

    testIf([team(32)], `a team shares an array of ${type}`, async ({ device }) => {
      const reverse = kernel(
        { x: "f32[]" },
        ({ x }, { thread, shared, barrier }) => {
          const tile = shared(type, 32);
          tile[thread.x] = x[thread.x];
          barrier();
          x[thread.x] = tile[31 - thread.x];
        },
        { threads: [32], uses: () => [type] },
      );
      const x = f32s(32, (i) => i / 7);
      const expected = x.map((value) => roundedTo(type, value)).reverse();
      await device.run(reverse, { teams: [1] }, { x });
      same(x, expected);
    }),

    test(`a DeviceArray of ${type} is filled with numbers, and copied and read as bits`, async ({ device }) => {
      const double = kernel({ x: half }, ({ x }, { i }) => {
        x[i] *= 2;
      });
      const [own, bits] = [device.alloc(type as "f16", 5), device.from(halves(type, [1, 3]))];
      device.fill(own, 0.1);
      device.run(double, 2, { x: bits });
      device.copy(own.subarray(1, 3), bits);
      device.run(double, 4, { x: own });
      sameRounded(type, await own.read(), [0.2, 4, 12, 0.2, 0.1], "the array");
      await rejects(device.run(double, 1, { x: f32s(1) as never }), "ARGUMENT", "Uint16Array of the bits");
      own.free();
      bits.free();
    }),
  ];
}

export const halfReals = topic(
  "f16 and bf16",
  [compiler],
  [
    ...casesOf("f16"),
    ...casesOf("bf16"),

    test("Math.f16round rounds once, and nothing is fused across it", async ({ device }) => {
      const round = kernel({ x: "f32[]", whole: "i32[]", y: "f32[]" }, ({ x, whole, y }, { i }) => {
        const { f16round } = Math as unknown as WithF16round;
        y[3 * i] = f16round(x[i]) - x[i];
        y[3 * i + 1] = f16round(whole[i] / 2 ** 19);
        y[3 * i + 2] = f16round(0.1) * x[i];
      });
      const [x, whole, y] = [f32s([0.1, 2049, -1e-6]), i32s([2049 * 2 ** 19 + 1, 1, -7]), f32s(9)];
      await device.run(round, 3, { x, whole, y });
      const near = (value: number): number => roundedTo("f16", value);
      same(y, f32s([0, 1, 2].flatMap((i) => [near(x[i]) - x[i], near(whole[i] / 2 ** 19), near(0.1) * x[i]])));
    }),

    testIf([float16Array], "a Float16Array is an argument, a table and a private array", async ({ device }) => {
      // The engine's own class, under a type that every library has.
      const Half: Float32ArrayConstructor = Reflect.get(globalThis, "Float16Array");
      const table = Half.of(0.1, 1000.3, -7);
      const scale = kernel(
        { x: "f16[]" },
        ({ x }, { i }) => {
          const own = new Half(3);
          own[i] = x[i] * table[i];
          x[i] = own[i] * 3;
        },
        { uses: () => [Half, table] },
      );
      const x = Half.of(1.1, 2.2, 3.3);
      for (const first of [0.1, 0.7, 0.9]) {
        table[0] = first;
        const expected = x.map((value, i) => roundedTo("f16", value * table[i]) * 3);
        await device.run(scale, 3, { x: x as never });
        same(x, expected);
      }
      const resident = device.from(x);
      same([resident.type, await resident.read()], ["f16", new Uint16Array(x.buffer)]);
      resident.free();
      await device.fill(x, 0.3);
      same(x, Half.of(0.3, 0.3, 0.3));
    }),
  ],
);
