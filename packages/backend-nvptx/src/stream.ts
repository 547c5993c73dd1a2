import { GpuStream, type PinnedMemory } from "@offload-ts/backend-kit/gpu";
import { OffloadError, type Span } from "@offload-ts/core/plugin";
import type { Context } from "./context.ts";
import type { Device, Event } from "./device.ts";
import type { Address, Handle } from "./driver/api.ts";
import { FLAG, STATUS } from "./driver/constants.ts";

const MEMSETS = { 1: "cuMemsetD8Async", 2: "cuMemsetD16Async", 4: "cuMemsetD32Async" } as const;

/** A CUDA stream. */
export class Stream extends GpuStream<Event> {
  declare readonly device: Device;
  readonly #context: Context;
  #handle: Handle | undefined;

  constructor(device: Device) {
    super(device);
    this.#context = device.context;
  }

  /** It is made at its first use, by which time the context has often started in the background. */
  get handle(): Handle {
    return this.#handle ?? this.#create();
  }

  upload(to: Address, from: PinnedMemory, bytes: number): void {
    this.#context.call("cuMemcpyHtoDAsync", (driver) => driver.cuMemcpyHtoDAsync(to, from.bytes, bytes, this.handle));
  }

  download(to: PinnedMemory, from: Address, bytes: number): void {
    this.#context.call("cuMemcpyDtoHAsync", (driver) => driver.cuMemcpyDtoHAsync(to.bytes, from, bytes, this.handle));
  }

  copy(to: Address, from: Address, bytes: number): void {
    this.#context.call("cuMemcpyDtoDAsync", (driver) => driver.cuMemcpyDtoDAsync(to, from, bytes, this.handle));
  }

  copyPeer(to: Span<Address>, { context: peer }: Device, from: Span<Address>): void {
    const context = this.#context;
    if (!context.reaches(peer)) throw new OffloadError("UNSUPPORTED", "The two GPUs cannot reach each other's memory.");
    const [target, source] = [to.memory + to.offset, from.memory + from.offset];
    context.call("cuMemcpyPeerAsync", (driver) =>
      driver.cuMemcpyPeerAsync(target, context.handle, source, peer.handle, to.bytes, this.handle),
    );
  }

  override memset(to: Address, pattern: Uint8Array, bytes: number): void {
    const call = MEMSETS[pattern.length as keyof typeof MEMSETS];
    const value = pattern.reduceRight((high, byte) => high * 256 + byte, 0);
    this.#context.call(call, (driver) => driver[call](to, value, bytes / pattern.length, this.handle));
  }

  protected recordEvent(timed: boolean): Event {
    const event = this.device.takeEvent(timed);
    try {
      this.#context.call("cuEventRecord", (driver) => driver.cuEventRecord(event.handle, this.handle));
    } catch (error) {
      event.release();
      throw error;
    }
    return event;
  }

  protected queryEvent({ handle }: Event): boolean {
    const status = this.#context.within((driver) => driver.cuEventQuery(handle));
    if (status !== STATUS.NOT_READY) this.#context.check(status, "Waiting for the GPU's work");
    return status === STATUS.SUCCESS;
  }

  protected waitEvent({ handle }: Event): void {
    this.#context.call("cuStreamWaitEvent", (driver) => driver.cuStreamWaitEvent(this.handle, handle, 0));
  }

  elapsed(from: Event, to: Event): number {
    return this.#context.get("cuEventElapsedTime", (driver, out) =>
      driver.cuEventElapsedTime(out, from.handle, to.handle),
    );
  }

  protected override onProgress(): void {
    this.device.quiescence.reclaimIfQuiescent();
  }

  override get mayRunKernel(): boolean {
    return super.mayRunKernel && !this.#context.lost;
  }

  override destroy(): void {
    super.destroy();
    const handle = this.#handle;
    if (handle !== undefined) this.#context.dispose("cuStreamDestroy", (driver) => driver.cuStreamDestroy(handle));
  }

  #create(): Handle {
    this.#handle = this.#context.get("cuStreamCreate", (driver, out) =>
      driver.cuStreamCreate(out, FLAG.STREAM_NON_BLOCKING),
    );
    return this.#handle;
  }
}
