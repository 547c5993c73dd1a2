import { GpuStream, type PinnedMemory } from "@offload-ts/backend-kit/gpu";
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { BARRIER_DEPENDENCIES } from "./driver/layouts.ts";
import type { HardwareQueue } from "./hardware-queue.ts";
import { openToPeer } from "./memory.ts";
import { barrierPacket, type Packet } from "./packets.ts";
import { retain, type Signal } from "./signals.ts";

/**
 * Kernels go to a hardware queue and copies to the runtime's copy engines, so wherever the work changes from one to the
 * other, a signal carries the order. There is no `memset`, since HSA's own fill blocks and is in order with nothing.
 */
export class Stream extends GpuStream<Signal> {
  declare readonly device: Device;
  readonly queue: HardwareQueue;
  /** What the next packet must wait for, besides the packets before it. The stream is a user of these signals. */
  readonly #awaited: Signal[] = [];
  /** What the next copy must wait for: packets, and the last copy. It is a user of these too. */
  readonly #gates: Signal[] = [];
  #lastCopy: Signal | undefined;
  /** A kernel was sent that no gate covers. */
  #sentKernel = false;

  constructor(device: Device, queue: HardwareQueue) {
    super(device);
    this.queue = queue;
    queue.streams++;
  }

  upload(to: Address, from: PinnedMemory, bytes: number): void {
    const { agent, host } = this.device.found;
    this.#copy(to, agent, from.address, host.finePool.owner, bytes);
  }

  download(to: PinnedMemory, from: Address, bytes: number): void {
    const { agent, host } = this.device.found;
    this.#copy(to.address, host.finePool.owner, from, agent, bytes);
  }

  copy(to: Address, from: Address, bytes: number): void {
    const { agent } = this.device.found;
    this.#copy(to, agent, from, agent, bytes);
  }

  copyPeer(to: Span<Address>, { found: peer }: Device, from: Span<Address>): void {
    const { found } = this.device;
    if (found.host !== peer.host || !openToPeer(found, to.memory, peer) || !openToPeer(peer, from.memory, found)) {
      throw new OffloadError("UNSUPPORTED", "The two GPUs cannot reach each other's memory.");
    }
    this.#copy(to.memory + to.offset, found.agent, from.memory + from.offset, peer.agent, to.bytes);
  }

  dispatch(packets: readonly Packet[]): void {
    if (this.#awaited.length > 0) this.#barrier(0);
    this.device.checkAlive();
    this.queue.submit(packets);
    this.#sentKernel = true;
  }

  protected recordEvent(timed: boolean): Signal {
    this.device.checkAlive();
    // The barrier is a user too, since the caller may release the event before it is complete.
    const signal = this.hold(this.device.signals.take());
    this.#barrier(signal.handle);
    if (timed || this.#sentKernel || this.#gates.length > 0) this.#gateCopiesBy(signal);
    return retain(signal);
  }

  protected queryEvent(signal: Signal): boolean {
    this.device.flush();
    if (this.device.system.hsa.hsa_signal_load_scacquire(signal.handle) === 0) return true;
    this.device.checkAlive();
    return false;
  }

  protected waitEvent(signal: Signal): void {
    this.#awaited.push(retain(signal));
    this.#gates.push(retain(signal));
  }

  protected override onProgress(): void {
    this.device.services.onProgress();
  }

  elapsed(from: Signal, to: Signal): number {
    return (Number(this.#ticksAt(to) - this.#ticksAt(from)) / this.device.found.host.ticksPerSecond) * 1000;
  }

  override destroy(): void {
    this.#takeAwaited();
    for (const gate of this.#gates.splice(0)) gate.release();
    this.#lastCopy?.release();
    super.destroy();
    this.queue.streams--;
  }

  #copy(to: Address, toAgent: Handle, from: Address, fromAgent: Handle, bytes: number): void {
    const { copies, signals } = this.device;
    this.device.checkAlive();
    if (this.#sentKernel) {
      const kernelsDone = this.hold(signals.take());
      this.#barrier(kernelsDone.handle);
      this.#gateCopiesBy(kernelsDone);
    }
    const gates = this.#gates.splice(0).map((gate) => this.hold(gate));
    const completion = this.hold(signals.take());
    const previous = this.#lastCopy && this.hold(this.#lastCopy);
    this.#lastCopy = retain(completion);
    this.#takeAwaited();
    this.#awaited.push(retain(completion));
    copies.submit(this, { to, toAgent, from, fromAgent, bytes, gates, previous, completion });
  }

  /** `signal` marks the end of all the work so far, so it stands for the earlier gates. */
  #gateCopiesBy(signal: Signal): void {
    for (const gate of this.#gates.splice(0)) gate.release();
    this.#gates.push(retain(signal));
    this.#sentKernel = false;
  }

  /** The signals to wait for, which stay as they are until what waits for them is complete. */
  #takeAwaited(): Handle[] {
    return this.#awaited.splice(0).map((signal) => this.hold(signal).handle);
  }

  /** Completes `completion`, if it is not 0, at the end of all the work so far. */
  #barrier(completion: Handle): void {
    this.device.checkAlive();
    const handles = this.#takeAwaited();
    while (handles.length > BARRIER_DEPENDENCIES)
      this.queue.submit([barrierPacket(handles.splice(0, BARRIER_DEPENDENCIES), 0)]);
    this.queue.submit([barrierPacket(handles, completion)]);
  }

  /** When a timed event's barrier packet ended. */
  #ticksAt({ handle }: Signal): bigint {
    const { system, found } = this.device;
    const times = new BigUint64Array(2);
    const status = system.hsa.hsa_amd_profiling_get_dispatch_time(found.agent, handle, times);
    system.check(status, "hsa_amd_profiling_get_dispatch_time");
    return times[1]!;
  }
}
