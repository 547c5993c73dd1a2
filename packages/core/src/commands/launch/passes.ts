/** Launches a program that reduces a record: once over the work items, and then over the records that its teams have left. */
import type { Manifest } from "../../abi/manifest.ts";
import type { ArrayArgument, Launch, Report, Span } from "../../abi/plugin.ts";
import type { Partials, Passes } from "../../abi/program.ts";
import type { Steps } from "../../awaitable.ts";
import type { DeviceState } from "../../memory/device.ts";
import { Storage } from "../../memory/storage.ts";
import { allocate } from "../../memory/transfer.ts";
import { PASS_SCALARS } from "../../program/supplied.ts";
import type { Operation } from "../../scheduler/operation.ts";
import { volume } from "./range.ts";

/** How many teams or threads keep a device busy, and how many neighbours a thread takes before its team combines. */
interface Grain {
  readonly teams: number;
  readonly threads: number;
  readonly orderedRun: number;
  readonly freeRun: number;
}

/**
 * A GPU's ordered runs are short, so that a subgroup's loads stay within its cache. A CPU's are no power of two, so that
 * its lanes fall in different cache sets. A simulator takes every path in a small launch.
 */
const GRAINS = {
  gpu: { teams: 4096, threads: 2 ** 18, orderedRun: 16, freeRun: 2 ** 16 },
  cpu: { teams: 256, threads: Infinity, orderedRun: 272, freeRun: 128 },
  simulated: { teams: 3, threads: Infinity, orderedRun: 2, freeRun: 2 },
} satisfies Record<string, Grain>;

/** Shares are passed as words. */
const MAX_SHARE = 2 ** 30;

type Geometry<Memory = unknown> = Pick<Launch<Memory>, "range" | "threads" | "args">;

interface Pass {
  readonly teams: number;
  /** How many work items, teams of the user's or stored records a team takes at a time, and in all. */
  readonly step: number;
  readonly share: number;
  /** How many records it reads; 0 for the first pass. */
  readonly stored: number;
}

/** They depend on the launch and the kind of device alone, so each run groups its records in the same way. */
function passesOf({ kind, simulated }: Manifest, { threads, ordered }: Passes, launch: Geometry): Pass[] {
  const grain = simulated ? GRAINS.simulated : kind === "cpu" ? GRAINS.cpu : GRAINS.gpu;
  const [count, size] = [volume(launch.range), volume(threads)];
  const fairShare = Math.min(Math.ceil(count / Math.min(grain.teams, grain.threads / size)), MAX_SHARE);
  const run = Math.min(Math.ceil(fairShare / size), ordered ? grain.orderedRun : grain.freeRun);
  const step = launch.threads === undefined ? run * size : 1;
  const share = Math.ceil(fairShare / step) * step;
  const teams = Math.ceil(count / share);
  const all = Math.ceil(teams / size) * size;
  const first = { teams, step, share, stored: 0 };
  return teams === 1 ? [first] : [first, { teams: 1, step: all, share: all, stored: teams }];
}

function geometryOf<Memory>(
  { threads }: Passes,
  { range, args }: Geometry<Memory>,
  pass: Pass,
  records: ArrayArgument<Memory>,
): Geometry<Memory> {
  const scalars = { ...pass, extent0: range[0], extent1: range[1], extent2: range[2] };
  return { range: [pass.teams, 1, 1], threads, args: [...args, records, ...PASS_SCALARS.map((name) => scalars[name])] };
}

/** The first pass of a launch, with no memory, as `prepare` gives it to a plugin. */
export function firstPassOf({ manifest }: DeviceState, passes: Passes, launch: Geometry<never>): Geometry<never> {
  const [first] = passesOf(manifest, passes, launch) as [Pass];
  return geometryOf(passes, launch, first, { length: first.teams * passes.words, span: undefined, host: undefined });
}

/** A report for each of two passes. Together they give `report` each reduction's partial results, from the pass that has them. */
function splitReport(report: Report, { reductions }: Passes): Report[] {
  let earlier: readonly Partials[] = [];
  const taking = (partials: Report["partials"]): Report => ({
    fault: (site, low, high) => report.fault(site, low, high),
    log: (site, words) => report.log(site, words),
    dropped: (lines) => report.dropped(lines),
    partials,
  });
  return [
    taking((lists) => {
      earlier = lists.map((list, at) => list.slice(0, reductions.includes(at) ? 0 : list.length));
    }),
    taking((lists) => report.partials(earlier.map((list, at) => (reductions.includes(at) ? lists[at]! : list)))),
  ];
}

/** How much memory a launch's records take, and its passes once they have that. */
export function planPasses(
  { manifest }: DeviceState,
  launch: Launch,
): { readonly bytes: number; launchesOver(span: Span): Launch[] } {
  const passes = launch.entry.program!.passes!;
  const planned = passesOf(manifest, passes, launch);
  const length = planned[0]!.teams * passes.words;
  const launchesOver = (span: Span): Launch[] =>
    planned.map((pass) => ({ ...launch, ...geometryOf(passes, launch, pass, { length, span, host: undefined }) }));
  return { bytes: 4 * length, launchesOver };
}

export function* submitPasses(
  operation: Operation,
  device: DeviceState,
  launch: Launch,
  submit: (pass: Launch) => Steps,
): Steps {
  const { queue, signal } = operation;
  const { bytes, launchesOver } = planPasses(device, launch);
  const storage = new Storage(device, { start: 0, end: bytes });
  operation.keep(storage);
  yield* allocate(queue, storage);
  const planned = launchesOver(storage.span(0, bytes));
  const reports = planned.length === 1 ? [launch.report] : splitReport(launch.report, launch.entry.program!.passes!);
  for (const [at, pass] of planned.entries()) {
    // A pass that was stopped, or that failed on a plugin with no error word, has left records unwritten.
    if (at > 0 && signal !== undefined) yield queue.drain();
    if (signal?.aborted || operation.failure !== undefined) return;
    yield* submit({ ...pass, report: reports[at]! });
  }
}
