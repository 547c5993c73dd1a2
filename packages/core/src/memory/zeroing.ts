import type { Awaitable } from "../abi/plugin.ts";
import { drive } from "../awaitable.ts";
import { Operation } from "../queue/operation.ts";
import type { Storage } from "./storage.ts";
import { fillOnDevice } from "./transfer.ts";

/**
 * Gives a new `DeviceArray` its zeros. Any queue may be the first to use the array, so this runs on core's own, and
 * only once one of them gets there: an array that is freed unused costs no work, and its memory is free at once.
 */
export class Zeroing extends Operation {
  readonly #storage: Storage;
  readonly #bytes: number;
  readonly #elementBytes: number;
  #demanded = false;

  constructor(storage: Storage, bytes: number, elementBytes: number) {
    super(storage.device.housekeeping);
    this.#storage = storage;
    this.#bytes = bytes;
    this.#elementBytes = elementBytes;
  }

  override demand(): void {
    if (this.#demanded) return;
    this.#demanded = true;
    this.keep(this.#storage);
    this.scheduler.enqueue(this);
  }

  start(): Awaitable<void> {
    const pattern = new Uint8Array(this.#elementBytes);
    return drive(fillOnDevice(this.scheduler, this.#storage, { start: 0, end: this.#bytes }, pattern));
  }
}
