/** A graph in the plugin's own form. */
import type { GraphNode } from "../../abi/graph.ts";
import { resultOf, type Steps } from "../../awaitable.ts";
import { hasCode } from "../../errors.ts";
import type { RuntimeEvent } from "../../events.ts";
import { unwatch, type Watch } from "../../memory/collector.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Operation } from "../../scheduler/operation.ts";
import { launchOf, nodesOf, type Shared, type Step } from "./nodes.ts";

type Handle = { readonly handle: unknown };

export class NativeGraph {
  readonly handle: unknown;
  readonly #launches: number;
  readonly #events: readonly RuntimeEvent[];
  readonly #shared: Shared;
  readonly #watch: Watch;

  private constructor(shared: Shared, graph: Handle, steps: readonly Step[], nodes: readonly GraphNode[]) {
    const { id, pool } = shared.device;
    this.handle = graph.handle;
    this.#launches = steps.filter(({ command }) => launchOf(command)?.plan.isEmpty === false).length;
    this.#events = nodes.flatMap((node) => eventOf(id, node) ?? []);
    this.#shared = shared;
    this.#watch = pool.collector.watch(this, giveBack.bind(undefined, shared, graph));
  }

  /** Loads the kernels. Undefined if some step needs the host, or the plugin declines. */
  static *create(device: DeviceState, steps: readonly Step[]): Steps<NativeGraph | undefined> {
    const shared: Shared = { device, operation: undefined, scratch: [] };
    const decline = (reason: string): undefined =>
      void device.driver.events.debug?.(`${device.id}: a graph is replayed step by step: ${reason}`);
    const nodes: GraphNode[] = [];
    let graph: Handle | undefined;
    try {
      for (const [at, step] of steps.entries()) {
        const own = yield* nodesOf(step, shared);
        if (own === undefined) return decline(`its step ${at + 1} needs the host`);
        nodes.push(...own);
      }
      if (nodes.length === 0) return undefined;
      graph = yield* resultOf(device.driver.createGraph(nodes));
      return new NativeGraph(shared, graph, steps, nodes);
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED")) throw error;
      return decline(error.message);
    } finally {
      if (graph === undefined) giveBack(shared, undefined);
    }
  }

  /** Sends faults to this operation. Replays that can fault are never in flight together. */
  reportTo(operation: Operation | undefined): void {
    this.#shared.operation = operation;
  }

  /** Counts the replays that the device has been given, and tells the listeners of each launch and copy. */
  announce(times: number): void {
    const { counts, events } = this.#shared.device.driver;
    counts.launches += times * this.#launches;
    for (let time = 0; time < times && events.active; time++) for (const event of this.#events) events.emit(event);
  }

  destroy(): void {
    if (unwatch(this.#watch)) this.#watch.release();
  }
}

function giveBack({ device, scratch }: Shared, graph: Handle | undefined): void {
  if (graph !== undefined) device.driver.destroyGraph(graph);
  for (const storage of scratch) storage.release();
}

function eventOf(device: string, node: GraphNode): RuntimeEvent | undefined {
  if (node.kind === "fill") return undefined;
  if (node.kind === "copy") return { type: "copy", device, direction: "within", bytes: node.to.bytes };
  return { type: "launch", device, kernel: node.launch.entry.name, range: [...node.launch.range] };
}
