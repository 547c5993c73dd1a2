import { refuseOptions } from "../checks.ts";
import type { Recording } from "../commands/graph/recording.ts";
import { readOptions } from "../commands/launch/options.ts";
import { closedError, type DeviceState } from "../memory/device.ts";
import { Operation } from "../scheduler/operation.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { DISPOSE } from "./device-array.ts";
import { refusal, submit } from "./submit.ts";

export interface ReplayOptions {
  /** How many replays to make, one after another; 1 by default. */
  readonly times?: number | undefined;
  /** Stops the replays, held or running. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
}

/** Recorded launches, copies and fills, from `device.graph`. */
export interface Graph {
  /** Replays them, as one operation of the queue that recorded them. */
  run(options?: ReplayOptions): Promise<void>;
  /** Gives back what the graph holds, once the runs that are already queued are done. */
  free(): void;
  [Symbol.dispose](): void;
}

const REPLAY_OPTIONS = ["times", "signal"];

/** The runtime stays open as long as the graph lives. */
export function graphOf(recording: Recording, device: DeviceState, scheduler: Scheduler, runtime: object): Graph {
  const free = (...extra: unknown[]): void => {
    refuseOptions("free", extra);
    recording.free();
  };
  const run = (options?: ReplayOptions): Promise<void> => {
    if (device.session.closed) return Promise.reject(closedError("run"));
    let operation: Operation;
    try {
      const { times, signal } = readOptions("a graph's run", options, REPLAY_OPTIONS);
      operation = new Operation(scheduler, recording.plan(times));
      operation.signal = signal;
    } catch (error) {
      operation = refusal(scheduler, error, recording.intendedWrites(error));
    }
    return submit(operation);
  };
  runtimes.set(run, runtime);
  return Object.freeze({ run, free, [DISPOSE]: free }) as unknown as Graph;
}

const runtimes = new WeakMap<object, object>();
