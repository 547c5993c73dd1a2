/** fft against the definition, in plain JavaScript. Each length compiles kernels of its own, so the devices share them out. */
import cpuPlugin from "@offload-ts/backend-cpu";
import { createRuntime, type Device, type Manifest, type Shaped } from "@offload-ts/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { rootOfUnityIn } from "../src/fft/complex.ts";
import { isSmooth, planPasses } from "../src/fft/plan.ts";
import { fft } from "../src/index.ts";
import { open, SELECTORS } from "./devices.ts";
import { wordsFrom } from "./oracles.ts";

type Reals = Float32Array | Float64Array;

function signalOf(Type: typeof Float32Array | typeof Float64Array, length: number): Reals {
  const next = wordsFrom(length + 1);
  return new Type(length).map(() => next() / 2 ** 32 - 0.5);
}

/** Splits by the least prime factor, and sums by the definition. */
function transformOf(x: readonly number[]): number[] {
  const n = x.length / 2;
  if (n <= 1) return [...x];
  let ways = 2;
  while (n % ways !== 0) ways++;
  const parts = Array.from({ length: ways }, (_, way) => transformOf(x.filter((_, at) => (at >> 1) % ways === way)));
  return Array.from({ length: n }, (_, k) => {
    let [re, im] = [0, 0];
    for (const [way, part] of parts.entries()) {
      const angle = (-2 * Math.PI * ((way * k) % n)) / n;
      const at = 2 * (k % (n / ways));
      re += part[at]! * Math.cos(angle) - part[at + 1]! * Math.sin(angle);
      im += part[at]! * Math.sin(angle) + part[at + 1]! * Math.cos(angle);
    }
    return [re, im];
  }).flat();
}

/** The error's root mean square, against that of the values, may be half a last place for each doubling of the length. */
function expectClose(found: Reals, expected: ArrayLike<number>, length: number): void {
  const norm = (part: (at: number) => number): number =>
    Math.sqrt([...found.keys()].reduce((sum, at) => sum + part(at) ** 2, 0));
  const lastPlace = found instanceof Float32Array ? 2 ** -23 : 2 ** -52;
  const allowed = lastPlace * (1 + Math.log2(length) / 2) * norm((at) => expected[at]!);
  expect(
    norm((at) => found[at]! - expected[at]!),
    `length ${length}`,
  ).toBeLessThanOrEqual(allowed);
}

/** There and back, with the same kernels. */
async function checkTransform(
  device: Device,
  length: number,
  rows = 3,
  Type: Parameters<typeof signalOf>[0] = Float32Array,
) {
  const x = signalOf(Type, 2 * length * rows);
  const y = { data: new Type(x.length), shape: [rows, 2 * length] };
  await fft(device, y, { ...y, data: x });
  const rowOf = (row: number): number[] => [...x.subarray(2 * length * row, 2 * length * (row + 1))];
  expectClose(y.data, Array.from({ length: rows }, (_, row) => transformOf(rowOf(row))).flat(), length);
  const back = new Type(x.length);
  await fft(device, { ...y, data: back }, y, { inverse: true });
  expectClose(back, x, length);
}

/** cpu:wasm, with other limits. */
async function limited(limits: Partial<Manifest["limits"]>): Promise<Device> {
  const describe: typeof cpuPlugin.describe = (found) => ({ ...cpuPlugin.describe!(found), limits });
  const runtime = await createRuntime({ plugins: [{ ...cpuPlugin, describe }] });
  onTestFinished(() => runtime.close());
  return runtime.device("cpu:wasm");
}

const cpu = await open("cpu:wasm");
const gpu = await open("nvptx-sim");

test.each(SELECTORS)("two steps, alone or within Bluestein's transform, on %s", async (selector) => {
  const device = await open(selector);
  await checkTransform(device, selector === "cpu:native" ? 256 : 17);
});

test("every butterfly", async () => {
  for (const length of [1, 2, 3, 11 * 13, 7 * 9, 14 * 15]) await checkTransform(gpu, length, 2);
  await checkTransform(gpu, 12 * 16, 2, Float64Array);
});

test("three steps, in one buffer and in two", async () => {
  await checkTransform(gpu, 1000, 3);
  await checkTransform(cpu, 1000, 2);
});

test("several passes", async () => {
  await checkTransform(gpu, 2 ** 14, 1);
  await checkTransform(cpu, 3 ** 9, 1);
});

test("Bluestein's transform in f64", () => checkTransform(gpu, 2 * 19, 3, Float64Array));

test("a small device: passes with no team memory, teams along two axes, and a batch in parts", async () => {
  const device = await limited({ teamMemoryBytes: 0, teams: [3, 99, 1] });
  expect(planPasses(343, "f32", device.manifest).map(({ radix }) => radix)).toEqual([7, 7, 7]);
  await checkTransform(device, 343, 2);
  await checkTransform(await limited({ arrayBytes: 3 * 32 * 8 }), 17, 5);
});

test("every plan keeps to the device's limits", () => {
  const lengths = Array.from({ length: 3000 }, (_, at) => at + 1).filter(isSmooth);
  for (const [kind, teamMemoryBytes, threadsPerTeam] of [
    ["gpu", 16384, 128],
    ["gpu", 49152, 1024],
    ["gpu", 232448, 1024],
    ["cpu", 2 ** 20, 1024],
    ["cpu", 8192, 8],
  ] as const) {
    const manifest = { ...gpu.manifest, kind, limits: { ...gpu.manifest.limits, teamMemoryBytes, threadsPerTeam } };
    const fits = (length: number, real: "f32" | "f64"): boolean => {
      const passes = planPasses(length, real, manifest);
      const isWithin = passes.every(
        ({ slots, lanes, groups, steps, columns }) =>
          slots * (real === "f32" ? 8 : 16) < teamMemoryBytes &&
          lanes * groups <= threadsPerTeam &&
          columns >= 1 &&
          steps.every(({ turns }) => turns <= 16),
      );
      return isWithin && passes.reduce((product, { radix }) => product * radix, 1) === length;
    };
    const all = [...lengths, ...lengths.map((length) => length * 30030), 2 ** 30];
    expect(all.filter((length) => !fits(length, "f32") || !fits(length, "f64"))).toEqual([]);
  }
  expect(planPasses(2 ** 24, "f32", gpu.manifest).map(({ radix }) => radix)).toEqual([256, 256, 256]);
});

test("roots of unity are exact on the axes, and close elsewhere", () => {
  const root = rootOfUnityIn("f64");
  expect([0, 1, 2, 3, 4].map((m) => [root(m, 4).re + 0, root(m, 4).im + 0])).toEqual([
    [1, 0],
    [0, -1],
    [-1, 0],
    [0, 1],
    [1, 0],
  ]);
  const n = 2 ** 30 - 35;
  for (let m = 0; m < n / 8; m += 1_000_003) {
    const { re, im } = root(n - m, n);
    const angle = (2 * Math.PI * m) / n;
    expect(Math.hypot(re - Math.cos(angle), im - Math.sin(angle))).toBeLessThan(2 ** -51);
  }
});

describe.each([
  ["cpu:wasm", cpu],
  ["nvptx-sim", gpu],
] as [string, Device][])("as a call on %s", (_, device) => {
  const [points, spectrum] = [
    [1, 0, 2, 0, 3, 0, 4, 0],
    [10, 0, -2, 2, -2, 0, -2, -2],
  ];

  test("has NumPy's sign, in place and between arrays that overlap", async () => {
    const x = Float32Array.of(...points, 0, 0);
    await fft(device, x.subarray(2), x.subarray(0, 8));
    expect([...x]).toEqual([1, 0, ...spectrum]);
    await fft(device, x.subarray(2), x.subarray(2), { inverse: true });
    expect([...x].map((value) => value + 0)).toEqual([1, 0, ...points]);
  });

  test("takes any strides, and leaves the gaps alone", async () => {
    const data = Float32Array.of(...points.toReversed(), ...new Array(18).fill(7));
    const twice: Shaped = { data, shape: [2, 8], stride: [0, -1], offset: 7 };
    await fft(device, { data, shape: [2, 8], stride: [9, 1], offset: 8 }, twice);
    expect([...data.subarray(8)]).toEqual([...spectrum, 7, ...spectrum, 7]);
    await fft(device, { data, shape: [8], stride: [2], offset: 9 }, data.subarray(8, 16), { inverse: true });
    expect([...data.subarray(9, 25).filter((_, at) => at % 2 === 0)].map((value) => value + 0)).toEqual(points);
  });

  test("does nothing for no points or no rows", async () => {
    const { launches } = device.stats();
    for (const shape of [[0], [3, 0], [0, 8]]) {
      const empty = { data: new Float64Array(0), shape };
      await fft(device, empty, empty);
    }
    expect(device.stats().launches).toBe(launches);
  });

  test("keeps its place in a queue and in a graph, frees its scratch memory, and takes a signal", async () => {
    const { liveBytes } = device.stats();
    const input = signalOf(Float32Array, 2 * 17);
    const x = device.from(input);
    const twice = device.graph((queue) => {
      fft(queue, x, x);
      return fft(queue, x, x);
    });
    twice.run({ times: 2 });
    for (let time = 0; time < 4; time++) fft(device, x, x, { inverse: true });
    expectClose(await x.read(), input, 17 ** 4);
    const reason = new Error("enough");
    await expect(fft(device, x, x, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    twice.free();
    x.free();
    await device.finish();
    expect(device.stats()).toMatchObject({ liveBytes, mappings: 0 });
  });
});

test("a wrong argument is refused, with nothing written", async () => {
  const out = new Float32Array(8).fill(9);
  const x = new Float32Array(8);
  const refusals: [Parameters<typeof fft>, RegExp][] = [
    [[cpu, out, [1, 0] as never], /input of fft must be a typed array or a DeviceArray/],
    [[cpu, out, new Int32Array(8)], /must hold f32 or f64/],
    [[cpu, out, new Float64Array(8)], /is f32\[8\], but must be f64\[8\]/],
    [[cpu, out, x.subarray(2)], /is f32\[8\], but must be f32\[6\]/],
    [[cpu, out.subarray(1), x.subarray(1)], /rows of an even length/],
    [[cpu, out, { data: x, shape: [2, 2, 2] }], /\[rows, 2 \* points\]/],
    [[cpu, { data: out, shape: [2, 4], stride: [2, 1] }, { data: x, shape: [2, 4] }], /its axes overlap/],
    [[cpu, out, x, { inverse: 1 as never }], /inverse of fft must be true or false/],
  ];
  for (const [args, message] of refusals)
    await expect(fft(...args)).rejects.toMatchObject({ code: "ARGUMENT", message: expect.stringMatching(message) });
  expect(out).toEqual(new Float32Array(8).fill(9));
});
