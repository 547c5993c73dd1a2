import { OffloadError } from "@offload-ts/core/plugin";
import type { Job } from "./job.ts";
import { type PoolWorker, Seat } from "./worker.ts";

/** How often the lines of a running kernel are printed. */
const LOG_MILLISECONDS = 10;

/** The workers of one launch. All but the first help at once; the first is kept to take over the caller's frame. */
export class Crew {
  /** The same in each of the workers. */
  readonly seat: number;
  readonly #job: Job;
  readonly #workers: readonly PoolWorker[];
  #handedOver = false;
  /** Set while the launch waits in the event loop. */
  onNews: (() => void) | undefined;

  constructor(job: Job, seat: number, workers: readonly PoolWorker[]) {
    this.seat = seat;
    this.#job = job;
    this.#workers = workers;
    for (const worker of workers) worker.load++;
    for (const worker of workers.slice(1)) {
      const frame = job.addFrame();
      if (frame !== undefined) worker.seat(seat, job.build, frame, Seat.offered);
    }
  }

  /** Gives the caller's suspended frame to a worker, if that has started. */
  handOver(): boolean {
    const heir = this.#workers[0]!;
    this.#handedOver = heir.ready;
    if (this.#handedOver) heir.seat(this.seat, this.#job.build, this.#job.frame, Seat.taken);
    return this.#handedOver;
  }

  /** Whether no worker has the job or ever will. To be asked once the caller has ended its frame or handed it over. */
  hasLeft(): boolean {
    const { seat } = this;
    // A frame ends only when no chunk is left, so from then on a worker that has not begun is not needed.
    const exhausted = !this.#handedOver || this.#workers[0]!.stateOf(seat) !== Seat.taken;
    let left = exhausted;
    for (const worker of this.#workers) {
      if (exhausted) worker.withdraw(seat);
      const state = worker.stateOf(seat);
      if (state === Seat.trapped) this.#job.trap();
      if (state === Seat.lost) this.#job.fail(lost(worker));
      if (state === Seat.taken) left = false;
    }
    return left;
  }

  async leaving(): Promise<void> {
    for (const worker of this.#workers) worker.listen(1);
    const timer = this.#job.build.wasm.log && setInterval(() => this.#job.printLogs(), LOG_MILLISECONDS);
    while (!this.hasLeft()) {
      await new Promise<void>((resolve) => {
        this.onNews = resolve;
      });
    }
    clearInterval(timer);
    for (const worker of this.#workers) worker.listen(-1);
  }

  dismiss(): void {
    for (const worker of this.#workers) {
      worker.load--;
      worker.clear(this.seat);
    }
  }
}

function lost(worker: PoolWorker): OffloadError {
  return new OffloadError("DRIVER", `A worker of cpu:wasm ended during the launch (${worker.failure}). Launch again.`);
}
