/** The command of a graph's run: one operation, however many launches it makes. */
import type { Steps } from "../../awaitable.ts";
import { BATCH_SIZE } from "../../driver/timeline.ts";
import { hasCode } from "../../errors.ts";
import { nextTurn } from "../../event-loop.ts";
import { drainIfAtRisk } from "../../memory/transfer.ts";
import { Command, type Operation } from "../../scheduler/operation.ts";
import { MAX_IN_FLIGHT } from "../../scheduler/scheduler.ts";
import { hasRoomForUndecided } from "../../scheduler/undecided.ts";
import { RecordedLaunch } from "./calls.ts";
import type { Instance } from "./instance.ts";
import type { NativeGraph } from "./native.ts";

/** Replays go in slices of about this long, between which the host looks for a failure and lets its event loop turn. */
const SLICE_MILLISECONDS = 10;
const MAX_GROWTH = 8;

/** With `mayBuild` false, the plugin is not asked for a graph of its own. */
export function planReplay(instance: Instance, times: number, mayBuild: boolean): Command<void> {
  const { ready } = instance;
  const decide = (): Command<void> =>
    new Command(instance.decide().uses, (operation) => replay(operation, instance, times, mayBuild));
  if (ready === undefined || instance.isDecided || !hasRoomForUndecided()) return decide();
  const provisional = { ready, decide, writesIfRefused: (error: unknown) => instance.writesIfRefused(error) };
  return new Command(instance.keeps, undefined, { provisional });
}

function* replay(operation: Operation, instance: Instance, times: number, mayBuild: boolean): Steps {
  const { queue, signal } = operation;
  const { driver } = queue;
  const { steps, canFault, hasForeign } = instance.decide();
  if (times === 0 || steps.length === 0) return;
  // It may wait on the host half way, so it must never be skipped and start over.
  if (signal === undefined) yield* drainIfAtRisk(queue);
  else yield queue.drain();
  // Only generated kernels know to do nothing after a fault or an abort. A trace times each launch.
  const canStop = canFault || signal !== undefined;
  const isNative =
    mayBuild &&
    driver.plugin.createGraph !== undefined &&
    driver.events.trace === undefined &&
    !(hasForeign && canStop);
  const native = isNative ? yield* instance.native() : undefined;
  if (native === undefined)
    yield* inSlices(operation, instance, times, (count) => stepThrough(operation, instance, count));
  else yield* replayNatively(operation, instance, native, times);
}

function* inSlices(operation: Operation, instance: Instance, times: number, submit: (count: number) => Steps): Steps {
  const { queue, signal } = operation;
  // The device is idle between two slices, so one that nothing can stop has as many launches as a queue would.
  const least = signal === undefined ? Math.ceil(MAX_IN_FLIGHT / instance.decide().steps.length) : 1;
  for (let left = times; !isStopped(operation); ) {
    const count = Math.min(left, Math.max(instance.slice ?? 0, least));
    const start = performance.now();
    operation.engaged = "generated";
    yield* submit(count);
    left -= count;
    if (left === 0) return;
    yield queue.drain();
    instance.slice = Math.floor(count * Math.min(SLICE_MILLISECONDS / (performance.now() - start), MAX_GROWTH));
    yield new Promise<void>((resume) => nextTurn(resume));
  }
}

function isStopped(operation: Operation): boolean {
  if (operation.signal?.aborted) operation.fail(operation.signal.reason);
  return operation.failure !== undefined;
}

function* replayNatively(operation: Operation, instance: Instance, graph: NativeGraph, times: number): Steps {
  const { queue, signal } = operation;
  const { driver } = queue;
  const mustWait = instance.decide().canFault || signal !== undefined;
  let isSound = false;
  graph.reportTo(mustWait ? operation : undefined);
  try {
    yield* inSlices(operation, instance, times, function* (count) {
      try {
        yield driver.call("replay", graph.handle, count, signal, queue.timeline?.use());
      } catch (error) {
        if (!hasCode(error, "UNSUPPORTED")) throw error;
        return yield* stepThrough(operation, instance, count);
      }
      graph.announce(count);
    });
    if (mustWait) yield queue.drain();
    isSound = !isStopped(operation);
  } finally {
    if (!isSound) yield* discard(operation, instance);
    graph.reportTo(undefined);
  }
}

function* discard({ queue }: Operation, instance: Instance): Steps {
  try {
    yield queue.drain();
  } catch {
    // The operation has failed, but the stream is empty all the same.
  }
  instance.dropNative();
}

/** Core's own replay: each command in turn, as part of the one operation. */
function* stepThrough(operation: Operation, instance: Instance, times: number): Steps {
  const { queue } = operation;
  const { steps } = instance.decide();
  let submitted = 0;
  for (let time = 0; time < times; time++) {
    for (const { call, command } of steps) {
      operation.seed = call instanceof RecordedLaunch ? call.takeSeed() : undefined;
      yield* command.execute?.(operation) ?? [];
      if (isStopped(operation)) return;
      command.verify?.(operation);
      operation.engaged = "generated";
      if (++submitted % BATCH_SIZE !== 0) continue;
      if (submitted % MAX_IN_FLIGHT !== 0) queue.timeline?.flush();
      else yield* settle(operation);
    }
  }
  if (operation.hasTemporaries) yield* settle(operation);
}

/** Backpressure. It also gives back the copies that launches made of outer tables. */
function* settle(operation: Operation): Steps {
  yield operation.queue.drain();
  operation.releaseTemporaries();
}
