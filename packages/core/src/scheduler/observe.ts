import type { Awaitable } from "../abi/plugin.ts";
import type { Steps } from "../awaitable.ts";
import type { Timeline } from "../driver/timeline.ts";
import type { RuntimeEvent, Tracer } from "../events.ts";
import type { Executor } from "./operation.ts";

export type Work = (stream: unknown) => Awaitable<void>;

/**
 * When each queue's last traced work ended: the next cannot have begun earlier, whenever it was submitted. Where two
 * clocks take turns, the end that was `drawn` may be later than the moment at which the host had `seen` it.
 */
const traceEnds = new WeakMap<Executor, { readonly drawn: number; readonly seen: number }>();
/** A viewer drops a span that overlaps the one before it, if only by rounding. */
const GAP_MILLISECONDS = 5e-6;

/** Submits a copy or a launch, tells the listeners, and times it for the trace, which also gets `details`. */
export function* submitObserved(queue: Executor, event: RuntimeEvent, work: Work, details?: object): Steps {
  const { timeline } = queue;
  const { events } = queue.driver;
  if (events.trace !== undefined && timeline !== undefined) {
    yield* submitBetweenEvents(queue, timeline, events.trace, { ...event, ...details }, work);
  } else {
    const start = events.trace === undefined ? 0 : performance.now();
    yield work(timeline?.use());
    events.trace?.span({ ...event, ...details }, queue.number, start, performance.now() - start, "host");
  }
  if (events.active) events.emit(event);
}

function* submitBetweenEvents(
  queue: Executor,
  timeline: Timeline,
  trace: Tracer,
  event: RuntimeEvent,
  work: Work,
): Steps {
  const submittedAt = performance.now();
  const before = timeline.stamp();
  try {
    yield work(timeline.use());
    const after = timeline.stamp();
    before.users++;
    after.checks.push(() => {
      const { drawn = 0, seen = 0 } = traceEnds.get(queue) ?? {};
      const [start, now] = [Math.max(submittedAt, drawn), performance.now()];
      const measured = queue.driver.elapsed(before.event, after.event);
      const duration = measured ?? now - Math.max(submittedAt, seen);
      traceEnds.set(queue, { drawn: start + duration + GAP_MILLISECONDS, seen: now });
      trace.span(event, queue.number, start, duration, measured === undefined ? "host" : "device");
      timeline.release(before);
    });
    timeline.release(after);
  } finally {
    timeline.release(before);
  }
}
