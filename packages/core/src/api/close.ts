/** The end of a runtime, and of the process. Neither waits for ever on a kernel that a plugin can stop. */
import { BATCH_SIZE } from "../driver/timeline.ts";
import { OffloadError } from "../errors.ts";
import { closedError, type Session } from "../memory/device.ts";
import { nodeProcess } from "../platform.ts";
import { Failure } from "../scheduler/failure.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";

/** How long `close()` lets a kernel go on. It counts ticks, so time in which the event loop was blocked is not held against one. */
const GRACE_SECONDS = 3;
const TICKS_PER_SECOND = 10;

const open = new Set<Session>();

export function interruptAtExit(session: Session): void {
  if (open.size === 0) nodeProcess?.on("exit", interruptAll);
  open.add(session);
}

function interruptAll(): void {
  for (const session of open) interrupt(session, closedError("Work at the end of the process"));
}

/**
 * Lets the queues run dry, then stops every device, and throws the first error in that. A runtime that was merely
 * forgotten finishes all its work.
 */
export async function closeSession(session: Session, isAsked: boolean): Promise<void> {
  const { busy, devices, events } = session;
  session.closed = true;
  if (isAsked) {
    const failure = Failure.expected(closedError("An operation that was still held"));
    for (const scheduler of busy) scheduler.rejectHeld(failure);
  }
  // If a listener called this, the operation that it heard of is not listed yet.
  await undefined;
  const stopWatchdog = isAsked && busy.size > 0 ? startWatchdog(session) : undefined;
  while (busy.size > 0) await Promise.all([...busy].map((scheduler) => scheduler.last!.whenSettled()));
  stopWatchdog?.();
  open.delete(session);
  if (open.size === 0) nodeProcess?.off("exit", interruptAll);
  const outcomes = await Promise.allSettled(devices.map((device) => device.stop()));
  events.trace?.flush();
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

/** Nothing tells an endless kernel from a long one, so it goes by progress: it interrupts once no queue has made any. */
function startWatchdog(session: Session): () => void {
  let progress = "";
  let ticks = 0;
  const timer = setInterval(() => {
    const queues = [...session.busy];
    const now = queues.map(({ oldest }) => oldest?.moment).join();
    const kernels = queues.reduce((most, queue) => Math.max(most, kernelsInFlight(queue)), 0);
    ticks = now === progress && kernels > 0 ? ticks + 1 : 0;
    progress = now;
    if (kernels === 0 || ticks < kernels * GRACE_SECONDS * TICKS_PER_SECOND) return;
    const message =
      `The runtime was closed, and a kernel was still running ${GRACE_SECONDS} seconds later, so it was stopped with ` +
      "the work behind it. Await long work before close().";
    if (!interrupt(session, new OffloadError("CLOSED", message))) console.warn(`offload-ts: ${message}`);
    ticks = Number.NEGATIVE_INFINITY;
  }, 1000 / TICKS_PER_SECOND);
  return () => clearInterval(timer);
}

/** The kernels that can be stopped. The host sees a batch of them end together, so each adds to the time allowed. */
function kernelsInFlight(queue: Scheduler): number {
  if (queue.driver.plugin.interrupt === undefined) return 0;
  let count = 0;
  for (const { state, engaged } of queue.unsettled()) {
    if (state === "held" || count === BATCH_SIZE) break;
    if (engaged === "generated") count++;
  }
  return count;
}

/** Fails all work on the devices that can be interrupted, and stops it. True if the program is waiting on any of it. */
function interrupt({ busy }: Session, error: OffloadError): boolean {
  const failure = Failure.expected(error);
  const queues = [...busy].filter(({ driver }) => driver.plugin.interrupt !== undefined);
  const operations = queues.flatMap((queue) => [...queue.unsettled()]);
  for (const operation of operations) operation.failure ??= failure;
  for (const driver of new Set(queues.map((queue) => queue.driver))) driver.interrupt(error);
  return operations.some(({ watched }) => watched);
}
