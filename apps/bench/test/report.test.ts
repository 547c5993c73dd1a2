import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { chart } from "../src/report/chart.ts";
import { chartOf, fillPage, readResults } from "../src/report/page.ts";
import { comparison } from "../src/report/tables.ts";
import { judge } from "../src/targets.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const cells = (table) => table.replace(/ +/g, " ").replace(/-{3,}/g, "---");
const row = (benchmark, contestant, median) => ({
  benchmark,
  contestant,
  status: "ok",
  milliseconds: { median, low: 0.9 * median, high: 1.1 * median, samples: 5 },
});

const ROWS = [
  row("triad", "CUDA C++", 8),
  row("triad", "nvptx:sm_90", 1),
  row("dot", "CUDA C++", 1),
  row("dot", "nvptx:sm_90", 2),
  row("blur", "nvptx:sm_90", 0.5),
  { benchmark: "blur", contestant: "CUDA C++", status: "failed", reason: "Wrong result" },
  { benchmark: "blur", contestant: "CuPy", status: "absent", reason: "it is not installed" },
];

it("judges the mean and the lowest over the kernels that both ran", () => {
  const [mean, lowest] = judge(ROWS, 16);
  expect(mean).toMatchObject({ value: expect.closeTo(2), at: "2 of 11 kernels", target: { met: true } });
  expect(lowest).toMatchObject({ value: 0.5, at: "dot", target: { met: false } });
});

it("judges the plain loops apart from the basic kernels", () => {
  const rows = [
    ...ROWS,
    row("softmax", "CUDA C++", 16),
    row("softmax", "PyTorch", 0.25),
    row("softmax", "nvptx:sm_90", 1),
    row("softmax", "webgpu:hopper", 2),
    row("naive-product", "PyTorch", 4),
    row("naive-product", "nvptx:sm_90", 1),
    row("product-1024", "OpenBLAS", 1),
    row("product-1024", "C with -ffast-math", 10),
    row("product-1024", "cpu:native", 2),
  ];
  const lines = judge(rows, 16).flatMap(({ subject, value, at, target }) =>
    target === undefined ? [] : [`${subject} (${at}): ${value.toFixed(2)}, ${target.text}`],
  );
  expect(lines).toEqual([
    "nvptx against CUDA C++, geometric mean (2 of 11 kernels): 2.00, at least 1",
    "nvptx against CUDA C++, lowest (dot): 0.50, at least 0.85",
    "nvptx against CUDA C++ (triad): 8.00, at least 1.07",
    "nvptx against PyTorch, geometric mean (2 of 9 kernels): 1.00, at least 0.85",
    "nvptx against PyTorch, lowest (softmax): 0.25, at least 0.5",
    "nvptx against PyTorch (naive-product): 4.00, at least 0.7",
    "nvptx against CUDA C++, geometric mean (3 of 26 kernels): 4.00, at least 2",
    "nvptx against CUDA C++, lowest (dot): 0.50, at least 0.9",
    "webgpu against nvptx, geometric mean (1 of 14 kernels): 0.50, at least 0.7",
    "cpu:native against C with -ffast-math, lowest (product-1024): 5.00, at least 0.9",
    "cpu:native against OpenBLAS (product-1024): 0.50, at least 0.7",
  ]);
});

it("tells a rival that failed from one that is absent", () => {
  const lines = cells(comparison({ rows: ROWS }, ["triad", "blur"], "nvptx:", ["CUDA C++", "CuPy"])).split("\n");
  expect(lines.slice(2)).toEqual([
    "| triad | 1 ms ±10% | 8 ms ±10%, **8.00** | not run |",
    "| blur | 500 µs ±10% | failed | absent |",
  ]);
});

it("draws equal ratios at equal lengths, to either side of 1", () => {
  const svg = chart(["a < b", "c", "d"], [{ title: "t", subtitle: "s", speedups: [4, 0.25, undefined] }]);
  const widthOf = (kind) => new RegExp(`class="${kind}" .*? width="(.*?)"`).exec(svg)[1];
  expect(widthOf("faster")).toBe(widthOf("slower"));
  for (const text of ["a &lt; b", "4.00×", "0.25×", "absent", "1.00×"]) expect(svg).toContain(`>${text}<`);
});

it("has the recorded runs on its page and in its chart: see `pnpm bench:page`", () => {
  const results = readResults(fileURLToPath(new URL("../results", import.meta.url)));
  const page = read("../../../docs/benchmarks.md");
  expect(cells(page)).toBe(cells(fillPage(page, results)));
  expect(read("../../../docs/benchmarks.svg")).toBe(chartOf(results));
});
