/** The Markdown tables of the benchmarks' page. */
import type { Run } from "../run.ts";
import { duration, figure, spread } from "../table.ts";
import { find, judge, rowOf, speedup } from "../targets.ts";

function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]!.map((_, column) => Math.max(3, ...rows.map((row) => row[column]!.length)));
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, at) => cell.padEnd(widths[at]!)).join(" | ")} |`;
  return [rows[0]!, widths.map((width) => "-".repeat(width)), ...rows.slice(1)].map(line).join("\n");
}

export function label(contestant: string): string {
  return contestant.replace(/:$/, "");
}

export function ratio(value: number): string {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

function timeOf({ rows }: Run, benchmark: string, contestant: string): string {
  const row = find(rows, benchmark, contestant);
  if (row !== undefined) return `${duration(row.milliseconds.median)} ${spread(row.milliseconds)}`;
  return rowOf(rows, benchmark, contestant)?.status ?? "not run";
}

/** One contestant's times, and each rival's with how many times as long that is. */
export function comparison(run: Run, benchmarks: readonly string[], own: string, rivals: readonly string[]): string {
  const rateOf = (benchmark: string): string => {
    const { rate, shareOfLimit } = find(run.rows, benchmark, own) ?? {};
    const share = shareOfLimit === undefined ? "" : `, ${(100 * shareOfLimit).toFixed(0)}%`;
    return rate === undefined ? "" : `${figure(rate.value)} ${rate.unit}${share}`;
  };
  const against = (benchmark: string, rival: string): string => {
    const times = speedup(run.rows, benchmark, own, rival);
    return `${timeOf(run, benchmark, rival)}${times === undefined ? "" : `, **${ratio(times)}**`}`;
  };
  const hasRates = benchmarks.some((benchmark) => rateOf(benchmark) !== "");
  return table([
    ["Benchmark", label(own), ...(hasRates ? ["Its rate"] : []), ...rivals.map(label)],
    ...benchmarks.map((benchmark) => [
      benchmark,
      timeOf(run, benchmark, own),
      ...(hasRates ? [rateOf(benchmark)] : []),
      ...rivals.map((rival) => against(benchmark, rival)),
    ]),
  ]);
}

/** Every row that ran of those benchmarks. */
export function listing({ rows }: Run, benchmarks: readonly string[]): string {
  const lines = rows.flatMap((row) =>
    row.status === "ok" && benchmarks.includes(row.benchmark)
      ? [[row.benchmark, row.contestant, `${duration(row.milliseconds.median)} ${spread(row.milliseconds)}`]]
      : [],
  );
  return table([["Benchmark", "What", "Time"], ...lines]);
}

export function machineOf(run: Run): string {
  const { processor, cores, tools, devices } = run.machine;
  const limits = run.rows.flatMap((row) =>
    row.status === "ok" && row.benchmark.startsWith("limit") && row.rate
      ? [
          [
            `${row.benchmark} (${row.contestant})`,
            `${figure(row.rate.value)} ${row.rate.unit} ${spread(row.milliseconds)}`,
          ],
        ]
      : [],
  );
  return table([
    ["Command", `\`pnpm bench ${run.arguments.join(" ")}\``],
    ["Host", `${processor}, ${cores} cores; ${tools.join(", ")}`],
    ...devices.map(({ name, description }) => [`\`${name}\``, description]),
    ...limits,
    ...(run.note === undefined ? [] : [["Note", run.note]]),
  ]);
}

export function targets(runs: Readonly<Record<string, Run>>): string {
  const lines = Object.entries(runs).flatMap(([machine, run]) =>
    judge(run.rows, run.machine.cores).flatMap(({ subject, value, at, target }) =>
      target === undefined
        ? []
        : [
            [
              machine,
              `${subject}${at === undefined ? "" : ` (${at})`}`,
              target.text,
              value.toFixed(2),
              target.met ? "met" : "**missed**",
            ],
          ],
    ),
  );
  return table([["Machine", "Ratio", "Target", "Figure", "Verdict"], ...lines]);
}
