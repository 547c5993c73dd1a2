import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RangeSet } from "../src/range-set.ts";
import { onEveryFlavour } from "./support/flavours.ts";
import { add, check, errorOf, fakeKernel, ints, sum } from "./support/kernels.ts";

onEveryFlavour((open) => {
  test("only the first enter uploads and only the last exit downloads, unless always is set", async () => {
    const { device } = await open();
    const x = ints(1);
    await device.enter({ to: [x] });
    x[0] = 2;
    await device.enter({ to: [x] });
    expect(await device.run(sum, 1, { x })).toBe(1);
    device.enter({ to: [x] }, { always: true });
    device.run(add, 1, { x, by: 10 });
    await device.exit({ from: [x] });
    expect(x[0]).toBe(2);
    await device.exit({ from: [x] }, { always: true });
    expect([x[0], device.isPresent(x)]).toEqual([12, true]);
    await device.exit({ release: [x] });
    expect(device.stats()).toMatchObject({ mappings: 0, liveBytes: 0 });
  });

  test("exit cannot take away what a region holds", async () => {
    const { device } = await open();
    const x = ints(1);
    await device.data({ tofrom: [x] }, () => {
      device.exit({ delete: [x] });
      device.run(add, 1, { x, by: 1 });
      expect(device.isPresent(x)).toBe(true);
    });
    expect(x[0]).toBe(2);
  });

  test("a region that throws is unmapped, and brings nothing back", async () => {
    const { device } = await open();
    const x = ints(1);
    const region = device.data({ tofrom: [x] }, async () => {
      device.run(add, 1, { x, by: 1 });
      await device.run(check, 1, { bad: true });
    });
    await expect(region).rejects.toMatchObject({ code: "BOUNDS" });
    expect([x[0], device.isPresent(x), device.idle]).toEqual([1, false, true]);
  });

  test("an array whose buffer was detached can still be unmapped, though it cannot come back", async () => {
    const { device } = await open();
    const arrays = [ints(1, 2).subarray(1), ints(1), ints(1)];
    await device.enter({ to: arrays.slice(0, 2) });
    const region = device.data({ tofrom: [arrays[2]] }, () => {
      structuredClone(0, { transfer: arrays.map(({ buffer }) => buffer) });
    });
    await expect(region).rejects.toThrow("detached");
    await device.exit({ release: [arrays[0]] });
    await expect(device.exit({ from: [arrays[1]] })).rejects.toThrow("from[0] of exit has a detached buffer");
    expect(device.stats()).toMatchObject({ mappings: 0, liveBytes: 0 });
  });

  test("the last exit waits for what other queues are writing", async () => {
    const { device } = await open();
    const x = ints(0, 0);
    await device.data({ tofrom: [x] }, () => {
      for (const index of [0, 1]) {
        const queue = device.queue();
        for (let count = 0; count < 5; count++) queue.run(add, 1, { x: x.subarray(index, index + 1), by: index + 1 });
      }
    });
    expect(x).toEqual(ints(5, 10));
  });

  test("a launch that finds a range present fails with its upload, unless another call holds the range too", async () => {
    const { device } = await open();
    const [x, joined, other] = [ints(1), ints(2), device.queue()];
    device.callback(() => {});
    device.run(check, 1, { bad: true });
    device.enter({ to: [x, joined] });
    const region = other.data({ tofrom: [joined] }, () => other.run(add, 1, { x: joined, by: 1 }));
    await expect(device.queue().run(sum, 1, { x })).rejects.toMatchObject({ code: "BOUNDS" });
    await region;
    expect([joined[0], device.stats().mappings]).toEqual([3, 0]);
  });

  test("a region that finds no room does not take with it another that shares an array", async () => {
    const { device } = await open({ capacity: 1000 });
    const shared = ints(5);
    device.callback(() => {});
    const regions = [new Int32Array(1000), ints(1)].map((own) =>
      device.data({ to: [own, shared] }, () => device.run(sum, 1, { x: shared })),
    );
    expect(await Promise.allSettled(regions)).toMatchObject([{ reason: { code: "OUT_OF_MEMORY" } }, { value: 5 }]);
  });

  test("an enter and an exit that are both stopped leave another holder's mapping alone", async () => {
    const { device } = await open();
    const x = ints(1);
    await device.enter({ to: [x] });
    device.run(check, 1, { bad: true });
    device.enter({ to: [x] });
    await expect(device.exit({ release: [x] })).rejects.toMatchObject({ code: "BOUNDS" });
    expect(device.isPresent(x)).toBe(true);
  });

  test("a first kernel that writes everything spares the upload and the zeros", async () => {
    const { device, plugin } = await open();
    const set = fakeKernel("set", { y: "i32[]" }, ({ y }) => void y.fill(5), { writes: ["y"], overwrites: () => true });
    const [from, scratch, resident] = [ints(1, 1), ints(1, 1), device.alloc("i32", 2)];
    await device.data({ from: [from], alloc: [scratch] }, () => {
      for (const y of [from, scratch, resident]) device.run(set, 2, { y });
    });
    expect([from, await resident.read()]).toEqual([ints(5, 5), ints(5, 5)]);
    expect(plugin.calls.filter((name) => name === "copyIn" || name === "fill")).toEqual([]);
    await device.data({ from: [from] }, () => device.run(set, 1, { y: from.fill(2).subarray(1) }));
    expect(from).toEqual(ints(2, 5));
  });

  test("fill and copy reach an array that another device has mapped", async () => {
    const { runtime, device } = await open({ found: [{}, {}] });
    const [other, x, z] = [runtime.device(1), ints(1, 2), ints(0, 0)];
    await other.data({ tofrom: [x] }, async () => {
      await other.run(add, 2, { x, by: 10 });
      device.fill(x.subarray(1), 3);
      await device.copy(z, x);
    });
    expect([x, z]).toEqual([ints(11, 3), ints(11, 3)]);
  });

  test.each(["shared", "managed"])("with unified shared memory, a %s device needs no update", async (mode) => {
    const { device } = await open({ mode }, { requires: ["unified_shared_memory"] });
    const x = ints(1);
    await device.data({ to: [x] }, async () => {
      x[0] = 5;
      await device.run(add, 1, { x, by: 1 });
      expect([x[0], device.isPresent(x)]).toEqual([6, true]);
    });
  });

  describe.each(["discrete", "shared", "managed"])("on a %s device", (mode) => {
    test("a range that is partly mapped is an error that names both, and the call changes nothing", async () => {
      const { device } = await open({ mode });
      const [all, other] = [new Int32Array(8), ints(1)];
      await device.enter({ to: [all.subarray(0, 4)] });
      for (const attempt of [
        () => device.enter({ to: [other, all.subarray(2)] }),
        () => device.exit({ from: [all.subarray(2)] }),
        () => device.run(sum, 1, { x: all.subarray(2) }),
      ]) {
        const { code, message } = await errorOf(attempt());
        expect([code, message]).toEqual(["MAPPING", expect.stringMatching(/\[8, 32\).*\[0, 16\)/)]);
      }
      await expect(device.update({ to: [other] }, { present: true })).rejects.toThrow("not present");
      expect(device.stats().mappings).toBe(1);
    });

    test("a snapshot lets the caller change the source at once", async () => {
      const { device } = await open({ mode });
      const x = ints(1, 100);
      device.callback(() => {});
      await device.enter({ to: [x] });
      device.callback(() => {});
      const totals = [2, 3, 4].map((value) => {
        x[0] = value;
        device.update({ to: [x.subarray(0, 1)] }, { snapshot: true });
        return device.run(sum, 2, { x });
      });
      x[0] = -1;
      expect(await Promise.all(totals)).toEqual([102, 103, 104]);
      expect(x[0]).toBe(-1);
      await device.exit({ from: [x] });
      expect(x).toEqual(ints(4, 100));
    });

    test("unordered write-backs to overlapping ranges are refused, however fast the device is", async () => {
      const { device } = await open({ mode });
      const [other, x] = [device.queue(), ints(0, 0, 0)];
      const write = (queue, start, end) => queue.run(add, end - start, { x: x.subarray(start, end), by: 1 });
      const first = write(device, 0, 2);
      await expect(write(other, 1, 3)).rejects.toMatchObject({
        code: "MAPPING",
        message: expect.stringMatching(/subarray/),
      });
      await first;
      await Promise.all([write(device, 0, 1), write(other, 1, 3)]);
      const third = device.queue();
      third.waitFor(write(device, 0, 3));
      other.waitFor(third);
      await write(other, 1, 2);
      expect(x).toEqual(ints(3, 4, 2));
      await Promise.all([device.run(sum, 1, { x: x.subarray(1) }), other.run(sum, 1, { x: x.subarray(0, 2) })]);
    });
  });

  test("a claim on part of a range survives a later claim on another part, and many others", async () => {
    const { device } = await open();
    const x = new Int32Array(400);
    device.callback(() => {});
    device.run(add, 1, { x, by: 1 });
    for (let row = 1; row < 399; row += 2) device.run(add, 1, { x: x.subarray(row, row + 1), by: 1 });
    await expect(device.queue().run(add, 1, { x: x.subarray(2, 3), by: 1 })).rejects.toThrow("another queue");
    await device.finish();
  });
});

describe("the set of ranges", () => {
  test("agrees with a list", () => {
    const ranges = fc.array(fc.tuple(fc.nat(200), fc.integer({ min: 1, max: 12 })), { maxLength: 200, size: "max" });
    const property = fc.property(ranges, (steps) => {
      const set = new RangeSet();
      let list = [];
      for (const [start, length] of steps) {
        const end = start + length;
        const hits = list.filter((range) => range.start < end && start < range.end).sort((a, b) => a.start - b.start);
        expect(set.allOverlapping(start, end)).toEqual(hits);
        const hit = set.overlapping(start, end);
        expect(hit === undefined ? hits.length === 0 : hits.includes(hit)).toBe(true);
        if (hit === undefined) set.add(list[list.push({ start, end }) - 1]);
        else set.delete(hit);
        list = list.filter((range) => range !== hit);
      }
      expect(set.size).toBe(list.length);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  /** How many bounds are read to add, find and remove that many ranges. */
  function comparisons(count, positionOf) {
    let reads = 0;
    class Counted {
      constructor(position) {
        this.position = position;
      }
      get start() {
        reads++;
        return this.position;
      }
      get end() {
        reads++;
        return this.position + 1;
      }
    }
    const ranges = Array.from({ length: count }, (_, index) => new Counted(positionOf(index, count)));
    const set = new RangeSet();
    for (const range of ranges) set.add(range);
    expect(ranges.every((range) => set.overlapping(range.position, range.position + 1) === range)).toBe(true);
    for (const range of ranges) set.delete(range);
    return reads;
  }

  test.each([
    ["rising", (index) => index],
    ["falling", (index, count) => count - index],
    ["scattered", (index, count) => (index * 7919) % count],
  ])("takes logarithmic time for %s ranges", (_, positionOf) => {
    const [few, many] = [comparisons(10_000, positionOf), comparisons(100_000, positionOf)];
    expect(many / few).toBeLessThan(15);
    expect(many / 100_000).toBeLessThan(10 * Math.log2(100_000));
  });
});
