import {
  GpuDevice,
  type GpuDispatch,
  type GpuImage,
  type GpuOptions,
  type PinnedAllocation,
  type PinnedMemory,
  type Resource,
} from "@offload-ts/backend-kit/gpu";
import type { LoopGrid } from "@offload-ts/core/plugin";
import { Context } from "./context.ts";
import type { FoundDevice } from "./discovery.ts";
import type { Address, Handle, Loader, Out } from "./driver/api.ts";
import { FLAG, STATUS } from "./driver/constants.ts";
import { Graph } from "./graph.ts";
import { allocPinned } from "./memory.ts";
import { Module } from "./module.ts";
import type { Quiescence } from "./quiescence.ts";
import { Stream } from "./stream.ts";

/** A CUDA event, from the device's pool. */
export interface Event extends Resource {
  readonly handle: Handle;
}

/** A started GPU. */
export class Device extends GpuDevice {
  readonly context: Context;
  readonly quiescence: Quiescence;
  readonly loopGrid: LoopGrid | undefined;
  readonly streams: GpuDevice["streams"];
  readonly maxSharedBytes: number;
  readonly keepsRegisteredPages: boolean;
  readonly hasHostAtomics = false;
  readonly reachable = new WeakSet<ArrayBufferLike>();
  /** Where the driver is slow to start, a second hold on the context is taken in the background. */
  readonly #warmed: Promise<boolean> | undefined;
  readonly #loader: Loader | undefined;
  readonly #timedEvents: Event[] = [];
  readonly #plainEvents: Event[] = [];

  constructor(found: FoundDevice, quiescence: Quiescence, options: GpuOptions, loopGrid: LoopGrid | undefined) {
    const { driver, attributes } = found;
    super(attributes.HOST_REGISTER_SUPPORTED ? options : { ...options, maxRegisteredBytes: 0 });
    this.context = new Context(found);
    this.quiescence = quiescence;
    this.loopGrid = loopGrid;
    this.streams = quiescence.streams;
    // Managed memory past the size of the card is granted, and then stalls it.
    this.maxSharedBytes = Math.min(driver.maxViewBytes, found.memoryBytes);
    // A GPU that walks the host's page tables has nothing locked for it.
    this.keepsRegisteredPages = !attributes.PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES;
    this.#warmed = driver.background
      ?.cuDevicePrimaryCtxRetain([0], found.id)
      .then((status) => status === STATUS.SUCCESS);
    this.#loader = driver.background?.startLoader();
  }

  override get gate(): Promise<void> | undefined {
    return this.quiescence.gate;
  }

  alloc(bytes: number): Address {
    return this.context.get(`cuMemAlloc of ${bytes} bytes`, (driver, out) => {
      const status = driver.cuMemAlloc(out, bytes);
      return status === STATUS.OUT_OF_MEMORY && this.quiescence.reclaim() ? driver.cuMemAlloc(out, bytes) : status;
    });
  }

  free(address: Address): void {
    this.quiescence.defer(() => this.context.dispose("cuMemFree", (driver) => driver.cuMemFree(address)));
  }

  allocPinned(bytes: number): PinnedAllocation {
    return allocPinned(this.context, this.quiescence, bytes);
  }

  /** The new memory could lie where a detached array is still registered. */
  override share(bytes: number, allocate: () => PinnedAllocation): ReturnType<GpuDevice["share"]> {
    if (this.unregisterDetached()) this.quiescence.reclaim();
    return super.share(bytes, allocate);
  }

  /** Another device or library may have pinned it, or the system may refuse. An error of the device comes up again. */
  register(bytes: Uint8Array): PinnedMemory | undefined {
    const { context } = this;
    const status = context.within((driver) =>
      driver.cuMemHostRegister(bytes, bytes.length, FLAG.MEMHOSTREGISTER_PORTABLE),
    );
    if (status !== STATUS.SUCCESS) return undefined;
    const address = this.addressOf(bytes);
    const unregister = (): void => context.abandon((driver) => driver.cuMemHostUnregister(address));
    return { address, bytes, release: () => this.quiescence.defer(unregister) };
  }

  addressOf(memory: ArrayBufferView): Address {
    return this.context.driver.addressOf(memory);
  }

  createStream(): Stream {
    return new Stream(this);
  }

  load(image: GpuImage): Promise<Module> {
    return Module.load(this, image);
  }

  override instantiateGraph(dispatches: readonly GpuDispatch[]): Promise<Graph> {
    return Graph.create(this, dispatches);
  }

  /** `what` is for errors. */
  async loadModule(image: Uint8Array, what: string): Promise<Handle> {
    const { context } = this;
    const loadHere = (): Handle => {
      const [handle, log]: [Out, Out<string>] = [[0], [""]];
      context.check(
        context.within((driver) => driver.cuModuleLoadDataEx(handle, image, log)),
        what,
        log[0],
      );
      return handle[0];
    };
    const loader = this.#loader;
    if (loader === undefined) return loadHere();
    await this.#warmed;
    return this.quiescence.exclusively(async () => (await loader.load(context.handle, image)) ?? loadHere());
  }

  takeEvent(timed: boolean): Event {
    const pool = timed ? this.#timedEvents : this.#plainEvents;
    if (pool.length > 0) return pool.pop()!;
    const flags = timed ? FLAG.EVENT_DEFAULT : FLAG.EVENT_DISABLE_TIMING;
    const handle = this.context.get("cuEventCreate", (driver, out) => driver.cuEventCreate(out, flags));
    const event: Event = { handle, release: () => void pool.push(event) };
    return event;
  }

  override async stop(): Promise<void> {
    const { context } = this;
    const isWarm = await this.#warmed;
    try {
      await super.stop();
    } finally {
      this.quiescence.defer(() => {
        for (const { handle } of [...this.#timedEvents.splice(0), ...this.#plainEvents.splice(0)]) {
          context.abandon((driver) => driver.cuEventDestroy(handle));
        }
        context.release();
      });
      await this.#loader?.close();
      if (isWarm) await context.driver.background!.cuDevicePrimaryCtxRelease(context.found.id);
    }
  }
}
