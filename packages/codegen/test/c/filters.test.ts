/** Paths that random kernels seldom reach: arithmetic in 16 bits, and each way to load with a stride. */
import { arraysIn, Builder, constant } from "@offload-ts/compiler/ir";
import { toLanes, walk } from "@offload-ts/compiler/lanes";
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { expect, test } from "vitest";
import { targetOf } from "../../src/c/index.ts";
import { onEachMachine, reference } from "./harness.ts";

const ITEMS = 2 * 64 + 7;

/** `define` gets the builder, the work item, and a function that adds an array. */
function launchOf(define) {
  const b = new Builder();
  const [params, args] = [[], []];
  const array = (element, length) => {
    const param = params.push({ name: "", array: true, type: element }) - 1;
    args.push(ARRAY_CLASSES[element].from({ length }, (_, at) => (at % 5 ? Math.imul(at, 2654435761) >> 9 : -1)));
    return { id: b.id(), name: "", space: "global", element, param, group: param, readOnly: false };
  };
  define(b, b.input({ what: "index", axis: 0 }, "i32"), array);
  const ir = { params, rank: 1, reductions: [], body: b.list, arrays: arraysIn(b.list), nextId: b.nextId };
  return [ir, [ITEMS, 1, 1], args];
}

const filters = launchOf((b, i, array) => {
  const taps = (element) => {
    const image = array(element, ITEMS + 2);
    return [0, 1, 2].map((tap) => b.load(image, b.op("add", i, tap)));
  };
  const [[x, y, z], [signed], [wide]] = ["u8", "i8", "u16"].map(taps);
  const sum = b.op("add", b.op("add", x, b.op("shl", y, 1)), z);
  const weighted = b.op("mul", sum, 60);
  const results = [
    ...[3, 9, 255].map((divisor) => b.op("div", sum, divisor)),
    b.op("shr", weighted, 8),
    b.op("shr", b.op("mul", weighted, 1000), 18),
    b.op("shr", b.op("add", weighted, wide), 2),
    b.op("shr", b.op("sub", x, z), 1),
    b.op("xor", b.op("mul", signed, constant("i32", -77)), wide),
  ];
  for (const [at, result] of results.entries()) b.store(array(at % 2 ? "i16" : "u8", ITEMS), i, result);
});

/** Three outputs treat their channels alike, up to a constant; two only nearly do; and the last does so in a loop. */
const pixels = launchOf((b, i, array) => {
  const image = array("u8", 4 * (ITEMS + 1));
  const channel = (pixel, at) => b.load(image, b.op("add", b.op("mul", i, 4), 4 * pixel + at));
  const [left, right] = [0, 1].map((pixel) => [0, 1, 2, 3].map((at) => channel(pixel, at)));
  const filters = [
    (at) => b.op("div", b.op("add", b.op("shl", left[at], 1), right[at]), 3),
    (at) => b.op("shr", b.op("mul", left[at], 200 + at), 8),
    (at) => b.op("sub", b.op("xor", left[at], -3 - at), right[at]),
    (at) => b.op("shr", b.op("add", left[at], right[at]), 1 + at),
    (at) => b.op("add", left[at], right[3 - at]),
  ];
  for (const filter of filters) {
    const output = array("u8", 4 * ITEMS);
    for (let at = 0; at < 4; at++) b.store(output, b.op("add", b.op("mul", i, 4), at), filter(at));
  }
  const output = array("u8", 4 * ITEMS);
  b.for([constant("i32", 3), -1, -1], (at) => {
    const index = b.op("add", b.op("mul", i, 4), at);
    b.store(output, index, b.op("sub", 255, b.load(image, index)));
  });
});

test("pixels whose channels are treated alike are filtered in 16 bits", () => {
  const outputs = new Set();
  walk(toLanes(pixels[0], targetOf("avx2"), "rows").body, ({ kind, args, array }) => {
    if (kind === "storeInterleaved" && args[1].bits === 16) outputs.add(array);
  });
  expect(outputs.size).toBe(4);
});

/** Its arrays end at the last element that is used, so reading past that traps. */
const strides = launchOf((b, i, array) => {
  for (const [element, strides] of Object.entries({ u8: [3, 4], i8: [4], u16: [4], i16: [2], f32: [2, 3], f64: [4] })) {
    for (const stride of strides) {
      const [from, to] = [0, 1].map(() => array(element, 127 * stride + 1));
      const index = b.op("mul", i, stride);
      b.if(b.op("lt", i, 128), () => {
        const loaded = b.load(from, index);
        b.store(to, index, element.startsWith("f") ? loaded : b.op("shr", loaded, 3));
      });
    }
  }
});

onEachMachine(({ execute, number }) => {
  test.each([
    ["filters over narrow elements", filters],
    ["filters over pixels", pixels],
    ["strided accesses", strides],
  ])("%s agree with the interpreter", (_, launch) => {
    expect(execute(...launch, { fenceInFront: number % 3 === 0, optimise: "-O1" })).toEqual(reference(...launch));
  });
});
