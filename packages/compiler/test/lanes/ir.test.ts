import { expect, test } from "vitest";
import { toLanes } from "../../src/lanes/index.ts";
import { LaneBuilder, literal, withBody } from "../../src/lanes/ir/builder.ts";
import { printLanes } from "../../src/lanes/ir/print.ts";
import { verifyLanes } from "../../src/lanes/ir/verify.ts";
import { stageObservers } from "../../src/stages.ts";
import { compile } from "../support/run.ts";
import { fromText } from "../support/text.ts";

const TARGET = { vectorBytes: 16, registers: 16 };
const ZERO = literal("i32", 0);

/** `define` gets the builder, an array, the vector 0 to 3, and a mask. */
function kernelOf(define) {
  const b = new LaneBuilder(TARGET);
  define(b, b.scratch("i32", 8), b.iota(4), b.op("lt", b.iota(4), 3));
  return withBody({ name: "k", nextId: b.nextId, schedule: {} }, b.body);
}

test("the printer shows lanes, masks and hints", () => {
  const kernel = kernelOf((b, array, lanes, mask) =>
    b.rarely(b.any(mask), () => b.store(array, lanes, ZERO, mask, { stride: 1 })),
  );
  verifyLanes(kernel);
  expect(printLanes(kernel).split("\n")).toEqual([
    'lanes "k" {}',
    '@0 = scratch i32 {"offset":0,"length":8}',
    "  %1:i32x4 = iota",
    "  %2:boolx4 = lt %1, 3:i32x4",
    "  %3:bool = any %2",
    "  if rare %3",
    "    store @0 stride=1 %1, 0:i32x4, %2",
  ]);
});

const raw = (b, kind, args, rest, type?) =>
  b.emit({ kind, args, results: type ? [{ kind: "temp", id: b.id(), ...type }] : [], ...rest });

test.each([
  ["operands of different lanes", (b, _, v) => raw(b, "compute", [v, ZERO], { op: "add" }, { type: "i32", lanes: 4 })],
  ["a vector division of integers", (b, _, v) => b.op("div", v, v)],
  ["a branch on a mask", (b, _, __, mask) => b.if(mask, () => {})],
  ["a mask of other lanes", (b, array, _, mask) => raw(b, "store", [ZERO, literal("i32", 1, 8), mask], { array })],
  ["a masked scalar", (b, array) => raw(b, "store", [ZERO, ZERO, literal("bool", 0)], { array })],
  ["a value that is not the array's", (b, array) => b.store(array, ZERO, literal("f32", 1))],
  ["a gather by wide indices", (b, array, v, mask) => b.load(array, b.convert(v, "i64"), mask)],
  ["a gathered record of three fields", (b, array, v) => b.loadInterleaved(array, v, 3, 4)],
  ["a vector atomic", (b, array, v) => b.atomic("add", array, ZERO, v)],
  ["a vector in a scalar variable", (b, _, v) => raw(b, "set", [v], { variable: b.variable("i32") })],
  ["a splat to another type", (b) => raw(b, "splat", [ZERO], {}, { type: "f32", lanes: 4 })],
])("the verifier refuses %s", (_, define) => {
  expect(() => verifyLanes(kernelOf(define))).toThrow(/wrong types/);
});

test("the verifier refuses a temp outside its list, and an exit to no label", () => {
  const escaping = (b, array, _, mask) => {
    let loaded;
    b.if(b.any(mask), () => (loaded = b.load(array, ZERO)));
    b.store(array, ZERO, loaded);
  };
  expect(() => verifyLanes(kernelOf(escaping))).toThrow(/not in scope/);
  expect(() => verifyLanes(kernelOf((b) => b.exit(0)))).toThrow(/no such label/);
});

test("each lane pass is reported", () => {
  const { ir } = compile(fromText({ x: "u8[]" }, "x[i] += 1"), 99, { x: { length: 99 } });
  const passes = [];
  const observe = ({ pass, print }) => print().startsWith("lanes") && passes.push(pass);
  stageObservers.add(observe);
  toLanes(ir, { ...TARGET, narrowLanes: true, jit: true }, "rows");
  stageObservers.delete(observe);
  expect(passes).toEqual(["vectorise", "narrow-integers", "peepholes", "remove-dead-code", "limit-register-pressure"]);
});
