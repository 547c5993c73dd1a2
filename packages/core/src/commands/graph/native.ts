/** A graph in the plugin's own form. */
import type { GraphNode } from "../../abi/graph.ts";
import type { Entry, Launch, Report } from "../../abi/launch.ts";
import { resultOf, type Steps } from "../../awaitable.ts";
import type { Driver } from "../../driver/driver.ts";
import { hasCode } from "../../errors.ts";
import type { RuntimeEvent } from "../../events.ts";
import { unwatch, type Watch } from "../../memory/collector.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Command, Operation } from "../../scheduler/operation.ts";
import { StoredReduction, storedBytes } from "../launch/into.ts";
import { KernelLaunch } from "../launch/launch.ts";
import { withSeed } from "../launch/seed.ts";
import { type RecordedCall, type RecordedLaunch, RecordedTransfer } from "./calls.ts";

/** A recorded call, and its command. */
export interface Step {
  readonly call: RecordedCall;
  readonly command: Command;
}

export function launchOf({ origin }: Command): KernelLaunch | undefined {
  if (origin instanceof StoredReduction) return origin.launch;
  return origin instanceof KernelLaunch ? origin : undefined;
}

/** The operation that is replaying. It is apart from the graph, which the plugin's reports must not keep alive. */
interface Turn {
  operation: Operation | undefined;
}

export class NativeGraph {
  readonly handle: unknown;
  readonly #launches: number;
  readonly #events: readonly RuntimeEvent[];
  readonly #turn: Turn;
  readonly #watch: Watch;

  private constructor(
    { driver, pool }: DeviceState,
    graph: { handle: unknown },
    nodes: readonly GraphNode[],
    turn: Turn,
  ) {
    this.handle = graph.handle;
    this.#launches = nodes.filter(({ kind }) => kind === "launch").length;
    this.#events = nodes.flatMap((node) => eventOf(driver.id, node) ?? []);
    this.#turn = turn;
    this.#watch = pool.collector.watch(this, driver.destroyGraph.bind(driver, graph));
  }

  /** Loads the kernels. Undefined if some step needs the host, or the plugin declines. */
  static *create(device: DeviceState, steps: readonly Step[]): Steps<NativeGraph | undefined> {
    const turn: Turn = { operation: undefined };
    const nodes: GraphNode[] = [];
    try {
      for (const step of steps) {
        const own = yield* nodesOf(step, turn);
        if (own === undefined) return undefined;
        nodes.push(...own);
      }
      if (nodes.length === 0) return undefined;
      return new NativeGraph(device, yield* resultOf(device.driver.createGraph(nodes)), nodes, turn);
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED")) throw error;
      device.driver.events.debug?.(`${device.id}: a graph is replayed step by step: ${error.message}`);
      return undefined;
    }
  }

  /** Sends faults to this operation. Replays that can fault are never in flight together. */
  reportTo(operation: Operation | undefined): void {
    this.#turn.operation = operation;
  }

  /** Counts the replays that the device has been given, and tells the listeners of each launch and copy. */
  announce({ counts, events }: Driver, times: number): void {
    counts.launches += times * this.#launches;
    for (let time = 0; time < times && events.active; time++) for (const event of this.#events) events.emit(event);
  }

  destroy(): void {
    if (unwatch(this.#watch)) this.#watch.release();
  }
}

function eventOf(device: string, node: GraphNode): RuntimeEvent | undefined {
  if (node.kind === "launch")
    return { type: "launch", device, kernel: node.launch.entry.name, range: [...node.launch.range] };
  return node.kind === "copy" ? { type: "copy", device, direction: "within", bytes: node.to.bytes } : undefined;
}

function* nodesOf({ call, command }: Step, turn: Turn): Steps<GraphNode[] | undefined> {
  if (command.execute === undefined) return [];
  if (call instanceof RecordedTransfer) return call.toNode && [call.toNode()];
  const launch = launchOf(command);
  if (launch === undefined) return undefined;
  const stored = command.origin instanceof StoredReduction ? command.origin : undefined;
  if (launch.plan.isEmpty) return stored === undefined ? [] : identityNodes(stored);
  const totals = stored === undefined ? [] : stored.totals();
  const resolved = totals && (yield* launch.resolve(reportOf(new WeakRef(launch), turn), true));
  if (resolved === undefined) return undefined;
  const { entry } = resolved.launch;
  const nextArgs = entry.program?.seeded ? seeder(entry, launch.args, new WeakRef(call as RecordedLaunch)) : undefined;
  return [{ kind: "launch", ...resolved, totals: totals!, nextArgs }];
}

function seeder(entry: Entry, args: Launch["args"], call: WeakRef<RecordedLaunch>): () => Launch["args"] {
  return () => withSeed(entry, args, call.deref()!.takeSeed());
}

function identityNodes({ launch, destinations }: StoredReduction): GraphNode[] {
  const identity = launch.plan.program!.finish!([]);
  return destinations.map((destination) => ({
    kind: "fill",
    to: destination.owner.span(destination.start, destination.end),
    pattern: storedBytes(destination, identity),
  }));
}

/** The launch lives as long as a replay is in flight. */
function reportOf(launch: WeakRef<KernelLaunch>, turn: Turn): Report {
  const present = (): Report => launch.deref()!.reportTo(turn.operation!);
  return {
    fault: (site, low, high) => present().fault(site, low, high),
    partials: () => {},
    log: (site, words) => present().log(site, words),
    dropped: (lines) => present().dropped(lines),
  };
}
