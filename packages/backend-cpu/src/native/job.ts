/** One launch on the native thread pool, from its submission to its report. */
import { type LaneFacts, newPartials, planLaunch } from "@offload-ts/compiler/lanes";
import { type Awaitable, type Launch, OffloadError, type Partials } from "@offload-ts/core/plugin";
import type { Cancellation } from "../abort.ts";
import { inSlice, stepInSlices } from "../time-slice.ts";
import { type Addon, LOG_WORDS, Outcome, REPORT_FIELDS, REQUEST_FIELDS } from "./addon.ts";
import { shareOf } from "./sharing.ts";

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
let request = new Float64Array(256);
const report = new Uint32Array(REPORT_FIELDS + LOG_WORDS);

export class Job {
  /** How many of this thread's jobs have outlived the call that launched them, and are not yet collected. */
  static pendingCount = 0;
  readonly #addon: Addon;
  readonly #variant: Variant;
  /** It keeps the device's own arrays alive. */
  readonly #launch: Launch<Memory>;
  readonly #cancellation: Cancellation;
  #partials: Partials[] = [];
  /** The addon's handle, while there is one. */
  #pending: number | undefined;
  #wake: (() => void) | undefined;
  #printFailure: { readonly error: unknown } | undefined;

  constructor(addon: Addon, variant: Variant, launch: Launch<Memory>, cancellation: Cancellation) {
    this.#addon = addon;
    this.#variant = variant;
    this.#launch = launch;
    this.#cancellation = cancellation;
  }

  run(threads: number): Awaitable<void> {
    if (this.#cancellation.requested) return;
    this.#checkAttached("before");
    const arrays: ArrayBufferView[] = [];
    const result = this.#addon.launch(this.#request(threads, arrays), arrays, () => this.#wake?.());
    if (result === Outcome.complete) return this.#reportPartials();
    if (result === Outcome.outOfMemory) throw this.#outOfMemory();
    this.#pending = result;
    Job.pendingCount++;
    return this.#cancellation.during(this.#follow(result), () => {
      if (this.#pending !== undefined) this.#addon.cancel(this.#pending);
    });
  }

  /** Adds to `arrays` the host's arrays that the kernel is given. */
  #request(threads: number, arrays: ArrayBufferView[]): Float64Array {
    const { kernel, entry } = this.#variant;
    const launch = this.#launch;
    const addressOf = (array: ArrayBufferView): number => {
      arrays.push(array);
      return this.#addon.addressOf(array);
    };
    const params = launch.args.map((arg, at) => {
      if (typeof arg !== "object" || arg.length === 0 || launch.entry.access[at] === "none") return 0;
      return arg.span ? arg.span.memory.address + arg.span.offset : addressOf(arg.host!);
    });
    const plan = planLaunch(kernel, launch, (param) => params[param]!);
    const { chunks, slots } = plan;
    const { width, helps, waits } = shareOf(plan, threads);
    this.#partials = newPartials(kernel, chunks);
    const addresses = this.#partials.length + params.length;
    const length = REQUEST_FIELDS + slots.length + addresses;
    if (length > request.length) request = new Float64Array(length);
    const head = [entry, chunks, kernel.scratchBytes, +kernel.logs, width, helps, waits, slots.length, addresses];
    let at = 0;
    for (const field of head) request[at++] = field;
    for (const slot of slots) request[at++] = slot;
    for (const list of this.#partials) request[at++] = addressOf(list);
    for (const address of params) request[at++] = address;
    return request;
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
        if (report[0] !== Outcome.running) {
          this.#pending = undefined;
          Job.pendingCount--;
        }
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
    this.#checkAttached("while");
    if (dropped) this.#launch.report.dropped(dropped);
    if (outcome === Outcome.outOfMemory) throw this.#outOfMemory();
    if (outcome === Outcome.faulted) this.#launch.report.fault(site!, low!, high!);
    else this.#reportPartials();
  }

  #reportPartials(): void {
    if (this.#partials.length > 0) this.#launch.report.partials(this.#partials);
  }

  /** The kernel's checks were proved against the lengths that the launch was given. */
  #checkAttached(when: "before" | "while"): void {
    const { args, entry } = this.#launch;
    for (let at = 0; at < args.length; at++) {
      const arg = args[at]!;
      if (typeof arg !== "object" || arg.span || entry.access[at] === "none" || !arg.host) continue;
      if (arg.host.length === arg.length) continue;
      const problem = `The buffer of ${entry.params[at]!.name} was detached ${when} its launch ran.`;
      throw new OffloadError("ARGUMENT", `${problem} Transfer it only afterwards.`);
    }
  }

  #outOfMemory(): OffloadError {
    const { scratchBytes } = this.#variant.kernel;
    const message = `The system has no thread or no memory left for a launch, which needs ${scratchBytes} bytes a thread.`;
    return new OffloadError("OUT_OF_MEMORY", message);
  }
}
