import type { Awaitable, Launch, Report, Total } from "../../abi/plugin.ts";
import type { Partials } from "../../abi/program.ts";
import { drive, resultOf, type Steps } from "../../awaitable.ts";
import { hasCode, OffloadError } from "../../errors.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { HostBuffer } from "../../memory/host-buffer.ts";
import type { Slot } from "../../memory/modules.ts";
import { downloadElements } from "../../memory/strided-transfer.ts";
import { allocate, drainIfAtRisk, upload } from "../../memory/transfer.ts";
import { unsubscribe } from "../../scheduler/abort.ts";
import { submitObserved, type Work } from "../../scheduler/observe.ts";
import { Command, type Executor, type Operation } from "../../scheduler/operation.ts";
import { factsOf } from "./arguments.ts";
import { fallBack } from "./fallback.ts";
import { submitPasses } from "./passes.ts";
import { type Placed, type PlacedArgument, type Staging, stage } from "./placement.ts";
import { type LaunchCall, type Plan, planLaunch } from "./plan.ts";
import { withSeed } from "./seed.ts";
import { touchedBytes, traceStaging } from "./trace-details.ts";

/** How much a queue uploads for launches that have not ended, since each keeps its copy until then. */
const STAGED_BYTES = 64 * 2 ** 20;

/** A plan with one launch's scalars, and the command that runs it. */
export class KernelLaunch {
  readonly plan: Plan;
  readonly args: readonly PlacedArgument[];
  readonly command: Command;
  /** Arrays in the device's own memory stay where they were found, whatever becomes of the host's. */
  #isLocated = false;

  constructor(plan: Plan, args = plan.args) {
    this.plan = plan;
    this.args = args;
    // Every launch is prepared, submitted and finished. Most have nothing to do in the first and last of those.
    const execute = (operation: Operation): Steps<unknown> | undefined =>
      this.#isReady(operation) ? this.#submit(operation, this.plan) : this.#prepareAndSubmit(operation);
    const needsVerifying = !plan.isResident || plan.program?.finish !== undefined;
    this.command = new Command(
      plan.arrays,
      execute,
      needsVerifying ? { verify: (done) => verify(plan, done) } : undefined,
    );
    this.command.origin = this;
  }

  reportTo(operation: Operation): Report {
    return new LaunchReport(operation, this);
  }

  /** Loads its code, and gives it as the plugin would get it; undefined if some array that it touches is the host's. */
  *resolve(
    report: Report,
    isPreparing: boolean,
    seed?: number,
  ): Steps<{ readonly module: unknown; readonly launch: Launch } | undefined> {
    const { plan } = this;
    if (plan.isEmpty || plan.arrays.some(({ storage, effect }) => storage === undefined && effect !== "keep")) {
      return undefined;
    }
    const { entry, source } = plan.source.module === undefined || plan.obstacle ? yield* load(plan, isPreparing) : plan;
    const { range, threads, sharedBytes, cooperative } = plan.shape;
    const args = withSeed(entry, this.args, seed);
    locate(plan.arrays);
    return { module: source.module!.handle, launch: { entry, range, threads, sharedBytes, cooperative, args, report } };
  }

  /** Has the plugin launch it and store its totals. False, or `UNSUPPORTED`, if it has not been launched. */
  *submitInto(operation: Operation, totals: readonly Total[]): Steps<boolean> {
    const resolved = yield* this.resolve(this.reportTo(operation), false, operation.seed);
    if (resolved === undefined) return false;
    const { queue } = operation;
    const { module, launch } = resolved;
    operation.engaged = "generated";
    yield* submitObservedLaunch(queue, launch, this.plan.arrays, (stream) =>
      queue.driver.call("launchInto", module, launch, totals, stream),
    );
    this.#count(operation);
    return true;
  }

  #isReady({ queue, signal }: Operation): boolean {
    const { program, source, stages, obstacle, isEmpty } = this.plan;
    if (source.module === undefined || stages || obstacle !== undefined || isEmpty) return false;
    return signal === undefined && (program !== undefined || !queue.atRisk);
  }

  *#prepareAndSubmit(operation: Operation): Steps<unknown> {
    const { plan } = this;
    const { queue } = operation;
    const { program } = plan;
    if (plan.isEmpty) return program?.finish?.([]);
    let slot: Slot;
    try {
      slot = yield* load(plan, false);
    } catch (error) {
      return yield* this.#fallBack(operation, error);
    }
    // A launch that can be aborted has its stream to itself: until its turn it can be refused at once, and what is
    // behind it must not run on half its results.
    if (operation.signal !== undefined) yield queue.drain();
    if (program === undefined || plan.stages) yield* drainIfAtRisk(queue);
    const staging = plan.stages ? yield* this.#stage(operation) : undefined;
    if (operation.failure !== undefined) return undefined;
    return yield* this.#submit(operation, slot, staging) ?? [];
  }

  *#stage(operation: Operation): Steps<Staging> {
    const { queue } = operation;
    if ((queue.timeline?.keptBytes ?? 0) > STAGED_BYTES) yield queue.drain();
    operation.engaged = "copying";
    const staging = stage(this.plan.device, this.args, this.plan.arrays);
    for (const { storage } of staging.uploads) {
      operation.keep(storage);
      yield* allocate(queue, storage);
    }
    yield* upload(queue, staging.uploads);
    traceStaging(this.plan, staging, "to");
    return staging;
  }

  /** Returns what is left to do. */
  #submit(operation: Operation, { entry, source }: Slot, staging?: Staging): Steps<unknown> | undefined {
    const { queue, signal } = operation;
    const { driver } = queue;
    const { program, shape } = this.plan;
    const { handle } = source.module!;
    const { range, threads, sharedBytes, cooperative } = shape;
    const args = withSeed(entry, staging?.args ?? this.args, operation.seed);
    if (!this.#isLocated) locate(staging?.arrays ?? this.plan.arrays);
    this.#isLocated = this.plan.isResident;
    const report = new LaunchReport(operation, this);
    const launch = { entry, range, threads, sharedBytes, cooperative, args, report, signal };
    operation.engaged = program === undefined ? "foreign" : "generated";
    if (program?.passes !== undefined) {
      const submit = (pass: Launch): Steps =>
        submitObservedLaunch(queue, pass, this.plan.arrays, (stream) => driver.launch(handle, pass, stream));
      return this.#finish(operation, staging, submitPasses(operation, this.plan.device, launch, submit));
    }
    let pending: Awaitable<void>;
    try {
      pending = driver.events.active
        ? drive(submitObservedLaunch(queue, launch, this.plan.arrays, driver.launch.bind(driver, handle, launch)))
        : driver.launch(handle, launch, queue.timeline?.use());
    } catch (error) {
      return this.#fallBack(operation, error);
    }
    if (pending !== undefined || staging !== undefined || signal !== undefined || program?.finishCanThrow) {
      return this.#finish(operation, staging, resultOf(pending));
    }
    this.#count(operation);
    return undefined;
  }

  *#finish(operation: Operation, staging: Staging | undefined, submission: Steps): Steps<unknown> {
    const { queue, signal } = operation;
    try {
      yield* submission;
    } catch (error) {
      return yield* this.#fallBack(operation, error);
    }
    this.#count(operation);
    if (signal !== undefined || this.plan.program?.finishCanThrow) yield queue.drain();
    if (signal?.aborted) throw signal.reason;
    unsubscribe(operation);
    if (staging === undefined) return undefined;
    yield* downloadElements(queue, staging.downloads);
    traceStaging(this.plan, staging, "from");
  }

  #count(operation: Operation): void {
    operation.queue.driver.counts.launches++;
    if (this.plan.program?.canFault) operation.queue.noteRisk(operation);
  }

  /** `UNSUPPORTED` promises that nothing has happened. */
  #fallBack(operation: Operation, error: unknown): Steps<unknown> {
    locate(this.plan.arrays);
    if (this.plan.standsIn || !hasCode(error, "UNSUPPORTED")) throw error;
    return fallBack(operation, this.plan, this.args, error, standIn);
  }
}

function submitObservedLaunch(queue: Executor, launch: Launch, arrays: readonly Placed[], work: Work): Steps {
  const { driver } = queue;
  const event = { type: "launch", device: driver.id, kernel: launch.entry.name, range: [...launch.range] } as const;
  const details = driver.events.trace && { bytes: touchedBytes(arrays) };
  return submitObserved(queue, event, work, details);
}

/** Compiles and loads, or throws `UNSUPPORTED`. */
export function* load(plan: Plan, isPreparing: boolean): Steps<Slot> {
  const { device, kernel, obstacle, choice } = plan;
  if (obstacle !== undefined) throw new OffloadError("UNSUPPORTED", obstacle);
  if (choice === undefined) {
    yield device.modules.load(kernel, plan);
    return plan;
  }
  const slot = yield* choice.load(isPreparing);
  plan.entry = choice.slot.entry;
  plan.source = choice.slot.source;
  return slot;
}

function standIn(cpu: DeviceState, call: LaunchCall): Command {
  return new KernelLaunch(planLaunch(cpu, call, { standsIn: true })).command;
}

function verify({ isResident, arrays, program, entry, device }: Plan, { engaged, result }: Operation): void {
  if (engaged === undefined) return;
  if (!isResident) locate(arrays);
  if (result !== undefined || program?.finish === undefined) return;
  throw new OffloadError("PLUGIN", `${device.id} finished ${entry.name} without calling report.partials.`);
}

/** Gives the arrays their spans. Throws if one is gone: a detached buffer leaves its arrays empty. */
function locate(arrays: readonly Placed[]): void {
  for (let at = 0; at < arrays.length; at++) {
    const array = arrays[at]!;
    if (array.host !== undefined && array.host.length !== array.length)
      (array.owner as HostBuffer).checkAttached(array.end);
    array.span ??= array.storage?.span(array.start, array.end);
  }
}

class LaunchReport implements Report {
  readonly #operation: Operation;
  readonly #launch: KernelLaunch;

  constructor(operation: Operation, launch: KernelLaunch) {
    this.#operation = operation;
    this.#launch = launch;
  }

  fault(site: number, low: number, high: number): void {
    const operation = this.#operation;
    const { plan, args } = this.#launch;
    operation.queue.noteFault(operation);
    // A sum of the work that was done may have overflowed, but the fault is the cause.
    if (hasCode(operation.failure?.error, "OVERFLOW")) operation.failure = undefined;
    operation.fail(plan.program!.explainFault(site, low, high, factsOf(plan.shape, args)));
  }

  partials(lists: readonly Partials[]): void {
    const operation = this.#operation;
    try {
      if (operation.failure === undefined) operation.result = this.#launch.plan.program!.finish?.(lists);
    } catch (error) {
      operation.fail(error);
    }
  }

  log(site: number, words: ArrayLike<number>): void {
    const program = this.#launch.plan.program!;
    console[program.levelOf?.(site) ?? "log"](program.formatLog(site, words));
  }

  dropped(lines: number): void {
    const { name } = this.#launch.plan.entry;
    console.log(`[offload-ts: ${lines} more ${lines === 1 ? "line" : "lines"} from ${name} dropped: the log was full]`);
  }
}
