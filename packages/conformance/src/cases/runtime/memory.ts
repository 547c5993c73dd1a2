import { elementTypeOf } from "@offload-ts/core/internal";
import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, ok, refuses, same } from "../../harness/check.ts";
import { arrayOf, f32s, i32s, NUMBER_TYPES, scattered, u8s } from "../../harness/data.ts";
import { compiler, memory, type Need } from "../../harness/needs.ts";
import { add, assign, total } from "./kernels.ts";

/** One of them stands for all, so that the two sides of a copy have the same static type. */
const ELEMENT_TYPES = NUMBER_TYPES as "f32"[];

const disposal: Need = () => (Symbol.dispose === undefined ? "Symbol.dispose" : undefined);

export const deviceMemory = topic(
  "memory",
  [],
  [
    test("the device states its memory mode, and why", async ({ device }) => {
      const { mode, reason } = device.memory;
      const { integrated, pageableAccess, managed } = device.manifest.memory;
      ok(reason.length > 10, `a reason, not "${reason}"`);
      ok(mode === "discrete" || (mode === "managed" ? managed : pageableAccess), `facts that allow ${mode} memory`);
      ok(
        mode !== "managed" || !(integrated && pageableAccess),
        "an integrated device with pageable access to be shared",
      );
    }),

    test("a DeviceArray of every type starts as zeros, in memory that was used before too", async ({ device }) => {
      for (const type of ELEMENT_TYPES) {
        const [array, host] = [device.alloc(type, 1001), arrayOf(type)(1001, () => 1)];
        same([array.type, array.length], [type, 1001]);
        await device.copy(host, array);
        everyElement(host, 0, `a new ${type} array`);
        await device.fill(array, 7);
        array.free();
      }
    }),

    test("fill stores as JavaScript's does, in any part of any type of array", async ({ device }) => {
      for (const type of ELEMENT_TYPES) {
        const [array, host, expected] = [device.alloc(type, 23), arrayOf(type)(23), arrayOf(type)(23)];
        for (const [value, from, to] of [
          [300.5, 0, 23],
          [-1.1, 1, 4],
          [0, 7, 8],
          [5, 9, 9],
          [2 ** 31 + 257, 10, 21],
        ]) {
          device.fill(array.subarray(from, to), value);
          expected.fill(value, from, to);
        }
        await device.copy(host, array);
        array.free();
        same(host, expected, `the ${type} array`);
        await device.fill(host.subarray(1), 3);
        same(host, expected.fill(3, 1), `the ${type} host array`);
      }
    }),

    test("copy goes between host arrays and DeviceArrays, at odd offsets and sizes", async (t) => {
      const { device } = t;
      for (const n of [1, 3, 255, 4097, t.size(9_000_001, 70_001)]) {
        const [source, middle, target] = [u8s(n), u8s(n), u8s(n + 2)];
        for (let at = 0; at < n; at++) source[at] = 1 + (at % 251);
        const [first, second] = [device.alloc("u8", n + 5), device.alloc("u8", n + 9)];
        device.copy(first.subarray(3, n + 3), source);
        device.copy(second.subarray(1).subarray(5, n + 5), first.subarray(3, -2));
        device.copy(middle, second.subarray(6, n + 6));
        await device.copy(target.subarray(1, -1), middle);
        first.free();
        second.free();
        let matching = 0;
        while (matching < n && target[matching + 1] === source[matching]) matching++;
        same(matching, n, "the count of bytes before the first wrong one");
        same([target[0], target[n + 1]], [0, 0], "the neighbours");
      }
    }),

    test("copy within one buffer, with and without overlap", async ({ device }) => {
      const host = i32s([1, 2, 0, 0]);
      await device.copy(host.subarray(2, 4), host.subarray(0, 2));
      same(host, [1, 2, 1, 2]);
      const [array, expected] = [device.alloc("i32", 600), i32s(600, (i) => i)];
      device.copy(array, expected.slice());
      for (const [to, from, n] of [
        [2, 0, 2],
        [1, 0, 599],
        [0, 7, 500],
      ]) {
        device.copy(array.subarray(to, to + n), array.subarray(from, from + n));
        expected.copyWithin(to, from, from + n);
      }
      const result = i32s(600);
      await device.copy(result, array);
      array.free();
      same(result, expected);
    }),

    test("copy to and from each device of the runtime", async ({ runtime, device }) => {
      for (const other of runtime.devices.filter((other) => other === device || other.manifest.kind === "cpu")) {
        const [here, there, result] = [device.alloc("f32", 3), other.alloc("f32", 6), f32s(3)];
        device.copy(here, f32s([1, 2, 3]));
        device.copy(there.subarray(2, 5), here);
        device.copy(here, there.subarray(3));
        await device.copy(result, here);
        here.free();
        there.free();
        same(result, [2, 3, 0], `by way of ${other.id}, the result`);
      }
    }),

    test("mismatched, freed and impossible arrays are refused", async ({ device }) => {
      const array = device.alloc("f32", 4);
      await refuses(() => device.copy(f32s(3), array), "ARGUMENT", "3", "4");
      await refuses(() => device.copy(array, i32s(4) as never), "ARGUMENT", "f32");
      const part = array.subarray(1);
      array.free();
      await refuses(() => device.fill(array, 1), "ARGUMENT", "free");
      await refuses(() => device.copy(f32s(3), part), "ARGUMENT", "free");
      for (const length of [-1, 1.5, NaN]) await refuses(() => device.alloc("f32", length), "ARGUMENT");
      await refuses(() => device.alloc("f32", 2 ** 46), ["OUT_OF_MEMORY", "ARGUMENT", "UNSUPPORTED"]);
    }),

    test("empty arrays are always fine", async ({ device }) => {
      const empty = device.alloc("f32", 0);
      device.fill(empty, 1);
      await device.copy(f32s(0), empty);
      empty.free();
      same([empty.length, device.allocShared("f32", 0).length], [0, 0]);
    }),

    testIf([disposal], "free and Symbol.dispose give the memory back", async ({ device }) => {
      const before = device.stats().liveBytes;
      const [first, second] = [device.alloc("f32", 1000), device.alloc("u8", 1000)];
      ok(device.stats().liveBytes >= before + 5000, "liveBytes to count both arrays");
      first.free();
      second[Symbol.dispose]();
      await device.finish();
      ok(device.stats().liveBytes <= before, "liveBytes to return to its start");
    }),

    testIf(
      [compiler],
      "a DeviceArray is an argument, and may be freed while work on it is queued",
      async ({ device }) => {
        const [x, result] = [device.alloc("i32", 100), i32s(90)];
        device.run(add, 100, { amount: 1, x });
        device.run(add, 50, { amount: 10, x: x.subarray(3, 53) });
        device.run(assign, 90, { from: x.subarray(1), to: result });
        x.free();
        const next = device.alloc("i32", 100);
        await device.fill(next, -1);
        next.free();
        same(
          result,
          i32s(90, (i) => (i >= 2 && i < 52 ? 11 : 1)),
        );
      },
    ),

    test("allocShared gives a real, zeroed typed array of every type", async ({ device }) => {
      for (const type of ELEMENT_TYPES) {
        const array = device.allocShared(type, 33);
        same([elementTypeOf(array), array.length], [type, 33]);
        everyElement(array, 0, `a new ${type} array`);
      }
    }),

    testIf([compiler], "allocShared arrays and their views are arguments", async ({ device }) => {
      const [x, y] = [device.allocShared("i32", 300), device.allocShared("i32", 300)];
      x.fill(2);
      await device.run(add, 100, { amount: 5, x: x.subarray(7, 107) });
      x[0] = 100;
      await device.run(assign, 300, { from: x, to: y });
      same(
        y,
        i32s(300, (i) => (i === 0 ? 100 : i >= 7 && i < 107 ? 7 : 2)),
      );
    }),

    testIf(
      [compiler, memory("shared", "managed")],
      "allocShared arrays need no copy and no update",
      async ({ device }) => {
        const x = device.allocShared("i32", 5000);
        const before = device.stats();
        await device.data({ tofrom: [x] }, async () => {
          await device.run(add, x.length, { amount: 1, x });
          everyElement(x, 1, "x");
          x[0] = 11;
          same(await device.run(total, x.length, { x }), 5010);
        });
        const { bytesToDevice, bytesFromDevice } = device.stats();
        same([bytesToDevice, bytesFromDevice], [before.bytesToDevice, before.bytesFromDevice], "the bytes copied");
      },
    ),

    testIf([compiler], "5,000 rounds of varying size leak nothing", async (t) => {
      const { device } = t;
      const before = device.stats();
      const x = i32s(3000);
      const rounds = t.size(5000, 500);
      for (let round = 0; round < rounds; round++) {
        const part = x.subarray(0, scattered(1, x.length)(round));
        const scratch = device.alloc("i32", part.length);
        device.run(add, 1, { amount: 1, x: part });
        device.copy(scratch, part);
        scratch.free();
        await device.ready;
      }
      await device.finish();
      same(x[0], rounds);
      same(device.stats().launches - before.launches, rounds, "the count of launches");
      ok(device.stats().liveBytes <= before.liveBytes, "liveBytes to return to its start");
    }),
  ],
);
