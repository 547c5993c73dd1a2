import { OffloadError } from "@offload-ts/core/plugin";
import { roundUp, USAGE } from "../constants.ts";
import type { Device, ErrorScope } from "../device.ts";

/** The last three let a program draw from it. */
const ARRAY_USAGE = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST | USAGE.VERTEX | USAGE.INDEX | USAGE.INDIRECT;

/** Whoever is to hear that a buffer could not be made. */
export interface ErrorSink {
  expect(scope: ErrorScope): void;
}

let lastId = 0;

/** A buffer that is made at its first use: the device may not have started before, and an error needs a sink. */
export class Memory {
  readonly device: Device;
  /** A whole number of the widest vectors. */
  readonly bytes: number;
  /** Names the present buffer, for caches. */
  id: number = ++lastId;
  readonly #usage: number;
  #buffer: GPUBuffer | undefined;

  constructor(device: Device, bytes: number, usage: number = ARRAY_USAGE) {
    const most = device.limits.maxBufferSize;
    this.device = device;
    this.bytes = roundUp(bytes, 16);
    this.#usage = usage;
    if (this.bytes > most) {
      const message = `${bytes} bytes were asked for, but this WebGPU device's largest buffer has ${most}. Split the array.`;
      throw new OffloadError("OUT_OF_MEMORY", message);
    }
  }

  buffer(sink: ErrorSink): GPUBuffer {
    if (this.#buffer !== undefined) return this.#buffer;
    const [buffer, scope] = this.device.watch(`Allocating ${this.bytes} bytes`, (gpu) =>
      gpu.createBuffer({ size: this.bytes, usage: this.#usage }),
    );
    this.#buffer = buffer;
    // Core keeps memory for reuse, so the next user must get a new try.
    void scope.then((error) => error !== undefined && this.#buffer === buffer && this.free());
    sink.expect(scope);
    return buffer;
  }

  /** Work that is already submitted still has the buffer. A later use gets a new one, full of zeros. */
  free(): void {
    this.#buffer?.destroy();
    this.#buffer = undefined;
    this.id = ++lastId;
  }
}
