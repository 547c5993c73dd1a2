import { type Arrival, type Knowledge, reportSkippedBarrier, reportSplitBarrier } from "@offload-ts/sim";
import { giveAll } from "./collectives.ts";
import type { Grid } from "./grid.ts";
import { READY, type Thread } from "./thread.ts";

/** One of a team's sixteen barriers, which counts whole warps. */
interface Barrier {
  warps: number;
  /** How many threads it waits for; 0 for all that have not exited. */
  readonly count: number;
  readonly waiting: Thread[];
  /** What the threads that arrived and went on had done. */
  readonly handedOver: Knowledge[];
}

export class Barriers {
  /** A thread that has written memory and exited since the last barrier. */
  skipperId: number | undefined = undefined;
  private readonly open = new Map<number, Barrier>();
  private readonly grid: Grid;

  constructor(grid: Grid) {
    this.grid = grid;
  }

  /** All the live lanes of a warp have arrived. Their inputs are a predicate, the barrier's number and its count. */
  arrive(lanes: readonly Thread[], liveWarps: number): void {
    const { b: number, c: count, collective } = lanes[0]!;
    if (!this.open.has(number)) this.open.set(number, { warps: 0, count, waiting: [], handedOver: [] });
    const barrier = this.open.get(number)!;
    barrier.warps++;
    if (count !== 0 && this.grid.checker !== undefined) barrier.handedOver.push(this.grid.order.publish(lanes));
    if (collective!.barrier !== "arrive") barrier.waiting.push(...lanes);
    else for (const lane of lanes) lane.state = READY;
    this.releaseComplete(liveWarps);
  }

  releaseComplete(liveWarps: number): void {
    if (this.open.size === 0) return;
    for (const [number, barrier] of this.open) {
      if (barrier.count === 0 ? barrier.warps < liveWarps : barrier.warps * 32 < barrier.count) continue;
      this.open.delete(number);
      const { waiting } = barrier;
      const votes = waiting.reduce((total, thread) => total + thread.a, 0);
      giveAll(waiting, votes, votes === waiting.length);
      for (const thread of waiting) thread.state = READY;
      if (this.grid.checker !== undefined) this.check(barrier);
    }
  }

  reset(): void {
    if (this.open.size > 0) this.open.clear();
    this.skipperId = undefined;
  }

  private check({ count, waiting, handedOver }: Barrier): void {
    const { order, reporter, sites, checksBarriers } = this.grid;
    if (count !== 0) {
      order.acquire(waiting, handedOver);
      return;
    }
    order.barrier(waiting);
    const first = waiting[0]!;
    if (checksBarriers && first.collective!.barrier === "aligned") {
      const arrival = (thread: Thread): Arrival => ({ threadId: thread.id, site: sites[thread.site]! });
      const elsewhere = waiting.find((thread) => thread.site !== first.site);
      if (elsewhere !== undefined) reportSplitBarrier(reporter, arrival(first), arrival(elsewhere));
      if (this.skipperId !== undefined) reportSkippedBarrier(reporter, arrival(first), this.skipperId);
    }
    this.skipperId = undefined;
    for (const thread of waiting) thread.hasWritten = false;
  }
}
