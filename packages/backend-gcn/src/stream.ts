import { GpuStream, type PinnedMemory } from "@offload-ts/backend-kit/gpu";
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { BARRIER_DEPENDENCIES } from "./driver/layouts.ts";
import type { HardwareQueue } from "./hardware-queue.ts";
import { openToPeer } from "./memory.ts";
import { barrierPacket, type Packet } from "./packets.ts";
import type { Signal } from "./signals.ts";

/**
 * Kernels go to a hardware queue and copies to the runtime's copy engines, so wherever the work changes from one to the
 * other, a signal carries the order. There is no `memset`, since HSA's own fill blocks and is in order with nothing.
 */
export class Stream extends GpuStream<Signal> {
  declare readonly device: Device;
  readonly queue: HardwareQueue;
  /** What the next packet or copy must wait for, besides the packets before it. The stream is a user of each. */
  readonly #awaited: Signal[] = [];
  /** A packet was sent after the last copy. */
  #sentPackets = false;
  /** The copies in flight, oldest first: one that fails makes its signal negative, and nothing behind it runs. */
  readonly #copies: Signal[] = [];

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
    this.#sentPackets = true;
  }

  protected recordEvent(timed: boolean): Signal {
    this.device.checkAlive();
    if (timed) this.queue.keepTimes();
    // The barrier is a user too, since the caller may release the event before it is complete.
    const signal = this.hold(this.device.signals.take());
    this.#barrier(signal.handle);
    signal.users++;
    this.#sentPackets = true;
    return signal;
  }

  protected queryEvent(signal: Signal): boolean {
    const { device } = this;
    const { hsa } = device.system;
    device.flush();
    if (hsa.hsa_signal_load_scacquire(signal.handle) === 0) return true;
    const stuck = this.#copies.find(({ handle }) => hsa.hsa_signal_load_scacquire(handle) !== 0);
    if (stuck && hsa.hsa_signal_load_scacquire(stuck.handle) < 0) device.lose("An asynchronous copy failed");
    device.checkAlive();
    return false;
  }

  protected waitEvent(signal: Signal): void {
    signal.users++;
    this.#awaited.push(signal);
  }

  elapsed(from: Signal, to: Signal): number {
    return (Number(this.#ticksAt(to) - this.#ticksAt(from)) / this.device.found.host.ticksPerSecond) * 1000;
  }

  override destroy(): void {
    this.#takeAwaited();
    super.destroy();
    this.queue.streams--;
  }

  #copy(to: Address, toAgent: Handle, from: Address, fromAgent: Handle, bytes: number): void {
    const { system, signals } = this.device;
    this.device.checkAlive();
    if (this.#sentPackets) {
      const packetsDone = signals.take();
      this.#barrier(packetsDone.handle);
      this.#awaited.push(packetsDone);
      this.#sentPackets = false;
    }
    const [signal, after] = [this.hold(signals.take()), this.#awaited.map(({ handle }) => handle)];
    const status = system.hsa.hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, bytes, after, signal.handle);
    system.check(status, `Copying ${bytes} bytes`);
    this.#takeAwaited();
    this.waitEvent(signal);
    this.#copies.push(signal);
    this.hold({ release: () => void this.#copies.shift() });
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
