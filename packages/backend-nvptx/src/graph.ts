import type { GpuDispatch, GpuGraph } from "@offload-ts/backend-kit/gpu";
import type { Context } from "./context.ts";
import type { Device } from "./device.ts";
import type { Handle, KernelNodeParams } from "./driver/api.ts";
import type { Kernel } from "./kernel.ts";
import type { Stream } from "./stream.ts";

/** A CUDA graph of kernel nodes in a straight line, which is the shape that the driver launches fastest. */
export class Graph implements GpuGraph {
  readonly #device: Device;
  readonly #context: Context;
  readonly #params: readonly KernelNodeParams[];
  /** The executable's nodes are named by those of the graph that it was made from, so that stays too. */
  readonly #graph: Handle;
  readonly #nodes: Handle[] = [];
  readonly #executable: Handle;

  constructor(device: Device, dispatches: readonly GpuDispatch[]) {
    const { context } = device;
    this.#device = device;
    this.#context = context;
    this.#params = dispatches.map(({ kernel, ...shape }) => ({ fn: (kernel as Kernel).fn, ...shape }));
    const graph = context.get("cuGraphCreate", (driver, out) => driver.cuGraphCreate(out, 0));
    this.#graph = graph;
    try {
      for (const params of this.#params) {
        const before = this.#nodes.slice(-1);
        this.#nodes.push(
          context.get("cuGraphAddKernelNode", (driver, out) => driver.cuGraphAddKernelNode(out, graph, before, params)),
        );
      }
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
}
