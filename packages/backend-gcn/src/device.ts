import {
  BlockPool,
  GpuDevice,
  type GpuDispatch,
  type GpuImage,
  type GpuOptions,
  type GpuStream,
  type PinnedAllocation,
  type PinnedMemory,
} from "@offload-ts/backend-kit/gpu";
import { type Host, OffloadError } from "@offload-ts/core/plugin";
import { Copies } from "./copies.ts";
import type { FoundDevice } from "./discovery.ts";
import type { Address, Status, SystemEvent } from "./driver/api.ts";
import { EVENT_TYPE, STATUS } from "./driver/constants.ts";
import { describeStatus } from "./driver/status.ts";
import { Graph } from "./graph.ts";
import { HardwareQueue } from "./hardware-queue.ts";
import { Services } from "./hostcall/services.ts";
import { allocPinned, lock } from "./memory.ts";
import { Module } from "./module.ts";
import { Signals } from "./signals.ts";
import { Stream } from "./stream.ts";
import type { System } from "./system.ts";

export interface DeviceOptions extends GpuOptions {
  /** The most hardware queues on each device. The default is 4. */
  readonly hardwareQueues?: number;
  /** The size of each one's ring, a power of two. The default is 1024. */
  readonly queuePackets?: number;
  /** Gets each line from `printf` or `assert` in an image, in place of the console. */
  readonly onOutput?: ((line: string) => void) | undefined;
}

const ADVICE =
  "The GPU cannot be used again by this runtime. If an unchecked kernel or an image from elsewhere was running, " +
  "look for its fault with `offload check`.";

/** A started GPU. */
export class Device extends GpuDevice {
  readonly found: FoundDevice;
  readonly system: System;
  readonly runtime: Host;
  readonly signals: Signals;
  readonly copies: Copies;
  readonly services: Services;
  readonly kernargs: BlockPool;
  readonly streams = new Set<GpuStream>();
  readonly maxSharedBytes: number;
  /** The kernel's driver follows a locked range by its address, through any change of the mapping. */
  readonly keepsRegisteredPages = false;
  readonly hasHostAtomics: boolean;
  readonly reachable: WeakSet<ArrayBufferLike>;
  readonly #options: { readonly hardwareQueues: number; readonly queuePackets: number };
  readonly #queues: HardwareQueue[] = [];
  #lost: OffloadError | undefined;
  #halted = false;
  /** It had a memory fault or was reset, so nothing on it will complete. */
  #isEvicted = false;

  constructor(found: FoundDevice, runtime: Host, options: DeviceOptions) {
    super(options);
    const { hardwareQueues = 4, queuePackets = 1024 } = options;
    const { host } = found;
    this.found = found;
    this.system = host.system;
    this.runtime = runtime;
    this.#options = { hardwareQueues: Math.min(hardwareQueues, found.maxQueues), queuePackets };
    this.signals = new Signals(host.system);
    this.copies = new Copies(host.system, (cause) => this.lose(cause));
    this.hasHostAtomics = found.hasHostAtomics;
    this.services = new Services(this, options.onOutput);
    this.kernargs = new BlockPool((bytes) => allocPinned(host, host.kernargPool, bytes));
    this.maxSharedBytes = host.system.hsa.maxViewBytes;
    this.reachable = host.system.pinnedBuffers;
    host.system.faultListeners.set(found.agent, (event) => this.#evict(event));
    host.system.hold();
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  alloc(bytes: number): Address {
    this.checkAlive();
    return this.system.get(`Allocating ${bytes} bytes on the GPU`, (hsa, out) =>
      hsa.hsa_amd_memory_pool_allocate(this.found.pool.handle, bytes, 0, out),
    );
  }

  free(address: Address): void {
    this.system.check(this.system.hsa.hsa_amd_memory_pool_free(address), "hsa_amd_memory_pool_free");
  }

  allocPinned(bytes: number): PinnedAllocation {
    return allocPinned(this.found.host, this.found.host.finePool, bytes);
  }

  register(memory: Uint8Array): PinnedMemory | undefined {
    return lock(this.found.host, memory);
  }

  addressOf(memory: ArrayBufferView): Address {
    return this.system.hsa.addressOf(memory);
  }

  /** It takes an idle queue, else a new one, else the one with the fewest streams. */
  createStream(): Stream {
    this.checkAlive();
    const [least] = this.#queues.toSorted((a, b) => a.streams - b.streams);
    if (least && (least.streams === 0 || this.#queues.length >= this.#options.hardwareQueues)) {
      return new Stream(this, least);
    }
    const onError = (status: Status): void => {
      this.system.noteError();
      const { firstError } = this.services.printer;
      const said = firstError === undefined ? "" : `A kernel wrote "${firstError}" to standard error. `;
      this.lose(`${said}A queue failed with ${describeStatus(this.system.hsa, status)}`);
    };
    const queue = new HardwareQueue(this.found, this.#options.queuePackets, onError);
    this.#queues.push(queue);
    this.runtime.debug?.(`hsa: made hardware queue ${this.#queues.length - 1} on ${this.found.target.processor}`);
    return new Stream(this, queue);
  }

  load(image: GpuImage): Promise<Module> {
    this.checkAlive();
    return Module.load(this, image);
  }

  override instantiateGraph(dispatches: readonly GpuDispatch[]): Graph {
    return new Graph(dispatches);
  }

  /** Feeds every ring and the copy engines, and answers hostcalls: one stream's work may wait for another's. */
  flush(): void {
    this.checkAlive();
    for (const queue of this.#queues) queue.flush();
    this.copies.flush();
    this.services.answer();
  }

  /** It only takes note, as the runtime may be calling. */
  lose(cause: string): void {
    this.#lost ??= new OffloadError("DEVICE_LOST", `${cause}. ${ADVICE}`);
  }

  /** Stops all packets and copies before it throws, so that their memory can be given back. */
  checkAlive(): void {
    if (this.#lost === undefined) return;
    if (!this.#halted) {
      this.#halted = true;
      for (const queue of this.#queues) queue.halt();
      this.copies.halt(!this.#isEvicted);
    }
    throw this.#lost;
  }

  override async stop(): Promise<void> {
    await this.system.quiesce();
    for (const queue of this.#queues.splice(0)) {
      // The runtime drops the handler of a queue that had a memory fault, and destroying it waits for that handler.
      if (this.#isEvicted) queue.halt();
      else queue.destroy();
    }
    this.signals.destroyAll();
    this.kernargs.close();
    this.system.faultListeners.delete(this.found.agent);
    try {
      this.services.release();
      await super.stop();
    } finally {
      this.system.release();
    }
  }

  #evict({ type, address, reasons }: SystemEvent): void {
    this.#isEvicted = true;
    if (type === EVENT_TYPE.HW_EXCEPTION_EVENT) {
      this.lose("The GPU was reset after a hardware exception: a hang, or an error in its memory");
      return;
    }
    const status = describeStatus(this.system.hsa, STATUS.MEMORY_FAULT);
    this.lose(
      `The GPU faulted at address 0x${address.toString(16)} (reasons 0x${reasons.toString(16)}), with ${status}`,
    );
  }
}
