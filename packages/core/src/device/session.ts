import { OffloadError } from "../errors.ts";
import type { Events } from "../events.ts";
import type { Policy } from "../options.ts";
import { Failure } from "../queue/failure.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import type { DeviceState } from "./state.ts";

/** What the devices of one runtime share. */
export interface Session {
  readonly policy: Policy;
  readonly events: Events;
  readonly devices: DeviceState[];
  /** The queues that have unsettled work. */
  readonly busy: Set<Scheduler>;
  closed: boolean;
}

export function closedError(what: string): OffloadError {
  return new OffloadError("CLOSED", `${what} cannot be done: the runtime is closed. Await all work before close().`);
}

/** Lets the queues run dry, then stops every device, and throws the first error in that. */
export async function closeSession(session: Session, rejectsHeld: boolean): Promise<void> {
  const { busy, devices, events } = session;
  session.closed = true;
  if (rejectsHeld) {
    const failure = Failure.expected(closedError("An operation that was still held"));
    for (const scheduler of busy) scheduler.rejectHeld(failure);
  }
  // If a listener called this, the operation that it heard of is not listed yet.
  await undefined;
  while (busy.size > 0) await Promise.all([...busy].map((scheduler) => scheduler.last!.whenSettled()));
  const outcomes = await Promise.allSettled(devices.map((device) => device.stop()));
  events.trace?.flush();
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
