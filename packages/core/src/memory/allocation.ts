import { type ElementType, elementBytes } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { nextTurn } from "../event-loop.ts";
import { Command, Operation } from "../scheduler/operation.ts";
import { unwatch, type Watch } from "./collector.ts";
import { closedError, type DeviceState } from "./device.ts";
import type { HostRange } from "./host-buffer.ts";
import { Storage } from "./storage.ts";
import { initialiseLazily } from "./transfer.ts";

/** Lets the event loop turn. Until it does, no finalizer runs and no weak reference is cleared. */
const PAUSE = new Command([], function* () {
  yield new Promise<void>((resume) => nextTurn(resume));
});

/** How many arrays a loop that only awaits finished work can make before it has to pause. */
const PAUSE_EVERY = 1024;
let created = 0;

/** What all views of one `DeviceArray` share. Its collection frees the memory. */
export class Allocation {
  readonly device: DeviceState;
  readonly storage: Storage;
  /** What must live as long as the array: its runtime, a variable's module, ballast. */
  readonly keeps: unknown[];
  freed = false;
  readonly #watch: Watch;
  #weight = 0;

  constructor(device: DeviceState, storage: Storage, keeps: unknown[]) {
    this.device = device;
    this.storage = storage;
    this.keeps = keeps;
    storage.retain();
    this.#watch = device.pool.collector.watch(this, storage.release.bind(storage));
  }

  /** New memory with a copy of `source`, which must not change; or with zeros, which cost nothing until they are used. */
  static create(device: DeviceState, bytes: number, runtime: object, source?: HostRange): Allocation {
    const range = { start: 0, end: bytes };
    const storage = new Storage(device, range);
    if (bytes === 0) {
      const empty = new Allocation(device, storage, [runtime]);
      device.onAllocation?.(empty, bytes);
      return empty;
    }
    storage.allocate();
    initialiseLazily(storage, range, source);
    const ballast = device.pool.collector.weigh(bytes);
    const allocation = new Allocation(device, storage, [runtime, ballast]);
    allocation.#weight = bytes;
    device.onAllocation?.(allocation, bytes, source);
    if (source !== undefined) storage.initialise();
    if (ballast !== undefined || ++created % PAUSE_EVERY === 0) {
      const queue = device.sideQueue();
      storage.fence = queue.enqueue(new Operation(queue, PAUSE));
    }
    return allocation;
  }

  free(): void {
    if (this.freed) return;
    this.freed = this.storage.wasFreed = true;
    this.device.pool.collector.weigh(-this.#weight);
    unwatch(this.#watch);
    this.storage.release();
  }

  checkUsable(what: string): void {
    if (this.device.session.closed) throw closedError(`Using ${what}, a DeviceArray of another runtime,`);
    if (this.freed) throw new OffloadError("ARGUMENT", `${what} is a DeviceArray that has been freed.`);
  }
}

/** Elements of an allocation: a `DeviceArray`, less its methods. */
export class DeviceRange<Type extends ElementType = ElementType> {
  readonly type: Type;
  readonly length: number;
  readonly #allocation: Allocation;
  readonly #start: number;

  constructor(type: Type, length: number, allocation: Allocation, start: number) {
    this.type = type;
    this.length = length;
    this.#allocation = allocation;
    this.#start = start;
  }

  static locate(view: DeviceRange): { allocation: Allocation; start: number; end: number } {
    const start = view.#start;
    return { allocation: view.#allocation, start, end: start + view.length * elementBytes(view.type) };
  }
}
