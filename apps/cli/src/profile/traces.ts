/** Reads the traces that a program's processes and threads wrote, and joins them into one. */
import { createReadStream } from "node:fs";
import { type FileHandle, readdir } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { progress } from "../output.ts";

/** Copies, launches and the like have a duration, in microseconds. */
export interface TraceEvent {
  readonly cat?: string;
  readonly pid: number;
  readonly dur?: number;
  readonly args: {
    readonly device: string;
    readonly kernel: string;
    readonly direction: string;
    readonly bytes: number;
    readonly clock: "host" | "device";
    /** For an array that was copied for one launch: its parameters, its identity, and a sample of its contents. */
    readonly params: readonly string[];
    readonly array: string;
    readonly digest: number;
  };
}

const GROUP = 10_000;

/** The runtime writes an event a line, so a trace of any length is read in little memory. */
export async function joinTraces(
  folder: string,
  output: FileHandle,
  visit: (event: TraceEvent) => void,
): Promise<void> {
  const pids = new Map<string, number>();
  let [text, count] = ['{"traceEvents":[', 0];
  for (const name of (await readdir(folder)).sort()) {
    for await (const line of createInterface({ input: createReadStream(join(folder, name)) })) {
      const event = parse(line);
      if (event === undefined) continue;
      const key = `${name} ${event.pid}`;
      if (!pids.has(key)) pids.set(key, pids.size + 1);
      const renumbered = { ...event, pid: pids.get(key)! };
      visit(renumbered);
      text += `${count === 0 ? "" : ","}\n${JSON.stringify(renumbered)}`;
      if (++count % GROUP !== 0) continue;
      await output.writeFile(text);
      text = "";
      progress(`Read ${count} events`);
    }
  }
  await output.writeFile(`${text}\n]}\n`);
  progress("");
}

/** Undefined for the lines around the events, and for one that a killed program left half written. */
function parse(line: string): TraceEvent | undefined {
  try {
    return JSON.parse(line.replace(/,$/, ""));
  } catch {
    return undefined;
  }
}
