/// <reference lib="esnext.disposable" preserve="true" />
import type { Span } from "../abi/plugin.ts";
import { badArgument, refuseOptions } from "../checks.ts";
import { closedError } from "../device/session.ts";
import type { DeviceState } from "../device/state.ts";
import { type ElementType, elementBytes } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { messageOf } from "../wording.ts";
import { Storage } from "./storage.ts";
import { Zeroing } from "./zeroing.ts";

/** An array in a device's own memory, from `device.alloc` or `device.global`. Reach its contents with `copy`. */
export interface DeviceArray<Type extends ElementType = ElementType> {
  readonly type: Type;
  readonly length: number;
  /** A view of the same memory. The arguments are those of a typed array's `subarray`. */
  subarray(begin?: number, end?: number): DeviceArray<Type>;
  /** Frees the memory behind this array and all its views, once the work that was already queued is done with it. */
  free(): void;
  [Symbol.dispose](): void;
}

const forgotten = new FinalizationRegistry<Storage>((storage) => {
  try {
    storage.release();
  } catch (error) {
    console.warn(`offload-ts: a forgotten DeviceArray could not be freed: ${messageOf(error)}`);
  }
});

/** What all views of one `DeviceArray` share. Its collection frees the memory. */
export class Allocation {
  readonly storage: Storage;
  /** For a module's variable, whatever keeps the module loaded. */
  readonly keeper: object | undefined;
  freed = false;

  constructor(storage: Storage, keeper?: object) {
    this.storage = storage;
    this.keeper = keeper;
    storage.retain();
    forgotten.register(this, storage, this);
  }

  free(): void {
    if (this.freed) return;
    this.freed = true;
    this.storage.device.layout++;
    forgotten.unregister(this);
    this.storage.release();
  }

  checkUsable(what: string): void {
    if (this.storage.device.session.closed) throw closedError(`Using ${what}, a DeviceArray of another runtime,`);
    if (this.freed) throw new OffloadError("ARGUMENT", `${what} is a DeviceArray that has been freed.`);
  }
}

/** Browsers that lack `using` lack its symbol too; this is the key that transpilers use there. */
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

export class DeviceView<Type extends ElementType = ElementType> implements DeviceArray<Type> {
  readonly type: Type;
  readonly length: number;
  readonly #allocation: Allocation;
  readonly #start: number;
  declare [Symbol.dispose]: () => void;

  constructor(type: Type, length: number, allocation: Allocation, start: number) {
    this.type = type;
    this.length = length;
    this.#allocation = allocation;
    this.#start = start;
    Object.freeze(this);
  }

  static {
    DeviceView.prototype[DISPOSE] = DeviceView.prototype.free;
  }

  static allocationOf(view: DeviceView): Allocation {
    return view.#allocation;
  }

  /** Its first byte in the allocation. */
  static startOf(view: DeviceView): number {
    return view.#start;
  }

  subarray(begin = 0, end: number = this.length): DeviceArray<Type> {
    const first = clampIndex(begin, this.length);
    const length = Math.max(clampIndex(end, this.length) - first, 0);
    return new DeviceView(this.type, length, this.#allocation, this.#start + first * elementBytes(this.type));
  }

  free(...extra: []): void {
    refuseOptions("free", extra);
    this.#allocation.free();
  }
}

function clampIndex(index: number, length: number): number {
  const whole = Math.trunc(index) || 0;
  return whole < 0 ? Math.max(length + whole, 0) : Math.min(whole, length);
}

export function allocDeviceArray<Type extends ElementType>(
  device: DeviceState,
  type: Type,
  length: number,
): DeviceArray<Type> {
  const bytes = length * elementBytes(type);
  const storage = new Storage(device, { start: 0, end: bytes });
  if (bytes > 0) {
    storage.allocate();
    storage.initialiser = new Zeroing(storage, bytes, elementBytes(type));
  }
  return new DeviceView(type, length, new Allocation(storage), 0);
}

/** Where a `DeviceArray` lies, once it has its zeros, for a plugin that lends out its memory. Empty ones lie nowhere. */
export async function spanOf(array: DeviceArray): Promise<Span | undefined> {
  if (!(array instanceof DeviceView)) throw badArgument("The array", "a DeviceArray, from device.alloc", array);
  const allocation = DeviceView.allocationOf(array);
  const { storage } = allocation;
  const { initialiser } = storage;
  allocation.checkUsable("The array");
  initialiser?.demand();
  await initialiser?.whenSettled();
  if (initialiser?.failure !== undefined) throw initialiser.failure.error;
  allocation.checkUsable("The array");
  const start = DeviceView.startOf(array);
  return array.length === 0 ? undefined : storage.span(start, start + array.length * elementBytes(array.type));
}
