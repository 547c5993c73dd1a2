import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { describe, expect, test } from "vitest";
import { constant, execute, globalArray, Lanes } from "./harness.ts";

const LANES = 8;
const WILD = 0x1fff_0000;
const int = (value, lanes = 1) => constant("i32", value, lanes);
const typeOf = (element) => (/32|64/.test(element) ? element : "i32");

describe.each(["f32", "f64", "i32", "u32", "i16", "u16", "i8", "u8"])("%s elements", (element) => {
  const source = ARRAY_CLASSES[element].from({ length: 16 }, (_, k) => (k % 2 ? -1 : 1) * (k * 1001 + 3));
  const blank = new ARRAY_CLASSES[element](16).fill(9);

  /** Copies the active lanes, from and to the places that `indexOf` gives. */
  function copy(flags, indices, indexOf, space = "global") {
    const arrays = [globalArray(0, element), globalArray(1, element), globalArray(2, "i32"), globalArray(3, "i32")];
    const target = space === "global" ? arrays[1] : { id: -1, space, element, offset: 64, length: 16 };
    const b = new Lanes();
    const move = (from, to) => b.store(to, int(0), b.load(from, typeOf(element), 16, int(0)));
    const mask = flags ? [b.compute("ne", "bool", b.load(arrays[2], "i32", LANES, int(0)), int(0, LANES))] : [];
    const index = indexOf(b.load(arrays[3], "i32", LANES, int(0)));
    move(arrays[1], target);
    b.store(target, index, b.load(arrays[0], typeOf(element), LANES, index, ...mask), ...mask);
    move(target, arrays[1]);
    const data = [source, blank, Int32Array.from(flags ?? []), Int32Array.from(indices)];
    return execute(b, arrays, data, { scratchBytes: 192 }).results[1];
  }
  const only = (places) => [...blank].map((old, k) => (places.includes(k) ? source[k] : old));

  test.each(["global", "scratch"])("neighbours in %s memory touch only the active lanes", (space) => {
    const from = (start, flags) => copy(flags, [], () => int(start), space);
    expect(from(3, undefined)).toEqual(only([3, 4, 5, 6, 7, 8, 9, 10]));
    expect(from(3, [1, 1, 1, 1, 1, 1, 1, 1])).toEqual(only([3, 4, 5, 6, 7, 8, 9, 10]));
    expect(from(-2, [0, 0, 1, 0, 1, 1, 0, 1])).toEqual(only([0, 2, 3, 5]));
    expect(from(WILD, [0, 0, 0, 0, 0, 0, 0, 0])).toEqual(only([]));
  });

  test.each(["global", "scratch"])("gathers and scatters in %s memory ignore inactive indices", (space) => {
    const at = (indices, flags) => copy(flags, indices, (vector) => vector, space);
    expect(at([15, 0, 7, 2, 9, 1, 12, 4], undefined)).toEqual(only([15, 0, 7, 2, 9, 1, 12, 4]));
    expect(at([15, WILD, 7, -WILD, 9, 1, 3, 4], [1, 0, 1, 0, 1, 1, 0, 1])).toEqual(only([15, 7, 9, 1, 4]));
  });
});

test.each([
  ["add", "i32", 5, [-7], -2],
  ["add", "f32", 0.5, [0.25], 0.75],
  ["add", "f64", 1, [2 ** -40], 1 + 2 ** -40],
  ["min", "i32", 5, [-7], -7],
  ["min", "u32", 5, [2 ** 32 - 7], 5],
  ["max", "u32", 5, [2 ** 32 - 7], 2 ** 32 - 7],
  ["and", "i32", 6, [3], 2],
  ["or", "i32", 6, [3], 7],
  ["xor", "i32", 6, [3], 5],
  ["exchange", "i32", 6, [3], 3],
  ["compareExchange", "i32", 6, [3, 6], 3],
  ["compareExchange", "i32", 6, [3, 7], 6],
])("atomic %s on the %s %d with %j", (op, type, old, operands, expected) => {
  const array = globalArray(0, type);
  const b = new Lanes();
  const args = [int(1), ...operands.map((value) => constant(type, value))];
  b.store(array, int(0), b.push("atomic", args, { kind: "temp", id: 1e6, type, lanes: 1 }, { op, array }));
  expect(execute(b, [array], [ARRAY_CLASSES[type].of(0, old)]).results[0]).toEqual([old, expected]);
});
