import type { Geometry } from "@offload-ts/compiler/lanes";
import type { Awaitable, Launch, Partials } from "@offload-ts/core/plugin";

/** One run of a kernel over all its chunks. */
export interface Phase<Memory> extends Launch<Memory> {
  readonly phase?: number;
  /** What its partials hold at the start. */
  readonly earlier?: readonly Partials[] | undefined;
}

/** Runs a launch whose work items are split among threads. The end of a phase is the barrier between two of their loops. */
export async function runInPhases<Memory>(
  { count, ownLists }: NonNullable<Geometry["phases"]>,
  launch: Launch<Memory>,
  run: (phase: Phase<Memory>) => Awaitable<void>,
  isCancelled: () => boolean,
): Promise<void> {
  const { report } = launch;
  let earlier: readonly Partials[] | undefined;
  let hasFaulted = false;
  const own: Launch["report"] = {
    log: (site, words) => report.log(site, words),
    dropped: (lines) => report.dropped(lines),
    partials(lists) {
      earlier = lists;
    },
    fault(site, low, high) {
      hasFaulted = true;
      report.fault(site, low, high);
    },
  };
  for (let phase = 0; phase < count; phase++) {
    await run({ ...launch, report: own, phase, earlier });
    if (hasFaulted || isCancelled()) return;
  }
  if (earlier && earlier.length > ownLists) report.partials(earlier.slice(0, earlier.length - ownLists));
}
