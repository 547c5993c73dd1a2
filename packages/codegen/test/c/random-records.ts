/**
 * Seeded kernels in which each work item has a row of its own in each array, and reads and writes it in any order:
 * field by field, or in loops. Rows end where their arrays do, so a fence catches an access that reaches too far.
 */
import { arraysIn, Builder, constant, simplify } from "@offload-ts/compiler/ir";
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { seeded } from "./random-ir.ts";

const ELEMENTS = ["i32", "u32", "f32", "f64", "u8", "i8", "i16", "u16"];
const RANGES = [[150], [128], [2100], [9, 70], [8, 64]];

export function randomRecords(seed) {
  const below = seeded(seed);
  const pick = (list) => list[below(list.length)];
  const b = new Builder();
  const int = (value) => constant("i32", value);
  const extents = pick(RANGES);
  const range = [0, 1, 2].map((axis) => extents[axis] ?? 1);
  const items = range[0] * range[1];
  const [params, args] = [[], []];
  const scalar = (value) => {
    args.push(value);
    return b.input({ what: "scalar", param: params.push({ name: "", array: false, type: "i32" }) - 1 }, "i32");
  };
  const [i, j = int(0)] = extents.map((_, axis) => b.input({ what: "index", axis }, "i32"));
  const item = b.op("add", b.op("mul", i, scalar(range[1])), j);
  const transposed = b.op("add", b.op("mul", j, scalar(range[0])), i);
  const rows = [0, 1, 2].map(() => {
    const [element, length] = [pick(ELEMENTS), pick([1, 1, 2, 3, 4, 4, 8, 11])];
    const param = params.push({ name: "", array: true, type: element }) - 1;
    args.push(ARRAY_CLASSES[element].from({ length: items * length }, () => below(600) - 200));
    const owner = length > 1 ? item : pick([transposed, b.op("sub", items - 1, item)]);
    const start = b.op("mul", owner, below(4) ? length : scalar(length));
    return { length, start, array: { id: b.id(), name: "", space: "global", element, param, group: param } };
  });

  const hash = b.variable("i32");
  const mix = (value) => b.set(hash, b.op("add", b.op("mul", b.get(hash), 31), b.convert(value, "i32")));
  const load = ({ array, start }, offset) => mix(b.load(array, b.op("add", start, offset)));
  const store = ({ array, start }, offset) => {
    mix(int(1));
    const type = /32|64/.test(array.element) ? array.element : "i32";
    b.store(array, b.op("add", offset, start), b.convert(b.op("shr", b.get(hash), 2), type));
  };
  const sometimes = (build) => b.if(b.op("ne", b.op("and", b.get(hash), pick([1, 63])), 0), build);

  function fields(row) {
    const order = Array.from({ length: row.length }, (_, at) => [below(3), at]).sort(([x], [y]) => x - y);
    const accesses = pick([[load], [store], [load, store], [store, load]]);
    for (const [, offset] of order) {
      if (below(12)) for (const access of accesses) access(row, int(offset));
      if (below(10) === 0) pick([load, store])(row, pick([int(below(row.length)), scalar(below(row.length))]));
      if (below(20) === 0) sometimes(() => pick([load, store])(row, int(below(row.length))));
    }
  }

  /** Some of its indices have a term that cancels out. */
  function burst(row) {
    const noise = b.get(hash);
    for (let count = 3 * Math.min(row.length, 4); count--; ) {
      const offset = int(below(Math.min(row.length, 4)));
      pick([load, store])(row, below(8) ? offset : b.op("sub", b.op("add", offset, noise), noise));
    }
  }

  function loop(row) {
    const shorter = pick([int(0), int(1), b.op("and", b.op("shr", item, pick([0, 6])), 3)]);
    // It counts from 0, or along the array itself.
    const base = below(3) ? int(0) : row.start;
    const limit = b.op("add", base, b.op("sub", below(6) ? scalar(row.length) : int(row.length), shorter));
    const other = pick(rows.filter(({ length }) => length >= row.length));
    const [first, step] = [b.op("add", base, below(3)), pick([1, 1, 1, 1, 1, 2, -1])];
    b.for(step > 0 ? [first, limit, step] : [b.op("sub", limit, 1), b.op("sub", first, 1), step], (count) => {
      const k = b.op("sub", count, base);
      for (const access of pick([[load], [store], [load, store], [store, load]])) access(row, k);
      const extras = [
        () => pick([load, store])(other, k),
        () => pick([load, store])(row, int(below(row.length))),
        () =>
          b.if(
            b.op("lt", b.op("add", extents[1] ? j : i, k), 60),
            () => load(other, k),
            () => mix(k),
          ),
        () => mix(b.op(pick(["div", "rem"]), b.convert(b.get(hash), pick(["i32", "u32", "i64"])), pick([2, 1024]))),
        () => {
          const wide = b.op("shl", b.convert(b.get(hash), "i64"), pick([0, 19, 20, 21, 30]));
          const divisor = b.convert(pick([scalar(-7), b.op("or", b.get(hash), 5), b.op("add", item, 3)]), "i64");
          mix(b.op(pick(["div", "rem"]), b.op("add", wide, b.convert(k, "i64")), divisor));
        },
      ];
      if (below(3)) pick(extras)();
    });
  }

  b.set(hash, item);
  for (let count = 1 + below(3); count--; ) {
    const row = pick(rows);
    const build = () => (row.length >= 4 && below(2) ? loop : pick([fields, burst]))(row);
    if (below(4)) build();
    else sometimes(build);
  }
  b.contribute(0, b.convert(b.get(hash), "i64"));

  const reductions = [{ op: "add", type: "i64", identity: 0 }];
  const ir = { name: "", params, rank: extents.length, aligned: false, sources: [], reductions };
  const whole = { ...ir, body: b.list, arrays: arraysIn(b.list), nextId: b.nextId };
  return { ir: below(3) ? simplify(whole) : whole, range, args };
}
