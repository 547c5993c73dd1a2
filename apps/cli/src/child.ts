import { spawn } from "node:child_process";
import { once } from "node:events";
import { OffloadError } from "offload-ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** An exit code, or the signal that ended the program. */
export type Status = number | NodeJS.Signals;

export interface ChildOptions {
  /** Our own command's name, for the advice in an error. */
  readonly command: string;
  readonly variables: Readonly<Record<string, string>>;
  /** Standard output is kept for our own JSON. */
  readonly json: boolean | undefined;
}

/** Runs the user's program to its end. One that is interrupted still gets its report. */
export async function runChild(program: string, args: string[], options: ChildOptions): Promise<Status> {
  const child = spawn(program, args, {
    stdio: ["inherit", options.json ? process.stderr : "inherit", "inherit"],
    env: { ...process.env, ...options.variables },
  });
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [code, signal] = await once(child, "exit");
    return code ?? signal;
  } catch (cause) {
    const message = `${JSON.stringify(program)} could not be started (${(cause as Error).message}).`;
    const advice = `Give a whole command, as in: offload ${options.command} -- node app.js`;
    throw new OffloadError("ARGUMENT", `${message} ${advice}`, { cause });
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

export function describeStatus(status: Status): string {
  return `The program ended with ${typeof status === "number" ? `exit code ${status}` : status}.`;
}
