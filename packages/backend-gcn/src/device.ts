import { DEFAULT_POLL_INTERVAL, StopFlags } from "@offload-ts/codegen/amd";
import { type Host, OffloadError } from "@offload-ts/core/plugin";
import type { FoundDevice } from "./discovery.ts";
import type { MemoryFault, Status } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { describeStatus } from "./driver/status.ts";
import { HardwareQueue } from "./hardware-queue.ts";
import { type Block, Blocks } from "./memory/blocks.ts";
import { Signals } from "./signals.ts";
import type { System } from "./system.ts";

export interface DeviceOptions {
  /** The most hardware queues on each device. The default is 4. */
  readonly hardwareQueues?: number;
  /** The size of each one's ring, a power of two. The default is 1024. */
  readonly queuePackets?: number;
  /** About how many operations a thread runs between two looks at its stop flag. */
  readonly pollInterval?: number;
  /** Whether a `SharedArrayBuffer` is copied where it lies. By default it is. */
  readonly locksSharedBuffers?: boolean;
}

const ADVICE =
  "The GPU cannot be used again by this runtime. If an unchecked kernel or an image from elsewhere was running, " +
  "look for its fault with `offload check`.";

/** A started GPU. */
export class Device {
  readonly found: FoundDevice;
  readonly system: System;
  readonly runtime: Host;
  readonly signals: Signals;
  readonly kernargs: Blocks;
  /** Fault records, stop flags, partial results, log lines, fill patterns and staged copies. */
  readonly scratch: Blocks;
  readonly stopFlags: StopFlags<Block>;
  /** It ends the builds that are under way. */
  readonly interruption = new AbortController();
  readonly pollInterval: number;
  readonly locksSharedBuffers: boolean;
  /** Kernels have had the host's own memory, so an array cannot be read before the stream gets to its upload. */
  mayWriteHost = false;
  readonly #options: { readonly hardwareQueues: number; readonly queuePackets: number };
  readonly #queues: HardwareQueue[] = [];
  #lost: OffloadError | undefined;
  #halted = false;
  #hadMemoryFault = false;

  constructor(found: FoundDevice, runtime: Host, options: DeviceOptions) {
    const { hardwareQueues = 4, queuePackets = 1024, pollInterval = DEFAULT_POLL_INTERVAL } = options;
    const { host } = found;
    this.found = found;
    this.system = host.system;
    this.runtime = runtime;
    this.#options = { hardwareQueues: Math.min(hardwareQueues, found.maxQueues), queuePackets };
    this.signals = new Signals(host.system);
    this.kernargs = new Blocks(host, host.kernargPool);
    this.scratch = new Blocks(host, host.finePool);
    this.stopFlags = new StopFlags(this.scratch);
    this.pollInterval = pollInterval;
    this.locksSharedBuffers = options.locksSharedBuffers ?? true;
    host.system.listenForFaults();
    host.system.faultListeners.set(found.agent, (fault) => this.#memoryFault(fault));
    host.system.hold();
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  interrupt(): void {
    this.stopFlags.raiseAll();
    this.interruption.abort(new OffloadError("CLOSED", "The runtime was closed while the kernel was being built."));
  }

  /** A queue for a new stream: an idle one, else a new one, else the one with the fewest streams. */
  leastBusyQueue(): HardwareQueue {
    const [least] = this.#queues.toSorted((a, b) => a.streams - b.streams);
    if (least && (least.streams === 0 || this.#queues.length >= this.#options.hardwareQueues)) return least;
    const onError = (status: Status): void => {
      this.system.noteError();
      this.lose(`A queue failed with ${describeStatus(this.system.hsa, status)}`);
    };
    const queue = new HardwareQueue(this.found, this.#options.queuePackets, onError);
    this.#queues.push(queue);
    this.runtime.debug?.(`hsa: made hardware queue ${this.#queues.length - 1} on ${this.found.target.processor}`);
    return queue;
  }

  /** Feeds every ring, since one stream's packets may wait for another's. */
  flush(): void {
    this.checkAlive();
    for (const queue of this.#queues) queue.flush();
  }

  /** It only takes note, as the runtime may be calling. */
  lose(cause: string): void {
    this.#lost ??= new OffloadError("DEVICE_LOST", `${cause}. ${ADVICE}`);
  }

  /** Stops all packets before it throws, so that their memory can be given back. */
  checkAlive(): void {
    if (this.#lost === undefined) return;
    if (!this.#halted) for (const queue of this.#queues) queue.halt();
    this.#halted = true;
    throw this.#lost;
  }

  async stop(): Promise<void> {
    await this.system.quiet();
    for (const queue of this.#queues.splice(0)) {
      // The runtime drops the handler of a queue that had a memory fault, and destroying it waits for that handler.
      if (this.#hadMemoryFault) queue.halt();
      else queue.destroy();
    }
    this.signals.destroyAll();
    this.kernargs.freeAll();
    this.scratch.freeAll();
    this.system.faultListeners.delete(this.found.agent);
    this.system.release();
  }

  #memoryFault({ address, reasons }: MemoryFault): void {
    this.#hadMemoryFault = true;
    const status = describeStatus(this.system.hsa, STATUS.MEMORY_FAULT);
    this.lose(
      `The GPU faulted at address 0x${address.toString(16)} (reasons 0x${reasons.toString(16)}), with ${status}`,
    );
  }
}
