/** One run of a C compiler, which leaves no process and no file behind however it, or this process, ends. For Node only. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { clearInterval, setInterval } from "node:timers";

export interface Compilation {
  /** The program and its arguments, but for its output. */
  readonly command: readonly string[];
  /** For its standard input. */
  readonly source: string;
  readonly limitMilliseconds: number;
  readonly signal: AbortSignal;
  /** Starts a process group without stalling the event loop, and gives the sockets of its standard input and output. */
  readonly start?: ((command: readonly string[], variables: readonly string[]) => ArrayLike<number>) | undefined;
}

export class CompilerTimeout extends Error {}

/**
 * The supervisor leads a process group. Its standard output is a socket, on which it sends the compiler's messages, a
 * zero byte and the exit status. The socket `deadMansSwitch` may be that one too: when its other end closes, even because
 * this process was killed, it ends the group and removes the folder. Arguments reach the compiler untouched.
 */
const supervisorScript = (deadMansSwitch: number): string => String.raw`
exec 3<&0
{ command -p mkdir -m 700 "$TMPDIR" && "$@" <&3; printf '\000%s\n' $?; } 2>&1 &
trap '' TERM
read -r _ <&${deadMansSwitch}
kill -TERM -$$
command -p rm -rf "$TMPDIR"
kill -KILL -$$`;

/** How much of a compiler's messages an error quotes. */
const QUOTED_CHARACTERS = 2000;
const TICK_MILLISECONDS = 100;

/** Bun and Deno make no socket of a descriptor, and cannot write to a child's standard output. */
const IS_NODE = !("bun" in process.versions || "deno" in process.versions);

type Sockets = [input: Socket, output: Socket, deadMansSwitch: Socket];

function startSupervisor({ command, start }: Compilation, folder: string, output: string): Sockets {
  const switchAt = IS_NODE ? 1 : 4;
  const [shell, ...args] = ["/bin/sh", "-c", supervisorScript(switchAt), "offload-ts", ...command, "-o", output];
  const env = { ...process.env, TMPDIR: folder };
  if (start && IS_NODE) {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const [input, messages] = Array.from(start([shell, ...args], variables), (fd) => new Socket({ fd }));
    return [input!, messages!, messages!];
  }
  const extra = IS_NODE ? [] : (["ignore", "pipe"] as const);
  const child = spawn(shell, args, { env, detached: true, stdio: ["pipe", "pipe", "ignore", ...extra] });
  child.on("error", (error) => child.stdout?.destroy(error));
  if (!child.stdout) throw new Error("no file descriptor is left");
  return [child.stdin as Socket, child.stdout as Socket, child.stdio[switchAt] as Socket];
}

/** Counts ticks, so that time for which this thread was too busy to feed the compiler is not held against it. */
function afterTicks(milliseconds: number, expire: () => void): () => void {
  let left = milliseconds / TICK_MILLISECONDS;
  const timer = setInterval(() => --left <= 0 && expire(), TICK_MILLISECONDS);
  return () => clearInterval(timer);
}

/** Resolves if the compiler succeeds. */
function exitOf(supervisor: Socket, { limitMilliseconds, signal }: Compilation): Promise<void> {
  let stopTimer: () => void;
  return new Promise<void>((succeed, fail) => {
    let [messages, tail] = ["", ""];
    supervisor.setEncoding("utf8").on("data", (text: string) => {
      messages = (messages + text).slice(0, QUOTED_CHARACTERS);
      tail = (tail + text).slice(-QUOTED_CHARACTERS);
      const status = /\0(\d+)\n/.exec(tail)?.[1];
      if (status === "0") succeed();
      else if (status) fail(new Error(messages.split("\0")[0]!.trim() || `status ${status}`));
    });
    supervisor.on("error", fail).on("close", () => fail(new Error("it was killed")));
    signal.addEventListener("abort", () => fail(signal.reason));
    stopTimer = afterTicks(limitMilliseconds, () =>
      fail(new CompilerTimeout(`it was stopped after ${Math.round(limitMilliseconds / 1000)} s`)),
    );
  }).finally(() => stopTimer());
}

/** Resolves once the whole group has ended, or after a second, since a daemon may have left it with the socket. */
function dismiss(supervisor: Socket, deadMansSwitch: Socket): Promise<void> {
  if (supervisor.closed) return Promise.resolve();
  return new Promise((ended) => {
    const stopTimer = afterTicks(1000, () => supervisor.destroy());
    supervisor.once("close", stopTimer).once("close", ended);
    deadMansSwitch.on("error", () => {}).end();
  });
}

/** The bytes of the compiler's output. */
export async function runCompiler(compilation: Compilation): Promise<Uint8Array> {
  compilation.signal.throwIfAborted();
  const folder = resolve(tmpdir(), `offload-${randomUUID()}`);
  const output = join(folder, "kernel.so");
  const [input, supervisor, deadMansSwitch] = startSupervisor(compilation, folder, output);
  try {
    // A compiler that stops reading has failed, and its status says so.
    input.on("error", () => {}).end(compilation.source);
    await exitOf(supervisor, compilation);
    return await readFile(output);
  } finally {
    input.destroy();
    await dismiss(supervisor, deadMansSwitch);
    deadMansSwitch.destroy();
    // The supervisor may have been killed itself.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}
