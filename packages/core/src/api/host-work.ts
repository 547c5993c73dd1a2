/** Asynchronous work on the host, in a queue's order: what a library of messages between processes is built on. */
import { badArgument } from "../checks.ts";
import { hostCommand } from "../commands/host.ts";
import { ARRAY_CLASSES, type DeviceArray, type TypedArray } from "../elements.ts";
import { closedError } from "../memory/device.ts";
import { type Operand, requireOperand } from "../memory/operand.ts";
import { Completion, Group } from "../scheduler/completion.ts";
import { Operation, useOf } from "../scheduler/operation.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { Queue } from "./queue.ts";
import { refusal, submit } from "./submit.ts";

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
  const what = `The array given to ${work.name}`;
  const uses = work.arrays.map((use) => ({ ...use, operand: requireOperand(use.array, what) }));
  work.check?.();
  return uses;
}

/** Fills the copies of the host arrays that are read, or empties those of the ones that are written. */
function exchange(uses: readonly Use[], copies: readonly TypedArray[], which: "reads" | "writes"): void {
  for (const [at, use] of uses.entries()) {
    const { host, owner, end } = use.operand;
    if (host === undefined || !use[which]) continue;
    owner.checkAttached(end);
    if (which === "reads") copies[at]!.set(host as never);
    else host.set(copies[at] as never);
  }
}

/** Puts the work, with its copies, on a queue of its own. */
function schedule<T>(
  side: Queue,
  work: HostWork<T>,
  uses: readonly Use[],
  batch: Batch,
  group: Group<Operation>,
): Promise<T> {
  const { device, scheduler } = Queue.partsOf(side);
  // The work gets copies, since a library that has only an address would outlive a transferred buffer.
  const hosts = uses.map(({ operand }) => new ARRAY_CLASSES[operand.type](operand.length));
  const { table } = device;
  const isOnDevice = ({ operand }: Pick<Use, "operand">): boolean =>
    operand.host === undefined || table.overlapping(operand) !== undefined;
  const moved = uses.flatMap((use, at) => (isOnDevice(use) ? [{ ...use, at }] : []));
  for (const { array, operand, reads, at } of moved) {
    if (reads)
      batch.gate = operand.host ? side.update({ from: [operand.host] }) : side.copy(hosts[at]!, array as never);
  }
  let value: T;
  const run = async (): Promise<T> => {
    exchange(uses, hosts, "reads");
    value = await work.run(hosts);
    exchange(uses, hosts, "writes");
    return value;
  };
  const onHost = uses.filter(({ operand }) => !isOnDevice({ operand }) && operand.length > 0);
  const tracked = onHost.map(({ operand, writes }) => useOf(operand, undefined, writes ? "write" : "read"));
  scheduler.enqueue(new Operation(scheduler, hostCommand(run, tracked)));
  const written = moved.filter(({ writes }) => writes);
  for (const { array, operand, at } of written) {
    void (operand.host ? side.update({ to: [operand.host] }) : side.copy(array as DeviceArray, hosts[at] as never));
  }
  group.last = new Operation(
    scheduler,
    hostCommand(() => value),
  );
  group.add(group.last);
  return submit(group.last, new Completion(group));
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
  const { device, scheduler } = Queue.partsOf(queue);
  let uses: Use[];
  try {
    if (device.session.closed) throw closedError(work.name);
    uses = usesOf(work);
  } catch (error) {
    work.ended?.(true);
    return device.session.closed ? Promise.reject(error) : submit(refusal(scheduler, error));
  }

  const side = new Queue(device, device.newQueue(), queue);
  const open = batches.get(scheduler);
  const joins =
    open !== undefined &&
    open.tail === scheduler.last &&
    open.tail?.state !== "settled" &&
    !open.uses.some((old) => uses.some((use) => conflicts(use, old)));
  if (joins) void side.waitFor(open.gate);
  const batch: Batch = joins ? open : { gate: side.waitFor(queue), uses: [], tail: undefined };
  const group = new Group<Operation>();
  const result = schedule(side, work, uses, batch, group);
  const last = Queue.partsOf(side).scheduler.last!;
  void last.whenSettled().then(() => work.ended?.(last.failure !== undefined));
  void queue.waitFor(side);

  const tail = scheduler.last!;
  group.add(tail);
  batch.uses.push(...uses);
  batch.tail = tail;
  batches.set(scheduler, batch);
  void tail
    .whenSettled()
    .then(() => batch.tail === tail && batches.get(scheduler) === batch && batches.delete(scheduler));
  return result;
}
