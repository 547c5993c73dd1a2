/** What the pass makes of common kernels. That its results are right is tested where they can run, with the emitters. */
import { expect, test } from "vitest";
import { kernel } from "../../src/index.ts";
import { layoutOf, MAX_CHUNKS, planLaunch, toLanes, walk } from "../../src/lanes/index.ts";
import { SLOTS } from "../../src/lanes/plan.ts";
import { compile } from "../support/run.ts";
import { fromText } from "../support/text.ts";

const TARGET = { vectorBytes: 64, registers: 32, narrowLanes: true, streams: true };
const PARAMS = { x: "f32[]", y: "f32[]", rows: "i32[]", n: "i32" };
const ARGS = { x: { length: 2 ** 24 }, y: { length: 2 ** 24 }, rows: { length: 2 ** 24 }, n: 1000 };

function build(body, range = 1000, options = {}, args = ARGS) {
  const { ir } = compile(kernel(PARAMS, body, options), range, args);
  const extents = range.teams ?? [range].flat();
  const launch = { range: [0, 1, 2].map((axis) => extents[axis] ?? 1), args: Object.values(args) };
  const lanes = toLanes(ir, TARGET, layoutOf(ir, TARGET, launch));
  const statements = [];
  walk(lanes.body, (statement) => statements.push(statement));
  const lanesOf = ({ args, results }) => Math.max(1, ...[...args, ...results].map((value) => value.lanes));
  const widest = statements.filter((statement) => lanesOf(statement) === lanes.geometry.wide);
  return { ...lanes, launch, statements, widest, plan: planLaunch(lanes, launch) };
}

function accesses(statements) {
  return statements.flatMap(({ kind, array, args }) => {
    if ((kind !== "load" && kind !== "store") || array.space !== "global") return [];
    const masked = args.length > (kind === "load" ? 1 : 2);
    return `${masked ? "masked " : ""}${args[0].lanes > 1 ? "scattered " : ""}${kind}`;
  });
}

const count = (statements, op) => statements.filter((statement) => (statement.op ?? statement.kind) === op).length;

test("the interior of a guarded, clamped or wrapping kernel has no masks and no gathers", () => {
  const { widest } = build(({ x, y, n }, { i }) => {
    if (i > 0 && i < n - 1) y[i] = x[Math.max(i - 2, 0)] + x[(i + 1) % n] + x[3 * i] * x[3 * i + 1] * x[3 * i + 2];
  });
  expect(new Set(accesses(widest))).toEqual(new Set(["load", "store"]));
  expect(count(widest, "loadInterleaved")).toBe(1);
});

test("a loop's counter and what it indexes stay scalar under a divergent branch", () => {
  const { widest, geometry } = build(({ x, y, n }, { i }) => {
    if (y[i] < 0) return;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += Math.sqrt(x[k] * y[i]);
    y[i] = sum;
  });
  expect(accesses(widest).filter((access) => access.includes("scattered"))).toEqual([]);
  expect(count(widest, "select")).toBe(0);
  expect(geometry).toMatchObject({ wide: 64, narrow: 16, bounded: true });
});

test("only variables that are read after a divergent loop are blended", () => {
  const { widest, geometry } = build(({ x, rows }, { i }) => {
    let [a, b, steps] = [x[i], x[i], 0];
    while (a * a + b * b < 4) [a, b, steps] = [a * a - b * b + 0.3, 2 * a * b, (steps + 1) | 0];
    rows[i] = steps;
  });
  expect(count(widest, "select")).toBe(1);
  expect(geometry.bounded).toBe(false);
});

test("a costly branch is skipped when no lane takes it, and a cheap one is not tested", () => {
  const cheap = build(({ x, y }, { i }) => {
    if (x[i] > 0) y[i] = 1;
  });
  const costly = build(({ x, y }, { i }) => {
    if (x[i] > 0) y[i] = Math.sqrt(1 / Math.sqrt(x[i]));
  });
  expect([cheap, costly].map(({ widest }) => count(widest, "any"))).toEqual([0, 1]);
});

test("kernels that would only gather, or that take locks, run one work item at a time", () => {
  // Its rows are short, on average.
  const sparse = build(({ x, y, rows }, { i }) => {
    let sum = 0;
    for (let k = rows[i]; k < rows[i + 1]; k++) sum += x[k] * x[rows[k]];
    y[i] = sum;
  }, ARGS.x.length / 4);
  const locking = build(({ rows, y }, { i, atomicExchange }) => {
    while (atomicExchange(rows, 0, 1)) y[i] = Math.sin(y[i]);
    atomicExchange(rows, 0, 0);
  });
  expect([sparse, locking].map(({ geometry }) => geometry.layout)).toEqual(["scalar", "scalar"]);
});

test("an array that is only accumulated into gets a copy for each thread, unless the old value is read", () => {
  const blind = build(({ rows }, { i, atomicAdd }) => void atomicAdd(rows, i & 7, 1));
  const reading = build(({ rows, y }, { i, atomicAdd }) => {
    y[i] = atomicAdd(rows, i & 7, 1);
  });
  expect([blind.scratchBytes > 0, reading.scratchBytes > 0]).toEqual([true, false]);
});

test("rows that go round a loop together load what they share once, in tall panels", () => {
  const product = ({ x, y, n }, { i, j }) => {
    let sum = 0;
    for (let k = 0; k < n; k++) sum += x[i * n + k] * x[k * n + j];
    y[i * n + j] = sum;
  };
  const triangle = ({ x, y, n }, { i, j }) => {
    for (let k = 0; k < i; k++) y[i * n + j] += x[k * n + j];
  };
  const { geometry, widest, plan } = build(product, [1000, 1000]);
  // The shared operand is packed once, for six rows at a time and many in all.
  expect([accesses(widest).filter((each) => each === "load"), count(widest, "mulAdd")]).toEqual([["load"], 6]);
  expect(plan.slots.slice(SLOTS.width, SLOTS.height + 1)).toEqual([geometry.wide, 252]);
  // Too few rows to pay for packing go four at once, and then one for those left over.
  const few = build(product, [9, 1000]).widest;
  expect([count(few, "load"), count(few, "mulAdd")]).toEqual([1 + 1, 4 + 1]);
  expect(build(triangle, [1000, 1000]).geometry.rowsAtOnce).toBe(1);
});

test("the fields of a record, a row in a loop, and a transposition need no gathers in the interior", () => {
  const moves = (body, range) => {
    const { widest } = build(body, range);
    return [count(widest, "loadInterleaved"), count(widest, "storeInterleaved")];
  };
  const points = ({ x, y }, { i }) => {
    for (let axis = 0; axis < 3; axis++) y[3 * i + axis] += x[3 * i + axis];
  };
  const prefixSums = ({ x, y, n }, { i }) => {
    let sum = 0;
    for (let k = 0; k < n; k++) y[i * n + k] = sum += x[i * n + k];
  };
  const transposition = ({ x, y, n }, { i, j }) => {
    y[j * n + i] = x[i * n + j];
  };
  const recurrence = ({ y, n }, { i }) => {
    for (let k = 1; k < n; k++) y[i * n + k] += y[i * n + k - 1];
  };
  expect(moves(points)).toEqual([2, 1]);
  // A masked step of the same width repeats them.
  expect(moves(prefixSums)).toEqual([2, 2]);
  expect(moves(transposition, [1000, 1000])).toEqual([0, 1]);
  expect(moves(recurrence)).toEqual([0, 0]);
});

test("an array that is read backward is reversed in registers", () => {
  const { widest } = build(({ x, y, n }, { i }) => {
    y[i] += x[n - 1 - i];
  });
  expect([accesses(widest), count(widest, "shuffle")]).toEqual([["load", "load", "store"], 1]);
});

test("a guard inside a loop has an unmasked side", () => {
  const { widest } = build(({ x, y, n }, { i }) => {
    let sum = 0;
    for (let k = -n; k <= n; k++) if (i + k >= 0 && i + k < n) sum += x[i + k];
    y[i] += sum;
  });
  expect(accesses(widest)).toEqual(["load", "masked load", "load", "store"]);
});

test("short rows are run flat, and arrays past 32-bit indices as scalars", () => {
  const copy = ({ x, y, n }, { i, j }) => {
    y[i * n + j] = x[i * n + j];
  };
  expect(build(copy, [1000, 3]).geometry.layout).toBe("flat");
  expect(build(copy, [3, 1000]).geometry.layout).toBe("rows");
  expect(build(copy, [3, 1000], {}, { ...ARGS, x: { length: 2 ** 31 } }).geometry.layout).toBe("scalar");
});

test("only a large output that nothing reads is streamed", () => {
  const streams = (body, items) => {
    const built = build(body, items);
    const isAble = built.widest.some((statement) => statement.streams);
    return isAble && planLaunch(built, built.launch, () => 16).slots[SLOTS.streamSkew] < 0;
  };
  const copy = ({ x, y }, { i }) => {
    y[i] = x[i];
  };
  const update = ({ x, y }, { i }) => {
    y[i] += x[i];
  };
  expect([streams(copy, 2 ** 24), streams(copy, 2 ** 20), streams(update, 2 ** 24)]).toEqual([true, false, false]);
});

test("long rows are aligned to their output, unless the order of a reduction would depend on that", () => {
  const update = ({ x, y, n }, { i, j }) => {
    y[i * n + j] += x[j];
  };
  const summing = ({ x, y, n }, { i, j }) => (y[i * n + j] += x[j]);
  const alignment = (range, options) => {
    const built = build(options ? summing : update, range, options, { ...ARGS, n: 4000 });
    return planLaunch(built, built.launch, () => 16).slots.slice(SLOTS.streamMask, SLOTS.streamSkew + 1);
  };
  expect(alignment([100, 4000])).toEqual([15, 4]);
  expect(alignment([1000, 100])).toEqual([0, 0]);
  expect(alignment([100, 4000], { reduce: "+" })).toEqual([0, 0]);
});

test("a launch's cost follows its scalars", () => {
  const sum = ({ x, n }, { i }) => {
    for (let k = -n; k <= n; k++) x[i] += k;
  };
  const [few, many] = [10, 10_000].map((n) => build(sum, 1000, {}, { ...ARGS, n }).plan.cycles);
  expect(many / few).toBeGreaterThan(500);
});

const RANGES = [[1], [17], [2 ** 32 - 1], [1023, 1025], [3, 2 ** 31], [2 ** 31, 17], [4096, 4096, 4096], [5, 7, 3]];

test.each(RANGES.map((range) => [range]))(
  "the tiles of a range of %j cover it, in a bounded number of chunks",
  (range) => {
    const { chunks, slots } = build((_, { i }) => i * 0.5, range, { reduce: "+" }).plan;
    const [columns, rows, width, height, across] = slots.slice(SLOTS.columns);
    expect(columns * rows).toBe(range.reduce((product, extent) => product * extent));
    expect([across, chunks / across]).toEqual([Math.ceil(columns / width), Math.ceil(rows / height)]);
    expect(chunks).toBeLessThanOrEqual(MAX_CHUNKS);
  },
);

test.each([
  ["a break", true, "let p = 1; for (let d = 2; d * d <= i; d++) if (i % d === 0) { p = 0; break } rows[i] = p"],
  ["a return", true, "for (let d = 2; d <= Math.sqrt(i); d++) if (!(i % d)) return; rows[i] = 1"],
  ["a flag", true, "let p = true; for (let d = 2; p && d * d <= i; d++) if (i % d === 0) p = false; rows[i] = +p"],
  ["its own test", true, "let d = 2; while (d < i && i % d !== 0) d++; rows[i] = d"],
  ["a break from slow trips", true, "for (let d = 2; d < n; d++) if (i % d === 0) { rows[i] = d; break }"],
  ["a break from quick trips", false, "let t = x[i]; for (let k = 0; k < n; k++) if ((t *= t) > 4) break; y[i] = t"],
  ["a small constant", false, "for (let d = 2; d < 99; d++) if (i % d === 0) { rows[i] = d; break }"],
])("for a loop that lanes leave by %s, switching to scalars at run time is %s", (_name, adaptive, text) => {
  const { ir } = compile(fromText(PARAMS, text), 1000, ARGS);
  expect(toLanes(ir, TARGET, "rows").schedule.regions).toMatchObject([{ width: 16, adaptive }]);
});

test.each([
  ["a whole sum", "return c & 7", false],
  ["a real sum", "return c * x[i]", true],
])("an uneven loop before %s runs both ways", (_name, end, forgetsBetweenChunks) => {
  const text = `let c = 0; for (let s = rows[i]; s & 63; s = Math.imul(s, 69069) >> 3) c = (c + 1) | 0; ${end}`;
  const { body } = toLanes(compile(fromText(PARAMS, text, { reduce: "+" }), 1000, ARGS).ir, TARGET, "rows");
  const widths = new Set();
  walk(body, ({ op, results }) => op === "shr" && widths.add(results[0].lanes));
  expect(widths).toEqual(new Set([1, 16, 64]));
  // What one chunk leaves to the next would make a real sum depend on the threads.
  const perChunk = body.find(({ kind }) => kind === "loop").body.filter(({ kind }) => kind === "set");
  const isDebt = ({ variable, args }) => variable.type === "i64" && variable.lanes === 1 && args[0].value === 0;
  const counter = perChunk.some(({ args }) => args[0].value === 2);
  expect(counter && perChunk.some(isDebt)).toBe(forgetsBetweenChunks);
});

test.each([
  ["a sparse row", "let s = 0; for (let k = rows[i]; k < rows[i + 1]; k++) s += x[k]; y[i] = s", true],
  ["a row that is read once", "let s = 0; for (let k = 0; k < n; k++) s += x[i * n + k]; y[i] = s", false],
  [
    "a row that is read and then stored",
    "let s = 0; for (let k = 0; k < n; k++) s += x[i * n + k]; for (let k = 0; k < n; k++) y[i * n + k] = s",
    true,
  ],
])("prefetching for %s", (_name, text, prefetches) => {
  const { ir } = compile(fromText(PARAMS, text), 1000, ARGS);
  const kinds = new Set();
  walk(toLanes(ir, { ...TARGET, prefetches: true }, "rows").body, ({ kind }) => kinds.add(kind));
  expect(kinds.has("prefetch")).toBe(prefetches);
});
