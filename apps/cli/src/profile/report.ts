import { formatBytes, indent, table } from "../output.ts";
import type { Profile, Row, Saving } from "./tally.ts";

const DIRECTIONS: Readonly<Record<string, string>> = {
  to: "to the device",
  from: "from the device",
  within: "within the device",
  between: "between devices",
};

function formatTime(milliseconds: number): string {
  if (milliseconds < 1) return `${(milliseconds * 1000).toFixed(1)} us`;
  return milliseconds < 1000 ? `${milliseconds.toFixed(2)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}

function describeRows(heading: string, rows: readonly Row[]): string {
  const cells = rows.map(({ name, device, clock, count, milliseconds, bytes }) => [
    name,
    device,
    clock,
    String(count),
    formatTime(milliseconds),
    formatTime(milliseconds / count),
    formatBytes(bytes),
    milliseconds > 0 ? `${formatBytes(Math.round((bytes / milliseconds) * 1000))}/s` : "",
  ]);
  return table([[heading, "Device", "Clock", "Count", "Time", "Each", "Bytes", "Bandwidth"], ...cells], 3);
}

/** The time is at the rate of all the device's copies in that direction. */
function describeSavings(needless: readonly Saving[], copies: readonly Row[]): string {
  const cells = needless.map(({ kernel, param, device, direction, count, bytes }) => {
    const all = copies.find((row) => row.device === device && row.name === direction);
    const time = all ? formatTime((all.milliseconds * bytes) / all.bytes) : "";
    return [kernel, param, device, DIRECTIONS[direction]!, String(count), formatBytes(bytes), time];
  });
  return [
    "Copies that a data region would save",
    indent(table([["Kernel", "Parameter", "Device", "Copy", "Count", "Bytes", "Time"], ...cells], 4)),
    indent(
      "Put the launches inside device.data({ to: [read arrays], tofrom: [written arrays] }, async () => { ... }).",
    ),
    indent("Where the host reads a result between launches, fetch it with device.update({ from: [array] })."),
  ].join("\n");
}

export function describeProfile({ kernels, copies, compiles, needless }: Profile): string[] {
  const sections: string[] = [];
  if (kernels.length > 0) sections.push(describeRows("Kernel", kernels));
  const named = copies.map((row) => ({ ...row, name: DIRECTIONS[row.name]! }));
  if (copies.length > 0) sections.push(describeRows("Copy", named));
  if (needless.length > 0) sections.push(describeSavings(needless, copies));
  const compiling = compiles.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  if (compiles.length > 0) sections.push(`Generating code and loading it took ${formatTime(compiling)}.`);
  return sections;
}
