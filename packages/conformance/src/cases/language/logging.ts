import { test, topic } from "../../harness/case.ts";
import { ok, rejects, same } from "../../harness/check.ts";
import { f32s, i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

/** The lines that reach the console while `work` runs. */
export async function printedBy(work: () => Promise<unknown>): Promise<string[]> {
  const lines: string[] = [];
  const { log, warn, error } = console;
  const capture =
    (prefix: string) =>
    (...parts: unknown[]): void =>
      void lines.push(...`${prefix}${parts.join(" ")}`.split("\n"));
  Object.assign(console, { log: capture(""), warn: capture("warn: "), error: capture("error: ") });
  try {
    await work();
  } finally {
    Object.assign(console, { log, warn, error });
  }
  return lines;
}

export const logging = topic(
  "console.log",
  [compiler],
  [
    test("prints text, wholes, reals and booleans before the launch resolves", async ({ device }) => {
      const report = kernel({ x: "f32[]", whole: "i32[]" }, ({ x, whole }, { i }) => {
        if (i % 2 === 1) return;
        console.log('item "é" \\', i, x[i], whole[i] * 4294967296, whole[i] >>> 0, x[i] > 0);
      });
      const lines = await printedBy(() => device.run(report, 3, { x: f32s([1.5, 0, -0.25]), whole: i32s([3, 0, -1]) }));
      same(lines.sort(), ['item "é" \\ 0 1.5 12884901888 3 true', 'item "é" \\ 2 -0.25 -4294967296 4294967295 false']);
    }),

    test("`warn`, `error` and a failed `assert` print through their own methods", async ({ device }) => {
      const report = kernel({ n: "i32" }, ({ n }) => {
        console.warn("low", n);
        console.assert(n > 0, "not %d", 1);
        console.assert(n > 5, "only %d", n);
        console.error(n / 2);
      });
      const lines = await printedBy(() => device.run(report, 1, { n: 3 }));
      same(lines, ["warn: low 3", "error: Assertion failed: only 3", "error: 1.5"]);
    }),

    test("keeps one work item's lines in order, and those before a throw", async ({ device }) => {
      const count = kernel({ n: "i32" }, ({ n }) => {
        for (let k = 0; k < n; k++) console.log(k);
        throw new Error("done");
      });
      same(await printedBy(() => rejects(device.run(count, 1, { n: 3 }), "THROWN")), ["0", "1", "2"]);
    }),

    test("prints every line of a flood, or says that some were dropped", async (t) => {
      const n = t.size(300_000, 20_000);
      const flood = kernel({}, (_, { i }) => console.log("line", i));
      const lines = await printedBy(() => t.device.run(flood, n, {}));
      const printed = lines.filter((line) => /^line \d+$/.test(line));
      same(new Set(printed).size, printed.length, "the count of distinct lines");
      ok(printed.length > 0, "some lines");
      ok(printed.length === n || lines.some((line) => /dropped/.test(line)), `a notice after ${printed.length} lines`);
      same(await printedBy(() => t.device.run(flood, 1, {})), ["line 0"], "the next launch's lines");
    }),
  ],
);
