import { STREAM_WORDS } from "@offload-ts/codegen/amd";
import { poll } from "@offload-ts/core/internal";
import type { Awaitable } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { BARRIER_DEPENDENCIES } from "./driver/layouts.ts";
import type { HardwareQueue } from "./hardware-queue.ts";
import type { Block, Blocks } from "./memory/blocks.ts";
import { allocDevice } from "./memory/host.ts";
import { barrierPacket, type Dispatch, dispatchPacket } from "./packets.ts";
import { Reports } from "./reports.ts";
import type { Signal } from "./signals.ts";

/** A point in a stream. */
export interface StreamEvent {
  readonly signal: Signal;
  readonly stream: Stream;
  /** How many events the stream had before it. */
  readonly batch: number;
}

/**
 * Work in order. Kernels go to a hardware queue and copies to the runtime's copy engines, so wherever the work changes
 * from one to the other, a signal carries the order.
 */
export class Stream {
  readonly device: Device;
  readonly queue: HardwareQueue;
  /** The first of its words in device memory. A faulting kernel sets it, and then generated kernels do nothing. */
  readonly errorWord: Address;
  readonly reports: Reports;
  /** Counts the events recorded. */
  batch = 0;
  /** What the next packet or copy must wait for, besides the packets before it. The stream is a user of each. */
  #awaited: Signal[] = [];
  /** A packet was sent after the last copy. */
  #sentPackets = false;
  #wordsAreClear = false;
  readonly #held: { readonly batch: number; readonly release: () => void }[] = [];
  /** The copies in flight, oldest first: one that fails makes its signal negative, and nothing behind it runs. */
  readonly #copies: Signal[] = [];

  constructor(device: Device) {
    device.checkAlive();
    this.device = device;
    this.queue = device.leastBusyQueue();
    this.errorWord = allocDevice(device.found, STREAM_WORDS.end);
    try {
      this.reports = new Reports(device.scratch.take(16));
    } catch (error) {
      device.system.hsa.hsa_amd_memory_pool_free(this.errorWord);
      throw error;
    }
    this.queue.streams++;
  }

  destroy(): void {
    const { device } = this;
    this.#takeAwaited();
    this.#releaseUpTo(this.batch);
    this.queue.streams--;
    device.scratch.give(this.reports.faultRecord);
    device.system.check(device.system.hsa.hsa_amd_memory_pool_free(this.errorWord), "hsa_amd_memory_pool_free");
  }

  /** Lets kernels run again. The stream is idle. */
  recover(): void {
    this.reports.clear();
    this.#wordsAreClear = false;
  }

  /** To be called before a generated kernel. HSA's own fill would block, until running kernels left room for it. */
  clearWords(): void {
    if (this.#wordsAreClear) return;
    const zeros = this.borrow(this.device.scratch, STREAM_WORDS.end);
    zeros.bytes.fill(0);
    this.copy("in", this.errorWord, zeros.address, STREAM_WORDS.end);
    this.#wordsAreClear = true;
  }

  /** Calls `release` once the work that is submitted before the next event is complete. */
  hold(release: () => void): void {
    this.#held.push({ batch: this.batch, release });
  }

  /** A block, until the work that is submitted before the next event is complete. */
  borrow(blocks: Blocks, bytes: number): Block {
    const block = blocks.take(bytes);
    this.hold(() => blocks.give(block));
    return block;
  }

  dispatch(dispatch: Dispatch): void {
    if (this.#awaited.length > 0) this.#barrier(undefined);
    this.device.checkAlive();
    this.queue.submit(dispatchPacket(dispatch));
    this.#sentPackets = true;
  }

  /** `other` is the agent at the far end: by default, the host. */
  copy(direction: "in" | "out" | "within", to: Address, from: Address, bytes: number, other?: Handle): void {
    const { device } = this;
    const { system, found } = device;
    device.checkAlive();
    if (this.#sentPackets) this.#awaited = [this.#signalledBarrier()];
    this.#sentPackets = false;
    const [gpu, far] = [found.agent, other ?? found.host.finePool.owner];
    const [signal, after] = [device.signals.take(), this.#awaited.map(({ handle }) => handle)];
    this.hold(() => device.signals.give(signal));
    const status = system.hsa.hsa_amd_memory_async_copy(
      to,
      direction === "out" ? far : gpu,
      from,
      direction === "in" ? far : gpu,
      bytes,
      after,
      signal.handle,
    );
    system.check(status, `Copying ${bytes} bytes`);
    this.#takeAwaited();
    this.waitFor(signal);
    this.#copies.push(signal);
    this.hold(() => this.#copies.shift());
  }

  waitFor(signal: Signal): void {
    signal.users++;
    this.#awaited.push(signal);
  }

  record(timed: boolean): StreamEvent {
    this.device.checkAlive();
    if (timed) this.queue.keepTimes();
    const signal = this.#signalledBarrier();
    this.#sentPackets = true;
    return { signal, stream: this, batch: this.batch++ };
  }

  /** Settles when the work before an event of this stream is complete and has made its reports. */
  wait(event: StreamEvent): Awaitable<void> {
    return poll(() => this.#reached(event));
  }

  /** Settles when all that the stream holds now is complete. */
  async drain(): Promise<void> {
    const event = this.record(false);
    try {
      await this.wait(event);
    } finally {
      this.device.signals.give(event.signal);
    }
  }

  #reached({ signal, batch }: StreamEvent): boolean {
    const { device } = this;
    const { hsa } = device.system;
    device.flush();
    const done = hsa.hsa_signal_load_scacquire(signal.handle) === 0;
    if (done) {
      this.reports.complete(batch);
      this.#releaseUpTo(batch);
      return true;
    }
    this.reports.readLogs();
    const stuck = this.#copies.find(({ handle }) => hsa.hsa_signal_load_scacquire(handle) !== 0);
    if (stuck && hsa.hsa_signal_load_scacquire(stuck.handle) < 0) device.lose("An asynchronous copy failed");
    device.checkAlive();
    return false;
  }

  #releaseUpTo(batch: number): void {
    const end = this.#held.findIndex((each) => each.batch > batch);
    for (const { release } of this.#held.splice(0, end < 0 ? this.#held.length : end)) release();
  }

  /** The signals to wait for, which stay as they are until what waits for them is complete. */
  #takeAwaited(): Signal[] {
    const signals = this.#awaited.splice(0);
    for (const signal of signals) this.hold(() => this.device.signals.give(signal));
    return signals;
  }

  /** A signal for the end of all the work so far. The caller is its user. */
  #signalledBarrier(): Signal {
    const signal = this.device.signals.take();
    this.#barrier(signal);
    return signal;
  }

  #barrier(completion: Signal | undefined): void {
    this.device.checkAlive();
    const handles = this.#takeAwaited().map(({ handle }) => handle);
    while (handles.length > BARRIER_DEPENDENCIES)
      this.queue.submit(barrierPacket(handles.splice(0, BARRIER_DEPENDENCIES), 0));
    this.queue.submit(barrierPacket(handles, completion?.handle ?? 0));
  }
}
