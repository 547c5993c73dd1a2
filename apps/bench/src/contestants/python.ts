/** A library that runs in a Python process, which gets the same arrays through files: see `peers/driver.py`. */
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { mkdtemp, open, rm, statfs } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { NumberArray } from "../benchmark.ts";
import { spreadOf } from "../measure.ts";
import { Absent, NO_TWIN, SOURCES } from "../peers.ts";
import { type Contestant, type Heat, type Timed, twinName } from "./contestant.ts";

type Greeting = { twins: string[] } | { absent: string };
type Reply = { times: number[]; runs: number; result: number | null; note: string | null } | { error: string };
type Ask = (request: object) => Promise<Reply>;

const SHARED_MEMORY = "/dev/shm";

const started = new Map<string, Promise<Contestant>>();

/** Each script is started once. */
export function openPython(script: string, ...args: string[]): Promise<Contestant> {
  if (!started.has(script)) started.set(script, start(script, args));
  return started.get(script)!;
}

/** The process ends with this one, when its input closes. */
async function start(script: string, args: readonly string[]): Promise<Contestant> {
  const child = spawn("python3", ["-B", join(SOURCES, script), ...args], { stdio: ["pipe", "pipe", "ignore"] });
  child.on("error", () => child.stdout.push(null));
  // Writing to a process that has ended fails, and the missing reply reports that.
  child.stdin.on("error", () => {});
  const output = child.stdout as Socket;
  const lines = createInterface(output)[Symbol.asyncIterator]();
  async function receive<Message>(): Promise<Message | undefined> {
    const { value, done } = await lines.next();
    return done ? undefined : JSON.parse(value);
  }

  const greeting = (await receive<Greeting>()) ?? { absent: `python3 cannot run ${script}` };
  if ("absent" in greeting) throw new Absent(greeting.absent);
  for (const handle of [child, child.stdin as Socket, output]) handle.unref();
  const ask: Ask = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    output.ref();
    const reply = await receive<Reply>();
    output.unref();
    return reply ?? { error: "Python ended" };
  };
  return async (heat) => {
    if (!greeting.twins.includes(twinName(heat.benchmark))) throw new Absent(NO_TWIN);
    return inPython(heat, ask);
  };
}

/** In memory where there is room, so that gigabytes do not wait for a disk. */
async function folderFor(bytes: number): Promise<string> {
  const room = await statfs(SHARED_MEMORY).then(
    ({ bavail, bsize }) => bavail * bsize,
    () => 0,
  );
  return mkdtemp(join(room > 2 * bytes ? SHARED_MEMORY : tmpdir(), "offload-bench-"));
}

async function readInto(array: NumberArray, path: string): Promise<void> {
  const file = await open(path);
  try {
    const { bytesRead } = await file.read(array, 0, array.byteLength, 0);
    if (bytesRead < array.byteLength) throw new Error(`Read ${bytesRead} of ${array.byteLength} bytes from ${path}`);
  } finally {
    await file.close();
  }
}

async function inPython({ benchmark, problem, effort }: Heat, ask: Ask): Promise<Timed> {
  const { outputs } = benchmark;
  const arrays = Object.entries(problem.args).filter((arg): arg is [string, NumberArray] => typeof arg[1] !== "number");
  const folder = await folderFor(arrays.reduce((sum, [, array]) => sum + array.byteLength, 0));
  try {
    const args: Record<string, unknown> = { ...problem.args };
    for (const [name, array] of arrays) {
      // writeFile of node:fs/promises would go half a megabyte at a time.
      writeFileSync(join(folder, name), array);
      args[name] = { file: join(folder, name), dtype: array.constructor.name.replace("Array", "").toLowerCase() };
    }
    const reply = await ask({ name: twinName(benchmark), args, outputs, effort });
    if ("error" in reply) throw new Error(reply.error);
    for (const name of outputs) await readInto(problem.args[name] as NumberArray, join(folder, name));
    const { times, runs, result, note } = reply;
    return { milliseconds: spreadOf(times), runs, result: result ?? undefined, note: note ?? undefined };
  } finally {
    await rm(folder, { recursive: true });
  }
}
