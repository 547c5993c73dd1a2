import type { OffloadError } from "@offload-ts/core/plugin";
import type { FoundDevice } from "./discovery.ts";
import type { CudaDriver, Handle, Out, Status } from "./driver/api.ts";
import { STATUS } from "./driver/constants.ts";
import { statusError } from "./driver/status.ts";

/** A GPU's primary context, which other runtimes, threads and CUDA libraries of the process share. */
export class Context {
  readonly found: FoundDevice;
  readonly driver: CudaDriver;
  /** The driver has refused a launch for which this context was not current. */
  launchesNeedIt = false;
  readonly #peers = new WeakMap<Context, boolean>();
  #handle: Handle | undefined;
  /** The device's own, and one for each allocation that may outlive the device. */
  #holds = 1;
  #lost: OffloadError | undefined;

  constructor(found: FoundDevice) {
    this.found = found;
    this.driver = found.driver;
  }

  /** It is retained at the first use. That blocks for a tenth of a second, unless something else has retained it. */
  get handle(): Handle {
    if (this.#handle !== undefined) return this.#handle;
    const out: Out = [0];
    this.check(this.driver.cuDevicePrimaryCtxRetain(out, this.found.id), "cuDevicePrimaryCtxRetain");
    this.#handle = out[0];
    return this.#handle;
  }

  get lost(): boolean {
    return this.#lost !== undefined;
  }

  /** Makes it current for one call, and then puts back the caller's, on which other CUDA code on the thread relies. */
  within(run: (driver: CudaDriver) => Status): Status {
    if (this.#lost !== undefined) throw this.#lost;
    return this.#pushed(run);
  }

  #pushed(run: (driver: CudaDriver) => Status): Status {
    const status = this.driver.cuCtxPushCurrent(this.handle);
    if (status !== STATUS.SUCCESS) return status;
    try {
      return run(this.driver);
    } finally {
      this.driver.cuCtxPopCurrent(0);
    }
  }

  check(status: Status, call: string, log?: string): void {
    if (status === STATUS.SUCCESS) return;
    const error = statusError(this.driver, status, call, log);
    if (error.code === "DEVICE_LOST") this.#lost ??= error;
    throw error;
  }

  /** Makes a call in this context. */
  call(call: string, run: (driver: CudaDriver) => Status): void {
    this.check(this.within(run), call);
  }

  /** The same, for a call that has a result. */
  get(call: string, run: (driver: CudaDriver, out: Out) => Status): number {
    const out: Out = [0];
    this.call(call, (driver) => run(driver, out));
    return out[0];
  }

  /** Gives a resource back. A lost context has nothing left to give, which is not a second error. */
  dispose(call: string, release: (driver: CudaDriver) => Status): void {
    try {
      this.call(call, release);
    } catch (error) {
      if (!this.lost) throw error;
    }
  }

  /** As `dispose`, where nobody could receive the error: in a timer, a finalizer, or after another error. */
  abandon(release: (driver: CudaDriver) => Status): void {
    this.#pushed(release);
  }

  /** Whether it can reach another GPU's memory. That is enabled when it is first asked. */
  reaches(peer: Context): boolean {
    if (!this.#peers.has(peer)) {
      const [own, other] = [this.found.id, peer.found.id];
      const can = this.get("cuDeviceCanAccessPeer", (driver, out) => driver.cuDeviceCanAccessPeer(out, own, other));
      // Other code in the process may have enabled it. It can also fail for good, as when a card has too many peers.
      const status = can ? this.within((driver) => driver.cuCtxEnablePeerAccess(peer.handle, 0)) : undefined;
      this.#peers.set(peer, status === STATUS.SUCCESS || status === STATUS.PEER_ACCESS_ALREADY_ENABLED);
    }
    return this.#peers.get(peer)!;
  }

  hold(): void {
    this.#holds++;
  }

  release(): void {
    if (--this.#holds === 0 && this.#handle !== undefined) this.driver.cuDevicePrimaryCtxRelease(this.found.id);
  }
}
