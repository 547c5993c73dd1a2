import type { Awaitable } from "@offload-ts/core/plugin";
import { Crew } from "./crew.ts";
import type { Heap } from "./heap.ts";
import type { Job } from "./job.ts";
import type { Platform } from "./platform.ts";
import { PoolWorker, SEATS } from "./worker.ts";

/** The caller works on a launch this long before it hands over: a shorter one is over before a message could come. */
const STAY_MILLISECONDS = 1;
/** The most that launches keep the caller from its event loop, one after another. */
const TURN_MILLISECONDS = 5;
/** The most `allocShared` memory that is handed out before a launch lets the event loop turn. */
const TURN_BYTES = 16 * 2 ** 20;
/** Workers start once the caller has worked about as long as it takes to start them. */
const ALONE_MILLISECONDS = 10;

interface Run {
  readonly job: Job;
  crew: Crew | undefined;
  /** The caller still has a frame to work on. */
  busy: boolean;
  /** The caller's milliseconds on it, after the first step. */
  worked: number;
}

/**
 * Decides who runs a launch. Each starts on the calling thread, since its cost is not known, and a tiny one ends
 * there. Workers join a longer one, and soon take it over. While there are none, the caller works between turns of its
 * event loop.
 */
export class Pool {
  /** Hears why a worker is missing. */
  debug: ((line: string) => void) | undefined;
  readonly #heap: Heap;
  readonly #platform: Platform;
  readonly #workers: PoolWorker[] = [];
  /** By seat. */
  readonly #crews: (Crew | undefined)[] = new Array(SEATS).fill(undefined);
  #memoryBytes = 0;
  #workedInAll = 0;
  #workedThisTurn = 0;
  #sharedThisTurn = 0;
  #turn: Promise<void> | undefined;

  constructor(heap: Heap, platform: Platform) {
    this.#heap = heap;
    this.#platform = platform;
  }

  run(job: Job): Awaitable<void> {
    const run: Run = { job, crew: undefined, busy: job.step(), worked: 0 };
    const complete = !run.busy || this.#work(run);
    const turnIsDue = this.#sharedThisTurn > TURN_BYTES || (run.worked > 0 && this.#workedThisTurn > TURN_MILLISECONDS);
    return complete && !turnIsDue ? this.#finish(run) : this.#carryOn(run, complete);
  }

  /** Finalizers run only between turns, so a loop of `allocShared` and tiny launches must be made to take some. */
  countShared(bytes: number): void {
    this.#sharedThisTurn += bytes;
  }

  forget(id: number): void {
    for (const worker of this.#workers) worker.forget(id);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#workers.splice(0).map((worker) => worker.terminate()));
  }

  /** One stretch on the calling thread, of at least one step. It says whether the launch is complete. */
  #work(run: Run): boolean {
    const { job } = run;
    let last = performance.now();
    const count = (): void => {
      const now = performance.now();
      run.worked += now - last;
      this.#workedInAll += now - last;
      this.#workedThisTurn += now - last;
      last = now;
    };
    do {
      run.crew ??= this.#recruit(job);
      run.busy = run.worked > STAY_MILLISECONDS && run.crew?.handOver() ? false : job.step();
      count();
    } while (run.busy && this.#workedThisTurn < TURN_MILLISECONDS);
    job.printLogs();
    if (run.busy) return false;
    for (; run.crew && !run.crew.hasLeft(); count()) if (run.worked > STAY_MILLISECONDS) return false;
    return true;
  }

  async #carryOn(run: Run, complete: boolean): Promise<void> {
    if (complete) await this.#nextTurn();
    while (run.busy) {
      await this.#nextTurn();
      this.#work(run);
    }
    await run.crew?.leaving();
    this.#finish(run);
  }

  #nextTurn(): Promise<void> {
    this.#turn ??= this.#platform.nextTurn().then(() => {
      this.#turn = undefined;
      this.#sharedThisTurn = 0;
      this.#workedThisTurn = 0;
    });
    return this.#turn;
  }

  #finish({ job, crew }: Run): void {
    if (crew) this.#crews[crew.seat] = undefined;
    crew?.dismiss();
    job.finish();
  }

  /** The least busy workers, one for each chunk, starting any that are missing. */
  #recruit(job: Job): Crew | undefined {
    const seat = this.#crews.indexOf(undefined);
    if (this.#workedInAll < ALONE_MILLISECONDS || seat < 0) return undefined;
    const workers = this.#workers;
    if (this.#memoryBytes !== this.#heap.bytes.length) for (const worker of workers) worker.refresh();
    this.#memoryBytes = this.#heap.bytes.length;
    for (let idle = workers.filter((worker) => worker.load === 0).length; idle < job.chunks; idle++) {
      if (workers.length >= this.#platform.threads) break;
      workers.push(new PoolWorker(this.#platform, this.#heap.memory, (worker) => this.#hear(worker)));
    }
    const able = workers.filter((worker) => worker.failure === undefined).sort((a, b) => a.load - b.load);
    if (able.length > 0) this.#crews[seat] = new Crew(job, seat, able.slice(0, job.chunks));
    return this.#crews[seat];
  }

  #hear(worker: PoolWorker): void {
    if (worker.failure !== undefined) this.debug?.(`cpu:wasm goes on without a worker: ${worker.failure}`);
    this.#workedThisTurn = 0;
    for (const crew of this.#crews) crew?.onNews?.();
  }
}
