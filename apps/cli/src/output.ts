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
