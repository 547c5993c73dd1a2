/** What a stream holds besides kernels. */
import { type Address, STATUS } from "@offload-ts/backend-nvptx/driver";
import type { Place, Progress, Task } from "@offload-ts/sim";
import type { Context } from "./context.ts";
import { demand } from "./statuses.ts";

const PIECE_BYTES = 2 ** 20;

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

function after({ region, offset }: Place, bytes: number): Place {
  return { region, offset: offset + bytes };
}

/** Works through `total` bytes a piece at a time, so that a large transfer does not hold the event loop. */
function inPieces(total: number, work: (done: number, bytes: number) => void): Task {
  let done = 0;
  return {
    run() {
      const bytes = Math.min(total - done, PIECE_BYTES);
      work(done, bytes);
      done += bytes;
      return done < total ? "running" : "done";
    },
  };
}

export function copyTask(context: Context, to: Place, from: Place, total: number): Task {
  return inPieces(total, (done, bytes) => {
    if (isLive(to, total) && isLive(from, total)) context.machine.copy(after(to, done), after(from, done), bytes);
    // The pinned pages of a buffer that was detached outlive it, and nothing else can see them.
    else if ([to, from].some((place) => place.region.kind !== "host" && !isLive(place, total))) {
      context.fail(STATUS.ILLEGAL_ADDRESS);
    }
  });
}

export function fillTask(context: Context, address: Address, element: ArrayBufferView, count: number): Task {
  const total = element.byteLength * count;
  const to = context.deviceBytes(address, total);
  demand(address % element.byteLength === 0);
  return inPieces(total, (done, bytes) => {
    // A real `cuMemFree` would have waited for it, to the same effect.
    if (isLive(to, total)) context.machine.fill(after(to, done), new Uint8Array(element.buffer), bytes);
  });
}
