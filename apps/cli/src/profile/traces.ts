/** Reads the traces that a program's processes and threads wrote, and joins them into one. */
import { createReadStream } from "node:fs";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { progress } from "../output.ts";

/** Copies, launches and the like have a duration, in microseconds. */
export interface TraceEvent {
  readonly name: string;
  readonly cat?: string;
  pid: number;
  ts?: number;
  readonly dur?: number;
  readonly args: {
    /** For the event that comes first for each device: its name, and when its thread's clock read 0. */
    name: string;
    readonly timeOrigin: number;
    readonly device: string;
    readonly kernel: string;
    readonly direction: string;
    readonly bytes: number;
    readonly clock: "host" | "device";
    /** For an array that was copied for one launch: its parameters, its identity, and a checksum of its contents. */
    readonly params: readonly string[];
    readonly array: string;
    readonly digest: number;
  };
}

const GROUP = 10_000;

/**
 * Gives the path of the joined trace, in the same folder. The runtime writes an event a line, so a trace of any length
 * is read in little memory.
 */
export async function joinTraces(folder: string, visit: (event: TraceEvent) => void): Promise<string> {
  const names = (await readdir(folder)).sort();
  const path = join(folder, "joined");
  async function* text(): AsyncGenerator<string> {
    let [group, count] = ['{"traceEvents":[', 0];
    for await (const event of eventsOf(folder, names)) {
      visit(event);
      group += `${count === 0 ? "" : ","}\n${JSON.stringify(event)}`;
      if (++count % GROUP !== 0) continue;
      progress(`Read ${count} events`);
      yield group;
      group = "";
    }
    yield `${group}\n]}\n`;
  }
  await writeFile(path, text()).finally(() => progress(""));
  return path;
}

/** Each file counts time from its own start, and numbers its devices from 1. Here they share a clock and a numbering. */
async function* eventsOf(folder: string, names: readonly string[]): AsyncGenerator<TraceEvent> {
  let devices = 0;
  for (const name of names) {
    const before = devices;
    let lateness = 0;
    for await (const line of createInterface({ input: createReadStream(join(folder, name)) })) {
      const event = parse(line);
      if (event === undefined) continue;
      event.pid += before;
      if (event.name === "process_name") {
        devices++;
        lateness = Math.round((event.args.timeOrigin - performance.timeOrigin) * 1000);
        const [pid, thread] = name.split(".").slice(0, -1);
        if (names.length > 1) event.args.name += ` in ${thread ? `thread ${thread} of ` : ""}process ${pid}`;
      }
      if (event.ts !== undefined) event.ts = Math.round((event.ts + lateness) * 1000) / 1000;
      yield event;
    }
  }
}

/** Undefined for the lines around the events, and for one that a killed program left half written. */
function parse(line: string): TraceEvent | undefined {
  try {
    return JSON.parse(line.replace(/,$/, ""));
  } catch {
    return undefined;
  }
}
