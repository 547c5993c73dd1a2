import {
  type Awaitable,
  type Handles,
  type Launch,
  OffloadError,
  type Plugin,
  type Report,
  type Span,
  type Total,
} from "@offload-ts/core/plugin";
import { errorFor, type Finding, isFatal } from "../findings.ts";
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
  const interrupted = new Set<H["device"]>();
  let started = 0;
  let cancelAtExit: (() => void) | undefined;

  function batchOf(stream: H["stream"]): Batch {
    if (!filling.has(stream)) filling.set(stream, new Batch());
    return filling.get(stream)!;
  }

  /** Hands over the findings of batches that have ended, as one error. */
  function errorOf(batches: readonly Batch[]): OffloadError | undefined {
    const findings = batches.flatMap((batch) => batch.findings.splice(0));
    for (const finding of findings) machine.onFinding(finding);
    return findings.length > 0 ? errorFor(findings) : undefined;
  }

  /** A kernel's fault fails whichever call the plugin makes next. The finding says more than the driver's status. */
  function explain(failure: unknown): never {
    machine.results.forget();
    const lost = failure instanceof OffloadError && failure.code === "DEVICE_LOST";
    const error = lost
      ? errorOf([...recorded.values(), ...filling.values()].filter((batch) => batch.findings.some(isFatal)))
      : undefined;
    if (error === undefined) throw failure;
    throw new OffloadError(error.code, `${error.message}\n${(failure as Error).message.split(". ")[0]}.`, {
      cause: failure,
    });
  }

  /** Runs `next` after a call of the plugin, and stays synchronous if the call is. */
  function explained(call: () => Awaitable<void>, next?: () => void): Awaitable<void> {
    let result: Awaitable<void>;
    try {
      result = call();
    } catch (failure) {
      explain(failure);
    }
    return result instanceof Promise ? result.then(next, explain) : next?.();
  }

  function conclude(event: H["event"]): void {
    const batch = recorded.get(event)!;
    if (batch.faulted || batch.findings.length > 0) machine.results.forget();
    const error = batch.faulted ? undefined : errorOf([batch]);
    if (error !== undefined) throw error;
    for (const download of batch.downloads.splice(0)) download();
  }

  /** The checkers need each launch's notes, and a driver is told nothing of the kernels in a graph. */
  function declineIfChecking(): void {
    if (machine.checkers.size > 0) throw new OffloadError("UNSUPPORTED", "the checkers follow one launch at a time");
  }

  function withNotes(
    device: H["device"],
    launch: Launch<H["memory"]>,
    totals: readonly Total<H["memory"]>[],
    stream: H["stream"],
    submit: (watched: Launch<H["memory"]>) => Awaitable<void>,
  ): Awaitable<void> {
    const { entry, range, threads, sharedBytes, cooperative, args, signal } = launch;
    if (!launched.has(entry)) logForCheck({ launched: entry.name });
    launched.add(entry);
    const batch = batchOf(stream);
    const isStopped = (): boolean => signal?.aborted === true || interrupted.has(device);
    const report = (finding: Finding): void => {
      // The threads of a launch that is stopped leave early, which explains what a checker finds.
      if (isFatal(finding) || !isStopped()) batch.findings.push(finding);
    };
    const facts = { generated: entry.program !== undefined, abortable: signal !== undefined, isStopped };
    const stored = totals.map(({ to }) => {
      const { bytes } = to;
      return { name: "into", address: addressOf(to), bytes, elementBytes: bytes, mapped: false, mirrorOf: undefined };
    });
    const arrays = [...mappings.arraysOf(launch), ...stored];
    machine.notes = { ...namesFor(entry), ...facts, arrays, report };
    try {
      const report = watchFaults(launch.report, batch);
      const watched = { entry, range, threads, sharedBytes, cooperative, args, signal, report };
      return explained(() => submit(watched));
    } finally {
      machine.notes = undefined;
    }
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

    interrupt(device) {
      interrupted.add(device);
      plugin.interrupt?.(device);
    },

    stop(device) {
      interrupted.delete(device);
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
      return explained(() => plugin.copyIn(device, to, from, stream));
    },

    copyOut(device, to, from, stream) {
      if (checksStale) batchOf(stream).downloads.push(() => mappings.downloaded(to, from));
      return explained(() => plugin.copyOut(device, to, from, stream));
    },

    launch: (device, module, launch, stream) =>
      withNotes(device, launch, [], stream, (watched) => plugin.launch(device, module, watched, stream)),

    launchInto(device, module, launch, totals, stream) {
      declineIfChecking();
      return withNotes(device, launch, totals, stream, (watched) =>
        plugin.launchInto!(device, module, watched, totals, stream),
      );
    },

    createGraph(device, nodes) {
      declineIfChecking();
      return plugin.createGraph!(device, nodes);
    },

    replay(device, graph, times, signal, stream) {
      if (signal !== undefined)
        throw new OffloadError("UNSUPPORTED", "only a launch's notes say that it can be aborted");
      return explained(() => plugin.replay!(device, graph, times, signal, stream));
    },

    record(device, stream, timed) {
      try {
        const event = plugin.record!(device, stream, timed);
        recorded.set(event, batchOf(stream));
        filling.delete(stream);
        return event;
      } catch (failure) {
        explain(failure);
      }
    },

    wait: (device, event) =>
      explained(
        () => plugin.wait!(device, event),
        () => conclude(event),
      ),

    releaseEvent(device, event) {
      recorded.delete(event);
      plugin.releaseEvent!(device, event);
    },
  };
}
