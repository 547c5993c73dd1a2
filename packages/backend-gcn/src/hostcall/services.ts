import type { Device } from "../device.ts";
import type { Address } from "../driver/api.ts";
import type { HardwareQueue } from "../hardware-queue.ts";
import { HostcallBuffer, type Serve } from "./buffer.ts";
import { Heap } from "./heap.ts";
import { type Print, Printer } from "./printer.ts";

const SERVICE = { PRINTF: 2, DEVICE_MEMORY: 3 } as const;

/** What a device's kernels can ask of the host. Their calls are answered whenever a stream is polled. */
export class Services {
  readonly heap: Heap;
  readonly printer: Printer;
  readonly #device: Device;
  /** Each queue has its own, since the wavefronts of one may be preempted while they hold packets. */
  readonly #buffers = new Map<HardwareQueue, HostcallBuffer>();

  constructor(device: Device, onOutput: Print | undefined) {
    this.#device = device;
    this.heap = new Heap(device);
    this.printer = new Printer(onOutput);
  }

  /** It takes 4 KiB of pinned memory for each wavefront that the GPU holds, so it is made on first use. */
  bufferOf(queue: HardwareQueue): Address {
    if (!this.#buffers.has(queue)) {
      const { computeUnits, wavesPerUnit } = this.#device.found;
      const allocate = (bytes: number) => this.#device.allocPinned(bytes);
      this.#buffers.set(queue, new HostcallBuffer(computeUnits * wavesPerUnit, allocate));
    }
    return this.#buffers.get(queue)!.address;
  }

  answer(): void {
    try {
      for (const buffer of this.#buffers.values()) buffer.answer(this.#serve);
    } catch (error) {
      // Its wavefront would wait for ever.
      this.#device.lose(`A kernel's call to the host failed: ${(error as Error).message}`);
    }
  }

  /** To be called when work has ended. */
  onProgress(): void {
    if (this.#buffers.size === 0) return;
    if (![...this.#device.streams].some((stream) => stream.mayRunKernel)) this.printer.flush();
  }

  release(): void {
    this.printer.flush();
    for (const buffer of this.#buffers.values()) buffer.release();
    this.#buffers.clear();
    this.heap.release();
  }

  readonly #serve: Serve = (service, slot) => {
    if (service === SERVICE.PRINTF) this.printer.serve(slot);
    else if (service === SERVICE.DEVICE_MEMORY) this.heap.serve(slot);
    else throw new Error(`it asks for service ${service}, and there are only those of printf, assert and malloc`);
  };
}
