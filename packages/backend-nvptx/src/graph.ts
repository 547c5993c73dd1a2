import type { GpuDispatch, GpuGraph } from "@offload-ts/backend-kit/gpu";
import type { Context } from "./context.ts";
import { PROGRAMMATIC_EDGE } from "./dependent-launch.ts";
import type { Device } from "./device.ts";
import type { Handle, KernelNodeParams } from "./driver/api.ts";
import type { Kernel } from "./kernel.ts";
import type { Stream } from "./stream.ts";

interface Node extends KernelNodeParams {
  /** It waits for the node before it by itself. */
  readonly isDependent: boolean;
}

/** A CUDA graph of kernel nodes in a straight line, which is the shape that the driver launches fastest. */
export class Graph implements GpuGraph {
  readonly #device: Device;
  readonly #context: Context;
  readonly #params: readonly KernelNodeParams[];
  /** The executable's nodes are named by those of the graph that it was made from, so that stays too. */
  readonly #graph: Handle;
  readonly #nodes: Handle[] = [];
  readonly #executable: Handle;

  static async create(device: Device, dispatches: readonly GpuDispatch[]): Promise<Graph> {
    const twins = new Map<Kernel, Kernel>();
    const nodes: Node[] = [];
    for (const { kernel: given, ...shape } of dispatches) {
      const kernel = given as Kernel;
      const isDependent = kernel.dependent !== undefined && isOneWave(kernel, shape);
      if (isDependent && !twins.has(kernel)) twins.set(kernel, await kernel.dependent!());
      nodes.push({ fn: (isDependent ? twins.get(kernel)! : kernel).fn, isDependent, ...shape });
    }
    return new Graph(device, nodes);
  }

  private constructor(device: Device, nodes: readonly Node[]) {
    const { context } = device;
    this.#device = device;
    this.#context = context;
    this.#params = nodes;
    const graph = context.get("cuGraphCreate", (driver, out) => driver.cuGraphCreate(out, 0));
    this.#graph = graph;
    try {
      for (const node of nodes) this.#append(node);
      this.#executable = context.get("cuGraphInstantiate", (driver, out) => driver.cuGraphInstantiate(out, graph, 0));
    } catch (error) {
      context.abandon((driver) => driver.cuGraphDestroy(graph));
      throw error;
    }
  }

  launch({ handle }: Stream): void {
    this.#context.call("cuGraphLaunch", (driver) => driver.cuGraphLaunch(this.#executable, handle));
  }

  setParams(position: number, params: Uint8Array): void {
    const [node, changed] = [this.#nodes[position]!, { ...this.#params[position]!, params }];
    this.#context.call("cuGraphExecKernelNodeSetParams", (driver) =>
      driver.cuGraphExecKernelNodeSetParams(this.#executable, node, changed),
    );
  }

  /** An executable owns device memory, and freeing that may wait for every running kernel. */
  destroy(): void {
    this.#device.quiescence.defer(() => {
      this.#context.dispose("cuGraphExecDestroy", (driver) => driver.cuGraphExecDestroy(this.#executable));
      this.#context.dispose("cuGraphDestroy", (driver) => driver.cuGraphDestroy(this.#graph));
    });
  }

  #append(params: Node): void {
    const [context, graph, last] = [this.#context, this.#graph, this.#nodes.at(-1)];
    const dependencies = last === undefined || params.isDependent ? [] : [last];
    const node = context.get("cuGraphAddKernelNode", (driver, out) =>
      driver.cuGraphAddKernelNode(out, graph, dependencies, params),
    );
    this.#nodes.push(node);
    if (last === undefined || !params.isDependent) return;
    context.call("cuGraphAddDependencies", (driver) =>
      driver.cuGraphAddDependencies!(graph, last, node, PROGRAMMATIC_EDGE),
    );
  }
}

/** A launch of more teams than run at once is too long to gain from an early start. */
function isOneWave(kernel: Kernel, { teams, threads, sharedBytes }: Omit<GpuDispatch, "kernel">): boolean {
  return teams[0] * teams[1] * teams[2] <= kernel.residentTeams(threads[0] * threads[1] * threads[2], sharedBytes);
}
