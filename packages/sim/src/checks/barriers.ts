import type { Reporter } from "../reporter.ts";
import type { Site } from "../site.ts";

export interface Arrival {
  readonly threadId: number;
  readonly site: Site;
}

/** Two threads of a team met at different barriers. */
export function reportSplitBarrier(reporter: Reporter, first: Arrival, second: Arrival): void {
  if (!reporter.isNew("barrier", first.site)) return;
  reporter.report({
    kind: "barrier",
    problem: "the threads of a team wait at different barriers",
    threads: [first, second].map(({ threadId, site }) => reporter.witness(threadId, "waits", site)),
    advice: "Move the barrier out of the branches, so that the whole team reaches the same one.",
  });
}

/** A thread wrote memory and ended, without passing a barrier that others of its team wait at. */
export function reportSkippedBarrier(reporter: Reporter, waiting: Arrival, skipperId: number): void {
  if (!reporter.isNew("barrier", waiting.site)) return;
  reporter.report({
    kind: "barrier",
    problem: "only part of a team reaches a barrier",
    threads: [
      reporter.witness(waiting.threadId, "waits", waiting.site),
      reporter.witness(skipperId, "does its work and ends without the barrier", waiting.site),
    ],
    advice: "Move the barrier out of the branch, so that the whole team reaches it.",
  });
}
