import { StopFlags } from "@offload-ts/codegen/ptx";
import { Context } from "./context.ts";
import type { FoundDevice } from "./discovery.ts";
import type { Address, Handle, Loader, Out } from "./driver/api.ts";
import { FLAG, STATUS } from "./driver/constants.ts";
import { type Block, PinnedPool } from "./memory/pinned-pool.ts";
import { Registrations } from "./memory/registrations.ts";
import type { Quiet } from "./quiet.ts";

const CELL_BYTES = 256;

export interface DeviceOptions {
  /** The most bytes of users' arrays that a device keeps pinned in place. */
  readonly maxRegisteredBytes: number;
  /** About how many operations a thread runs between two looks at its stop flag. */
  readonly pollInterval: number;
}

/** A started GPU, and the small resources that its streams borrow. */
export class Device {
  readonly context: Context;
  readonly quiet: Quiet;
  readonly pinned: PinnedPool;
  readonly registrations: Registrations;
  readonly stopFlags: StopFlags<Block>;
  readonly pollInterval: number;
  /** Buffers of pinned or managed memory, which the GPU's copy engines reach as they are. */
  readonly reachable = new WeakSet<ArrayBufferLike>();
  /** Where the driver is slow to start, a second hold on the context is taken in the background. */
  readonly #warmed: Promise<boolean> | undefined;
  readonly #loader: Loader | undefined;
  readonly #timedEvents: Handle[] = [];
  readonly #plainEvents: Handle[] = [];
  readonly #cells: Address[] = [];

  constructor(found: FoundDevice, quiet: Quiet, { maxRegisteredBytes, pollInterval }: DeviceOptions) {
    this.context = new Context(found);
    const { background } = found.driver;
    this.quiet = quiet;
    this.#warmed = background?.cuDevicePrimaryCtxRetain([0], found.id).then((status) => status === STATUS.SUCCESS);
    this.#loader = background?.startLoader();
    this.pinned = new PinnedPool(this.context);
    this.stopFlags = new StopFlags(this.pinned);
    this.pollInterval = pollInterval;
    this.registrations = new Registrations(
      this.context,
      quiet,
      found.attributes.HOST_REGISTER_SUPPORTED ? maxRegisteredBytes : 0,
    );
  }

  alloc(bytes: number): Address {
    const driver = this.context.enter();
    return this.context.get(`cuMemAlloc of ${bytes} bytes`, (out) => {
      const status = driver.cuMemAlloc(out, bytes);
      return status === STATUS.OUT_OF_MEMORY && this.quiet.releaseAll() ? driver.cuMemAlloc(out, bytes) : status;
    });
  }

  free(address: Address): void {
    this.quiet.whenIdle(() => this.context.dispose("cuMemFree", (driver) => driver.cuMemFree(address)));
  }

  /** `what` is for errors. */
  async loadModule(image: Uint8Array, what: string): Promise<Handle> {
    const { context } = this;
    const loadHere = (): Handle => {
      const [handle, log]: [Out, Out<string>] = [[0], [""]];
      context.check(context.enter().cuModuleLoadDataEx(handle, image, log), what, log[0]);
      return handle[0];
    };
    const loader = this.#loader;
    if (loader === undefined) return loadHere();
    await this.#warmed;
    return this.quiet.exclusively(async () => (await loader.load(context.handle, image)) ?? loadHere());
  }

  takeEvent(timed: boolean): Handle {
    return (timed ? this.#timedEvents : this.#plainEvents).pop() ?? this.#createEvent(timed);
  }

  giveEvent(event: Handle, timed: boolean): void {
    (timed ? this.#timedEvents : this.#plainEvents).push(event);
  }

  /** A few words of device memory. They are kept until the end, since `cuMemFree` waits for every stream. */
  takeCell(): Address {
    return this.#cells.pop() ?? this.alloc(CELL_BYTES);
  }

  giveCell(cell: Address): void {
    this.#cells.push(cell);
  }

  async stop(): Promise<void> {
    const { context } = this;
    const isWarm = await this.#warmed;
    this.registrations.close();
    this.quiet.whenIdle(() => {
      this.pinned.close();
      for (const event of [...this.#timedEvents.splice(0), ...this.#plainEvents.splice(0)]) {
        context.abandon((driver) => driver.cuEventDestroy(event));
      }
      for (const cell of this.#cells.splice(0)) context.abandon((driver) => driver.cuMemFree(cell));
      context.release();
    });
    await this.#loader?.close();
    if (isWarm) await context.driver.background!.cuDevicePrimaryCtxRelease(context.found.id);
  }

  #createEvent(timed: boolean): Handle {
    const driver = this.context.enter();
    const flags = timed ? FLAG.EVENT_DEFAULT : FLAG.EVENT_DISABLE_TIMING;
    return this.context.get("cuEventCreate", (out) => driver.cuEventCreate(out, flags));
  }
}
