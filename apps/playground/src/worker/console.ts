import type { Reply } from "../messages.ts";

const MAX_LINES = 200;
const MAX_LINE_LENGTH = 2000;

function show(value: unknown): string {
  if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value);
  } catch {
    return String(value);
  }
}

/** Sends what the sketch and its kernels print to the page. The result switches that on and off. */
export function forwardConsole(send: (reply: Reply) => void): { isOn: boolean } {
  const forwarding = { isOn: false };
  let lines = 0;
  const print = (...values: unknown[]): void => {
    if (!forwarding.isOn) return;
    lines++;
    if (lines <= MAX_LINES) send({ type: "log", text: values.map(show).join(" ").slice(0, MAX_LINE_LENGTH) });
    else if (lines === MAX_LINES + 1) send({ type: "log", text: `(Only the first ${MAX_LINES} lines are shown.)` });
  };
  Object.assign(console, { log: print, info: print, warn: print, error: print });
  return forwarding;
}
