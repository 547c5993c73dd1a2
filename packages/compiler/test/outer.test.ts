import { DEFINITION } from "@offload-ts/core/internal";
import { expect, test } from "vitest";
import { helper, kernel } from "../src/index.ts";
import { compile, failure, run } from "./support/run.ts";

/** Launches it, and gives what it returned and the program that ran. */
function launch(made) {
  const out = new Float64Array(1);
  return { value: run(made, 1, { out }), program: compile(made, 1, { out }) };
}

function programsOver(made, count, change) {
  const programs = new Set();
  for (let step = 0; step < count; step++) {
    const expected = change(step);
    const { value, program } = launch(made);
    expect(value).toBe(expected);
    programs.add(program);
  }
  return programs.size;
}

const PARAMS = { out: "f64[]" } as const;

test("a number that keeps changing becomes an argument", () => {
  let time = 0;
  const made = kernel(PARAMS, () => time * 3, { reduce: "max", uses: () => [time] });
  const change = (step) => {
    time = step * 0.37;
    return time * 3;
  };
  expect(programsOver(made, 200, change)).toBe(2);
});

test.each([
  ["a typed table", new Int16Array(40)],
  ["a long plain array", new Array(4000).fill(0)],
  ["a Buffer", Buffer.alloc(41)],
])("%s that keeps changing becomes an argument", (_name, table) => {
  const made = kernel(PARAMS, ({ out }) => table[out.length + 38] + table.length, {
    reduce: "max",
    uses: () => [table],
  });
  const change = (step) => {
    table[39] = step;
    return step + table.length;
  };
  expect(programsOver(made, 100, change)).toBe(2);
});

test("a number that must be a constant is compiled in, and the others are still arguments", () => {
  let [size, value] = [1, 0];
  const made = kernel(PARAMS, () => value + new Int32Array(size).length, { reduce: "max", uses: () => [value, size] });
  const change = (step) => {
    [size, value] = [1 + (step % 2), 1000 + step];
    return size + value;
  };
  expect(programsOver(made, 20, change)).toBe(3);
});

test("a boolean that alternates compiles twice", () => {
  let flag = false;
  const made = kernel(PARAMS, () => (flag ? 1 : 0), { reduce: "max", uses: () => [flag] });
  const change = (step) => {
    flag = step % 2 === 1;
    return step % 2;
  };
  expect(programsOver(made, 20, change)).toBe(2);
});

test("objects and closures that are made afresh for each launch are not compiled afresh", () => {
  const adding = (amount) =>
    helper(
      (v) => v + amount,
      () => [amount],
    );
  let [options, add] = [];
  const made = kernel(PARAMS, () => add(options.point.x), { reduce: "max", uses: () => [options, add] });
  const change = (step) => {
    [options, add] = [{ point: { x: 1000 + step } }, adding(0.5 + step)];
    return 1000.5 + 2 * step;
  };
  expect(programsOver(made, 20, change)).toBe(2);
});

test("a field that is added, and objects that become one, are seen", () => {
  const [first, second] = [{}, {}];
  let other = second;
  const made = kernel(PARAMS, () => (first.bonus ?? 0) + (first === other ? 10 : 0), {
    reduce: "max",
    uses: () => [first, other],
  });
  expect(launch(made).value).toBe(0);
  other = first;
  expect(launch(made).value).toBe(10);
  first.bonus = 1;
  expect(launch(made).value).toBe(11);
});

test("whole arithmetic on changing numbers rounds past 2^53, as it did on constants", () => {
  let n = 0;
  const made = kernel(PARAMS, () => n * n * n, { reduce: "max", uses: () => [n], real: "f32" });
  programsOver(made, 4, (step) => {
    n = 2 ** 30 + 1 + step;
    return n * n * n;
  });
});

test("a frozen value is not read again, unless something in it can change", () => {
  let reads = 0;
  const counted = (object) =>
    new Proxy(Object.freeze(object), {
      get(target, key) {
        reads++;
        return target[key];
      },
    });
  const [inner, frozen] = [{ value: 1 }, counted({ list: Object.freeze([3, 4]) })];
  const shallow = Object.freeze({ inner });
  const made = kernel(PARAMS, () => frozen.list[1] + shallow.inner.value, {
    reduce: "max",
    uses: () => [frozen, shallow],
  });
  expect(launch(made).value).toBe(5);
  reads = 0;
  expect(made[DEFINITION].bind({})).toBeUndefined();
  expect(reads).toBe(0);
  inner.value = 2;
  expect(launch(made).value).toBe(6);
});

test("a kernel that was launched too early works once its names exist", () => {
  const made = kernel(PARAMS, () => late, { reduce: "max", uses: () => [late] });
  expect(failure(made, 1, { out: new Float64Array(1) })).toMatchObject({ code: "COMPILE" });
  const late = 7;
  expect(launch(made).value).toBe(7);
});
