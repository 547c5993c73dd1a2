import type { Awaitable, Launch, Report } from "../abi/plugin.ts";
import type { Partials } from "../abi/program.ts";
import { drive, isPromise, resultOf, type Steps } from "../awaitable.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { allocate, awaitVerdict, download, upload } from "../memory/transfer.ts";
import { submitObserved } from "../queue/observe.ts";
import { Operation } from "../queue/operation.ts";
import { isOperand } from "./arguments.ts";
import { fallBack } from "./fallback.ts";
import { type Plan, planLaunch } from "./plan.ts";
import { touchedBytes, traceStaging } from "./trace-details.ts";

/** How much a queue uploads for launches that have not ended, since each keeps its copy until then. */
const STAGED_BYTES = 64 * 2 ** 20;

export class LaunchOperation extends Operation implements Report {
  signal: AbortSignal | undefined;
  /** Undefined for an empty launch, and once it has settled. */
  #plan: Plan | undefined;
  #standsIn = false;
  #started = false;

  /** With `standsIn`, it runs for a launch that another device could not, and does not fall back in its turn. */
  follow(plan: Plan, standsIn: boolean): void {
    if (plan.placement === undefined) {
      this.result = plan.program?.finish?.([]);
      return;
    }
    plan.placement.lendTo(this);
    this.#plan = plan;
    this.#standsIn = standsIn;
  }

  start(): Awaitable<void> {
    if (this.signal?.aborted) throw this.signal.reason;
    const plan = this.#plan;
    if (plan === undefined) return;
    const { scheduler } = this;
    const { module } = plan.slot.source;
    const needsSteps =
      module === undefined ||
      this.signal !== undefined ||
      plan.placement!.staging !== undefined ||
      plan.obstacle !== undefined ||
      scheduler.device.session.events.active ||
      (plan.program === undefined ? scheduler.atRisk : plan.program.finishCanThrow === true);
    if (needsSteps) return drive(this.#runInSteps(plan));
    try {
      const pending = scheduler.device.driver.launch(module.handle, this.#launchOf(plan), scheduler.timeline?.use());
      if (isPromise(pending)) return this.#launchedLater(plan, pending);
    } catch (error) {
      return drive(this.#recover(plan, error));
    }
    this.#launched(plan);
  }

  async #launchedLater(plan: Plan, pending: Promise<void>): Promise<void> {
    try {
      await pending;
    } catch (error) {
      return drive(this.#recover(plan, error));
    }
    this.#launched(plan);
  }

  *#runInSteps(plan: Plan): Steps {
    const { scheduler } = this;
    const { device } = scheduler;
    const { kernel, program } = plan;
    const { staging } = plan.placement!;
    try {
      if (plan.obstacle !== undefined) throw new OffloadError("UNSUPPORTED", plan.obstacle);
      const module = yield* resultOf(device.modules.load(kernel, plan.slot));
      if (staging !== undefined) {
        if ((scheduler.timeline?.keptBytes ?? 0) > STAGED_BYTES) yield scheduler.drain();
        for (const { storage } of staging.uploads) yield* allocate(scheduler, storage);
        yield* upload(scheduler, staging.uploads);
        if (!this.#standsIn) traceStaging(scheduler, plan, "to");
      }
      if (program === undefined) yield* awaitVerdict(scheduler);
      const launch = this.#launchOf(plan);
      const event = { type: "launch", device: device.id, kernel: launch.entry.name, range: [...launch.range] } as const;
      const details = device.session.events.trace && { bytes: touchedBytes(plan) };
      yield* submitObserved(scheduler, event, (stream) => device.driver.launch(module.handle, launch, stream), details);
    } catch (error) {
      return yield* this.#recover(plan, error);
    }
    this.#launched(plan);
    if (program?.finishCanThrow) yield scheduler.drain();
    if (this.signal !== undefined) yield scheduler.drain();
    if (this.signal?.aborted) throw this.signal.reason;
    if (staging !== undefined) yield* download(scheduler, staging.downloads);
    if (!this.#standsIn) traceStaging(scheduler, plan, "from");
  }

  #launchOf({ slot, shape, args }: Plan): Launch {
    for (const argument of args) {
      if (!isOperand(argument)) continue;
      if (argument.host !== undefined && argument.host.length !== argument.length) {
        argument.owner.checkAttached(argument.end);
      }
      argument.span ??= argument.storage?.span(argument.start, argument.end);
    }
    const { range, threads, sharedBytes } = shape;
    return { entry: slot.entry, range, threads, sharedBytes, args, report: this, signal: this.signal };
  }

  #launched({ program }: Plan): void {
    this.#started = true;
    this.scheduler.device.counts.launches++;
    if (program?.canFault) this.scheduler.noteRisk(this);
  }

  /** `UNSUPPORTED` promises that nothing has happened. */
  *#recover(plan: Plan, error: unknown): Steps {
    if (this.#standsIn || !hasCode(error, "UNSUPPORTED")) throw error;
    const staged = plan.placement!.staging?.uploads.map(({ storage }) => storage) ?? [];
    this.result = yield* fallBack(this.scheduler, plan, staged, error, (scheduler, args) => {
      const standIn = new LaunchOperation(scheduler);
      standIn.signal = this.signal;
      standIn.follow(planLaunch(scheduler.device, plan.kernel, plan.shape, args, false), true);
      return standIn;
    });
  }

  fault(site: number, low: number, high: number): void {
    const { program, facts } = this.#plan!;
    const { timeline } = this.scheduler;
    if (timeline !== undefined) timeline.faulted = true;
    // A sum of the work that was done may have overflowed, but the fault is the cause.
    this.failure = undefined;
    this.fail(program!.explainFault(site, low, high, facts!));
  }

  partials(lists: readonly Partials[]): void {
    try {
      if (this.failure === undefined) this.result = this.#plan!.program!.finish?.(lists);
    } catch (error) {
      this.fail(error);
    }
  }

  log(site: number, words: ArrayLike<number>): void {
    console.log(this.#plan!.program!.formatLog(site, words));
  }

  dropped(lines: number): void {
    const { name } = this.#plan!.slot.entry;
    console.log(`[offload-ts: ${lines} more ${lines === 1 ? "line" : "lines"} from ${name} dropped: the log was full]`);
  }

  override conclude(): void {
    if (this.#started && this.result === undefined && this.#plan!.program?.finish !== undefined) {
      const { id } = this.scheduler.device;
      const message = `${id} finished ${this.#plan!.slot.entry.name} without calling report.partials.`;
      this.fail(new OffloadError("PLUGIN", message));
    }
    super.conclude();
  }

  protected override end(): void {
    this.#plan = undefined;
  }
}
