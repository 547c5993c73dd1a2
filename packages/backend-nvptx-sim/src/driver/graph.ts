/** Graphs of kernel nodes, and their executables. */
import { FLAG, type Handle, STATUS } from "@offload-ts/backend-nvptx/driver";
import type { Progress, Task } from "@offload-ts/sim";
import type { Context } from "./context.ts";
import { demand } from "./statuses.ts";

/** A kernel node, with its own copy of the parameters. */
export interface KernelNode {
  /** It begins with `griddepcontrol.wait`. */
  readonly waitsFirst: boolean;
  /** Undefined once its module is unloaded. */
  readonly start: () => Task | undefined;
}

export class Graph {
  /** In the order of their making. */
  readonly nodes = new Map<Handle, KernelNode>();
  private readonly dependencies = new Map<Handle, Set<Handle>>();

  add(handle: Handle, dependencies: readonly Handle[], node: KernelNode): void {
    demand(dependencies.every((each) => this.nodes.has(each)) && new Set(dependencies).size === dependencies.length);
    this.nodes.set(handle, node);
    this.dependencies.set(handle, new Set(dependencies));
  }

  /** `edge` is a `CUgraphEdgeData`. A programmatic edge to a kernel that never waits would be a race, and is refused. */
  connect(from: Handle, to: Handle, [fromPort, toPort, type, ...reserved]: Uint8Array): void {
    demand(this.nodes.has(from) && this.nodes.has(to) && !this.dependencies.get(to)!.has(from));
    demand(toPort === 0 && reserved.length === 5 && reserved.every((byte) => byte === 0));
    const isProgrammatic = type === FLAG.GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    demand(isProgrammatic ? fromPort === FLAG.GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC : type === 0 && fromPort === 0);
    demand(from < to && (!isProgrammatic || this.nodes.get(to)!.waitsFirst), STATUS.NOT_SUPPORTED);
    this.dependencies.get(to)!.add(from);
  }

  /** To run unordered nodes in order would hide their races, so each must depend on the one before it. */
  instantiate(): Executable {
    const handles = [...this.nodes.keys()];
    const isChain = handles.every((handle, at) => at === 0 || this.dependencies.get(handle)!.has(handles[at - 1]!));
    demand(isChain, STATUS.NOT_SUPPORTED);
    return new Executable(this);
  }

  destroy(): void {
    this.nodes.clear();
  }
}

export class Executable {
  private readonly source: Graph;
  private readonly nodes: Map<Handle, KernelNode>;
  private latest: Launch | undefined;

  constructor(source: Graph) {
    this.source = source;
    this.nodes = new Map(source.nodes);
  }

  /** Launches that are in flight keep the node as it was. */
  replace(handle: Handle, node: KernelNode): void {
    demand(this.nodes.has(handle) && this.source.nodes.has(handle));
    this.nodes.set(handle, node);
  }

  launch(context: Context): Task {
    this.latest = new Launch(context, [...this.nodes.values()], this.latest);
    return this.latest;
  }
}

/** One launch of an executable. It waits for the last, on whatever stream that is. */
class Launch implements Task {
  private readonly context: Context;
  private readonly nodes: readonly KernelNode[];
  private previous: Launch | undefined;
  private next = 0;
  private running: Task | undefined;

  constructor(context: Context, nodes: readonly KernelNode[], previous: Launch | undefined) {
    this.context = context;
    this.nodes = nodes;
    this.previous = previous;
  }

  private get isDone(): boolean {
    return this.next === this.nodes.length || this.context.error !== STATUS.SUCCESS;
  }

  run(deadline: number): Progress {
    if (this.previous?.isDone === false) return "waiting";
    this.previous = undefined;
    while (!this.isDone) {
      this.running ??= this.nodes[this.next]!.start();
      if (this.running === undefined) this.context.fail(STATUS.INVALID_PC);
      const progress = this.running?.run(deadline) ?? "done";
      if (progress !== "done") return progress;
      this.running = undefined;
      this.next++;
      if (!this.isDone && performance.now() >= deadline) return "running";
    }
    return "done";
  }

  deadlock(): void {
    this.running?.deadlock?.();
  }
}
