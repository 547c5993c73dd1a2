/** Several operations behind one call and one promise: what a library of algorithms is built on. */
import type { Manifest } from "../abi/manifest.ts";
import { badArgument } from "../checks.ts";
import { readOptions } from "../commands/launch/options.ts";
import { type DeviceArray, type ElementType, elementBytes, type TypedArray, viewOf } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { AnyKernel, Arguments } from "../kernel.ts";
import { Allocation, DeviceRange } from "../memory/allocation.ts";
import { closedError, type DeviceState } from "../memory/device.ts";
import { intendedWrites, type Operand, requireOperand } from "../memory/operand.ts";
import { leaseScratch, type ScratchBlock } from "../memory/scratch.ts";
import { Completion } from "../scheduler/completion.ts";
import { conflictOf } from "../scheduler/hazards.ts";
import { Command, Operation, useOf } from "../scheduler/operation.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { DeviceView } from "./device-array.ts";
import { Queue } from "./queue.ts";
import { refusal, submit } from "./submit.ts";

type AnyArray = TypedArray | DeviceArray;

export interface SequenceCall {
  /** For messages. */
  readonly name: string;
  /** As the program gave them. */
  readonly options: unknown;
  /** The options that it takes besides `signal`. */
  readonly optionKeys: readonly string[];
  /** The arrays that it is to write, flat or shaped, as the program gave them. A failure spoils them. */
  readonly written: readonly unknown[];
  /** It resolves to a value, so a graph cannot record it. */
  readonly hasResult?: boolean;
}

/** Checks the arguments and queues the steps. It may return a function that gives the result once those are complete. */
export type SequenceBody<T> = (sequence: Sequence) => (() => T) | undefined;

/** The steps of one call. Nothing waits on them, so the first failure stops the rest, and reaches the call's promise. */
export class Sequence {
  readonly name: string;
  readonly manifest: Manifest;
  /** For copies and fills. Leave their promises alone. */
  readonly queue: Queue;
  readonly options: ReturnType<typeof readOptions>;
  /** The arrays through which a failure of another call can reach this one's result. */
  readonly outputs: unknown[];
  firstLaunch: Operation | undefined;
  readonly #device: DeviceState;
  /** Undefined in a graph. */
  readonly #scheduler: Scheduler | undefined;
  readonly #blocks = new Set<ScratchBlock>();
  readonly #scratch: Allocation[] = [];
  #mapped: { from: TypedArray[]; release: TypedArray[] } | undefined;

  constructor(queue: Queue, call: SequenceCall) {
    const { device, scheduler, recording } = Queue.internalsOf(queue);
    this.name = call.name;
    this.manifest = device.manifest;
    this.queue = queue;
    this.options = readOptions(call.name, call.options, [...call.optionKeys, "signal"]);
    this.outputs = [...call.written];
    this.#device = device;
    this.#scheduler = recording === undefined ? scheduler : undefined;
  }

  /** The steps go into a graph. */
  get isRecorded(): boolean {
    return this.#scheduler === undefined;
  }

  /** Checks that a value is an array that this device can use. `what` begins the message. */
  operand(value: unknown, what: string): Operand {
    const operand = requireOperand(value, what);
    const home = operand.allocation?.device ?? this.#device;
    if (home === this.#device) return operand;
    throw new OffloadError(
      "ARGUMENT",
      `${what} is a DeviceArray of ${home.id}, but ${this.name} was called on ${this.#device.id}. Copy it there first.`,
    );
  }

  /** Keeps typed arrays on the device from here to the last step, as one launch would. Call it at most once. */
  map(read: readonly AnyArray[], written: readonly AnyArray[]): void {
    if (this.#scheduler === undefined) return;
    const what = `An array of ${this.name}`;
    const isAbsent = (array: AnyArray): array is TypedArray => {
      const operand = requireOperand(array, what);
      return operand.host !== undefined && operand.length > 0 && this.#device.table.find(operand, what) === undefined;
    };
    const [release, from] = [read.filter(isAbsent), written.filter(isAbsent)];
    if (release.length + from.length === 0) return;
    // An exit that was refused for this would leave the arrays mapped.
    const writeBacks = from.map((array) => useOf(requireOperand(array, what), undefined, "write", true));
    const conflict = conflictOf(new Command(writeBacks), this.#scheduler);
    if (conflict !== undefined) throw conflict;
    void this.queue.enter({ to: [...release, ...from] });
    this.#mapped = { from, release };
  }

  /** An array with unspecified contents, which lasts until the last step. */
  scratch<Type extends ElementType>(type: Type, length: number): DeviceArray<Type> {
    const [device, scheduler] = [this.#device, this.#scheduler];
    const bytes = length * elementBytes(type);
    const allocation =
      scheduler === undefined || bytes === 0
        ? Allocation.create(device, bytes, this.queue)
        : new Allocation(device, leaseScratch(device, scheduler, bytes, this.#blocks), [this.queue]);
    this.#scratch.push(allocation);
    return new DeviceView(type, length, allocation, 0);
  }

  run<P, Range>(kernel: AnyKernel<P, Range>, range: NoInfer<Range>, args: NoInfer<Arguments<P>>): void {
    const { signal } = this.options;
    const promise = this.queue.run(kernel, range, args, signal && { signal });
    if (promise instanceof Completion) this.firstLaunch ??= Completion.subjectOf(promise) as Operation;
  }

  /** A new typed array, which has the array's contents by the time that the result is asked for. */
  read(array: DeviceArray): TypedArray {
    const host = viewOf(array.type, new ArrayBuffer(array.length * elementBytes(array.type)), 0, array.length);
    void this.queue.copy(host, array as never);
    this.outputs.push(host);
    return host;
  }

  end(): void {
    if (this.#mapped !== undefined) void this.queue.exit(this.#mapped);
    for (const allocation of this.#scratch) allocation.free();
  }
}

function queueSteps<T>(sequence: Sequence, body: SequenceBody<T>): (() => T) | undefined {
  try {
    return body(sequence);
  } finally {
    sequence.end();
  }
}

/** As for a launch, an abort rejects at once while nothing has started, and otherwise once the device has let go. */
function rejectIfAbortedWhileHeld(last: Operation, first: Operation, signal: AbortSignal): void {
  const onAbort = (): void => {
    if (first.state !== "held" || first.failure === undefined) return;
    last.failure ??= first.failure;
    last.notify();
  };
  signal.addEventListener("abort", onAbort);
  void last.whenSettled().then(() => signal.removeEventListener("abort", onAbort));
}

/** Makes one call of a queue out of the steps that `body` queues. What that throws refuses the call. */
export function runSequence<T = void>(on: Queue, call: SequenceCall, body: SequenceBody<T>): Promise<T> {
  const { name } = call;
  if (!(on instanceof Queue)) {
    return Promise.reject(badArgument(`The first argument of ${name}`, "a device or a queue", on));
  }
  const { device, scheduler, recording } = Queue.internalsOf(on);
  if (recording !== undefined) {
    return recording.addAll(name, call.hasResult ? undefined : () => queueSteps(new Sequence(on, call), body));
  }
  if (device.session.closed) return Promise.reject(closedError(name));
  let sequence: Sequence | undefined;
  let result: (() => T) | undefined;
  try {
    sequence = new Sequence(on, call);
    if (sequence.options.signal?.aborted) throw sequence.options.signal.reason;
    result = queueSteps(sequence, body);
  } catch (error) {
    const refused = refusal(scheduler, error, intendedWrites(call.written));
    if (sequence?.options.signal?.aborted) refused.signal = sequence.options.signal;
    return submit(refused);
  }
  const verify = (operation: Operation): void => {
    operation.result = result?.();
  };
  const last = new Operation(scheduler, new Command(intendedWrites(sequence.outputs), undefined, { verify }));
  const { firstLaunch, options } = sequence;
  if (firstLaunch && options.signal) rejectIfAbortedWhileHeld(last, firstLaunch, options.signal);
  return submit(last);
}

/** The same bytes as elements of another type, which is no wider. */
export function reinterpret(array: AnyArray, type: ElementType): AnyArray {
  const { host, start, end } = requireOperand(array, "The array");
  const length = (end - start) / elementBytes(type);
  if (host !== undefined) return viewOf(type, host.buffer, start, length);
  return new DeviceView(type, length, DeviceRange.locate(array as unknown as DeviceRange).allocation, start);
}
