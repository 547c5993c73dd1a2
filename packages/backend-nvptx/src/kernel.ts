import type { GpuKernel } from "@offload-ts/backend-kit/gpu";
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Context } from "./context.ts";
import { teamMemoryLimit } from "./discovery.ts";
import type { Handle, Status } from "./driver/api.ts";
import { FUNC_ATTRIBUTE, STATUS } from "./driver/constants.ts";
import type { Stream } from "./stream.ts";

/** One entry of a loaded module. */
export class Kernel implements GpuKernel {
  readonly fn: Handle;
  readonly maxThreads: number;
  readonly maxSharedBytes: number;
  /** Loads its twin for a programmatic dependent launch. Only a generated kernel has one, and not on every GPU. */
  dependent: (() => Promise<Kernel>) | undefined;
  readonly #context: Context;
  readonly #name: string;

  /** `name` is for messages. `sharedBytes` is what its launches ask for, where that is known. */
  constructor(context: Context, fn: Handle, name: string, sharedBytes?: number) {
    const attribute = (which: number): number =>
      context.get("cuFuncGetAttribute", (driver, out) => driver.cuFuncGetAttribute(out, which, fn));
    this.#context = context;
    this.fn = fn;
    this.#name = name;
    this.maxThreads = attribute(FUNC_ATTRIBUTE.MAX_THREADS_PER_BLOCK);
    this.maxSharedBytes =
      sharedBytes ?? teamMemoryLimit(context.found.attributes) - attribute(FUNC_ATTRIBUTE.SHARED_SIZE_BYTES);
    if (this.maxSharedBytes === 0) return;
    // A kernel gets more than 48 KiB of team memory only if it has asked beforehand.
    context.call(`Asking for ${this.maxSharedBytes} bytes of team memory`, (driver) =>
      driver.cuFuncSetAttribute(fn, FUNC_ATTRIBUTE.MAX_DYNAMIC_SHARED_SIZE_BYTES, this.maxSharedBytes),
    );
  }

  residentTeams(threads: number, sharedBytes: number): number {
    const perMultiprocessor = this.#context.get("cuOccupancyMaxActiveBlocksPerMultiprocessor", (driver, out) =>
      driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(out, this.fn, threads, sharedBytes),
    );
    return Math.max(1, perMultiprocessor) * this.#context.found.attributes.MULTIPROCESSOR_COUNT;
  }

  dispatch({ handle }: Stream, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    const context = this.#context;
    // A driver that takes the context from the stream saves two calls here.
    const mayOmit = !context.lost && !context.launchesNeedIt;
    let status = mayOmit ? this.#launch(handle, teams, threads, sharedBytes, params) : STATUS.INVALID_CONTEXT;
    if (status === STATUS.INVALID_CONTEXT || status === STATUS.INVALID_HANDLE) {
      context.launchesNeedIt = true;
      status = this.#launchWithin(handle, teams, threads, sharedBytes, params);
    }
    if (status !== STATUS.SUCCESS) context.check(status, `cuLaunchKernel of "${this.#name}"`);
  }

  dispatchCooperative({ handle }: Stream, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    this.#context.call(`The cooperative launch of "${this.#name}"`, (driver) =>
      driver.cuLaunchKernel(this.fn, ...teams, ...threads, sharedBytes, handle, params, true),
    );
  }

  /** It is apart so that `dispatch` captures nothing, and so allocates no closure context. */
  #launchWithin(stream: Handle, grid: Dim3, team: Dim3, shared: number, params: Uint8Array): Status {
    return this.#context.within(() => this.#launch(stream, grid, team, shared, params));
  }

  #launch(stream: Handle, grid: Dim3, team: Dim3, shared: number, params: Uint8Array): Status {
    const { driver } = this.#context;
    return driver.cuLaunchKernel(this.fn, grid[0], grid[1], grid[2], team[0], team[1], team[2], shared, stream, params);
  }
}
