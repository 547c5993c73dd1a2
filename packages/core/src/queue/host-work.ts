/** Asynchronous work on the host, in a queue's order: what a library of messages between processes is built on. */
import { RESOLVED, resultOf, type Steps } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { closedError } from "../device/session.ts";
import { ARRAY_CLASSES, type TypedArray } from "../elements.ts";
import type { DeviceArray } from "../memory/device-array.ts";
import { type Operand, operandOf } from "../memory/operand.ts";
import type { Operation } from "./operation.ts";
import { Queue } from "./queue.ts";
import type { Scheduler } from "./scheduler.ts";
import { submitTask } from "./submit.ts";

export interface HostWork<T> {
  /** The call's name, for messages. */
  readonly name: string;
  /** Called during the call. What it throws refuses the call, under the queue's rules for failures. */
  check?(): void;
  /** Typed arrays, mapped or not, and `DeviceArray`s. A written one is written whole. */
  readonly arrays: readonly { readonly array: unknown; readonly reads: boolean; readonly writes: boolean }[];
  /** Gets a host array for each, with the device's contents if it is read. What it writes goes back to the device. */
  run(arrays: readonly TypedArray[]): Promise<T>;
  /** Called once, when the work has ended or is known never to run. */
  ended?(failed: boolean): void;
}

type Use = HostWork<unknown>["arrays"][number] & { readonly operand: Operand };

/** Pieces of host work that were called one after another on a queue, and run at once. */
interface Batch {
  /** Settles when the queue's earlier work has, and the downloads so far: two of those may cover the same bytes. */
  gate: Promise<void>;
  readonly uses: Use[];
  /** The queue's wait for the latest of them. */
  tail: Operation | undefined;
}

const batches = new WeakMap<Scheduler, Batch>();

function conflicts({ operand: a, writes }: Use, other: Use): boolean {
  const b = other.operand;
  return (writes || other.writes) && a.owner === b.owner && a.start < b.end && b.start < a.end;
}

function usesOf(work: HostWork<unknown>): Use[] {
  const uses = work.arrays.map((use) => {
    const what = `The array given to ${work.name}`;
    const operand = operandOf(use.array, what);
    if (operand === undefined) throw badArgument(what, "a typed array or a DeviceArray", use.array);
    return { ...use, operand };
  });
  work.check?.();
  return uses;
}

function* stepsOf<T>(scheduler: Scheduler, run: () => Promise<T>): Steps<T> {
  yield RESOLVED;
  yield scheduler.drain();
  return yield* resultOf(run());
}

/** Puts the work, with its copies, on a queue of its own. */
function schedule<T>(side: Queue, work: HostWork<T>, uses: readonly Use[], batch: Batch): Promise<T> {
  const scheduler = Queue.schedulerOf(side);
  const hosts = uses.map(({ operand }) => operand.host ?? new ARRAY_CLASSES[operand.type](operand.length));
  const { table } = scheduler.device;
  const isOnDevice = ({ operand }: Use): boolean =>
    operand.host === undefined || table.overlapping(operand) !== undefined;
  const moved = uses.flatMap((use, at) => (isOnDevice(use) ? [{ ...use, at }] : []));
  for (const { array, operand, reads, at } of moved) {
    if (reads)
      batch.gate = operand.host ? side.update({ from: [operand.host] }) : side.copy(hosts[at]!, array as never);
  }
  let value: T;
  const run = async (): Promise<T> => {
    for (const { operand } of uses) if (operand.host) operand.owner.checkAttached(operand.end);
    value = await work.run(hosts);
    return value;
  };
  const ran = submitTask<T>(scheduler, work.name, (task) => {
    task.steps = stepsOf(scheduler, run);
  });
  const written = moved.filter(({ writes }) => writes);
  for (const { array, operand, at } of written) {
    void (operand.host ? side.update({ to: [operand.host] }) : side.copy(array as DeviceArray, hosts[at] as never));
  }
  return written.length === 0 ? ran : side.callback(() => value);
}

/**
 * The work starts when the queue gets there, and the queue's later operations wait for it. But work that follows
 * other host work directly starts with it, unless one writes an array of the other: so a send and a receive can meet.
 */
export function runOnHost<T>(queue: Queue, work: HostWork<T>): Promise<T> {
  if (!(queue instanceof Queue)) {
    work.ended?.(true);
    return Promise.reject(badArgument(`The queue given to ${work.name}`, "a queue or a device", queue));
  }
  const scheduler = Queue.schedulerOf(queue);
  let uses: Use[];
  try {
    if (scheduler.device.session.closed) throw closedError(work.name);
    uses = usesOf(work);
  } catch (error) {
    work.ended?.(true);
    return submitTask(scheduler, work.name, (task) => task.fail(error));
  }

  const side = new Queue(scheduler.device.newQueue(), queue);
  const open = batches.get(scheduler);
  const joins =
    open !== undefined &&
    open.tail === scheduler.last &&
    open.tail?.state !== "settled" &&
    !open.uses.some((old) => uses.some((use) => conflicts(use, old)));
  if (joins) void side.waitFor(open.gate);
  const batch: Batch = joins ? open : { gate: side.waitFor(queue), uses: [], tail: undefined };
  const result = schedule(side, work, uses, batch);
  const last = Queue.schedulerOf(side).last!;
  void last.whenSettled().then(() => work.ended?.(last.failure !== undefined));
  void queue.waitFor(side);

  const tail = scheduler.last!;
  batch.uses.push(...uses);
  batch.tail = tail;
  batches.set(scheduler, batch);
  void tail
    .whenSettled()
    .then(() => batch.tail === tail && batches.get(scheduler) === batch && batches.delete(scheduler));
  return result;
}
