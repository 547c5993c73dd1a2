import { type Awaitable, OffloadError } from "@offload-ts/core/plugin";
import { destroyAtExit } from "#platform";
import type { Found, Limits } from "./discovery.ts";
import { USAGE } from "./flags.ts";
import { Memory } from "./memory/memory.ts";
import { StagingPool } from "./memory/staging.ts";

/** WebGPU reports errors later than the call. This settles with the first, and never rejects. */
export type Verdict = Promise<OffloadError | undefined>;

const FILTERS: readonly GPUErrorFilter[] = ["validation", "out-of-memory"];

/** How long the reason for a loss may take to follow the failure that it caused. */
const LOSS_DELAY_MS = 100;

export function messageOf(cause: unknown): string {
  return String((cause as { message?: unknown } | undefined)?.message ?? cause).trim();
}

/** A `GPUDevice`. Asking for one takes time, so nothing may use `gpu` but through `whenReady`. */
export class Device {
  readonly found: Found;
  readonly limits: Limits;
  readonly uploads: StagingPool = new StagingPool(USAGE.MAP_WRITE | USAGE.COPY_SRC);
  readonly downloads: StagingPool = new StagingPool(USAGE.MAP_READ | USAGE.COPY_DST);
  /** What stands for an empty array, since a binding cannot be empty. */
  readonly nothing: Memory;
  #gpu: GPUDevice | undefined;
  #destroy: (() => void) | undefined;
  #lost: OffloadError | undefined;
  readonly #ready: Promise<void>;

  constructor(found: Found) {
    this.found = found;
    this.limits = found.limits;
    this.nothing = new Memory(this, 1);
    this.#ready = found.open().then(
      (gpu) => {
        this.#gpu = gpu;
        if (!found.isBorrowed) this.#destroy = destroyAtExit(gpu);
        void gpu.lost.then(({ reason, message }) => this.#lose(`was lost (${reason}): ${message}`));
      },
      (cause) => this.#lose(`could not be started: ${messageOf(cause)}`),
    );
  }

  get gpu(): GPUDevice {
    return this.#gpu!;
  }

  get isReady(): boolean {
    return this.#gpu !== undefined && this.#lost === undefined;
  }

  whenReady<T>(work: () => Awaitable<T>): Awaitable<T> {
    if (this.#lost !== undefined) throw this.#lost;
    return this.#gpu !== undefined ? work() : this.#ready.then(() => this.whenReady(work));
  }

  /** Catches the errors of the calls that `work` makes. No scope stays open, since the device may be the program's. */
  watch<T>(what: string, work: (gpu: GPUDevice) => T): [result: T, verdict: Verdict] {
    const { gpu } = this;
    for (const filter of FILTERS) gpu.pushErrorScope(filter);
    let result: T;
    let scopes: Promise<GPUError | null>[];
    try {
      result = work(gpu);
    } finally {
      scopes = FILTERS.map(() => gpu.popErrorScope());
    }
    const verdict = Promise.all(scopes).then(
      ([full, invalid]) => {
        if (full) return new OffloadError("OUT_OF_MEMORY", `${what} ran out of GPU memory: ${messageOf(full)}`);
        return invalid ? new OffloadError("DRIVER", `${what} was refused by WebGPU: ${messageOf(invalid)}`) : undefined;
      },
      (cause) => this.explain(what, cause),
    );
    return [result, verdict];
  }

  /** The error for a promise of WebGPU's that rejected. */
  async explain(what: string, cause: unknown): Promise<OffloadError> {
    if (this.#lost === undefined) await new Promise((resolve) => setTimeout(resolve, LOSS_DELAY_MS));
    return this.#lost ?? new OffloadError("DRIVER", `${what} failed in WebGPU: ${messageOf(cause)}`, { cause });
  }

  async stop(): Promise<void> {
    await this.#ready;
    this.uploads.clear();
    this.downloads.clear();
    this.nothing.free();
    this.#destroy?.();
  }

  #lose(what: string): void {
    this.#lost ??= new OffloadError("DEVICE_LOST", `The WebGPU device ${what}\nClose this runtime and create another.`);
  }
}
