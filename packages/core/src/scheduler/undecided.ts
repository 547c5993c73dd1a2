/**
 * Operations whose uses are not known yet: launches that wait for the compiler. Each has its place in its queue and
 * keeps its arrays, and its hazards are recorded once it is decided. A call that needs them sooner forces the decision.
 */
import { RESOLVED } from "../awaitable.ts";
import type { ByteRange } from "../range-set.ts";
import type { Command, Operation, Tracked, Use } from "./operation.ts";

/** Each call looks through them, and a program that queues more without a pause is not waiting for its event loop. */
const MAX_UNDECIDED = 256;

/** Of all runtimes, since they may share host memory. In the order of their calls. */
export const undecided = new Set<Operation>();

export function hasRoomForUndecided(): boolean {
  return undecided.size < MAX_UNDECIDED;
}

export type Bytes = ByteRange & { readonly owner: Tracked };

export function overlaps(a: Bytes, b: Bytes): boolean {
  return a.owner === b.owner && a.start < b.end && b.start < a.end;
}

/** The undecided operations that have such a use. */
export function undecidedWith(matches: (use: Use) => boolean): Operation[] {
  return [...undecided].filter(({ command }) => command.uses.some(matches));
}

/** Gives an operation its real command, which keeps memory in the place of the provisional one. */
export function replaceCommand(operation: Operation, command: Command): void {
  command.retain();
  for (const { resource } of operation.command.uses) {
    if (resource === undefined) continue;
    operation.keep(resource);
    resource.release();
  }
  operation.command = command;
  undecided.delete(operation);
  // Another queue's call may be forcing this one.
  void RESOLVED.then(() => operation.queue.wake());
}
