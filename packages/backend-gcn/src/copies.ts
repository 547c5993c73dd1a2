import type { Address, Handle } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { describeStatus } from "./driver/status.ts";
import { retain, type Signal } from "./signals.ts";
import type { System } from "./system.ts";

/** Each takes two packets, so they leave half of a queue of the runtime's to others in the process. */
const MAX_RUNNING = 16;
/** Far longer than that many copies take. */
const HALT_MILLISECONDS = 2000;

/** Its stream keeps the signals until it is complete. */
export interface Copy {
  readonly to: Address;
  readonly toAgent: Handle;
  readonly from: Address;
  readonly fromAgent: Handle;
  readonly bytes: number;
  /** Of the packets that it must follow. */
  readonly gates: readonly Signal[];
  /** Of its stream's last copy. */
  readonly previous: Signal | undefined;
  readonly completion: Signal;
}

/**
 * A device's copies. The runtime runs them in order on queues that the whole process shares, and its calls block when
 * those are full. So a copy waits here, on the host, until it depends on nothing but other copies. It then cannot hold
 * up other streams for as long as a kernel runs, nor deadlock with a packet or a hostcall that needs this thread.
 */
export class Copies {
  readonly #system: System;
  readonly #onFailure: (cause: string) => void;
  /** By stream, next in turn first. */
  readonly #waiting = new Map<object, Copy[]>();
  /** The completion signals of those that the runtime has. */
  #running: Signal[] = [];
  #hasFailed = false;

  constructor(system: System, onFailure: (cause: string) => void) {
    this.#system = system;
    this.#onFailure = onFailure;
  }

  submit(stream: object, copy: Copy): void {
    const earlier = this.#waiting.get(stream);
    if (this.#running.length === MAX_RUNNING) this.#retire();
    if (earlier !== undefined) earlier.push(copy);
    else this.#advance(stream, [copy]);
  }

  /** Starts those that may start. */
  flush(): void {
    if (this.#running.length > 0) this.#retire();
    if (this.#waiting.size > 0) for (const [stream, copies] of [...this.#waiting]) this.#advance(stream, copies);
  }

  /** Drops those that wait. A copy that has started cannot be stopped, so it blocks until they end, if they will. */
  halt(willEnd: boolean): void {
    this.#waiting.clear();
    const deadline = performance.now() + HALT_MILLISECONDS;
    while (willEnd && !this.#hasFailed && this.#running.length > 0 && performance.now() < deadline) this.#retire();
  }

  #advance(stream: object, copies: Copy[]): void {
    let started = 0;
    while (started < copies.length && this.#mayStart(copies[started]!)) this.#start(copies[started++]!);
    if (started > 0) this.#waiting.delete(stream);
    copies.splice(0, started);
    if (copies.length > 0) this.#waiting.set(stream, copies);
  }

  #mayStart({ gates }: Copy): boolean {
    if (this.#hasFailed || this.#running.length === MAX_RUNNING) return false;
    return gates.every(({ handle }) => this.#system.hsa.hsa_signal_load_scacquire(handle) === 0);
  }

  #start({ to, toAgent, from, fromAgent, bytes, previous, completion }: Copy): void {
    const { hsa } = this.#system;
    const after = previous === undefined ? [] : [previous.handle];
    const status = hsa.hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, bytes, after, completion.handle);
    if (status === STATUS.SUCCESS) this.#running.push(retain(completion));
    else this.#fail(`Copying ${bytes} bytes failed with ${describeStatus(hsa, status)}`);
  }

  #retire(): void {
    this.#running = this.#running.filter((signal) => {
      const value = this.#system.hsa.hsa_signal_load_scacquire(signal.handle);
      if (value < 0) this.#fail("An asynchronous copy failed");
      if (value === 0) signal.release();
      return value > 0;
    });
  }

  /** The work behind a failed copy would wait for ever. */
  #fail(cause: string): void {
    this.#hasFailed = true;
    this.#onFailure(cause);
  }
}
