import type { Spread } from "./measure.ts";
import type { Row } from "./session.ts";
import type { Verdict } from "./targets.ts";

export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: value >= 1000 ? 4 : 3 });
}

export function duration(milliseconds: number): string {
  return milliseconds < 1 ? `${figure(1000 * milliseconds)} µs` : `${figure(milliseconds)} ms`;
}

/** Half the distance between the quartiles, as a share of the median. */
export function spread({ median, low, high }: Spread): string {
  const percent = (50 * (high - low)) / median;
  return `±${percent.toFixed(percent < 0.95 ? 1 : 0)}%`;
}

/** One line of the table. */
export function formatRow(row: Row): string {
  const start = `${row.benchmark.padEnd(24)} ${row.contestant.padEnd(29)} `;
  if (row.status !== "ok") return `${start}${row.status}: ${row.reason}`;
  const rate = row.rate === undefined ? "" : `${figure(row.rate.value)} ${row.rate.unit}`;
  const share = row.shareOfLimit === undefined ? "" : `${(100 * row.shareOfLimit).toFixed(0)}% of limit`;
  const versus =
    row.versus === undefined ? "" : `${row.versus.speedup.toFixed(2)}× as fast as ${row.versus.contestant}`;
  const note = row.note === undefined ? "" : `(${row.note})`;
  return `${start}${duration(row.milliseconds.median).padStart(10)} ${spread(row.milliseconds).padEnd(8)}${rate.padStart(18)}${share.padStart(15)}  ${versus}${note}`.trimEnd();
}

export function formatVerdict({ subject, value, at, target }: Verdict): string {
  const verdict = target === undefined ? "" : `${target.met ? "met" : "MISSED"}: ${target.text}`;
  return `${subject.padEnd(66)}${value.toFixed(2).padStart(7)} ${(at ?? "").padEnd(18)}${verdict}`.trimEnd();
}
