import { describe, expect, test, vi } from "vitest";
import { OffloadError } from "../src/index.ts";
import { DEFINITION, MAX_EXTENT } from "../src/internal.ts";
import { gate } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, errorOf, fakeKernel, ints, mix, sum } from "./support/kernels.ts";

onEveryFlavour((open) => {
  test("read arrays go in, and written ones come back", async () => {
    const { device } = await open();
    const y = ints(1, 2);
    await device.run(mix, 2, { x: ints(10, 20), y });
    expect(y).toEqual(ints(13, 26));
    expect(device.stats()).toEqual({ launches: 1, bytesToDevice: 16, bytesFromDevice: 8, mappings: 0, liveBytes: 0 });
  });

  test("a subclass's own idea of length does not reach the device", async () => {
    class Vector extends Int32Array {
      get length() {
        return Math.hypot(...this);
      }
    }
    const { device } = await open();
    const x = new Vector([30, 40]);
    await device.run(add, 2, { x, by: 1 });
    expect([...x]).toEqual([31, 41]);
    await device.copy(x, ints(5, 12));
    expect(await device.data({ to: [x] }, () => device.run(sum, 2, { x }))).toBe(17);
  });

  test("a reduction is the launch's value, and an empty launch gives its identity", async () => {
    const { device } = await open();
    expect(await device.run(sum, 3, { x: ints(1, 2, 3) })).toBe(6);
    expect(await device.run(sum, [4, 0], { x: ints(1) })).toBe(0);
    expect(device.stats().launches).toBe(1);
  });

  test("overlapping arguments overlap on the device, and only the written one comes back", async () => {
    const { device } = await open();
    const all = ints(1, 1, 1, 1);
    await device.run(mix, 3, { x: all.subarray(0, 3), y: all.subarray(1) });
    expect(all).toEqual(ints(1, 4, 7, 10));
    expect(device.stats()).toMatchObject({ bytesToDevice: 16, bytesFromDevice: 12 });
  });

  test("scalars are read at the call", async () => {
    const { device } = await open();
    const args = { x: ints(0), by: 1 };
    for (; args.by <= 100; args.by *= 10) device.run(add, 1, args);
    await device.finish();
    expect(args.x).toEqual(ints(111));
  });

  test("a DeviceArray starts as zeros, even in reused memory, on any queue", async () => {
    const { device } = await open();
    for (let round = 0; round < 2; round++) {
      const x = device.alloc("i32", 4);
      const queue = device.queue();
      queue.run(add, 2, { x: x.subarray(-2), by: 5 });
      expect(await queue.run(sum, 4, { x })).toBe(10);
      x.free();
    }
  });

  test.each(["shared", "managed"])("allocShared arrays are never copied on a %s device", async (mode) => {
    const { device } = await open({ mode });
    const x = device.allocShared("i32", 4);
    await device.run(add, 3, { x: x.subarray(1), by: 2 });
    await device.data({ to: [x] }, () => device.run(add, 4, { x, by: 1 }));
    expect([...x]).toEqual([1, 3, 3, 3]);
    expect(device.stats()).toMatchObject({ bytesToDevice: 0, bytesFromDevice: 0 });
  });

  test("an error from finishing a reduction stops the work behind it", async () => {
    const { device } = await open();
    const finish = () => {
      throw new OffloadError("OVERFLOW", "too large");
    };
    const overflows = fakeKernel("overflows", {}, () => 1, { finish, finishCanThrow: true });
    const x = device.alloc("i32", 1);
    await device.run(add, 1, { x, by: 1 });
    device.run(overflows, 1, {});
    expect((await errorOf(device.run(add, 1, { x, by: 1 }))).code).toBe("OVERFLOW");
    expect(await device.run(sum, 1, { x })).toBe(1);
  });
});

describe("facts", () => {
  const three = fakeKernel("three", { a: "u8[]", f: "f32", b: "u8[]", c: "u8[]", on: "bool" }, () => {});
  const bytes = new Uint8Array(64);
  const factsFor = async (range, a, b, c) => {
    const { device } = await openChecked();
    await device.run(three, range, { a, f: 0.1, b, c, on: true });
    return three.seen[0];
  };

  test("of arrays that are apart", async () => {
    expect(await factsFor([2, 3], bytes.subarray(0, 16), bytes.subarray(16), new Uint8Array(5))).toEqual({
      rank: 2,
      range: [2, 3, 1],
      values: [16, Math.fround(0.1), 48, 5, 1],
      aliases: undefined,
      aligned: true,
    });
  });

  test("of arrays that overlap only through another", async () => {
    const facts = await factsFor(1, bytes.subarray(20), bytes.subarray(0, 10), bytes.subarray(9, 21));
    expect(facts).toMatchObject({ aliases: [0, 1, 0, 0, 4], aligned: false });
  });

  test("an empty array overlaps nothing", async () => {
    const facts = await factsFor(1, bytes, bytes.subarray(3, 3), new Uint8Array(0));
    expect(facts).toMatchObject({ aliases: undefined, aligned: true });
  });
});

test("a subarray keeps its offset on the device, and an unused array stays at home", async () => {
  const { device } = await openChecked();
  const body = vi.fn();
  const spy = fakeKernel("spy", { x: "u8[]", y: "u8[]" }, body, { unused: ["y"] });
  await device.run(spy, 1, { x: new Uint8Array(1000).subarray(515, 520), y: new Uint8Array(7) });
  const { args } = body.mock.calls[0][2];
  expect(args).toMatchObject([{ span: { offset: 3, bytes: 5 } }, { length: 7, span: undefined }]);
  expect(device.stats().bytesToDevice).toBe(5);
});

test("a kernel's lines are printed, and so is how many were dropped", async () => {
  const { device } = await openChecked();
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const chatty = fakeKernel("chatty", {}, (_, __, { report }) => {
    report.log(7, [1, 2]);
    report.dropped(3);
  });
  await device.run(chatty, 1, {});
  expect(log.mock.calls).toEqual([["7: 1,2"], [expect.stringMatching(/3 more lines from chatty dropped/)]]);
  log.mockRestore();
});

describe("refusals", () => {
  const detached = new Int32Array(4);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  const resizable = new Int32Array(new ArrayBuffer(8, { maxByteLength: 16 }));
  const teams = fakeKernel("teams", {}, () => {}, { threads: [64, 1, 1] });
  const x = ints(1);

  test.each([
    [add, 1, { x: 5, by: 1 }, "The argument x of add must be an Int32Array or a DeviceArray of i32, but is 5."],
    [add, 1, { x: new Float32Array(1), by: 1 }, "but is a Float32Array"],
    [add, 1, { x: [1], by: 1 }, "but is [1]"],
    [add, 1, { x }, "The argument by of add is missing."],
    [add, 1, { xs: x, by: 1 }, "x of add is missing. The kernel has no parameter xs."],
    [add, { x, by: 1 }, undefined, "The call is run(kernel, range, args)"],
    [teams, { teams: [2.5] }, {}, "Math.ceil"],
    [add, 1, { x, by: 0.5 }, "a whole number from -2147483648 to 2147483647, but is 0.5"],
    [add, 1, { x, by: 2 ** 31 }, "but is 2147483648"],
    [add, 1, { x, by: 1n }, "but is 1n"],
    [add, 1, { x: detached, by: 1 }, "x of add has a detached buffer"],
    [add, 1, { x: resizable, by: 1 }, "x of add has a resizable buffer"],
    [add, 1, undefined, "The arguments of add must be { x, by }"],
    [add, -1, { x, by: 1 }, "The range of add must be"],
    [add, 1.5, { x, by: 1 }, "but is 1.5"],
    [add, MAX_EXTENT + 1, { x, by: 1 }, "from 0 to 4294967295"],
    [add, [1, 1, 1, 1], { x, by: 1 }, "a list of 1 to 3"],
    [add, [2 ** 20, 2 ** 20], { x, by: 1 }, "the most is 68719476736"],
    [add, { teams: [1] }, { x, by: 1 }, "add is a loop kernel"],
    [teams, 5, {}, "teams is a team kernel"],
    [teams, { teams: [1], threads: [2] }, {}, 'cannot have "threads"'],
    [() => {}, 1, {}, "must be a kernel"],
  ])("%#: $3", async (kernel, range, args, message) => {
    const { device, plugin } = await openChecked();
    expect(await errorOf(device.run(kernel, range, args))).toMatchObject({
      code: "ARGUMENT",
      message: expect.stringContaining(message),
    });
    expect(plugin.calls).not.toContain("start");
  });

  test("a freed DeviceArray, and one of another device", async () => {
    const { device, runtime } = await openChecked({ found: [{}, {}] });
    const freed = device.alloc("i32", 1);
    freed.subarray(0)[Symbol.dispose]();
    await expect(device.run(sum, 1, { x: freed })).rejects.toThrow("x of sum is a DeviceArray that has been freed");
    const foreign = runtime.device(1).alloc("i32", 1);
    await expect(device.run(sum, 1, { x: foreign })).rejects.toThrow("on fake:1, but the launch is on fake:0");
  });

  test("a buffer that is detached while its launch is held", async () => {
    const door = gate();
    const { device } = await openChecked({ delay: door.delay, mode: "shared" });
    door.shut();
    device.run(sum, 1, { x });
    const gone = ints(1);
    const held = device.run(sum, 1, { x: gone });
    structuredClone(gone.buffer, { transfer: [gone.buffer] });
    door.open();
    await expect(held).rejects.toThrow("detached while an operation had it");
  });

  test("an error in the compiler rejects every launch as COMPILE", async () => {
    const { device } = await openChecked();
    const specialise = () => {
      throw new RangeError("too deep");
    };
    const broken = { [DEFINITION]: { ...add[DEFINITION], specialise } };
    for (const n of [1, 1, 0]) {
      expect(await errorOf(device.run(broken, n, { x, by: 1 }))).toMatchObject({
        code: "COMPILE",
        message: expect.stringMatching(/too deep/),
      });
    }
  });

  test("a plugin that forgets a reduction's result", async () => {
    const { device } = await openChecked();
    const silent = fakeKernel("silent", {}, () => {}, { reduces: true });
    await expect(device.run(silent, 1, {})).rejects.toThrow("without calling report.partials");
  });
});

describe("a launch that is like the one before", () => {
  test("sees new scalars, ranges and arrays", async () => {
    const { device } = await openChecked({ mode: "shared", delay: () => 1 });
    const [x, y] = [ints(0, 0), ints(0, 0)];
    for (const [array, range, by] of [
      [x, 2, 1],
      [x, 2, 1],
      [x, 2, 10],
      [x, 1, 10],
      [y, 1, 10],
      [x, [2], 1],
      [x, 2, 1],
    ]) {
      device.run(add, range, { x: array, by });
    }
    await expect(device.run(add, 2, { x, by: 0.5 })).rejects.toThrow("but is 0.5");
    expect([x, y]).toEqual([ints(24, 14), ints(10, 0)]);
  });

  test("gets the program that its scalars need", async () => {
    const { device } = await openChecked();
    const programs = [1, 2].map((n) => fakeKernel("k", {}, () => n, { reduces: true })[DEFINITION].specialise());
    const specialise = ({ values }) => programs[values[0]];
    const params = [{ name: "which", array: false, type: "i32" }];
    const kernel = { [DEFINITION]: { kind: "function", name: "k", params, specialise } };
    expect(await Promise.all([0, 1, 1, 0].map((which) => device.run(kernel, 1, { which })))).toEqual([1, 2, 2, 1]);
  });

  test("notices that its array has been unmapped, freed or detached", async () => {
    const { device } = await openChecked();
    const [x, resident] = [ints(1), device.alloc("i32", 1)];
    device.enter({ to: [x] });
    device.run(add, 1, { x, by: 1 });
    device.exit({ release: [x] });
    await device.run(add, 1, { x, by: 1 });
    expect(x).toEqual(ints(2));
    device.run(sum, 1, { x: resident });
    resident.free();
    await expect(device.run(sum, 1, { x: resident })).rejects.toThrow("has been freed");
    device.enter({ to: [x] });
    await device.run(sum, 1, { x });
    structuredClone(x.buffer, { transfer: [x.buffer] });
    await expect(device.run(sum, 1, { x })).rejects.toThrow("has a detached buffer");
  });
});

test("prepare lets the plugin build for the launch, and shows it no array", async () => {
  const prepare = vi.fn();
  const { device } = await openChecked({ mode: "shared", symbols: { prepare } });
  await device.prepare(add, [2, 3], { x: ints(1, 2), by: 5 });
  const args = [{ length: 2, span: undefined, host: undefined }, 5];
  expect(prepare.mock.calls.map(([, , launch]) => [launch.range, launch.args])).toEqual([[[2, 3, 1], args]]);
});

test("64 callers of one new kernel, with queues of their own or with prepare, share one build", async () => {
  const compile = vi.fn(async (_, program) => ({ format: "ir", data: program }));
  const { device } = await openChecked({ symbols: { compile } });
  const call = (at) => (at % 2 ? device.queue().run(sum, 1, { x: ints(at) }) : device.prepare(sum, 1, { x: ints(0) }));
  const results = await Promise.all(Array.from({ length: 64 }, (_, at) => call(at)));
  expect([results[63], compile.mock.calls.length]).toEqual([63, 1]);
});
