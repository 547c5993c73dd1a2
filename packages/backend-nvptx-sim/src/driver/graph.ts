/** Graphs of kernel nodes, and their executables. */
import { type Handle, STATUS } from "@offload-ts/backend-nvptx/driver";
import type { Progress, Task } from "@offload-ts/sim";
import type { Context } from "./context.ts";
import { demand } from "./statuses.ts";

/** A kernel node, with its own copy of the parameters. */
export interface KernelNode {
  /** Undefined once its module is unloaded. */
  readonly start: () => Task | undefined;
}

/** In the order of their making, in which each comes after all that it depends on. */
export class Graph {
  readonly nodes = new Map<Handle, KernelNode>();
  /** Some node does not wait for the one before it. */
  private isForked = false;
  private last: Handle | undefined;

  add(handle: Handle, dependencies: readonly Handle[], node: KernelNode): void {
    demand(dependencies.every((each) => this.nodes.has(each)) && new Set(dependencies).size === dependencies.length);
    this.isForked ||= this.last !== undefined && !dependencies.includes(this.last);
    this.nodes.set(handle, node);
    this.last = handle;
  }

  /** To run unordered nodes in order would hide their races, so they are refused. */
  instantiate(): Executable {
    demand(!this.isForked, STATUS.NOT_SUPPORTED);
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
