/** What a stream holds besides kernels. */
import { type Address, STATUS } from "@offload-ts/backend-nvptx/driver";
import type { Place, Progress, Task } from "@offload-ts/sim";
import type { Context } from "./context.ts";
import { demand } from "./statuses.ts";

/** A point in a stream. */
export class Mark implements Task {
  /** When the stream got there. */
  time: number | undefined = undefined;
  private readonly context: Context;
  private readonly onReached: (() => void) | undefined;

  constructor(context: Context, onReached?: () => void) {
    this.context = context;
    this.onReached = onReached;
  }

  /** It has been reached, or never will be. */
  get settled(): boolean {
    return this.time !== undefined || this.context.error !== STATUS.SUCCESS;
  }

  run(): Progress {
    this.time = performance.now();
    this.onReached?.();
    return "done";
  }
}

function isLive({ region, offset }: Place, bytes: number): boolean {
  return offset + bytes <= (region.buffer?.byteLength ?? -1);
}

export function copyTask(context: Context, to: Place, from: Place, bytes: number): Task {
  return {
    run() {
      if (isLive(to, bytes) && isLive(from, bytes)) context.machine.copy(to, from, bytes);
      else context.fail(STATUS.ILLEGAL_ADDRESS);
      return "done";
    },
  };
}

export function fillTask(context: Context, address: Address, element: ArrayBufferView, count: number): Task {
  const bytes = element.byteLength * count;
  const to = context.deviceBytes(address, bytes);
  demand(address % element.byteLength === 0);
  return {
    run() {
      // A real `cuMemFree` would have waited for it, to the same effect.
      if (isLive(to, bytes)) context.machine.fill(to, new Uint8Array(element.buffer), bytes);
      return "done";
    },
  };
}
