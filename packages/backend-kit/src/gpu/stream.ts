import type { Awaitable, Dim3, Span } from "@offload-ts/core/plugin";
import { poll } from "../poll.ts";
import type { Address, Resource } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import type { GpuGraph, GpuKernel } from "./module.ts";
import type { PinnedMemory } from "./registrations.ts";
import { StreamReports } from "./stream-reports.ts";

/** Backpressure. A driver may block once about a thousand commands wait in a stream, and an operation can be several. */
const MAX_OPERATIONS_IN_FLIGHT = 320;

/** The end of a batch of work in a stream. */
export interface GpuEvent<Native extends Resource = Resource> {
  readonly stream: GpuStream<Native>;
  /** The driver's event; undefined once it is released. */
  native: Native | undefined;
  readonly batch: number;
  /** How many operations the stream had been given before it. */
  readonly operations: number;
  readonly held: readonly Resource[];
}

/**
 * Work in order. The abstract members are the driver's part, and only submit; `Native` is the driver's event. The kit
 * has members that it does not declare here, whose names a subclass must leave alone: `batch`, `reports`, `isBusy`,
 * `isHostStale`, `noteHostWrite`, `launchGraph`, `throttle`, `record`, `wait`, `hasReached`, `waitFor`, `release` and `recover`.
 */
export abstract class GpuStream<Native extends Resource = Resource> {
  readonly device: GpuDevice;
  /** @internal The batch that takes the next work. Each event ends one. */
  batch = 1;
  #completedBatch = 0;
  /** The last batch with a kernel, and the last that may write a user's array with no step on the host. */
  #kernelBatch = 0;
  #hostWriteBatch = 0;
  #operations = 0;
  #completedOperations = 0;
  #held: Resource[] = [];
  /** Those that are not known to be complete, in order. */
  readonly #events: GpuEvent<Native>[] = [];
  #reports: StreamReports | undefined;

  constructor(device: GpuDevice) {
    this.device = device;
    device.streams.add(this);
  }

  /** These three copy the first `bytes` bytes, which are more than none. */
  abstract upload(to: Address, from: PinnedMemory, bytes: number): void;
  abstract download(to: PinnedMemory, from: Address, bytes: number): void;
  abstract copy(to: Address, from: Address, bytes: number): void;
  /** Throws `UNSUPPORTED` where the two GPUs have no direct link. */
  abstract copyPeer(to: Span<Address>, peer: GpuDevice, from: Span<Address>): void;
  /** Repeats a pattern of 1, 2 or 4 bytes. Without it, the pattern is uploaded and doubled. */
  memset?(to: Address, pattern: Uint8Array, bytes: number): void;

  /** An event for the end of the work so far. It may be released before it is complete. */
  protected abstract recordEvent(timed: boolean): Native;
  /** Whether an event of this stream is complete. It never blocks. */
  protected abstract queryEvent(event: Native): boolean;
  /** Makes later work wait for an event of another stream. */
  protected abstract waitEvent(event: Native): void;
  /** Milliseconds between two timed events that are complete. */
  abstract elapsed(from: Native, to: Native): number;
  /** Called when work has been found complete, and has given back its resources. */
  protected onProgress?(): void;

  /** Keeps a resource until the work that is submitted before the next event is complete. */
  hold<R extends Resource>(resource: R): R {
    this.#held.push(resource);
    return resource;
  }

  /** Uploads a copy of a few bytes. */
  write(to: Address, bytes: Uint8Array): void {
    const block = this.hold(this.device.pinned.take(bytes.length));
    block.bytes.set(bytes);
    this.upload(to, block, bytes.length);
  }

  launch(kernel: GpuKernel, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    kernel.dispatch(this, teams, threads, sharedBytes, params);
    this.#kernelBatch = this.batch;
  }

  /** @internal */
  launchCooperative(kernel: GpuKernel, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    kernel.dispatchCooperative!(this, teams, threads, sharedBytes, params);
    this.#kernelBatch = this.batch;
  }

  /** @internal */
  launchGraph(graph: GpuGraph): void {
    graph.launch(this);
    this.#kernelBatch = this.batch;
  }

  get mayRunKernel(): boolean {
    return this.#kernelBatch > this.#completedBatch;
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

  /** The stream is idle. An override calls this, and then destroys the driver's stream. */
  destroy(): void {
    this.device.streams.delete(this);
    this.recover();
    this.#reports?.release();
  }

  /** @internal Lets kernels run again. The stream is idle. */
  recover(): void {
    this.#reports?.reset();
    this.#complete(this.batch++);
    for (const resource of this.#held.splice(0)) resource.release();
    this.#completedOperations = this.#operations;
  }

  /** @internal */
  get reports(): StreamReports {
    this.#reports ??= new StreamReports(this.device);
    return this.#reports;
  }

  /** @internal */
  get isBusy(): boolean {
    return this.#operations > this.#completedOperations || this.mayRunKernel;
  }

  /** @internal Whether reading a user's array now might miss a write that comes earlier in the stream. */
  get isHostStale(): boolean {
    return this.device.aliasesHost || this.#hostWriteBatch > this.#completedBatch;
  }

  /** @internal Says that the work just submitted may write a user's array. */
  noteHostWrite(): void {
    this.#hostWriteBatch = this.batch;
  }

  /** @internal To be given the outcome of each operation. It settles when the stream has room for the next. */
  throttle(submitted: Awaitable<void>, operations = 1): Awaitable<void> {
    if (submitted instanceof Promise) return submitted.then(() => this.throttle());
    this.#operations += operations;
    if (this.#operations - this.#completedOperations <= MAX_OPERATIONS_IN_FLIGHT) return;
    // Core records an event for every few operations, so the stream seldom needs one of its own.
    const oldest = this.#events.find(({ native }) => native !== undefined);
    return oldest === undefined ? this.drain() : this.wait(oldest);
  }

  /** @internal */
  record(timed: boolean): GpuEvent<Native> {
    const native = this.recordEvent(timed);
    const event = { stream: this, native, batch: this.batch++, operations: this.#operations, held: this.#held };
    this.#held = [];
    this.#events.push(event);
    return event;
  }

  /** @internal Settles when the work before an event is complete and has made its reports, or the event is released. */
  wait(event: GpuEvent<Native>): Awaitable<void> {
    return poll(() => this.hasReached(event));
  }

  /** @internal */
  hasReached({ native, batch }: GpuEvent<Native>): boolean {
    if (native === undefined || batch <= this.#completedBatch) return true;
    const isComplete = this.queryEvent(native);
    if (isComplete) this.#complete(batch);
    else this.#reports?.readLogs();
    return isComplete;
  }

  /** @internal */
  waitFor({ stream, native }: GpuEvent<Native>): void {
    this.waitEvent(native!);
    if (stream.isHostStale) this.noteHostWrite();
  }

  /** @internal */
  release(event: GpuEvent<Native>): void {
    event.native!.release();
    event.native = undefined;
  }

  #complete(batch: number): void {
    this.#completedBatch = batch;
    this.#reports?.complete(batch);
    while (this.#events[0] !== undefined && this.#events[0].batch <= batch) {
      const { operations, held } = this.#events.shift()!;
      this.#completedOperations = operations;
      for (const resource of held) resource.release();
    }
    this.onProgress?.();
  }
}
