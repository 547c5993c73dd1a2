/** One launch on the native thread pool, from its submission to its report. */
import { type LaneFacts, newPartials, planLaunch } from "@offload-ts/compiler/lanes";
import { type Awaitable, OffloadError, type Partials } from "@offload-ts/core/plugin";
import type { Cancellation } from "../cancellation.ts";
import type { Phase } from "../phases.ts";
import { inSlice, stepInSlices } from "../time-slice.ts";
import { type Addon, LOG_WORDS, Outcome, REPORT_FIELDS, REQUEST_FIELDS } from "./addon.ts";
import { worksharingOf } from "./worksharing.ts";

/** An ordinary buffer, so that it goes with the thread that made it. The allocation starts at `start`. */
export interface Memory {
  readonly buffer: ArrayBuffer;
  readonly start: number;
  readonly address: number;
}

/** A kernel in one layout, and its shared library. */
export interface Variant {
  readonly kernel: LaneFacts;
  readonly library: number;
  readonly entry: number;
}

/** The addon reads or fills each during one call, so all jobs share them. */
const sharedRequest = new Float64Array(256);
const report = new Uint32Array(REPORT_FIELDS + LOG_WORDS);

export class Job {
  hasFaulted = false;
  readonly #addon: Addon;
  readonly #variant: Variant;
  /** It keeps the device's own arrays alive. */
  readonly #launch: Phase<Memory>;
  readonly #cancellation: Cancellation;
  #partials: readonly Partials[] | undefined;
  /** The addon's handle, while there is one. */
  #pending: number | undefined;
  #wake: (() => void) | undefined;
  #printFailure: { readonly error: unknown } | undefined;

  constructor(addon: Addon, variant: Variant, launch: Phase<Memory>, cancellation: Cancellation) {
    this.#addon = addon;
    this.#variant = variant;
    this.#launch = launch;
    this.#cancellation = cancellation;
  }

  run(threads: number): Awaitable<void> {
    if (this.#cancellation.requested) return;
    const arrays: ArrayBufferView[] = [];
    return this.adopt(this.#addon.launch(this.#request(threads, arrays), arrays, () => this.wake()));
  }

  /**
   * Its request, for a graph. The list of partial results of reduction `r` goes `8 * chunks * r` bytes past `partials`.
   * `cycles` takes the place of the cost model's estimate.
   */
  encode(threads: number, partials: number, cycles: number | undefined): Float64Array {
    const request = this.#request(threads, [], partials, cycles);
    return request.slice(0, REQUEST_FIELDS + request[REQUEST_FIELDS - 2]! + request[REQUEST_FIELDS - 1]!);
  }

  wake(): void {
    this.#wake?.();
  }

  /** Sees to the end a request that has been submitted, with this result. */
  adopt(result: number): Promise<void> | undefined {
    if (result === Outcome.complete) return void this.#reportPartials();
    if (result === Outcome.outOfMemory) throw this.#outOfMemory();
    this.#pending = result;
    return this.#cancellation.during(this.#follow(result), () => {
      if (this.#pending !== undefined) this.#addon.cancel(this.#pending);
    });
  }

  /** Fills in a `Request` of `c/pool.h`, and adds to `arrays` the host's arrays that the kernel is given. */
  #request(threads: number, arrays: ArrayBufferView[], partials?: number, cycles?: number): Float64Array {
    const { kernel, entry } = this.#variant;
    const launch = this.#launch;
    const plan = planLaunch(kernel, launch, (param) => this.#addressOf(param, arrays), threads);
    const { chunks, slots } = plan;
    const estimated = cycles === undefined ? plan : { ...plan, cycles };
    const { width, helpNanoseconds, waitNanoseconds } = worksharingOf(estimated, launch, threads);
    if (kernel.partials.length > 0 && partials === undefined)
      this.#partials = launch.earlier ?? newPartials(kernel, chunks);
    const addresses = kernel.partials.length + launch.args.length;
    const length = REQUEST_FIELDS + slots.length + addresses;
    const request = length <= sharedRequest.length ? sharedRequest : new Float64Array(length);
    let at = 0;
    request[at++] = entry;
    request[at++] = chunks;
    request[at++] = kernel.scratchBytes;
    request[at++] = Number(launch.threads !== undefined);
    request[at++] = Number(kernel.logs);
    request[at++] = width;
    request[at++] = helpNanoseconds;
    request[at++] = waitNanoseconds;
    request[at++] = slots.length;
    request[at++] = addresses;
    for (let slot = 0; slot < slots.length; slot++) request[at++] = slots[slot]!;
    for (let list = 0; partials !== undefined && list < kernel.partials.length; list++) {
      request[at++] = partials + 8 * chunks * list;
    }
    for (const list of this.#partials ?? []) {
      arrays.push(list);
      request[at++] = this.#addon.addressOf(list);
    }
    for (let param = 0; at < length; param++) request[at++] = this.#addressOf(param, arrays);
    return request;
  }

  #addressOf(param: number, arrays: ArrayBufferView[]): number {
    const { args, entry } = this.#launch;
    const arg = args[param]!;
    if (typeof arg !== "object" || arg.length === 0 || entry.access[param] === "none") return 0;
    if (arg.span) return arg.span.memory.address + arg.span.offset;
    // The launch may have waited for its time slice, and its checks were proved against the length that it was given.
    if (arg.host!.length !== arg.length) {
      const problem = `The buffer of ${entry.params[param]!.name} was detached before its launch ran.`;
      throw new OffloadError("ARGUMENT", `${problem} Transfer it only afterwards.`);
    }
    arrays.push(arg.host!);
    return this.#addon.addressOf(arg.host!);
  }

  /** Prints the job's lines as they come, and then reports how it ended. */
  async #follow(pending: number): Promise<void> {
    const nextEvent = (): Promise<void> =>
      new Promise((resolve) => {
        this.#wake = resolve;
      });
    for (let event = nextEvent(); ; ) {
      await event;
      const words = await inSlice(() => {
        event = nextEvent();
        this.#addon.collect(pending, report);
        if (report[0] !== Outcome.running) this.#pending = undefined;
        return report.slice(0, REPORT_FIELDS + report[REPORT_FIELDS - 1]!);
      });
      if (words.length > REPORT_FIELDS) await this.#print(words.subarray(REPORT_FIELDS));
      if (this.#pending === undefined) return this.#finish(words);
    }
  }

  /** If printing throws, the launch fails, but only once its threads have let go of its arrays. */
  async #print(log: Uint32Array): Promise<void> {
    let at = 0;
    try {
      await stepInSlices(() => {
        if (this.#cancellation.requested) return false;
        const end = at + 2 + log[at + 1]!;
        this.#launch.report.log(log[at]!, log.subarray(at + 2, end));
        at = end;
        return at < log.length;
      });
    } catch (error) {
      this.#printFailure ??= { error };
    }
  }

  #finish([outcome, site, low, high, dropped]: Uint32Array): void {
    if (this.#cancellation.requested) return;
    if (this.#printFailure) throw this.#printFailure.error;
    if (dropped) this.#launch.report.dropped(dropped);
    if (outcome === Outcome.outOfMemory) throw this.#outOfMemory();
    this.hasFaulted = outcome === Outcome.faulted;
    if (this.hasFaulted) this.#launch.report.fault(site!, low!, high!);
    else this.#reportPartials();
  }

  #reportPartials(): void {
    if (this.#partials) this.#launch.report.partials(this.#partials);
  }

  #outOfMemory(): OffloadError {
    const { scratchBytes } = this.#variant.kernel;
    const message = `The system has no thread or no memory left for a launch, which needs ${scratchBytes} bytes a thread.`;
    return new OffloadError("OUT_OF_MEMORY", message);
  }
}
