import { closedError, type DeviceState } from "../memory/device.ts";
import { intendedWrites } from "../memory/operand.ts";
import { Completion } from "../scheduler/completion.ts";
import { Command, type Executor, Operation, type Use } from "../scheduler/operation.ts";

/** Puts an operation into its queue, and returns its promise. */
export function submit<T>(operation: Operation, completion = new Completion<T>(operation)): Completion<T> {
  operation.completion = completion as Completion<unknown>;
  operation.queue.enqueue(operation);
  return completion;
}

/** A call that is refused still takes its place in the queue, so the failure rules hold for it too. */
export function refusal(queue: Executor, error: unknown, uses: readonly Use[] = []): Operation {
  const operation = new Operation(queue, new Command(uses));
  operation.fail(error);
  return operation;
}

/** The operation of a call, or of its refusal. `written` is the array that it is to write. */
export function operationOf(queue: Executor, plan: () => Command, written?: unknown): Operation {
  try {
    return new Operation(queue, plan());
  } catch (error) {
    return refusal(queue, error, written === undefined ? [] : intendedWrites([written]));
  }
}

export function submitPlanned<T>(
  device: DeviceState,
  queue: Executor,
  name: string,
  plan: () => Command<T>,
  written?: unknown,
): Promise<T> {
  return device.session.closed ? Promise.reject(closedError(name)) : submit(operationOf(queue, plan, written));
}
