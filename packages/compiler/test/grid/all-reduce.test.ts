import { describe, expect, it } from "vitest";
import { allReduce } from "../../src/grid/all-reduce.ts";
import { Builder } from "../../src/ir/builder.ts";
import { arraysIn, interpret, verify } from "../../src/ir/index.ts";
import { teamSize, threadNumber } from "../../src/ir/teams.ts";

/** What each thread gets in the second of two trips, in which thread `n` gives `values[n]`. */
function reduced(op, type, values, groupSize, team) {
  const b = new Builder();
  const array = { id: b.id(), name: "x", space: "global", element: "f64", param: 0, group: 0, readOnly: false };
  const thread = threadNumber(b, team.threads);
  const own = b.convert(b.load(array, thread), type);
  b.for([0, 2], (trip) => {
    const total = allReduce(b, op, b.select(b.op("eq", trip, 0), 3, own), groupSize, team);
    b.store(array, thread, b.convert(total, "f64"));
  });
  const code = { body: b.list, arrays: arraysIn(b.list), nextId: b.nextId };
  const ir = { name: "", params: [], threads: team.threads, reductions: [], sources: [], ...code };
  verify(ir);
  const x = Float64Array.from(values);
  interpret(ir, { range: [1, 1, 1], args: [x], report: {} });
  return [...x];
}

describe.each([undefined, 4, 32])("allReduce with shuffles %s wide", (shuffleWidth) => {
  it.each(["i32", "u32", "i64", "f32", "f64"])("gives each thread the sum of its group's %s", (type) => {
    const unit = type.endsWith("64") ? 2 ** 31 + 1 : 1;
    const values = Array.from({ length: 128 }, (_, n) => unit * n * n);
    for (let group = 2; group <= 128; group *= 2) {
      const sums = values.map((_, n) => values.slice(n & -group, (n & -group) + group).reduce((a, b) => a + b));
      expect(reduced("add", type, values, group, { threads: [16, 4, 2], shuffleWidth })).toEqual(sums);
    }
  });

  it("gives a group the same bits where sums round", () => {
    const values = Array.from({ length: 64 }, (_, n) => Math.sin(n) * 10 ** (n % 7));
    expect(new Set(reduced("add", "f32", values, 64, { threads: [64, 1, 1], shuffleWidth })).size).toBe(1);
  });

  it.each([1, 3, 33, 70, 100])("gives the first of a team of %d its sum", (size) => {
    const threads = [size, 1, 1] as const;
    const values = Array.from({ length: teamSize(threads) }, (_, n) => n + 1);
    expect(reduced("add", "i32", values, 128, { threads, shuffleWidth })[0]).toBe((size * (size + 1)) / 2);
  });
});
