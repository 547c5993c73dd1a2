import { kernel } from "@offload-ts/compiler";
import { describe, expect, it } from "vitest";
import { failure, simulate } from "./support/simulate.ts";

const checked = (selector?) => simulate({ check: "all" }, selector);
const floats = (length, value = 1) => new Float32Array(length).fill(value);

const double = kernel({ x: "f32[]", y: "f32[]" }, function double({ x, y }, { i }) {
  y[i] = 2 * x[i];
});

describe.each(["nvptx-sim:0", "nvptx-sim:1"])("on %s", (selector) => {
  it("names the kernel, both threads, the element and the lines of a race", async () => {
    const { device, findings } = await checked(selector);
    const reverse = kernel(
      { x: "f32[]" },
      ({ x }, { thread, shared }) => {
        const tile = shared("f32", 64);
        tile[thread.x] = x[thread.x];
        if (thread.x === 63) x[63] = tile[2];
      },
      { name: "reverse", threads: [64] },
    );
    const error = await failure(device.run(reverse, { teams: [1] }, { x: floats(64) }));
    expect(error).toMatchObject({ code: "RACE", message: expect.stringContaining("two threads race on tile[2]") });
    expect(findings).toMatchObject([
      {
        kernel: "reverse",
        array: "tile",
        index: 2,
        threads: [
          { action: "writes it", thread: [2, 0, 0], source: { line: 3, text: "tile[thread.x] = x[thread.x];" } },
          { action: "reads it", thread: [63, 0, 0], source: { line: 4 } },
        ],
      },
    ]);
  });

  it("finds a race between teams, and goes on working", async () => {
    const { device, findings } = await checked(selector);
    const count = kernel(
      { total: "u32[]" },
      ({ total }, { team }) => {
        total[team.x % 2] += 1;
      },
      { threads: [1], unchecked: true },
    );
    const total = new Uint32Array(8).subarray(3);
    expect(await failure(device.run(count, { teams: [3] }, { total }))).toMatchObject({ code: "RACE" });
    expect(findings[0]).toMatchObject({
      array: "total",
      index: 0,
      threads: [{ team: [0, 0, 0] }, { team: [2, 0, 0] }],
    });
    const y = floats(100, 0);
    await device.run(double, 100, { x: floats(100), y });
    expect(y).toEqual(floats(100, 2));
  });

  it("stops an unchecked kernel at the end of its subarray", async () => {
    const { device, findings } = await checked(selector);
    const shift = kernel(
      { x: "i32[]" },
      ({ x }, { i }) => {
        x[2 * i] = 7;
      },
      { unchecked: true },
    );
    const whole = new Int32Array(32);
    expect(await failure(device.run(shift, 6, { x: whole.subarray(4, 14) }))).toMatchObject({ code: "BOUNDS" });
    expect(findings).toMatchObject([{ kind: "out-of-bounds", array: "x", index: 10 }]);
    expect(whole[14]).toBe(0);
  });
});

describe("the race checker", () => {
  it("lets threads write neighbouring bytes, or the same value", async () => {
    const { device, findings } = await checked();
    const mark = kernel({ bytes: "u8[]", flag: "i32[]" }, ({ bytes, flag }, { i }) => {
      bytes[i] = i;
      flag[0] = 1;
    });
    await device.run(mark, 999, { bytes: new Uint8Array(999), flag: new Int32Array(1) });
    expect(findings).toEqual([]);
  });

  it("finds writes of different values, and a plain read beside atomics", async () => {
    const { device } = await checked();
    const last = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
      x[y[i]] = i;
    });
    const peek = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i, atomicAdd }) => {
      y[i] = x[0];
      atomicAdd(x, 0, 1);
    });
    const [x, y] = [new Int32Array(1), new Int32Array(64)];
    expect(await failure(device.run(last, 64, { x, y }))).toMatchObject({ code: "RACE" });
    expect(await failure(device.run(peek, 64, { x, y }))).toMatchObject({ code: "RACE" });
  });
});

it("leaves a kernel's own error alone, though its threads then skip barriers", async () => {
  const { device, findings } = await checked();
  const gather = kernel(
    { x: "i32[]" },
    ({ x }, { thread, shared, barrier }) => {
      const tile = shared("i32", 64);
      tile[thread.x] = x[x[thread.x]];
      barrier();
      x[thread.x] = tile[63 - thread.x];
    },
    { threads: [64] },
  );
  const x = new Int32Array(64).with(40, 64);
  expect(await failure(device.run(gather, { teams: [1] }, { x }))).toMatchObject({ code: "BOUNDS" });
  expect(findings).toEqual([]);
});

it("finds nothing unset in an array that was mapped with alloc, since it starts as zeros", async () => {
  const { device, findings } = await checked();
  const [x, y] = [floats(100), floats(100)];
  await device.run(double, 100, { x, y });
  await device.data({ alloc: [x] }, async () => {
    await device.update({ to: [x.subarray(0, 70)] });
    await device.run(double, 100, { x, y });
  });
  expect([y[69], y[70], findings]).toEqual([2 * x[69], 0, []]);
});

describe("the stale checker", () => {
  it("finds a host write that never reached the device", async () => {
    const { device, findings } = await checked();
    const [x, y] = [floats(100), floats(100)];
    await device.data({ to: [x] }, async () => {
      x[42] = 5;
      await device.run(double, 40, { x, y });
      expect(await failure(device.run(double, 100, { x, y }))).toMatchObject({ code: "STALE" });
      await device.update({ to: [x] });
      await device.run(double, 100, { x, y });
    });
    expect(findings).toMatchObject([{ kernel: "double", array: "x", index: 42, threads: [{ source: { line: 2 } }] }]);
    expect(y[42]).toBe(10);
  });

  it("finds one that follows a download", async () => {
    const { device, findings } = await checked();
    const [x, y, z] = [floats(8), floats(8), floats(8)];
    await device.data({ alloc: [y] }, async () => {
      await device.run(double, 8, { x, y });
      await device.update({ from: [y] });
      y[3] = 0;
      await failure(device.run(double, 8, { x: y, y: z }));
    });
    expect(findings).toMatchObject([{ kind: "stale", index: 3 }]);
  });

  it("finds a device write that never came back", async () => {
    const { device, findings } = await checked();
    const [x, y] = [floats(100), floats(100)];
    const error = await failure(device.data({ to: [x, y] }, () => device.run(double, 100, { x, y })));
    expect(error).toMatchObject({ code: "STALE", message: expect.stringContaining("update({ from: [y] })") });
    expect(findings).toMatchObject([{ kernel: "double", array: "y", index: 0 }]);
  });

  it("finds the writes that follow the last download", async () => {
    const { device } = await checked();
    const [x, y] = [floats(8), floats(8)];
    await device.enter({ to: [y] });
    await device.run(double, 8, { x, y });
    await device.update({ from: [y] });
    await device.run(double, 8, { x: y, y });
    expect(await failure(device.exit({ release: [y] }))).toMatchObject({ code: "STALE" });
  });

  it("leaves the error of a region that throws as the only one", async () => {
    const { device } = await checked();
    const [x, y] = [floats(8), floats(8)];
    const body = () => device.run(double, 8, { x, y }).then(() => Promise.reject(new Error("mine")));
    expect(await failure(device.data({ tofrom: [y] }, body))).toMatchObject({ message: "mine" });
    await device.run(double, 8, { x, y });
    expect(y).toEqual(floats(8, 2));
  });

  it("says nothing of scratch arrays or snapshots", async () => {
    const { device, findings } = await checked();
    const sum = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });
    const [x, scratch, y] = [floats(8), floats(8), floats(8)];
    await device.enter({ to: [x] }, { snapshot: true });
    x.fill(9);
    await device.data({ from: [y] }, () =>
      device.data({ alloc: [scratch] }, async () => {
        await device.run(double, 8, { x, y: scratch });
        await device.run(double, 8, { x: scratch, y });
      }),
    );
    await device.data({ alloc: [scratch] }, async () => {
      await device.run(double, 8, { x, y: scratch });
      expect(await device.run(sum, 8, { x: scratch })).toBe(16);
    });
    await device.exit({ release: [x] });
    expect(y).toEqual(floats(8, 4));
    expect(findings).toEqual([]);
  });
});

it("checks the launches of a graph, and those that store their totals", async () => {
  const { device, findings } = await checked();
  const racy = kernel(
    {},
    (_, { thread, shared }) => {
      const tile = shared("f32", 2);
      tile[thread.x] = thread.x;
      return tile[1 - thread.x];
    },
    { name: "racy", threads: [2], reduce: "+" },
  );
  const launch = (queue) => queue.run(racy, { teams: [1] }, {}, { into: device.alloc("f32", 1) });
  expect((await failure(launch(device))).code).toBe("UNINITIALIZED");
  expect((await failure(device.graph(launch).run())).code).toBe("UNINITIALIZED");
  expect(findings.at(-1)).toMatchObject({ kernel: "racy", array: "tile" });
});
