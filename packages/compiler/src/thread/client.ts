/** The compiler's thread: one worker, which callers use in turns. Where it cannot start, jobs run in their own thread. */

import { Worker } from "node:worker_threads";
import { allowManyListeners } from "@offload-ts/core/listeners";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Call } from "./job.ts";
import { OWN_FILE, type Reply, type Request, urlOf } from "./server.ts";

const MAX_WORD_LENGTH = 24;
const ABSENT: Reply = { kind: "absent" };

/** Undefined once it is known that no thread can be had. */
let entry = urlOf(OWN_FILE);
let thread: Thread | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

class Thread {
  readonly #worker: Worker;
  #hasStarted = false;
  #onReply: ((reply: Reply) => void) | undefined;

  constructor(url: string) {
    const script = `import(${JSON.stringify(url)}).then(({ serve }) => serve());`;
    // The program's own flags and NODE_OPTIONS would bring its loaders and preloaded modules along.
    const env = { OFFLOAD_DUMP: process.env.OFFLOAD_DUMP ?? "" };
    this.#worker = new Worker(script, { eval: true, execArgv: [], env, name: "offload-ts compiler" })
      .on("message", (reply: Reply) => {
        if (reply.kind === "started") this.#hasStarted = true;
        else this.#settle(intern(reply));
      })
      .on("messageerror", (error) => this.#settle({ kind: "threw", error, code: undefined }))
      .on("error", (error) => this.#onDeath(String(error)))
      .on("exit", (code) => this.#onDeath(`exit code ${code}`));
    this.#worker.unref();
  }

  /** It keeps the process alive only until the reply. */
  ask(request: Request): Promise<Reply> {
    return new Promise((resolve) => {
      this.#worker.postMessage(request);
      this.#worker.ref();
      this.#onReply = resolve;
    });
  }

  /** A job never looks up from its work, so the only way to stop one is to end the thread. */
  stopJob(error: unknown): void {
    if (!this.#onReply) return;
    thread = undefined;
    this.#settle({ kind: "threw", error, code: undefined });
    void this.#worker.terminate();
  }

  #settle(reply: Reply): void {
    this.#worker.unref();
    this.#onReply?.(reply);
    this.#onReply = undefined;
  }

  #onDeath(reason: string): void {
    if (thread !== this) return;
    thread = undefined;
    if (!this.#hasStarted) entry = undefined;
    const error = new Error(`The compiler's thread ended before the kernel was compiled (${reason}).`);
    this.#settle(this.#hasStarted ? { kind: "threw", error, code: "COMPILE" } : ABSENT);
  }
}

/** False where there can be none. */
export function startThread(): boolean {
  try {
    if (entry !== undefined) thread ??= new Thread(entry);
  } catch {
    // The permission model forbids workers, or the system has no room for one.
    entry = undefined;
  }
  return entry !== undefined;
}

/** Interns a reply's words, by way of property names. V8 compares cloned strings by text, and launches switch on them. */
function intern(reply: Reply): Reply {
  const objects = new Set<object>([reply]);
  for (const object of objects) {
    for (const [key, field] of Object.entries(object)) {
      if (typeof field === "object" && field !== null && !ArrayBuffer.isView(field)) objects.add(field);
      if (typeof field !== "string" || field.length > MAX_WORD_LENGTH) continue;
      Reflect.set(object, key, Object.keys({ __proto__: null, [field]: 0 })[0]);
    }
  }
  return reply;
}

const call: Call = async (job, ...args) => {
  const { url, name, run } = job;
  const reply = url && startThread() ? await thread!.ask({ url, name, args }) : ABSENT;
  if (reply.kind === "done") return reply.value as ReturnType<typeof run>;
  if (reply.kind === "threw")
    throw reply.code ? new OffloadError(reply.code, (reply.error as Error).message) : reply.error;
  job.url = undefined;
  return run(...args);
};

/** Gives a task the thread, first come, first served. An abort rejects at once, and stops the task's job. */
export function takeTurn<T>(signal: AbortSignal | undefined, task: (call: Call) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let hasTurn = false;
    const onAbort = (): void => {
      reject(signal!.reason);
      if (hasTurn) thread?.stopJob(signal!.reason);
    };
    if (signal) allowManyListeners(signal);
    signal?.addEventListener("abort", onAbort);
    lastTurn = lastTurn
      .then(() => {
        signal?.throwIfAborted();
        hasTurn = true;
        return task(call);
      })
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", onAbort));
  });
}
