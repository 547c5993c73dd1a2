/** A graph, as core keeps it: the calls that were recorded, and their latest plan. */
import { isPromise } from "../../awaitable.ts";
import { badArgument, checkCount } from "../../checks.ts";
import { OffloadError } from "../../errors.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Command, Use } from "../../scheduler/operation.ts";
import type { RecordedCall } from "./calls.ts";
import { Instance } from "./instance.ts";
import { planReplay } from "./replay.ts";
import { Temporaries } from "./temporaries.ts";

export class Recording {
  readonly #device: DeviceState;
  readonly #temporaries: Temporaries;
  #calls: RecordedCall[] = [];
  #state: "recording" | "recorded" | "freed" = "recording";
  /** The first call that was refused, in case the recording function swallows its error. */
  #refusal: { readonly error: unknown } | undefined;
  #instance: Instance | undefined;
  /** The last plan served one replay only, so the plugin's graph would cost more to build than it saves. */
  #isVolatile = false;

  constructor(device: DeviceState) {
    this.#device = device;
    this.#temporaries = new Temporaries(device);
  }

  get isEmpty(): boolean {
    return this.#calls.length === 0;
  }

  /** Calls the program's function, which makes its calls through `add`. */
  record<Queue>(body: (queue: Queue) => unknown, queue: Queue): void {
    if (typeof body !== "function") throw badArgument("The argument of graph", "a function that takes a queue", body);
    try {
      const returned = this.#temporaries.collect(() => body(queue));
      if (this.#refusal !== undefined) throw this.#refusal.error;
      if (isPromise(returned) && returned !== RECORDED) refuseAsync(returned);
      this.#state = "recorded";
    } catch (error) {
      this.free();
      throw error;
    }
  }

  /** What a call on the recording queue does. One that is refused throws, and so ends the recording. */
  add(name: string, read?: () => RecordedCall): Promise<never> {
    return this.addAll(name, read && (() => this.#calls.push(read())));
  }

  /** The same for a call that is made of others. Without `record`, it is one that a graph cannot have. */
  addAll(name: string, record: (() => unknown) | undefined): Promise<never> {
    if (this.#state !== "recording") {
      const problem = `${name} was called on a graph's queue after its function had returned`;
      return Promise.reject(new OffloadError("ARGUMENT", `${problem}. Record a graph without awaiting anything.`));
    }
    try {
      if (record === undefined) {
        const problem = `A graph records run, copy and fill, but not ${name}`;
        throw new OffloadError("ARGUMENT", `${problem}. Call that on the device, before or after the graph's run.`);
      }
      record();
      return RECORDED as Promise<never>;
    } catch (error) {
      this.#refusal ??= { error };
      throw error;
    }
  }

  plan(given: unknown): Command<void> {
    const times = checkCount("The option times", given ?? 1);
    if (this.#state === "freed") throw new OffloadError("ARGUMENT", "The graph has been freed. Record it again.");
    if (this.#instance?.isCurrent() === false) {
      this.#isVolatile = this.#instance.replays <= 1;
      this.#dropInstance();
    }
    this.#instance ??= new Instance(this.#device, this.#calls, this.#temporaries);
    this.#instance.replays += times;
    return planReplay(this.#instance, times, !this.#isVolatile || this.#instance.replays > 1);
  }

  /** What a refused run was to write. */
  intendedWrites(error: unknown): Use[] {
    return this.#calls.flatMap((call) => call.intendedWrites(error));
  }

  free(): void {
    this.#state = "freed";
    this.#calls = [];
    const instance = this.#instance;
    const freeTemporaries = (): void => this.#temporaries.free();
    // A run that waits for the compiler has yet to find out which temporaries it must reset.
    if (instance?.ready !== undefined && !instance.isDecided) void instance.ready.then(freeTemporaries);
    else freeTemporaries();
    this.#dropInstance();
  }

  #dropInstance(): void {
    this.#instance?.release();
    this.#instance = undefined;
  }
}

/** What every recorded call returns. */
const RECORDED: Promise<void> = Promise.resolve();

function refuseAsync(returned: Promise<unknown>): never {
  // It will go on to use its queue, and the error below says all that there is to say.
  returned.then(undefined, () => {});
  throw new OffloadError(
    "ARGUMENT",
    "The function given to graph returned a promise, but must be synchronous. Calls on its queue are only recorded, " +
      "so there is nothing to await.",
  );
}
