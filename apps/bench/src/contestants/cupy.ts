/** CuPy runs in a Python process, which gets the same arrays through files and times itself in the same way. */
import { spawn } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { NumberArray } from "../benchmark.ts";
import { spreadOf } from "../measure.ts";
import { Absent, SOURCES } from "../peers.ts";
import { type Heat, type Timed, twinName } from "./contestant.ts";

type Reply = { times: number[]; runs: number; result: number | null } | { error: string } | null;
type Ask = (request: object) => Promise<Reply>;

let python: Promise<Ask> | undefined;

export async function openCupy(): Promise<(heat: Heat) => Promise<Timed>> {
  python ??= startPython();
  const ask = await python;
  return (heat) => inCupy(heat, ask);
}

/** The process ends with this one, when its input closes. */
async function startPython(): Promise<Ask> {
  const child = spawn("python3", [join(SOURCES, "cupy_twins.py")], { stdio: ["pipe", "pipe", "ignore"] });
  child.on("error", () => child.stdout.push(null));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  if ((await lines.next()).done) throw new Absent("python3 cannot import cupy");
  const output = child.stdout as Socket;
  for (const handle of [child, child.stdin as Socket, output]) handle.unref();
  return async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    output.ref();
    const { value, done } = await lines.next();
    output.unref();
    return done ? { error: "Python ended" } : JSON.parse(value);
  };
}

function bytesOf(array: NumberArray): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

async function inCupy({ benchmark, problem, effort }: Heat, ask: Ask): Promise<Timed> {
  const { outputs } = benchmark;
  const folder = await mkdtemp(join(tmpdir(), "offload-bench-"));
  try {
    const args: Record<string, unknown> = { ...problem.args };
    for (const [name, value] of Object.entries(problem.args)) {
      if (typeof value === "number") continue;
      await writeFile(join(folder, name), bytesOf(value));
      args[name] = { file: join(folder, name), dtype: value.constructor.name.replace("Array", "").toLowerCase() };
    }
    const reply = await ask({ name: twinName(benchmark), args, outputs, effort });
    if (reply === null) throw new Absent("it would be the CUDA twin, in a string");
    if ("error" in reply) throw new Error(reply.error);
    for (const name of outputs) bytesOf(problem.args[name] as NumberArray).set(await readFile(join(folder, name)));
    return { milliseconds: spreadOf(reply.times), runs: reply.runs, result: reply.result ?? undefined };
  } finally {
    await rm(folder, { recursive: true });
  }
}
