/** What scan, compact, sort and topK promise as calls: their edge cases, errors, place in a queue, graphs and memory. */
import cpuPlugin from "@offload-ts/backend-cpu";
import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { helper, kernel } from "@offload-ts/compiler";
import { createRuntime, type Device } from "@offload-ts/core";
import { describe, expect, test } from "vitest";
import { compact, scan, sort, topK } from "../src/index.ts";
import { strategies } from "../src/strategy.ts";
import { open } from "./devices.ts";

const cpu = await open("cpu:wasm");
const gpu = await open("nvptx-sim");
strategies.set(gpu.manifest, { kind: "tiles", threads: 64, run: 2, rounds: 1, keys: 2, forwardProgress: true });

const count = (length: number): Uint32Array => Uint32Array.from({ length }, (_, at) => at);
const ones = (length: number): Uint32Array => new Uint32Array(length).fill(1);
const isOdd = (value: number): number => value & 1;
const faulty = kernel({ x: "u32[]" }, ({ x }, { i }) => {
  x[i + 1000] = 1;
});

describe.each([
  ["cpu:wasm", cpu],
  ["nvptx-sim", gpu],
] as [string, Device][])("%s", (_, device) => {
  test("sorts zeros by sign and every NaN last, keeping their bits", async () => {
    const keys = Float32Array.of(NaN, 0, -0, -Infinity, NaN);
    const bits = new Uint32Array(keys.buffer);
    [bits[0], bits[4]] = [0x7fc00001, 0xffc00000];
    await sort(device, keys);
    expect([...keys]).toEqual([-Infinity, -0, 0, NaN, NaN]);
    expect([...bits.subarray(3)]).toEqual([0x7fc00001, 0xffc00000]);
  });

  test("a descending sort keeps the order of equal keys", async () => {
    const values = count(5);
    await sort(device, Uint8Array.of(1, 2, 1, 2, 1), { values, descending: true });
    expect([...values]).toEqual([1, 3, 0, 2, 4]);
  });

  test("totals in the type of the output", async () => {
    const out = new Int32Array(3);
    await scan(device, out, Uint8Array.of(250, 10, 250));
    expect([...out]).toEqual([250, 260, 510]);
  });

  test("topK of nothing, of too many, and of equal elements", async () => {
    const input = new Uint8Array(4100).fill(7);
    expect(await topK(device, input, 0)).toEqual({ values: new Uint8Array(0), indices: new Uint32Array(0) });
    await expect(topK(device, input, 4101)).rejects.toMatchObject({ code: "ARGUMENT" });
    expect(await topK(device, input, 3)).toEqual({ values: Uint8Array.of(7, 7, 7), indices: count(3) });
  });

  test("an output may overlap its input", async () => {
    const array = ones(201);
    await scan(device, array.subarray(1), array.subarray(0, 200));
    expect(array.subarray(1)).toEqual(count(201).subarray(1));
    expect(await compact(device, array.subarray(1), array.subarray(0, 200), isOdd)).toBe(101);
    expect([...array.subarray(1, 5)]).toEqual([1, 1, 3, 5]);
  });

  test("calls keep their place in a queue, and share its scratch memory", async () => {
    const queue = device.queue();
    const { liveBytes } = device.stats();
    const x = device.alloc("u32", 200);
    queue.fill(x, 1);
    scan(queue, x, x);
    sort(queue, x, { descending: true });
    const held = device.stats().liveBytes;
    sort(queue, x);
    sort(queue, x, { descending: true });
    expect(device.stats().liveBytes).toBeLessThanOrEqual(held);
    const result = new Uint32Array(200);
    await queue.copy(result, x);
    expect(result).toEqual(count(201).subarray(1).reverse());
    x.free();
    expect(device.stats()).toMatchObject({ liveBytes, mappings: 0 });
  });

  test("works on a mapped array where it is", async () => {
    const x = ones(200);
    await device.data({ tofrom: [x] }, async () => {
      const { bytesFromDevice } = device.stats();
      await scan(device, x, x);
      expect(device.stats().bytesFromDevice).toBe(bytesFromDevice);
    });
    expect(x[199]).toBe(200);
  });

  test("two queues cannot bring results back to one array", async () => {
    const x = count(200).reverse();
    const outcomes = await Promise.allSettled([sort(device, x), sort(device.queue(), x, { descending: true })]);
    expect(outcomes).toMatchObject([{ status: "fulfilled" }, { reason: { code: "MAPPING" } }]);
    expect(x).toEqual(count(200));
    expect(device.stats().mappings).toBe(0);
  });

  test("a graph records those that return nothing", async () => {
    using x = device.from(ones(200));
    using step = device.graph((queue) => {
      scan(queue, x, x);
      return sort(queue, x, { descending: true });
    });
    await step.run({ times: 2 });
    const expected = ones(200);
    for (let time = 0; time < 2; time++) {
      for (let at = 1; at < 200; at++) expected[at]! += expected[at - 1]!;
      expected.reverse();
    }
    expect(await x.read()).toEqual(expected);
    expect(() => device.graph((queue) => void topK(queue, x, 1))).toThrow(/but not topK/);
    expect(() => device.graph((queue) => void compact(queue, x, x, isOdd))).toThrow(/but not compact/);
    expect(() => device.graph((queue) => void sort(queue, count(9)))).toThrow(/not present/);
  });

  test("a failure stops a call that uses what it spoilt, and no other caller's", async () => {
    using spoilt = device.from(count(200));
    const good = count(200).reverse();
    const calls = [
      device.run(faulty, 1, { x: spoilt }),
      sort(device, spoilt),
      topK(device, spoilt, 1),
      sort(device, good),
    ];
    const outcomes = await Promise.allSettled(calls);
    expect(outcomes.map((each) => (each.status === "rejected" ? each.reason.code : "ok"))).toEqual([
      "BOUNDS",
      "BOUNDS",
      "BOUNDS",
      "ok",
    ]);
    expect(good).toEqual(count(200));
  });

  test("a test that throws leaves the output as it was", async () => {
    const out = ones(200);
    const keep = (value: number): boolean => {
      if (value === 150) throw new Error("too large");
      return true;
    };
    await expect(compact(device, out, count(200), keep)).rejects.toMatchObject({ code: "THROWN" });
    expect(out).toEqual(ones(200));
    expect(device.stats().mappings).toBe(0);
  });

  test("a signal stops a call that is held or running", async () => {
    const reason = new Error("enough");
    const keys = count(200).reverse();
    await expect(sort(device, keys, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);

    const [running, held] = [new AbortController(), new AbortController()];
    const endless = (value: number): boolean => {
      while (value !== 0.5) value = (value + 1) % 7;
      return true;
    };
    const first = compact(device, ones(9), count(9), endless, { signal: running.signal }).catch((error) => error);
    const second = sort(device, keys, { signal: held.signal });
    held.abort(reason);
    await expect(second).rejects.toBe(reason);
    setTimeout(() => running.abort(reason), 200);
    expect(await first).toBe(reason);
    await device.finish();
    expect(keys[0]).toBe(199);
    await sort(device, keys, { signal: new AbortController().signal });
    expect(keys).toEqual(count(200));
  });
});

test("a test sees its outer names as they are at each call", async () => {
  let least = 0;
  const keep = helper(
    (value: number) => value >= least,
    () => [least],
  );
  for (least of [2, 5, 7]) expect(await compact(cpu, ones(9), count(9), keep)).toBe(9 - least);
});

test("closures of one text keep their own outer values, and share their kernels", async () => {
  const runtime = await createRuntime({ plugins: [cpuPlugin] });
  const device = runtime.device("cpu:wasm");
  const countFrom = (least: number): Promise<number> =>
    compact(
      device,
      ones(9),
      count(9),
      helper(
        (value: number) => value >= least,
        () => [least],
      ),
    );
  expect(await Promise.all([2, 5, 7].map(countFrom))).toEqual([7, 4, 2]);
  const events: string[] = [];
  runtime.subscribe(({ type }) => events.push(type));
  expect(await Promise.all([6, 4, 5].map(countFrom))).toEqual([3, 5, 4]);
  expect(events).toContain("launch");
  expect(events).not.toContain("compile");
  await runtime.close();
});

test("a scan takes a function of BigInts", async () => {
  const x = BigUint64Array.of(5n, 1n << 63n, 1n << 63n);
  await scan(cpu, x, x, { op: { identity: 0n, combine: (a, b) => a + b } });
  expect([...x]).toEqual([5n, (1n << 63n) + 5n, 5n]);
});

test("a long f32 sum does not stall, and NaN passes on", async () => {
  const x = new Float32Array(40_000).fill(1);
  x[16_383] = 2 ** 28;
  x[39_990] = NaN;
  await scan(cpu, x, x);
  expect(Math.abs(x[39_989]! - (2 ** 28 + 39_989))).toBeLessThanOrEqual(64);
  expect(x[39_999]).toBeNaN();
});

test("a device that is full leaves the arrays as they were, and keeps nothing", async () => {
  const machine = { version: 1, devices: [{ memoryBytes: 2 ** 24, managed: false }] } as const;
  const runtime = await createRuntime({ plugins: [createSimulator({ machine })] });
  const device = runtime.device("nvptx-sim");
  // The keys alone are too large, and then they fit only without their scratch memory.
  for (const length of [5 * 2 ** 20, 2.5 * 2 ** 20]) {
    const keys = count(length).reverse();
    await expect(sort(device, keys)).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
    expect(keys[0]).toBe(length - 1);
    expect(device.stats()).toMatchObject({ liveBytes: 0, mappings: 0 });
  }
  await runtime.close();
});

test("a wrong argument is refused, with nothing written", async () => {
  const [x, y] = [Float32Array.of(3, 1, 2), Int32Array.of(9, 9, 9)];
  const freed = cpu.alloc("f32", 3);
  freed.free();
  using elsewhere = gpu.alloc("f32", 3);
  const wrong = (value: unknown): never => value as never;
  const refusals: [() => Promise<unknown>, RegExp][] = [
    [() => sort(wrong(x), x), /first argument of sort must be a device or a queue/],
    [() => sort(cpu, wrong([3, 1])), /keys of sort must be a typed array or a DeviceArray/],
    [() => sort(cpu, freed), /has been freed/],
    [() => sort(cpu, elsewhere), /DeviceArray of nvptx-sim/],
    [() => sort(cpu, x, { values: count(2) }), /3 keys, but 2 values/],
    [() => sort(cpu, x, { values: x }), /overlap/],
    [() => sort(cpu, x, wrong({ decending: true })), /cannot have "decending"/],
    [() => sort(cpu, x, { descending: wrong(1) }), /descending of sort must be true or false/],
    [() => sort(cpu, x, { signal: wrong({}) }), /must be an AbortSignal/],
    [() => scan(cpu, y, x), /drop their fractions/],
    [() => scan(cpu, y, new BigInt64Array(3)), /output of i64 or u64/],
    [() => scan(cpu, y, count(4)), /has 3 elements, but its input has 4/],
    [() => scan(cpu, x, x, { op: "^" }), /output of integers/],
    [() => scan(cpu, x, x, { op: wrong("argmin") }), /op of scan must be "\+"/],
    [() => scan(cpu, x, x, { op: wrong(null) }), /identity/],
    [() => scan(cpu, x, x, { op: wrong({ identity: 0 }) }), /combine of scan must be a function/],
    [() => scan(cpu, x, x, { op: wrong({ identity: [0], combine: Math.max }) }), /must be a number/],
    [() => compact(cpu, y, x, isOdd), /one type/],
    [() => compact(cpu, x.subarray(1), x, isOdd), /room for all/],
    [() => compact(cpu, x, x, wrong(true)), /must be a function/],
    [() => topK(cpu, x, 1.5), /k of topK must be a whole number/],
  ];
  for (const [call, message] of refusals) {
    await expect(call()).rejects.toMatchObject({ code: "ARGUMENT", message: expect.stringMatching(message) });
  }
  expect([...x, ...y]).toEqual([3, 1, 2, 9, 9, 9]);
});
