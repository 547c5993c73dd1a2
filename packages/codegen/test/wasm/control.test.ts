import { expect, test } from "vitest";
import { constant, execute, globalArray, Lanes, label, temp, variable } from "./harness.ts";

const int = (value, lanes = 1) => constant("i32", value, lanes);

test.each([1, 30, 200])("nested loops give the same answer when they stop after every %i instructions", (fuel) => {
  const out = globalArray(0, "f64");
  const sum = variable("f64", 8);
  const b = new Lanes();
  const lanes = b.push("iota", [], temp("i32", 8));
  const accumulate = (scalar, vector) => {
    const term = b.compute("add", "i32", b.push("splat", [scalar], temp("i32", 8)), vector);
    b.set(sum, b.compute("mulAdd", "f64", b.get(sum), constant("f64", 0.75, 8), b.compute("convert", "f64", term)));
  };
  b.repeat(int(7), (i) => {
    const scaled = b.compute("mul", "i32", lanes, b.push("splat", [i], temp("i32", 8)));
    b.if(
      b.compute("eq", "bool", b.compute("and", "i32", i, int(1)), int(0)),
      () => {
        b.repeat(i, (j) => accumulate(j, scaled));
        const square = b.compute("mul", "i32", i, i);
        b.repeat(int(2), (j) => b.repeat(j, () => accumulate(square, lanes)));
      },
      () => b.repeat(int(3), () => accumulate(i, lanes)),
    );
    accumulate(i, scaled);
  });
  b.store(out, int(0), b.get(sum));

  const expected = [0, 1, 2, 3, 4, 5, 6, 7].map((lane) => {
    const terms = [];
    for (let i = 0; i < 7; i++) {
      if (i % 2) terms.push(i + lane, i + lane, i + lane);
      else terms.push(...Array.from({ length: i }, (_, j) => j + lane * i), i * i + lane);
      terms.push(i + lane * i);
    }
    return terms.reduce((total, term) => total * 0.75 + term, 0);
  });
  const { results, calls } = execute(b, [out], [new Float64Array(8)], { fuel });
  expect(results[0]).toEqual(expected);
  expect(calls).toBeGreaterThan(1);
});

test("a loop with few trips never stops, and visits a mask's lanes in order", () => {
  const [out, seen, left, name] = [globalArray(0, "i32"), variable("i32"), variable("i64"), label()];
  const b = new Lanes();
  const odd = b.compute(
    "ne",
    "bool",
    b.compute("and", "i32", b.push("iota", [], temp("i32", 8)), int(1, 8)),
    int(0, 8),
  );
  b.set(left, b.push("bitmask", [odd], temp("i64")));
  const body = b.nested(() => {
    const bits = b.get(left);
    b.if(b.compute("eq", "bool", bits, constant("i64", 0)), () => b.push("exit", [], undefined, { label: name }));
    const lane = b.push("trailingZeros", [bits], temp("i32"));
    b.set(seen, b.compute("add", "i32", b.compute("mul", "i32", b.get(seen), int(10)), lane));
    b.set(left, b.compute("and", "i64", bits, b.compute("sub", "i64", bits, constant("i64", 1))));
  });
  b.push("loop", [], undefined, { label: name, body, maxTrips: 8 });
  b.store(out, int(0), b.get(seen));
  expect(execute(b, [out], [new Int32Array(1)], { fuel: 1 })).toMatchObject({ results: [[1357]], calls: 1 });
});

test("a kernel with more values than a function can have locals reuses them", () => {
  const out = globalArray(0, "i32");
  const b = new Lanes();
  let value = b.push("iota", [], temp("i32", 16));
  for (let k = 0; k < 15_000; k++) value = b.compute("add", "i32", value, int(k % 200, 16));
  b.store(out, int(0), value);
  expect(execute(b, [out], [new Int32Array(16)]).results[0][15]).toBe(15 + 75 * 19_900);
});

test("many values kept across many loops give the right sum, in code that grows linearly", () => {
  const sizes = [150, 600].map((length) => {
    const out = globalArray(0, "i32");
    const b = new Lanes();
    const lanes = b.push("iota", [], temp("i32", 4));
    const kept = Array.from({ length }, (_, k) => {
      const [value, sum] = [b.compute("add", "i32", lanes, int(k, 4)), variable("i32", 4)];
      b.repeat(int(2), () => b.set(sum, b.compute("add", "i32", b.get(sum), value)));
      return [value, sum];
    });
    const terms = kept.flatMap(([value, sum]) => [value, b.get(sum)]);
    b.store(
      out,
      int(0),
      terms.reduce((total, term) => b.compute("add", "i32", total, term)),
    );
    const { results, bytes } = execute(b, [out], [new Int32Array(4)], { fuel: 1 });
    expect(results[0]).toEqual([0, 1, 2, 3].map((lane) => 3 * length * (lane + (length - 1) / 2)));
    return bytes;
  });
  expect(sizes[1]).toBeLessThan(6 * sizes[0]);
});
