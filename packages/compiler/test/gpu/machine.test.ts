/** Interprets what `toMachine` gives, with the test in the part of the host. */
import { atOnce } from "@offload-ts/core/internal";
import { describe, expect, it } from "vitest";
import { MAX_LOG_LINES } from "../../src/gpu/abi.ts";
import { reduceDivisions } from "../../src/gpu/assembly.ts";
import { planGrid, toMachine } from "../../src/grid/index.ts";
import { kernel } from "../../src/index.ts";
import { Builder, constant, interpret } from "../../src/ir/index.ts";
import { evaluator } from "../../src/ir/operators.ts";
import { specialise, TINY } from "../grid/support.ts";

const TARGETS = [
  { divergence: "independent", polling: "clock", shuffleWidth: 2, isAssembly: true, flushesAtomicSums: true },
  { divergence: "lockstep", polling: "lock", shuffleWidth: 4 },
  { divergence: "structured", reassociates: true },
];

describe.each(TARGETS)("machine code for $divergence threads", (facts) => {
  function run(made, launchRange, args, given = {}) {
    const { program, range, values } = specialise(made, launchRange, args);
    const { ir, signature } = atOnce(toMachine(program.ir, { ...TINY, ...facts }));
    const { teams, scalars } = planGrid(signature.layout, range, 2);
    const host = { tag: 7, stopId: 9, pollInterval: 50, ...given };
    const implicit = ir.params.filter((param) => param.implicit);
    for (const { name, array } of implicit) host[name] ??= array ? new Uint32Array(4 * MAX_LOG_LINES) : 0;
    interpret(ir, {
      range: teams,
      args: [...values, ...scalars, ...implicit.map(({ name }) => host[name])],
      report: {},
    });
    return host;
  }

  it("leaves each team's partial results in a list for each reduction", () => {
    const both = kernel({ x: "f32[]" }, ({ x }, { i }) => ({ sum: x[i], most: x[i] }), {
      reduce: { sum: "+", most: "max" },
    });
    const partials = new Float32Array(run(both, 100, { x: Float32Array.from(Array(100).keys()) }).partials.buffer);
    expect([partials[0] + partials[1], Math.max(partials[4], partials[5])]).toEqual([4950, 99]);
  });

  it("records a fault, and takes the team no further than its next barrier", () => {
    const gather = kernel(
      { at: "i32[]", y: "i32[]" },
      ({ at, y }, { thread, shared, barrier }) => {
        const row = shared("i32", 4);
        if (at[thread.x] > 9) throw new Error("too large");
        row[thread.x] = at[thread.x];
        barrier();
        y[thread.x] = row[3 - thread.x];
      },
      { threads: [4] },
    );
    const y = new Int32Array(4);
    const { errorWord, faultRecord } = run(gather, { teams: [2] }, { at: Int32Array.of(1, 2, 44, 1), y });
    expect([errorWord[0], faultRecord[0], ...y]).toEqual([1, 7, 0, 0, 0, 0]);
  });

  it("counts every log line, and writes those that fit", () => {
    const talk = kernel({}, (_, { i }) => console.log(i | 0));
    const { logCounter, logLines } = run(talk, MAX_LOG_LINES + 5, {});
    expect(logCounter[0]).toBe(MAX_LOG_LINES + 5);
    const lineWords = 2 + logLines[1];
    const marks = logLines.filter((word, at) => at % lineWords === 0 && word !== 0);
    expect([marks.length, logLines[5 * lineWords + 2]]).toEqual([MAX_LOG_LINES, 5]);
  });

  it("adds subnormals atomically", () => {
    const tally = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i, atomicAdd }) => {
      y[i] = atomicAdd(x, 0, y[i]);
    });
    const args = { x: new Float32Array(1), y: Float32Array.of(2 ** -140, 2 ** -140, 1, 1) };
    run(tally, 4, args);
    expect([...args.x, ...args.y]).toEqual([2, 0, 2 ** -140, 2 ** -139, 1]);
  });

  if (facts.polling) {
    it("ends an endless loop of barriers when the flag is raised", () => {
      const endless = kernel(
        { x: "i32[]" },
        ({ x }, { barrier }) => {
          while (x[0] === 0) barrier();
        },
        { threads: [4] },
      );
      const { errorWord } = run(endless, { teams: [2] }, { x: new Int32Array(1) }, { stopFlag: Uint32Array.of(9) });
      expect([errorWord[0], errorWord[1]]).toEqual([0, 9]);
    });
  }
});

it.each(["i32", "u32", "i64"])("divides %s by constants without dividing", (type) => {
  const signs = type === "u32" ? [1] : [1, -1];
  const signed = (sizes) => sizes.flatMap((size) => signs.map((sign) => sign * size));
  const most = { i32: 2 ** 31 - 1, u32: 2 ** 32 - 1, i64: 2 ** 53 - 1 }[type];
  const dividends = signed([1, 6, 7, 1000, 2 ** 30, most - 1, most]);
  const scalar = type === "i64" ? BigInt : Number;
  for (const op of ["div", "rem"] as const) {
    for (const divisor of signed([2, 3, 7, 64, 641, 1e9 + 7, 2 ** 30, most])) {
      const b = new Builder();
      const x = { id: b.id(), name: "x", space: "global", element: "f64", param: 0, group: 0, readOnly: false };
      const index = b.input({ what: "team", axis: 0 }, "u32");
      b.store(x, index, b.convert(b.op(op, b.convert(b.load(x, index), type), constant(type, divisor)), "f64"));
      const ir = reduceDivisions({
        params: [],
        threads: [1, 1, 1],
        arrays: [x],
        reductions: [],
        body: b.list,
        nextId: b.nextId,
      });
      expect(ir.body.map((statement) => statement.op)).not.toContain(op);
      const values = Float64Array.from(dividends);
      interpret(ir, { range: [values.length, 1, 1], args: [values], report: {} });
      expect([...values]).toEqual(
        dividends.map((each) => Number(evaluator(op, type, type)(scalar(each), scalar(divisor)))),
      );
    }
  }
});
