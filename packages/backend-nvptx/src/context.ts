import type { OffloadError } from "@offload-ts/core/plugin";
import type { FoundDevice } from "./discovery.ts";
import type { CudaDriver, Handle, Out, Status } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { statusError } from "./driver/status.ts";

/** One hold on a GPU's primary context, which other runtimes, threads and CUDA libraries of the process share. */
export class Context {
  readonly found: FoundDevice;
  readonly driver: CudaDriver;
  #handle: Handle | undefined;
  #lost: OffloadError | undefined;

  constructor(found: FoundDevice) {
    this.found = found;
    this.driver = found.driver;
  }

  /** The hold begins at the first use. That blocks for a tenth of a second, unless something else holds the context. */
  get handle(): Handle {
    const { driver, found } = this;
    this.#handle ??= this.get("cuDevicePrimaryCtxRetain", (out) => driver.cuDevicePrimaryCtxRetain(out, found.id));
    return this.#handle;
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  /** Makes it current. Any other code on the thread may have changed that, so call this again after each `await`. */
  enter(): CudaDriver {
    if (this.#lost !== undefined) throw this.#lost;
    this.check(this.driver.cuCtxSetCurrent(this.handle), "cuCtxSetCurrent");
    return this.driver;
  }

  check(status: Status, call: string, log?: string): void {
    if (status === STATUS.SUCCESS) return;
    const error = statusError(this.driver, status, call, log);
    if (error.code === "DEVICE_LOST") this.#lost ??= error;
    throw error;
  }

  /** The result of a call that has one. */
  get(call: string, ask: (out: Out) => Status): number {
    const out: Out = [0];
    this.check(ask(out), call);
    return out[0];
  }

  /** Gives a resource back. A lost context has nothing left to give, which is not a second error. */
  dispose(call: string, release: (driver: CudaDriver) => Status): void {
    try {
      this.check(release(this.enter()), call);
    } catch (error) {
      if (!this.lost) throw error;
    }
  }

  /** As `dispose`, where nobody could receive the error: in a timer, a finalizer, or after another error. */
  abandon(release: (driver: CudaDriver) => Status): void {
    this.driver.cuCtxSetCurrent(this.handle);
    release(this.driver);
  }

  release(): void {
    if (this.#handle !== undefined) this.driver.cuDevicePrimaryCtxRelease(this.found.id);
  }
}
