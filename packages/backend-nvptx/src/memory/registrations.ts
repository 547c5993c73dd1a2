import type { Context } from "../context.ts";
import type { Address } from "../driver/api.ts";
import { FLAG, STATUS } from "../driver/constants.ts";
import type { Quiet } from "../quiet.ts";

/** Part of a user's array that is pinned where it lies. */
export interface Registration {
  /** Keeps the buffer alive while its pages are pinned. Its length drops to 0 when the buffer is detached. */
  readonly memory: Uint8Array;
  readonly address: Address;
  readonly bytes: number;
  /** Copies in flight. */
  users: number;
  usedLately: boolean;
}

/** From this size, pinning and copying is quicker than one staged copy. */
const PIN_AT_ONCE_BYTES = 16 * 2 ** 20;
/** From this size, a buffer is pinned when it is copied a second time. */
export const PIN_ON_REUSE_BYTES = 2 ** 20;
const MAX_REGISTRATIONS = 64;
const IDLE_MILLISECONDS = 2500;

/**
 * Pins large typed arrays in place, so that the GPU copies them at the speed of the bus. A pin is dropped when it is
 * idle, when its buffer is detached, or to make room under the cap.
 */
export class Registrations {
  readonly #context: Context;
  readonly #quiet: Quiet;
  readonly #maxBytes: number;
  /** The least recently used comes first. */
  readonly #pins = new Set<Registration>();
  readonly #seen = new WeakSet<ArrayBufferLike>();
  #bytes = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(context: Context, quiet: Quiet, maxBytes: number) {
    this.#context = context;
    this.#quiet = quiet;
    this.#maxBytes = maxBytes;
  }

  /** The pin that holds all of `memory`, made now if that pays; undefined when the copy should be staged. */
  find(memory: Uint8Array): Registration | undefined {
    this.dropDetached();
    for (const pin of this.#pins) {
      if (!contains(pin.memory, memory)) continue;
      pin.usedLately = true;
      this.#pins.delete(pin);
      this.#pins.add(pin);
      return pin;
    }
    return this.#pays(memory) && this.#makeRoom(memory) ? this.#register(memory) : undefined;
  }

  /** A detached buffer may be freed at any time, and the driver would take its address to mean the old pages. */
  dropDetached(): boolean {
    const before = this.#pins.size;
    for (const pin of this.#pins) if (pin.memory.length === 0 && pin.users === 0) this.#drop(pin);
    return this.#pins.size < before;
  }

  close(): void {
    for (const pin of this.#pins) this.#drop(pin);
  }

  #pays(memory: Uint8Array): boolean {
    if (memory.length < PIN_ON_REUSE_BYTES || memory.length > this.#maxBytes) return false;
    if (memory.length >= PIN_AT_ONCE_BYTES || this.#seen.has(memory.buffer)) return true;
    this.#seen.add(memory.buffer);
    return false;
  }

  #makeRoom(memory: Uint8Array): boolean {
    const inTheWay = [...this.#pins].filter((pin) => overlaps(pin.memory, memory));
    if (inTheWay.some((pin) => pin.users > 0)) return false;
    for (const pin of inTheWay) this.#drop(pin);
    const fits = (): boolean => this.#bytes + memory.length <= this.#maxBytes && this.#pins.size < MAX_REGISTRATIONS;
    for (const pin of this.#pins) if (!fits() && pin.users === 0) this.#drop(pin);
    return fits();
  }

  #register(memory: Uint8Array): Registration | undefined {
    const driver = this.#context.enter();
    // Another device or library may have pinned it, or the system may refuse. A staged copy is right in every case,
    // and meets the error again if it concerns the device.
    if (driver.cuMemHostRegister(memory, memory.length, FLAG.MEMHOSTREGISTER_PORTABLE) !== STATUS.SUCCESS) {
      return undefined;
    }
    const pin = { memory, address: driver.addressOf(memory), bytes: memory.length, users: 0, usedLately: true };
    this.#pins.add(pin);
    this.#bytes += pin.bytes;
    if (this.#timer === undefined) {
      this.#timer = setInterval(() => this.#dropIdle(), IDLE_MILLISECONDS);
      this.#timer.unref?.();
    }
    return pin;
  }

  #dropIdle(): void {
    for (const pin of this.#pins) {
      if (!pin.usedLately && pin.users === 0) this.#drop(pin);
      pin.usedLately = false;
    }
  }

  #drop(pin: Registration): void {
    this.#pins.delete(pin);
    this.#bytes -= pin.bytes;
    this.#quiet.whenIdle(() => this.#context.abandon((driver) => driver.cuMemHostUnregister(pin.address)));
    if (this.#pins.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

function end(memory: Uint8Array): number {
  return memory.byteOffset + memory.length;
}

function contains(outer: Uint8Array, inner: Uint8Array): boolean {
  return outer.buffer === inner.buffer && outer.byteOffset <= inner.byteOffset && end(inner) <= end(outer);
}

function overlaps(a: Uint8Array, b: Uint8Array): boolean {
  return a.buffer === b.buffer && a.byteOffset < end(b) && b.byteOffset < end(a);
}
