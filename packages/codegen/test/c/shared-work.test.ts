/** Work that steps share or split: jammed rows, copies of an accumulated array, and square roots without the divider. */
import { arraysIn, Builder, constant } from "@offload-ts/compiler/ir";
import { expect, test } from "vitest";
import { onEachMachine, reference } from "./harness.ts";

/** `define` gets the builder, the indices, and the arrays. */
function launchOf(extents, arrays, define) {
  const b = new Builder();
  const params = arrays.map(([type]) => ({ name: "", array: true, type }));
  const refs = arrays.map(([element], param) => ({ id: b.id(), space: "global", element, param, group: param }));
  const indices = extents.map((_, axis) => b.input({ what: "index", axis }, "i32"));
  define(b, indices, refs);
  const ir = { params, rank: extents.length, reductions: [], body: b.list, arrays: arraysIn(b.list), nextId: b.nextId };
  return [ir, [0, 1, 2].map((axis) => extents[axis] ?? 1), arrays.map(([, data]) => data)];
}

const noise = (Class, length) => Class.from({ length }, (_, at) => Math.imul(at + 1, 2654435761) >>> 9);

/** Its planes have rows left over, and each row has a branch and a loop of its own inside the shared loop. */
const [PLANES, ROWS, COLUMNS, DEPTH] = [3, 7, 83, 35];
const product = launchOf(
  [PLANES, ROWS, COLUMNS],
  [PLANES * ROWS * COLUMNS, PLANES * ROWS * DEPTH, DEPTH * COLUMNS].map((length) => ["i32", noise(Int32Array, length)]),
  (b, [plane, i, j], [out, left, right]) => {
    const row = b.op("add", b.op("mul", plane, ROWS), i);
    const sum = { id: b.id(), type: "i32" };
    const at = (major, length, minor) => b.op("add", b.op("mul", major, length), minor);
    const add = (value) => b.set(sum, b.op("add", b.get(sum), value));
    b.set(sum, constant("i32", 0));
    b.for([constant("i32", 0), DEPTH], (k) => {
      const shared = b.load(right, at(k, COLUMNS, j));
      add(b.op("mul", b.load(left, at(row, DEPTH, k)), shared));
      b.if(b.op("lt", j, at(i, 9, k)), () => b.for([0, i], (turn) => add(b.op("xor", turn, shared))));
    });
    const place = at(row, COLUMNS, j);
    b.store(out, place, b.op("add", b.load(out, place), b.get(sum)));
  },
);

const histograms = launchOf(
  [2003],
  [2003, 256, 1024, 1025].map((length) => ["u32", noise(Uint32Array, length)]),
  (b, [i], [values, ...bins]) => {
    const value = b.load(values, i);
    ["add", "min", "xor"].forEach((op, at) => {
      const index = b.op("rem", value, [256, 1024, 1025][at]);
      b.emit({ kind: "atomic", op, array: bins[at], args: [index, value], results: [b.temp("u32")] });
    });
  },
);

/** Runs of neighbours around powers of two, where roots lie nearest to a tie, then all sorts of magnitudes. */
const nearPowers = [1, 62, 63, 64, 127, 128, 190, 191, 254].flatMap((exponent) =>
  Array.from({ length: 128 }, (_, at) => exponent * 2 ** 23 + at - 64),
);
const ordinary = noise(Uint32Array, 2048).map((bits, at) => bits + (100 + (at % 50)) * 2 ** 23);
const squares = Float32Array.of(
  ...new Float32Array(Uint32Array.of(...nearPowers, ...ordinary).buffer),
  ...[0, -0, Number.POSITIVE_INFINITY, Number.NaN, -4].flatMap((special) => [special, ...new Array(63).fill(2)]),
);
const roots = launchOf([squares.length], [["f32", squares]], (b, [i], [x]) => {
  b.store(x, i, b.op("sqrt", b.load(x, i)));
});

const plain = (outcome) => ({ ...outcome, args: outcome.args.map((array) => [...array]) });

onEachMachine(({ execute }) => {
  test.each([
    ["jammed rows", product, { schedule: { jam: 4 } }],
    ["histograms that take turns", histograms, { layout: "scalar" }],
    ["square roots", roots, {}],
  ])("%s agree with the interpreter", (_, launch, options) => {
    expect(plain(execute(...launch, { ...options, optimise: "-O1" }))).toEqual(plain(reference(...launch)));
  });
});
