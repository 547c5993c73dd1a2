import { STATUS } from "@offload-ts/backend-nvptx/driver";
import type { Dim3 } from "@offload-ts/core/plugin";
import { KernelFault, type Progress, type Region, type Task, volume } from "@offload-ts/sim";
import { Grid, type GridShape } from "../runtime/grid.ts";
import type { Kernel } from "../runtime/module.ts";
import { MAX_TEAM_SIZE, MAX_TEAMS, MAX_THREADS, teamsPerMultiprocessor } from "./attributes.ts";
import type { Context } from "./context.ts";
import { demand } from "./statuses.ts";

/** What a `CUfunction` stands for. */
export interface Launchable {
  readonly kernel: Kernel;
  maxDynamicSharedBytes: number;
}

export function maxThreadsOf({ fn }: Kernel): number {
  return Math.min(MAX_THREADS, volume(fn.requiredThreads ?? fn.maxThreads ?? [MAX_THREADS, 1, 1]));
}

function fits(size: Dim3, limits: Dim3): boolean {
  return size.every((extent, axis) => Number.isInteger(extent) && extent >= 1 && extent <= limits[axis]!);
}

export type Shape = Omit<GridShape, "residentTeams" | "workspace">;

/** A size, and the counter of `grid.sync()`. */
const WORKSPACE_BYTES = 8;

export function checkShape({ kernel, maxDynamicSharedBytes }: Launchable, shape: Omit<Shape, "id">): void {
  const { teams, threads, dynamicSharedBytes, params } = shape;
  demand(fits(teams, MAX_TEAMS) && fits(threads, MAX_TEAM_SIZE) && volume(threads) <= maxThreadsOf(kernel));
  demand((kernel.fn.requiredThreads ?? threads).join() === threads.join());
  demand(dynamicSharedBytes >= 0 && dynamicSharedBytes <= maxDynamicSharedBytes);
  demand(params.length >= kernel.paramBytes, STATUS.LAUNCH_OUT_OF_RESOURCES);
}

/** A kernel in a stream. */
export class LaunchTask implements Task {
  private ranMs = 0;
  private readonly grid: Grid;
  private readonly context: Context;
  private readonly losesDevice: boolean;
  private readonly workspace: Region | undefined;

  constructor(context: Context, launchable: Launchable, shape: Shape, cooperative = false) {
    const { kernel } = launchable;
    const { threads, dynamicSharedBytes } = shape;
    checkShape(launchable, shape);
    const perMultiprocessor = teamsPerMultiprocessor(
      context.device,
      volume(threads),
      kernel.sharedBytes + dynamicSharedBytes,
    );
    const residentTeams = perMultiprocessor * context.multiprocessors;
    demand(!cooperative || volume(shape.teams) <= residentTeams, STATUS.COOPERATIVE_LAUNCH_TOO_LARGE);
    this.workspace = cooperative ? context.allocate("variable", "the grid's barrier", WORKSPACE_BYTES) : undefined;
    this.grid = new Grid(context, kernel, { ...shape, residentTeams, workspace: this.workspace });
    this.context = context;
    this.losesDevice = context.system.faults.strikes("lost-device", context.ordinal);
  }

  run(deadline: number): Progress {
    const { context, grid } = this;
    const start = performance.now();
    context.running.add(this);
    let progress: Progress;
    try {
      progress = grid.run(this.losesDevice ? start : deadline);
    } catch (error) {
      // This may be a timer's turn, where an exception would end the process.
      if (!(error instanceof KernelFault)) {
        grid.fault(
          STATUS.LAUNCH_FAILED,
          "trap",
          [],
          `the simulator could not go on: ${error}`,
          "Try a smaller launch.",
        );
      }
      context.fail(grid.status);
      return "done";
    }
    this.ranMs += performance.now() - start;
    const { kernelTimeoutMs = Infinity } = context.system.facts;
    if (this.losesDevice) context.fail(STATUS.ECC_UNCORRECTABLE);
    else if (progress !== "done" && this.ranMs > kernelTimeoutMs)
      this.stop(`it was stopped after ${kernelTimeoutMs} ms`);
    else if (progress !== "done") return progress;
    context.running.delete(this);
    if (this.workspace !== undefined) context.free(this.workspace);
    context.flushOutput();
    return "done";
  }

  deadlock(): void {
    this.grid.deadlock();
    this.context.fail(this.grid.status);
  }

  stop(reason: string): void {
    const { grid } = this;
    grid.fault(
      STATUS.LAUNCH_TIMEOUT,
      "timeout",
      grid.running ? [grid.running] : [],
      reason,
      "Look for a loop that never ends.",
    );
    this.context.fail(grid.status);
  }
}
