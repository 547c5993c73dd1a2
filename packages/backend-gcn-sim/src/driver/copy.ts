import { BARRIER_DEPENDENCIES, type Handle, STATUS } from "@offload-ts/backend-gcn/driver";
import { type Place, type Progress, Stream, type Task } from "@offload-ts/sim";
import type { Agent } from "./agents.ts";
import { barrierJob, type Job } from "./jobs.ts";
import { fail, Refusal } from "./statuses.ts";
import type { System } from "./system.ts";

/** A large copy goes a piece at a time, so that it does not hold the event loop. */
const PIECE_BYTES = 2 ** 20;

export interface CopyRequest {
  readonly to: number;
  readonly from: number;
  readonly bytes: number;
  /** The GPUs among the two agents. The first does the work. */
  readonly gpus: readonly Agent[];
  readonly engine: "upload" | "utility";
  readonly dependencies: readonly Handle[];
  readonly completion: Handle;
}

/** An asynchronous copy. It may pass any other that has started, so it has a stream to itself. */
export class Copy implements Task {
  readonly stream = new Stream();
  readonly request: CopyRequest;
  private readonly system: System;
  private readonly ready: Job;
  private delay: number;
  private done = 0;

  constructor(system: System, request: CopyRequest) {
    const { to, from, bytes, gpus, dependencies, completion } = request;
    this.system = system;
    this.request = request;
    if (gpus.length === 0) fail(STATUS.INVALID_AGENT, "one of a copy's agents must be a GPU");
    if (Math.abs(to - from) < bytes) fail(STATUS.INVALID_ARGUMENT, "the two ranges overlap");
    for (const handle of [...dependencies, completion]) system.signals.get(handle);
    this.places(STATUS.INVALID_ARGUMENT);
    this.ready = barrierJob(system, { type: "and", dependencies, completion: 0 });
    this.delay = system.nextDelay();
  }

  /** What it takes of its engine's queue: barrier packets for its dependencies, and one dispatch. */
  get packets(): number {
    return Math.ceil(this.request.dependencies.length / BARRIER_DEPENDENCIES) + 1;
  }

  get isReady(): boolean {
    return this.ready.run(0) === "done";
  }

  run(): Progress {
    const { system, request } = this;
    try {
      if (!system.copies.mayStart(this)) return "waiting";
      if (this.delay-- > 0) return "running";
      const bytes = Math.min(request.bytes - this.done, PIECE_BYTES);
      const rest = ({ region, offset }: Place): Place => ({ region, offset: offset + this.done });
      const [to, from] = this.places(STATUS.MEMORY_FAULT);
      system.computer.machine.copy(rest(to), rest(from), bytes);
      this.done += bytes;
      if (this.done < request.bytes) return "running";
      system.complete(request.completion, undefined);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      system.memoryFault(request.gpus[0]!, request.to, `a copy failed: ${error.message}`);
    }
    system.copies.pending.delete(this);
    return "done";
  }

  /** The memory must be reachable at the call, and still be so when the copy runs. */
  private places(status: number): [to: Place, from: Place] {
    const { to, from, bytes, gpus } = this.request;
    const find = (address: number, writes: boolean): Place => {
      const places = gpus.map((gpu) => this.system.memory.find(gpu, address, bytes, writes));
      const problem = places.find((place) => typeof place === "string");
      return problem === undefined ? (places[0] as Place) : fail(status, problem);
    };
    return [find(to, true), find(from, false)];
  }
}
