import { STREAM_WORDS } from "@offload-ts/codegen/ptx";
import { poll } from "@offload-ts/core/internal";
import type { Awaitable, Dim3 } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle, Status } from "./driver/api.ts";
import { FLAG, STATUS } from "./driver/constants.ts";
import { InFlight } from "./in-flight.ts";
import type { Block } from "./memory/pinned-pool.ts";

/** A point in a stream. */
export interface StreamEvent {
  readonly handle: Handle;
  readonly timed: boolean;
  readonly stream: Stream;
  /** Of the last operation before it. */
  readonly serial: number;
}

/**
 * The driver blocks once about a thousand commands wait in a stream. So after each run of this many operations there
 * is a marker, and the next operation waits while too many markers are outstanding.
 */
const OPERATIONS_PER_MARKER = 64;
const MAX_MARKERS = 4;

/** A CUDA stream, with the words through which its kernels fail and log. */
export class Stream {
  readonly device: Device;
  readonly handle: Handle;
  /** The first of its words in device memory. A faulting kernel sets it, and then generated kernels do nothing. */
  readonly errorWord: Address;
  /** In device memory: 64 bits that count the running kernel's log lines. */
  readonly logCounter: Address;
  readonly faultRecord: Block;
  readonly inFlight: InFlight;
  /** The last operation that may change a user's array with no step on the host. */
  #hostWrite = 0;
  #lastKernel = 0;
  #sinceMarker = 0;
  readonly #markers: StreamEvent[] = [];

  constructor(device: Device) {
    const { context } = device;
    const undo: (() => void)[] = [];
    this.device = device;
    try {
      this.faultRecord = device.pinned.take(16);
      undo.push(() => device.pinned.give(this.faultRecord));
      this.errorWord = device.takeCell();
      undo.push(() => device.giveCell(this.errorWord));
      const driver = context.enter();
      this.handle = context.get("cuStreamCreate", (out) => driver.cuStreamCreate(out, FLAG.STREAM_NON_BLOCKING));
      undo.push(() => context.abandon(() => driver.cuStreamDestroy(this.handle)));
      this.logCounter = this.errorWord + 8;
      this.inFlight = new InFlight(device.pinned, this.faultRecord);
      this.recover();
      if (context.driver.background !== undefined) device.quiet.streams.add(this);
    } catch (error) {
      for (const step of undo) step();
      throw error;
    }
  }

  destroy(): void {
    this.device.quiet.streams.delete(this);
    for (const marker of this.#markers.splice(0)) this.release(marker);
    this.inFlight.clear();
    this.device.pinned.give(this.faultRecord);
    this.device.giveCell(this.errorWord);
    this.device.context.dispose("cuStreamDestroy", (driver) => driver.cuStreamDestroy(this.handle));
  }

  /** Lets kernels run again. The stream is idle. */
  recover(): void {
    this.inFlight.clear();
    const { context } = this.device;
    if (context.lost) return;
    context.check(
      context.enter().cuMemsetD32Async(this.errorWord, 0, STREAM_WORDS.end / 4, this.handle),
      "cuMemsetD32Async",
    );
  }

  /** `name` is for errors. */
  launch(name: string, fn: Handle, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    const { context } = this.device;
    // The context is nearly always current, and the driver refuses the launch if it is not. So that is not set first.
    let status = context.lost ? STATUS.INVALID_CONTEXT : this.#tryLaunch(fn, teams, threads, sharedBytes, params);
    if (status === STATUS.INVALID_CONTEXT || status === STATUS.INVALID_HANDLE) {
      context.enter();
      status = this.#tryLaunch(fn, teams, threads, sharedBytes, params);
    }
    if (status !== STATUS.SUCCESS) context.check(status, `cuLaunchKernel of "${name}"`);
    this.#lastKernel = this.inFlight.advance();
  }

  get mayRunKernel(): boolean {
    return this.#lastKernel > this.inFlight.completed && !this.device.context.lost;
  }

  /** To be given the outcome of each submission. It settles when the stream has room for the next. */
  throttle(submitted: Awaitable<void>): Awaitable<void> {
    if (submitted instanceof Promise) return submitted.then(() => this.throttle());
    if (++this.#sinceMarker < OPERATIONS_PER_MARKER || this.device.context.driver.background === undefined) return;
    this.#sinceMarker = 0;
    if (this.#markers.push(this.record(false)) <= MAX_MARKERS) return;
    const pass = (): void => this.release(this.#markers.shift()!);
    const reached = this.wait(this.#markers[0]!);
    return reached instanceof Promise ? reached.then(pass) : pass();
  }

  record(timed: boolean): StreamEvent {
    const { context } = this.device;
    const driver = context.enter();
    const handle = this.device.takeEvent(timed);
    const status = driver.cuEventRecord(handle, this.handle);
    if (status !== STATUS.SUCCESS) this.device.giveEvent(handle, timed);
    context.check(status, "cuEventRecord");
    return { handle, timed, stream: this, serial: this.inFlight.serial };
  }

  /** Settles when the work before an event of this stream is complete and has made its reports. */
  wait(event: StreamEvent): Awaitable<void> {
    return poll(() => this.#reached(event));
  }

  release(event: StreamEvent): void {
    this.device.giveEvent(event.handle, event.timed);
  }

  /** Settles when all that the stream holds now is complete. */
  async drain(): Promise<void> {
    const event = this.record(false);
    try {
      await this.wait(event);
    } finally {
      this.release(event);
    }
  }

  waitFor(event: StreamEvent): void {
    const { context } = this.device;
    context.check(context.enter().cuStreamWaitEvent(this.handle, event.handle, 0), "cuStreamWaitEvent");
    if (event.stream.hostIsStale) this.noteHostWrite();
  }

  /** Says that the operation just submitted may write a user's array. */
  noteHostWrite(): void {
    this.#hostWrite = this.inFlight.advance();
  }

  /** Whether reading a user's array now might miss a write that comes earlier in the stream. */
  get hostIsStale(): boolean {
    return this.#hostWrite > this.inFlight.completed;
  }

  #tryLaunch(fn: Handle, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): Status {
    return this.device.context.driver.cuLaunchKernel(
      fn,
      teams[0],
      teams[1],
      teams[2],
      threads[0],
      threads[1],
      threads[2],
      sharedBytes,
      this.handle,
      params,
    );
  }

  #reached(event: StreamEvent): boolean {
    const { context } = this.device;
    const status = context.enter().cuEventQuery(event.handle);
    if (status === STATUS.NOT_READY) {
      this.inFlight.readLogs();
      return false;
    }
    context.check(status, "Waiting for the GPU's work");
    this.inFlight.complete(event.serial);
    this.device.quiet.notice();
    return true;
  }
}
