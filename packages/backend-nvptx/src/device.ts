import { Context } from "./context.ts";
import type { FoundDevice } from "./discovery.ts";
import type { Address, Handle } from "./driver/api.ts";
import { FLAG } from "./driver/constants.ts";
import { PinnedPool } from "./memory/pinned-pool.ts";
import { Registrations } from "./memory/registrations.ts";

const CELL_BYTES = 16;

/** A started GPU, and the small resources that its streams borrow. */
export class Device {
  readonly context: Context;
  readonly pinned: PinnedPool;
  readonly registrations: Registrations;
  /** Buffers of pinned or managed memory, which the GPU's copy engines reach as they are. */
  readonly reachable = new WeakSet<ArrayBufferLike>();
  readonly #timedEvents: Handle[] = [];
  readonly #plainEvents: Handle[] = [];
  readonly #cells: Address[] = [];

  constructor(found: FoundDevice, maxRegisteredBytes: number) {
    this.context = new Context(found);
    this.pinned = new PinnedPool(this.context);
    this.registrations = new Registrations(
      this.context,
      found.attributes.HOST_REGISTER_SUPPORTED ? maxRegisteredBytes : 0,
    );
  }

  alloc(bytes: number): Address {
    const driver = this.context.enter();
    return this.context.get(`cuMemAlloc of ${bytes} bytes`, (out) => driver.cuMemAlloc(out, bytes));
  }

  free(address: Address): void {
    this.context.dispose("cuMemFree", (driver) => driver.cuMemFree(address));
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

  stop(): void {
    const { context } = this;
    this.registrations.close();
    this.pinned.close();
    for (const event of [...this.#timedEvents.splice(0), ...this.#plainEvents.splice(0)]) {
      context.abandon((driver) => driver.cuEventDestroy(event));
    }
    for (const cell of this.#cells.splice(0)) context.abandon((driver) => driver.cuMemFree(cell));
    context.release();
  }

  #createEvent(timed: boolean): Handle {
    const driver = this.context.enter();
    const flags = timed ? FLAG.EVENT_DEFAULT : FLAG.EVENT_DISABLE_TIMING;
    return this.context.get("cuEventCreate", (out) => driver.cuEventCreate(out, flags));
  }
}
