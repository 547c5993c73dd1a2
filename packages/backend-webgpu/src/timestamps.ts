import { USAGE } from "./constants.ts";
import { Memory } from "./memory/memory.ts";
import type { Stream } from "./stream.ts";

const STAMP_BYTES = 16;

/** Filled in before its event settles, where the work before the event was timed. */
export interface Timing {
  milliseconds?: number;
}

/**
 * Times the launches between two events, by the timestamps of their passes. WebGPU has no timestamps for copies, and
 * those of the events themselves would count the host's time between two submits.
 */
export class PassTimer {
  readonly #stream: Stream;
  readonly #queries: GPUQuerySet;
  readonly #stamps: Memory;
  #state: "idle" | "wanted" | "running" = "idle";

  constructor(stream: Stream) {
    this.#stream = stream;
    this.#queries = stream.watch("Timing", (gpu) => gpu.createQuerySet({ type: "timestamp", count: 2 }));
    this.#stamps = new Memory(stream.device, STAMP_BYTES, USAGE.QUERY_RESOLVE | USAGE.COPY_SRC);
  }

  /** A launch follows. */
  start(): void {
    if (this.#state === "idle") this.#state = "wanted";
  }

  /** The descriptor of the next compute pass. */
  nextPass(): GPUComputePassDescriptor | undefined {
    if (this.#state === "idle") return undefined;
    const beginning = this.#state === "wanted" && { beginningOfPassWriteIndex: 0 };
    this.#state = "running";
    return { timestampWrites: { querySet: this.#queries, ...beginning, endOfPassWriteIndex: 1 } };
  }

  /** An event must follow. */
  stop(): Timing {
    const timing: Timing = {};
    if (this.#state === "running") {
      this.#stream.encoder().resolveQuerySet(this.#queries, 0, 2, this.#stamps.buffer(this.#stream), 0);
      this.#stream.read(this.#stamps, 0, STAMP_BYTES, (data) => {
        const [start, end] = new BigUint64Array(data);
        // A GPU's clock may be reset in between.
        if (end! >= start!) timing.milliseconds = Number(end! - start!) / 1e6;
      });
    }
    this.#state = "idle";
    return timing;
  }

  destroy(): void {
    this.#queries.destroy();
    this.#stamps.free();
  }
}
