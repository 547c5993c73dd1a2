import type { Awaitable } from "@offload-ts/core/plugin";
import type { Cancellation } from "../cancellation.ts";
import type { Platform } from "../platform/platform.ts";
import { stepInSlices } from "../time-slice.ts";
import type { Heap } from "./heap.ts";
import type { Build, Job } from "./job.ts";
import { PoolWorker, TASK_SLOTS } from "./worker.ts";
import { WorkerGroup } from "./worker-group.ts";

/** The caller works on a launch this long before it hands over: a shorter one is over before a message could come. */
const HELP_MILLISECONDS = 1;
/** Workers start once the caller has worked about as long as it takes to start them. */
const SPAWN_MILLISECONDS = 10;
/** Engines compile a function at its first call, on the calling thread. A larger module takes them many milliseconds. */
const MAX_CALLER_COMPILED_BYTES = 64 * 2 ** 10;
/** How often the lines of a running kernel are looked for. */
const LOG_MILLISECONDS = 10;

interface Run {
  readonly job: Job;
  /** Its code is large and has never run, so a worker should be the first to call it. */
  readonly isCold: boolean;
  group: WorkerGroup | undefined;
  /** The caller's milliseconds on it, after the first step. */
  worked: number;
}

/** Prints a job's lines while it runs, and then the rest. */
async function printLines(job: Job, running: Promise<void>): Promise<void> {
  let printing: Promise<void> | undefined;
  const print = async (): Promise<void> => {
    await stepInSlices(() => job.printLine());
    printing = undefined;
  };
  const timer = setInterval(() => {
    printing ??= print();
  }, LOG_MILLISECONDS);
  await running.finally(() => clearInterval(timer));
  await printing;
  await print();
}

/**
 * Decides who runs a launch. Each starts on the calling thread, since its cost is not known, and a tiny one ends
 * there. Workers join a longer one, and soon take it over. While there are none, the caller works in time slices.
 */
export class Pool {
  /** Logs why a worker is missing. */
  debug: ((line: string) => void) | undefined;
  readonly #heap: Heap;
  readonly #platform: Platform;
  readonly #threads: number;
  readonly #workers: PoolWorker[] = [];
  /** By task slot. */
  readonly #groups: (WorkerGroup | undefined)[] = new Array(TASK_SLOTS).fill(undefined);
  readonly #warm = new WeakSet<Build>();
  #memoryBytes = 0;
  #totalWorked = 0;

  constructor(heap: Heap, platform: Platform, threads: number) {
    this.#heap = heap;
    this.#platform = platform;
    this.#threads = threads;
  }

  /** To be called in a time slice. */
  run(job: Job, cancellation: Cancellation): Awaitable<void> {
    const { build } = job;
    const logs = build.wasm.log !== undefined;
    const isCold = build.wasm.bytes.length > MAX_CALLER_COMPILED_BYTES && !this.#warm.has(build);
    const isLong = isCold || job.step();
    if (!isLong && !logs) return job.finish();
    const run: Run = { job, isCold, group: undefined, worked: 0 };
    const onCaller = isLong ? stepInSlices(() => !cancellation.requested && this.#step(run)) : undefined;
    if (!onCaller && !logs && this.#spinForWorkers(run)) return this.#finish(run);
    const running = (onCaller ? cancellation.race(onCaller) : Promise.resolve()).then(() => run.group?.join());
    const printed = logs ? printLines(job, running) : running;
    return cancellation.during(printed, () => job.cancel()).then(() => this.#finish(run));
  }

  forget(id: number): void {
    for (const worker of this.#workers) worker.forget(id);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#workers.splice(0).map((worker) => worker.terminate()));
  }

  /** One step of the job on the calling thread, or its migration to a worker. False once the caller has no more to do. */
  #step(run: Run): boolean {
    const { job, isCold } = run;
    if (!run.group && (isCold || this.#totalWorked >= SPAWN_MILLISECONDS)) {
      if (this.#startWorkerFor(job)) return true;
      run.group = this.#assignWorkers(job);
    }
    if ((isCold || run.worked > HELP_MILLISECONDS) && run.group?.handOver()) return false;
    if (isCold && run.group?.canTakeOver) return true;
    const start = performance.now();
    const hasMore = job.step();
    const elapsed = performance.now() - start;
    run.worked += elapsed;
    this.#totalWorked += elapsed;
    return hasMore;
  }

  /** Whether the workers finish within what is left of the caller's time. */
  #spinForWorkers({ group, worked }: Run): boolean {
    const deadline = performance.now() + HELP_MILLISECONDS - worked;
    while (group && !group.isDone()) if (performance.now() > deadline) return false;
    return true;
  }

  #finish({ job, group }: Run): void {
    if (group) this.#groups[group.slot] = undefined;
    group?.release();
    this.#warm.add(job.build);
    job.finish();
  }

  /** Starts a worker if the job has more chunks than there are idle ones. Only one, since that takes milliseconds. */
  #startWorkerFor(job: Job): boolean {
    const workers = this.#workers;
    if (workers.length >= this.#threads || workers.filter(({ load }) => load === 0).length >= job.chunks) return false;
    workers.push(new PoolWorker(this.#platform, this.#heap.memory, (worker) => this.#onWorkerEvent(worker)));
    return true;
  }

  /** The least busy workers, one for each chunk. */
  #assignWorkers(job: Job): WorkerGroup | undefined {
    const slot = this.#groups.indexOf(undefined);
    const able = this.#workers.filter((worker) => worker.failure === undefined).sort((a, b) => a.load - b.load);
    if (slot < 0 || able.length === 0) return undefined;
    if (this.#memoryBytes !== this.#heap.bytes.length) for (const worker of able) worker.refresh();
    this.#memoryBytes = this.#heap.bytes.length;
    this.#groups[slot] = new WorkerGroup(job, slot, able.slice(0, job.chunks));
    return this.#groups[slot];
  }

  #onWorkerEvent(worker: PoolWorker): void {
    if (worker.failure !== undefined) this.debug?.(`cpu:wasm goes on without a worker: ${worker.failure}`);
    for (const group of this.#groups) group?.wake?.();
  }
}
