import { expect, it } from "vitest";
import { Affine, constantOf } from "../src/analysis/affine.ts";
import { Builder } from "../src/ir/index.ts";

function setUp(type) {
  const b = new Builder();
  const [i, j] = [0, 1].map((axis) => b.input({ what: "index", axis }, type));
  return { b, i, j, n: b.input({ what: "scalar", param: 0 }, type) };
}

it("finds the distance between indices however they are spelt", () => {
  const { b, i, j, n } = setUp("i32");
  const below = b.op("add", b.op("mul", b.op("add", i, 1), n), j);
  const other = b.op(
    "add",
    b.op("add", b.op("sub", j, 3), b.op("mul", n, i)),
    b.input({ what: "scalar", param: 0 }, "i32"),
  );
  const affine = new Affine({ body: b.list });
  expect(constantOf(affine.add(affine.of(below), affine.of(other), -1))).toBe(3);
  const { coefficient, rest } = affine.along(affine.of(below), i.id);
  expect(coefficient).toEqual(affine.of(n));
  expect(rest).toEqual(affine.add(affine.of(n), affine.of(j)));
});

it("knows what divides an index", () => {
  const { b, i, j, n } = setUp("i32");
  const index = b.op("add", b.op("mul", i, n), b.op("shl", j, 3));
  const alignment = (multiples) => {
    const affine = new Affine({ body: b.list, multiples });
    return affine.alignmentOf(affine.of(index));
  };
  expect([alignment([]), alignment([0])]).toEqual([1, 4]);
});

it("wraps only modular arithmetic, and sees no exact form through a wrap", () => {
  const { b, i } = setUp("i64");
  const far = b.op("add", i, 2 ** 32);
  const wrapped = b.convert(b.convert(far, "i32"), "i64");
  const distance = (value, arithmetic) => {
    const affine = new Affine({ body: b.list }, arithmetic);
    return constantOf(affine.add(affine.of(value), affine.of(i), -1));
  };
  expect([distance(far, "exact"), distance(far, "modular")]).toEqual([2 ** 32, 0]);
  expect([distance(wrapped, "exact"), distance(wrapped, "modular")]).toEqual([undefined, 0]);
});

it("has no coefficient for a square", () => {
  const { b, i } = setUp("i32");
  const square = b.op("mul", i, i);
  const affine = new Affine({ body: b.list });
  expect(affine.along(affine.of(square), i.id)).toBeUndefined();
});
