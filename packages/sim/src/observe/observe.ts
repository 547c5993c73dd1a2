import { type Handles, type Launch, OffloadError, type Plugin, type Report, type Span } from "@offload-ts/core/plugin";
import { errorFor, type Finding } from "../findings.ts";
import type { Machine } from "../machine.ts";
import { atExit, logForCheck } from "./environment.ts";
import { Mappings } from "./mappings.ts";
import { namesFor } from "./notes.ts";

/** The work of a stream between two events. */
class Batch {
  readonly findings: Finding[] = [];
  readonly downloads: (() => void)[] = [];
  /** A compiled kernel failed one of its own checks. Its threads then stop early, which explains any finding. */
  faulted = false;
}

function watchFaults(report: Report, batch: Batch): Report {
  return {
    fault(site, low, high) {
      batch.faulted = true;
      report.fault(site, low, high);
    },
    partials: (lists) => report.partials(lists),
    log: (site, words) => report.log(site, words),
    dropped: (lines) => report.dropped(lines),
  };
}

/**
 * Wraps a plugin with native queues whose driver runs on `machine`. The plugin's calls pass through unchanged. On the
 * way down the machine learns the names and host arrays behind them, and on the way up its findings become errors.
 */
export function observe<H extends Handles>(
  plugin: Plugin<H>,
  machine: Machine,
  addressOf: (span: Span<H["memory"]>) => number,
): Plugin<H> {
  const mappings = new Mappings(machine, addressOf);
  const checksStale = machine.checkers.has("stale");
  const filling = new Map<H["stream"], Batch>();
  const recorded = new Map<H["event"], Batch>();
  const launched = new WeakSet<object>();
  let started = 0;
  let cancelAtExit: (() => void) | undefined;

  function batchOf(stream: H["stream"]): Batch {
    if (!filling.has(stream)) filling.set(stream, new Batch());
    return filling.get(stream)!;
  }

  /** The error for a batch that has ended, if it has findings. */
  function conclude(batch: Batch, failure?: unknown): OffloadError | undefined {
    if (batch.faulted || batch.findings.length > 0 || failure !== undefined) machine.results.forget();
    if (batch.findings.length === 0 || (batch.faulted && failure === undefined)) return undefined;
    for (const finding of batch.findings) machine.onFinding(finding);
    const error = errorFor(batch.findings);
    if (!(failure instanceof Error)) return error;
    return new OffloadError(error.code, `${error.message}\n${failure.message}`, { cause: failure });
  }

  return {
    ...plugin,
    // Behind a pool, the end of a mapping cannot be seen, and reused memory looks initialised.
    ...(machine.checkers.size > 0 && { poolBytes: 0 }),

    start(found, host) {
      const device = plugin.start(found, host);
      if (started++ === 0 && machine.checkers.has("leak")) {
        cancelAtExit = atExit(() => {
          for (const region of machine.leaks.keys()) machine.reclaim(region);
        });
      }
      return device;
    },

    stop(device) {
      if (--started === 0) cancelAtExit?.();
      return plugin.stop(device);
    },

    free(device, memory) {
      const lost = checksStale && machine.results.freed(mappings.placeOf({ memory, offset: 0, bytes: 0 }).region);
      plugin.free(device, memory);
      if (!lost) return;
      machine.onFinding(lost);
      throw errorFor([lost]);
    },

    copyIn(device, to, from, stream) {
      if (checksStale) mappings.uploading(to, from);
      return plugin.copyIn(device, to, from, stream);
    },

    copyOut(device, to, from, stream) {
      if (checksStale) batchOf(stream).downloads.push(() => mappings.downloaded(to, from));
      return plugin.copyOut(device, to, from, stream);
    },

    launch(device, module, launch: Launch<H["memory"]>, stream) {
      const { entry } = launch;
      if (!launched.has(entry)) logForCheck({ launched: entry.name });
      launched.add(entry);
      const batch = batchOf(stream);
      const report = (finding: Finding): void => void batch.findings.push(finding);
      machine.notes = { ...namesFor(entry), arrays: mappings.arraysOf(launch), report };
      try {
        return plugin.launch(device, module, { ...launch, report: watchFaults(launch.report, batch) }, stream);
      } finally {
        machine.notes = undefined;
      }
    },

    record(device, stream, timed) {
      const event = plugin.record!(device, stream, timed);
      recorded.set(event, batchOf(stream));
      filling.delete(stream);
      return event;
    },

    async wait(device, event) {
      const batch = recorded.get(event)!;
      recorded.delete(event);
      try {
        await plugin.wait!(device, event);
      } catch (failure) {
        throw conclude(batch, failure) ?? failure;
      }
      const error = conclude(batch);
      if (error !== undefined) throw error;
      for (const download of batch.downloads) download();
    },
  };
}
