import { OffloadError, type Runtime } from "offload-ts";

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** The end of a help page. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}

export function indent(text: string, spaces = 2): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

/** The stack is shown only under `OFFLOAD_DEBUG`. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const debugging = ["1", "true"].includes(process.env.OFFLOAD_DEBUG ?? "");
  const text = (debugging && error.stack) || error.message;
  return error instanceof OffloadError ? `${error.code}: ${text}` : text;
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, undefined, 2));
}

export function printSkipped(runtime: Runtime): void {
  if (runtime.skipped.length === 0) return;
  console.log("Not available");
  for (const { name, reason } of runtime.skipped) console.log(indent(`${name}: ${reason}`));
}

export function counted(count: number, noun: string): string {
  return `${count === 0 ? "no" : count} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${"kMGT"[power - 1]}B`;
}

/** A name from a file may hold characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, "\ufffd");
}

/** The first `textColumns` columns are set left, and the figures after them right. */
export function table(rows: readonly (readonly string[])[], textColumns: number): string {
  const widths = rows[0]!.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]!.length), 0));
  const cell = (text: string, at: number): string =>
    at < textColumns ? text.padEnd(widths[at]!) : text.padStart(widths[at]!);
  return rows.map((row) => row.map(cell).join("  ").trimEnd()).join("\n");
}

/** Replaces the line of progress, which only a terminal shows. The empty text clears it. */
export function progress(text: string): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(`\r\x1b[K${printable(text).slice(0, (stderr.columns || 80) - 1)}`);
}
