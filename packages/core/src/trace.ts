import { crc32 } from "./crc32.ts";
import { OffloadError } from "./errors.ts";
import type { RuntimeEvent, Tracer } from "./events.ts";
import { messageOf } from "./messages.ts";
import { importBuiltin, nodeProcess } from "./platform.ts";

type FileSystem = typeof import("node:fs");

/** Events are written in groups of this many, so that a long run needs no more memory than a short one. */
const GROUP = 1000;
/** They wait no longer than this, so that a program that is killed loses few. */
const FLUSH_MILLISECONDS = 50;
const END = "\n]}\n";
/** The row of what happens on the host; queues count from 1. */
const HOST_ROW = 0;
/** Compilations overlap, and a viewer drops spans that do so in one row. Theirs count from here, far past any queue. */
const FIRST_COMPILE_ROW = 2 ** 30;

const traces = new Map<string, Trace>();

/** A Chrome trace file, with a process for each device and a thread for each queue. It is valid after every write. */
export class Trace implements Tracer {
  /** zlib's is many times as fast as ours, but came with Node 20.15. */
  readonly checksum: typeof crc32;
  readonly #fs: FileSystem;
  readonly #file: number;
  readonly #devices = new Map<string, { readonly pid: number; readonly rows: Set<number> }>();
  /** When the last span of each such row ends. */
  readonly #compileEnds: number[] = [];
  #position: number;
  #separator = "";
  #pending: string[] = [];

  /** All of a thread's runtimes share a trace. `%p` stands for the process's id, and a worker thread adds its number. */
  static async open(path: string): Promise<Trace> {
    const fs = await importBuiltin<FileSystem>("node:fs");
    const { threadId } = await importBuiltin<typeof import("node:worker_threads")>("node:worker_threads");
    const zlib = await importBuiltin<{ crc32?: typeof crc32 }>("node:zlib");
    const ofProcess = path.replaceAll("%p", String(nodeProcess?.pid));
    const ownPath = threadId === 0 ? ofProcess : ofProcess.replace(/(\.json)?$/, `.${threadId}$1`);
    try {
      if (!traces.has(ownPath)) traces.set(ownPath, new Trace(fs, ownPath, zlib.crc32 ?? crc32));
    } catch (cause) {
      const message = `OFFLOAD_TRACE must name a file that can be written: ${messageOf(cause)}`;
      throw new OffloadError("ARGUMENT", message, { cause });
    }
    return traces.get(ownPath)!;
  }

  private constructor(fs: FileSystem, path: string, checksum: typeof crc32) {
    this.checksum = checksum;
    this.#fs = fs;
    this.#file = fs.openSync(path, "w");
    this.#position = fs.writeSync(this.#file, `{"traceEvents":[${END}`) - END.length;
    nodeProcess?.on("exit", () => this.flush());
    setInterval(() => this.flush(), FLUSH_MILLISECONDS).unref();
  }

  /** Copies and launches come through {@link span} instead, once their time is known. */
  note(event: RuntimeEvent): void {
    if (event.type === "copy" || event.type === "launch") return;
    const now = performance.now();
    if (event.type !== "compile") {
      this.span(event, HOST_ROW, now, 0, "host");
      return;
    }
    const start = now - event.milliseconds;
    const free = this.#compileEnds.findIndex((end) => end < start);
    const row = free < 0 ? this.#compileEnds.length : free;
    this.#compileEnds[row] = now;
    this.span(event, FIRST_COMPILE_ROW + row, start, event.milliseconds, "host");
  }

  span(event: RuntimeEvent, queue: number, start: number, duration: number, clock: "host" | "device"): void {
    this.#add({
      ph: "X",
      name: nameOf(event),
      cat: event.type,
      pid: this.#processOf(event.device, queue),
      tid: queue,
      ts: microseconds(start),
      dur: microseconds(duration),
      args: { ...event, clock },
    });
  }

  mark(device: string, category: string, name: string, args: object): void {
    const pid = this.#processOf(device, HOST_ROW);
    this.#add({
      ph: "i",
      name,
      cat: category,
      pid,
      tid: HOST_ROW,
      ts: microseconds(performance.now()),
      args: { device, ...args },
    });
  }

  flush(): void {
    if (this.#pending.length === 0) return;
    const text = `${this.#separator}\n${this.#pending.join(",\n")}${END}`;
    this.#pending = [];
    try {
      this.#position += this.#fs.writeSync(this.#file, text, this.#position) - END.length;
      this.#separator = ",";
    } catch (error) {
      console.warn(`offload-ts: events are missing from the OFFLOAD_TRACE file: ${messageOf(error)}`);
    }
  }

  #add(entry: object): void {
    if (this.#pending.push(JSON.stringify(entry)) >= GROUP) this.flush();
  }

  #processOf(device: string, tid: number): number {
    let known = this.#devices.get(device);
    if (known === undefined) {
      known = { pid: this.#devices.size + 1, rows: new Set() };
      this.#devices.set(device, known);
      const { timeOrigin } = performance;
      this.#add({ ph: "M", name: "process_name", pid: known.pid, args: { name: device, timeOrigin } });
    }
    if (!known.rows.has(tid)) {
      known.rows.add(tid);
      const name = tid === HOST_ROW ? "host" : tid >= FIRST_COMPILE_ROW ? "compiling" : `queue ${tid}`;
      this.#add({ ph: "M", name: "thread_name", pid: known.pid, tid, args: { name } });
    }
    return known.pid;
  }
}

/** To the nanosecond, which is what viewers keep. */
function microseconds(milliseconds: number): number {
  return Math.round(milliseconds * 1e6) / 1000;
}

function nameOf(event: RuntimeEvent): string {
  if (event.type === "launch") return event.kernel;
  if (event.type === "copy") return `copy ${event.direction} device`;
  return "kernel" in event ? `${event.type} ${event.kernel}` : event.type;
}
