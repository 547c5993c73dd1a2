import { type Awaitable, type Launch, type LoopGrid, OffloadError } from "@offload-ts/core/plugin";
import { DESTROY_WAITS, destroyAtExit } from "#platform";
import { MAP_MODE, USAGE } from "./constants.ts";
import type { Found, Limits } from "./discovery.ts";
import { Memory } from "./memory/memory.ts";
import { StagingPool } from "./memory/staging.ts";

/** WebGPU reports errors later than the call, through error scopes. This settles with the first, and never rejects. */
export type ErrorScope = Promise<OffloadError | undefined>;

const FILTERS: readonly GPUErrorFilter[] = ["validation", "out-of-memory"];

/** How long the reason for a loss may take to follow the failure that it caused. */
const LOSS_DELAY_MS = 100;

/** How long the work of an interrupted device gets to end by itself, and how often it is looked at afterwards. */
const GRACE_MS = 500;
const PROBE_INTERVAL_MS = 2000;

export function messageOf(cause: unknown): string {
  return String((cause as { message?: unknown } | undefined)?.message ?? cause).trim();
}

/** A `GPUDevice`. Asking for one takes time, so nothing may use `gpu` but through `whenReady`. */
export class Device {
  readonly found: Found;
  readonly loopGrid: LoopGrid | undefined;
  readonly limits: Limits;
  readonly uploads: StagingPool = new StagingPool(USAGE.MAP_WRITE | USAGE.COPY_SRC);
  readonly downloads: StagingPool = new StagingPool(USAGE.MAP_READ | USAGE.COPY_DST);
  /** What stands for an empty array, since a binding cannot be empty. */
  readonly placeholder: Memory;
  /** Every wait for the GPU is one of these, since a mapping, unlike `onSubmittedWorkDone`, can be called off. */
  readonly #mapping = new Set<GPUBuffer>();
  /** It may be running a shader that never ends. */
  #isAbandoned = false;
  #grace: ReturnType<typeof setTimeout> | undefined;
  #gpu: GPUDevice | undefined;
  #destroy: (() => void) | undefined;
  #lost: OffloadError | undefined;
  readonly #ready: Promise<void>;

  constructor(found: Found, loopGrid: LoopGrid | undefined) {
    this.found = found;
    this.loopGrid = loopGrid;
    this.limits = found.limits;
    this.placeholder = new Memory(this, 1);
    this.#ready = found.open().then(
      (gpu) => {
        this.#gpu = gpu;
        if (!found.isBorrowed) this.#destroy = destroyAtExit(gpu, () => this.#isAbandoned || this.#mapping.size > 0);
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
  watch<T>(what: string, work: (gpu: GPUDevice) => T): [result: T, scope: ErrorScope] {
    const { gpu } = this;
    for (const filter of FILTERS) gpu.pushErrorScope(filter);
    let result: T;
    let popped: Promise<GPUError | null>[];
    try {
      result = work(gpu);
    } finally {
      popped = FILTERS.map(() => gpu.popErrorScope());
    }
    const scope = Promise.all(popped).then(
      ([full, invalid]) => {
        if (full) return new OffloadError("OUT_OF_MEMORY", `${what} ran out of GPU memory: ${messageOf(full)}`);
        return invalid ? new OffloadError("DRIVER", `${what} was refused by WebGPU: ${messageOf(invalid)}`) : undefined;
      },
      (cause) => this.explain(what, cause),
    );
    return [result, scope];
  }

  /** Whether no more of a launch is to be dispatched. */
  isStopped({ signal }: Launch): boolean {
    return this.#grace !== undefined || signal?.aborted === true;
  }

  map(buffer: GPUBuffer, mode: number, bytes?: number): Promise<undefined> {
    if (this.#isAbandoned) return Promise.reject(this.#lost);
    this.#mapping.add(buffer);
    return buffer.mapAsync(mode, 0, bytes).finally(() => this.#mapping.delete(buffer));
  }

  /** Nothing can stop a shader. So if the work does not end soon, its waits fail and the device is given up. */
  interrupt(): void {
    this.#grace ??= setTimeout(() => {
      this.#isAbandoned = true;
      this.#lose("was given up, with a shader still running that WebGPU has no way to stop.");
      for (const buffer of this.#mapping) buffer.unmap();
    }, GRACE_MS);
  }

  /** The error for a promise of WebGPU's that rejected. */
  async explain(what: string, cause: unknown): Promise<OffloadError> {
    if (this.#lost === undefined) await new Promise((resolve) => setTimeout(resolve, LOSS_DELAY_MS));
    return this.#lost ?? new OffloadError("DRIVER", `${what} failed in WebGPU: ${messageOf(cause)}`, { cause });
  }

  async stop(): Promise<void> {
    await this.#ready;
    clearTimeout(this.#grace);
    this.uploads.clear();
    this.downloads.clear();
    this.placeholder.free();
    if (this.#isAbandoned && DESTROY_WAITS && this.#destroy !== undefined) this.#destroyWhenIdle();
    else this.#destroy?.();
  }

  /** A pending mapping would keep the process alive, so each probe is called off after a moment. */
  #destroyWhenIdle(): void {
    const { gpu } = this;
    const probe = gpu.createBuffer({ size: 4, usage: USAGE.MAP_READ | USAGE.COPY_DST });
    const encoder = gpu.createCommandEncoder();
    encoder.clearBuffer(probe);
    gpu.queue.submit([encoder.finish()]);
    const destroy = (): void => {
      clearInterval(timer);
      this.#destroy!();
    };
    const timer = setInterval(() => {
      probe.mapAsync(MAP_MODE.READ).then(destroy, () => {});
      setTimeout(() => probe.mapState === "pending" && probe.unmap(), LOSS_DELAY_MS);
    }, PROBE_INTERVAL_MS);
    timer.unref?.();
  }

  #lose(what: string): void {
    this.#lost ??= new OffloadError("DEVICE_LOST", `The WebGPU device ${what}\nClose this runtime and create another.`);
  }
}
