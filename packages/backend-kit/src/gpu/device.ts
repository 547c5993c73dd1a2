import { DEFAULT_POLL_INTERVAL } from "@offload-ts/codegen/gpu";
import { type Awaitable, type HostAllocation, OffloadError, type Span } from "@offload-ts/core/plugin";
import { type Address, BlockPool, type PinnedAllocation, type Resource, sizeClass } from "./block-pool.ts";
import type { GpuDispatch, GpuGraph, GpuImage, GpuModule } from "./module.ts";
import { type PinnedMemory, Registrations } from "./registrations.ts";
import { StopFlags } from "./stop-flags.ts";
import type { GpuStream } from "./stream.ts";

export interface GpuOptions {
  /** The most bytes of users' arrays that a device keeps pinned in place. The default is 1 GiB. */
  readonly maxRegisteredBytes?: number;
  /** About how many operations a thread runs between two polls of its stop flag. */
  readonly pollInterval?: number;
}

/** @internal */
export interface PooledMemory extends Resource {
  readonly address: Address;
  readonly bytes: number;
}

/**
 * A started GPU. The abstract members are the driver's part, and throw `OffloadError`s. The kit has members that it does
 * not declare here, whose names a subclass must leave alone: `pinned`, `stopFlags`, `pollInterval`, `registrations` and
 * `takeMemory`.
 */
export abstract class GpuDevice {
  /** The largest allocation that the host can see as one buffer. */
  abstract readonly maxSharedBytes: number;
  /** Whether the pages of a registered array stay, for the GPU to read, when the array is freed. */
  abstract readonly keepsRegisteredPages: boolean;
  /** Whether a kernel's atomics work on pinned memory. If not, log lines are counted on the device. */
  abstract readonly hasHostAtomics: boolean;
  /** The buffers that the copy engines reach as they are. Devices that reach each other's may share it. */
  abstract readonly reachable: WeakSet<ArrayBufferLike>;
  /** The streams that exist on this GPU. All the devices that stand for one GPU should share it. */
  abstract readonly streams: Set<GpuStream>;
  /** Set it once a span may lie in host memory that is not `reachable`. A staged upload then waits for its stream. */
  aliasesHost = false;

  /** @internal For staged copies, and for what kernels report. */
  readonly pinned = new BlockPool((bytes) => this.allocPinned(bytes));
  /** @internal */
  readonly stopFlags = new StopFlags(this.pinned);
  /** @internal */
  readonly pollInterval: number;
  /** @internal */
  readonly registrations: Registrations;
  /** By size class. */
  readonly #spareMemory = new Map<number, Address[]>();

  constructor({ maxRegisteredBytes = 2 ** 30, pollInterval = DEFAULT_POLL_INTERVAL }: GpuOptions) {
    this.pollInterval = pollInterval;
    this.registrations = new Registrations((memory) => this.register(memory), maxRegisteredBytes);
  }

  abstract alloc(bytes: number): Address;
  abstract free(address: Address): void;
  /** Memory that kernels, the copy engines and the host all reach, and that the host may read while a kernel writes it. */
  abstract allocPinned(bytes: number): PinnedAllocation;
  /** Pins an array where it lies. Undefined if the driver refuses: the copy is then staged. */
  abstract register(memory: Uint8Array): PinnedMemory | undefined;
  /** The host's address of an array's first byte. */
  abstract addressOf(memory: ArrayBufferView): Address;
  abstract createStream(): GpuStream;
  abstract load(image: GpuImage): Awaitable<GpuModule>;
  /** The driver's own graph: a chain of dispatches, each of which waits for the last. Without it, core replays graphs. */
  instantiateGraph?(dispatches: readonly GpuDispatch[]): Awaitable<GpuGraph>;

  /** While it is defined, launches wait for it. It never rejects. */
  get gate(): Promise<void> | undefined {
    return undefined;
  }

  /** A zeroed array for the user, in memory from `allocate` that the copy engines reach. */
  share(bytes: number, allocate: () => PinnedAllocation): HostAllocation & { readonly span: Span<Address> } {
    if (bytes > this.maxSharedBytes) {
      const message = `A shared array of ${bytes} bytes was asked for; the most is ${this.maxSharedBytes}.`;
      throw new OffloadError("OUT_OF_MEMORY", `${message} Use several smaller arrays.`);
    }
    const { address, buffer, release } = allocate();
    new Uint8Array(buffer).fill(0);
    this.reachable.add(buffer);
    return { buffer, byteOffset: 0, span: { memory: address, offset: 0, bytes }, release };
  }

  /** Unpins the arrays that have been detached, and says whether there were any. */
  protected unregisterDetached(): boolean {
    return this.registrations.evictDetached();
  }

  interrupt(): void {
    this.stopFlags.raiseAll();
  }

  /** Gives back all that the kit holds. An override calls it before it ends the driver's own state. */
  stop(): Awaitable<void> {
    this.registrations.close();
    this.pinned.close();
    for (const spare of this.#spareMemory.values()) for (const address of spare.splice(0)) this.free(address);
  }

  /** @internal A little device memory, for what kernels report. It is pooled, since freeing may block. */
  takeMemory(atLeast: number): PooledMemory {
    const bytes = sizeClass(atLeast);
    const spare = this.#spareMemory.get(bytes) ?? [];
    this.#spareMemory.set(bytes, spare);
    const address = spare.pop() ?? this.alloc(bytes);
    return { address, bytes, release: () => void spare.push(address) };
  }
}
