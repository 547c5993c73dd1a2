/** Where trials run: on copies of a launch's arrays, out of sight of the program's queues, counts and console. */
import type { ArrayArgument, Launch, Report } from "../../abi/plugin.ts";
import { drive, type Steps } from "../../awaitable.ts";
import type { DeviceState } from "../../memory/device.ts";
import { HostBuffer, overlapGroups, type RangeGroup } from "../../memory/host-buffer.ts";
import type { Slot } from "../../memory/modules.ts";
import type { Operand } from "../../memory/operand.ts";
import { Storage } from "../../memory/storage.ts";
import { fillOnDevice } from "../../memory/transfer.ts";
import { nodeProcess } from "../../platform.ts";
import { Command, type Executor, Operation, perform } from "../../scheduler/operation.ts";
import { isArray } from "../launch/placement.ts";
import type { LaunchCall } from "../launch/plan.ts";
import { withSeed } from "../launch/seed.ts";

/** The most that all the copies may take; and of the host's free memory, where they take that. */
const MAX_BYTES = 2 ** 30;
const MAX_SHARE = 1 / 4;

/** Arrays that overlap share a copy. */
interface Copy {
  readonly group: RangeGroup<Operand>;
  readonly working: Storage;
  /** For arrays that the kernel writes: what each trial starts from. */
  readonly original: Storage | undefined;
}

export class Sandbox {
  readonly call: LaunchCall;
  readonly #device: DeviceState;
  readonly #queue: Executor;
  readonly #copies: readonly Copy[];
  readonly #held: Storage[] = [];

  constructor(device: DeviceState, call: LaunchCall, { access }: Slot["entry"]) {
    this.#device = device;
    this.call = call;
    this.#queue = device.sideQueue();
    const arrays = (isUsed: (at: number) => boolean): Operand[] =>
      call.args.filter((arg, at): arg is Operand => isArray(arg) && arg.length > 0 && isUsed(at));
    const written = arrays((at) => access[at] === "readwrite");
    this.#copies = overlapGroups(arrays((at) => access[at] !== "none")).map((group) => ({
      group,
      working: new Storage(device, group),
      original: group.members.some((member) => written.includes(member)) ? new Storage(device, group) : undefined,
    }));
  }

  /** Copies the arrays as they are now, whatever work on them is queued. Throws if there is no room. */
  async open(): Promise<void> {
    const { manifest, driver } = this.#device;
    const bytes = this.#copies.reduce(
      (sum, { group, original }) => sum + (group.end - group.start) * (original ? 2 : 1),
      0,
    );
    const available = manifest.memory.integrated ? nodeProcess?.availableMemory?.() : undefined;
    if (bytes > Math.min(MAX_BYTES, (available ?? Infinity) * MAX_SHARE))
      throw new Error(`copies of its arrays would take ${bytes} bytes`);
    if (driver.plugin.copy === undefined) throw new Error("the device cannot copy its own memory");
    for (const storage of this.#copies.flatMap(({ working, original }) => (original ? [working, original] : working))) {
      storage.retain();
      this.#held.push(storage);
      storage.allocate();
    }
    for (const { group, working, original } of this.#copies)
      await this.#run((operation) => this.#fetch(operation, group, original ?? working));
  }

  /** No trial is in flight. */
  close(): void {
    for (const storage of this.#held.splice(0)) storage.release();
  }

  /** The milliseconds for each of `count` launches in a row. Throws if one faults. */
  async time(slot: Slot, count: number, signal?: AbortSignal): Promise<number> {
    return ((await this.#run((operation) => this.#launch(operation, slot, count, signal))) as number) / count;
  }

  #run(execute: (operation: Operation) => Steps<unknown>): unknown {
    if (this.#device.session.closed) throw new Error("the runtime was closed");
    return drive(perform(new Operation(this.#queue, new Command([], execute))));
  }

  *#fetch(operation: Operation, { owner, start, end, members }: Copy["group"], copy: Storage): Steps {
    const { driver, timeline } = this.#queue;
    const target = copy.span(start, end);
    members[0]!.allocation?.checkUsable("An array");
    let source = owner as Storage;
    if (owner instanceof HostBuffer) {
      const mapped = this.#device.table.find({ owner, start, end }, "An array")?.storage;
      if (mapped === undefined || mapped.inPlace || !exists(mapped)) {
        const bytes = owner.bytes(start, end);
        timeline?.keep(bytes);
        yield driver.call("copyIn", target, bytes, timeline?.use());
        return;
      }
      source = mapped;
    }
    if (source.device !== this.#device) throw new Error("an array is on another device");
    operation.keep(source);
    if (source.provider?.queue === this.#device.internalQueue) yield source.provider.whenSettled();
    if (source.initialiser === undefined) yield driver.call("copy", target, source.span(start, end), timeline?.use());
    else yield* fillOnDevice(this.#queue, copy, { start, end }, new Uint8Array((start | end) % 4 === 0 ? 4 : 1));
  }

  *#launch(operation: Operation, { entry, source }: Slot, count: number, signal?: AbortSignal): Steps<number> {
    const queue = this.#queue;
    const { driver, timeline } = queue;
    for (const { group, working, original } of this.#copies) {
      const { start, end } = group;
      if (original) yield driver.call("copy", working.span(start, end), original.span(start, end), timeline?.use());
    }
    yield queue.drain();
    const { range, threads, sharedBytes } = this.call.shape;
    const copies = this.call.args.map((arg) => (isArray(arg) ? this.#copyOf(arg) : arg));
    const args = withSeed(entry, copies, 0);
    const launch: Launch = { entry, range, threads, sharedBytes, args, report: quietReport(operation), signal };
    operation.engaged = "generated";
    const started = performance.now();
    for (let done = 0; done < count && operation.failure === undefined && driver.refusal === undefined; done++)
      yield driver.launch(source.module!.handle, launch, timeline?.use());
    yield queue.drain();
    return performance.now() - started;
  }

  #copyOf(array: Operand): ArrayArgument {
    const copy = this.#copies.find(({ group }) => group.members.includes(array));
    return { length: array.length, span: copy?.working.span(array.start, array.end), host: undefined };
  }
}

/** A mapping is in the table from its call on, before its turn in a queue has given it memory. */
function exists({ creator }: Storage): boolean {
  return creator === undefined || (creator.state === "settled" && creator.failure === undefined);
}

function quietReport(operation: Operation): Report {
  const ignore = (): void => {};
  const fault = (): void => {
    operation.queue.noteFault(operation);
    operation.fail(new Error("a trial failed one of its checks"));
  };
  return { fault, partials: ignore, log: ignore, dropped: ignore };
}
