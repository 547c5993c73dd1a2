import { OffloadError } from "@offload-ts/core/plugin";
import type { Job } from "./job.ts";
import { type PoolWorker, TaskState } from "./worker.ts";

/** The workers of one launch. All but the first help at once; the first is kept to take over the caller's frame. */
export class WorkerGroup {
  /** The task slot that the launch has in each of the workers. */
  readonly slot: number;
  readonly #job: Job;
  readonly #workers: readonly PoolWorker[];
  #handedOver = false;
  /** Set while the launch waits in the event loop. */
  wake: (() => void) | undefined;

  constructor(job: Job, slot: number, workers: readonly PoolWorker[]) {
    this.slot = slot;
    this.#job = job;
    this.#workers = workers;
    for (const worker of workers) worker.load++;
    for (const worker of workers.slice(1)) {
      const frame = job.addFrame();
      if (frame !== undefined) worker.assign(slot, job.build, frame, TaskState.offered);
    }
  }

  /** Now, or once its first worker has started. */
  get canTakeOver(): boolean {
    return this.#workers[0]!.failure === undefined;
  }

  /** Gives the caller's suspended frame to a worker, if that has started. */
  handOver(): boolean {
    const successor = this.#workers[0]!;
    this.#handedOver = successor.ready;
    if (this.#handedOver) successor.assign(this.slot, this.#job.build, this.#job.frame, TaskState.running);
    return this.#handedOver;
  }

  /** Whether no worker has the job or ever will. To be asked once the caller has left its frame or handed it over. */
  isDone(): boolean {
    const { slot } = this;
    // A frame ends only when no chunk is left, so from then on a worker that has not begun is not needed.
    const exhausted = !this.#handedOver || this.#workers[0]!.stateOf(slot) !== TaskState.running;
    let done = exhausted;
    for (const worker of this.#workers) {
      if (exhausted) worker.withdraw(slot);
      const state = worker.stateOf(slot);
      if (state === TaskState.trapped) this.#job.trap();
      if (state === TaskState.lost) this.#job.fail(lost(worker));
      if (state === TaskState.running) done = false;
    }
    return done;
  }

  async join(): Promise<void> {
    for (const worker of this.#workers) worker.listen(1);
    while (!this.isDone()) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    for (const worker of this.#workers) worker.listen(-1);
  }

  release(): void {
    for (const worker of this.#workers) {
      worker.load--;
      worker.clear(this.slot);
    }
  }
}

function lost(worker: PoolWorker): OffloadError {
  return new OffloadError("DRIVER", `A worker of cpu:wasm ended during the launch (${worker.failure}). Launch again.`);
}
