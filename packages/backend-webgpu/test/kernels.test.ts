import { kernel } from "@offload-ts/compiler";
import { describe, expect, test } from "vitest";
import { useVulkan } from "./support/driver.ts";
import { failure, series, withDevice } from "./support/runtime.ts";

describe.runIf(useVulkan())("loop kernels", () => {
  const t = withDevice();

  test("a software adapter is never the default", () => {
    expect(t.device.manifest.simulated).toBe(/swiftshader|llvmpipe/i.test(t.device.manifest.description));
  });

  test.each([
    ["f32", Float32Array],
    ["i16", Int16Array],
    ["u8", Uint8Array],
  ])("four %s items a thread leave the tail's neighbours alone", async (type, Type) => {
    const twice = kernel({ x: `${type}[]`, y: `${type}[]` }, ({ x, y }, { i }) => {
      y[i] = 2 * x[i];
    });
    const n = 2 ** (t.device.manifest.simulated ? 14 : 20) + 1;
    const x = series(Type, n + 19, (at) => (at % 201) - 100);
    const y = new Type(n + 19).fill(9);
    await t.device.data({ to: [x], tofrom: [y] }, () =>
      t.device.run(twice, n, { x: x.subarray(16), y: y.subarray(16) }),
    );
    const wanted = series(Type, n + 19, (at) => (at < 16 || at >= n + 16 ? 9 : 2 * x[at]));
    expect(y.findIndex((value, at) => value !== wanted[at])).toBe(-1);
  });

  test.each([
    ["its old value is used", ({ y }, { i, atomicAdd }) => (y[1 + i] = atomicAdd(y, 0, 1n))],
    ["it is a maximum", ({ y }, { i }) => (y[0] = BigInt(i) > y[0] ? BigInt(i) : y[0])],
    ["two operators meet", ({ y }, { atomicAdd, atomicXor }) => void [atomicAdd(y, 0, 1n), atomicXor(y, 0, 2n)]],
  ])("a 64-bit atomic is refused where %s", async (_, body) => {
    const launch = t.device.run(kernel({ y: "u64[]" }, body), 4, { y: new BigUint64Array(5) });
    await expect(launch).rejects.toMatchObject(failure("UNSUPPORTED", "needs a 64-bit atomic on `y`"));
  });

  test("items that race for one byte leave one of their values", async () => {
    const race = kernel(
      { y: "u8[]" },
      ({ y }, { i }) => {
        y[i % 7] = 1 << (i % 8);
      },
      { unchecked: true },
    );
    const y = new Uint8Array(8);
    await t.device.run(race, 20_000, { y });
    expect([...y].map((value) => value > 0 && (value & (value - 1)) === 0)).toEqual([...Array(7).fill(true), false]);
  });

  test("signed, unsigned and real atomics share one buffer", async () => {
    const mixed = kernel({ signed: "i32[]", unsigned: "u32[]", real: "f32[]" }, ({ signed, unsigned, real }, item) => {
      item.atomicMin(signed, 0, item.i - 50);
      item.atomicMax(unsigned, 0, (item.i - 50) >>> 0);
      item.atomicAdd(real, 0, 0.5);
    });
    const all = new Int32Array(3);
    const views = {
      signed: all.subarray(0, 1),
      unsigned: new Uint32Array(all.buffer, 4, 1),
      real: new Float32Array(all.buffer, 8, 1),
    };
    await t.device.data({ tofrom: [all] }, () => t.device.run(mixed, 100, views));
    expect(Object.values(views).map(([value]) => value)).toEqual([-50, 2 ** 32 - 1, 50]);
  });

  test("a long table, and the largest private array", async () => {
    const table = series(Float32Array, 5000, (at) => (at === 4999 ? Infinity : at / 4));
    const lookUp = kernel(
      { at: "i32[]", y: "f32[]" },
      ({ at, y }, { i }) => {
        const own = new Int16Array(8192);
        own[at[i]] = -3;
        y[i] = table[at[i]] + own[at[0]] + own[at[0] + 1];
      },
      { uses: () => [table] },
    );
    const y = new Float32Array(3);
    await t.device.run(lookUp, 3, { at: Int32Array.of(10, 11, 4999), y });
    expect([...y]).toEqual([-0.5, -0.25, Infinity]);
  });

  test("a counted loop gives the same whether it runs out, breaks or never starts", async () => {
    const body = ({ x, y }, { i }) => {
      let [k, sum] = [x[0], 1];
      for (; k <= i && sum < 300; k++) {
        if (x[k] === 5 && i % 2 === 0) break;
        sum = 2 * sum + k;
      }
      y[i] = 100 * sum + k;
    };
    const x = series(Int32Array, 12, (at) => at + 2);
    const [y, wanted] = [new Int32Array(12), new Int32Array(12)];
    for (let i = 0; i < 12; i++) body({ x, y: wanted }, { i });
    await t.device.run(kernel({ x: "i32[]", y: "i32[]" }, body), 12, { x, y });
    expect(y).toEqual(wanted);
  });

  test("a constant divisor is not replaced by its rounded reciprocal", async () => {
    const divide = kernel({ y: "f32[]" }, ({ y }, { i }) => {
      y[i] /= 41;
    });
    const y = series(Float32Array, 200, (at) => 41 * at);
    await t.device.run(divide, y.length, { y });
    expect(y).toEqual(series(Float32Array, 200, (at) => at));
  });

  test("constants that WGSL would refuse at compile time", async () => {
    const edges = kernel({ x: "f32[]" }, ({ x }) => {
      x[1] = x[0] / 0;
      x[2] = x[0] * 3.4028234663852886e38;
      x[3] = Math.min(x[0], NaN);
      x[4] = x[0] * -0;
      x[5] = x[1] * 0;
    });
    const x = Float32Array.of(1, 0, 0, 0, 0, 0);
    await t.device.run(edges, 1, { x });
    expect([...x]).toEqual([1, Infinity, 3.4028234663852886e38, NaN, -0, NaN]);
  });

  test("nesting is refused past what WGSL allows, and runs up to there", async () => {
    const nested = (depth) => {
      const open = Array.from({ length: depth }, (_, level) => `if (x[0] > ${level}) { x[1]++;`).join("");
      return kernel({ x: "i32[]" }, new Function("{ x }", `${open}${"}".repeat(depth)}`));
    };
    const x = Int32Array.of(99, 0);
    await t.device.run(nested(58), 1, { x });
    expect(x[1]).toBe(58);
    await expect(t.device.run(nested(70), 1, { x })).rejects.toMatchObject(failure("UNSUPPORTED", "levels deep"));
  });

  test("a batch of launches has more parameters and partial results than fit at once", async () => {
    const names = Array.from({ length: 300 }, (_, at) => `p${at}`);
    const params = Object.fromEntries(names.map((name) => [name, "f32"]));
    const sum = kernel(params, new Function("p", `return ${names.map((name) => `p.${name}`).join(" + ")}`), {
      reduce: "+",
    });
    const launches = Array.from({ length: 200 }, (_, value) =>
      t.device.run(sum, 3, Object.fromEntries(names.map((name) => [name, value]))),
    );
    expect(await Promise.all(launches)).toEqual(launches.map((_, value) => 900 * value));
  });
});
