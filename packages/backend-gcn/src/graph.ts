import type { GpuDispatch, GpuGraph } from "@offload-ts/backend-kit/gpu";
import type { HardwareQueue } from "./hardware-queue.ts";
import type { Encoded, Kernel } from "./kernel.ts";
import type { Packet } from "./packets.ts";
import type { Stream } from "./stream.ts";

/** The packets for one hardware queue, whose address and apertures are among the kernel arguments. */
interface Built {
  readonly packets: Packet[];
  readonly kernargs: Encoded["kernargs"][];
  /** The positions whose parameters have changed since. */
  readonly stale: Set<number>;
}

/** Pre-built AQL packets and kernel arguments. A launch only copies the packets into the ring. */
export class Graph implements GpuGraph {
  readonly #dispatches: GpuDispatch[];
  readonly #built = new Map<HardwareQueue, Built>();

  constructor(dispatches: readonly GpuDispatch[]) {
    for (const { kernel, teams, threads } of dispatches) (kernel as Kernel).checkGrid(teams, threads);
    this.#dispatches = [...dispatches];
  }

  launch(stream: Stream): void {
    const { queue } = stream;
    const built = this.#built.get(queue) ?? { packets: [], kernargs: [], stale: new Set(this.#dispatches.keys()) };
    this.#built.set(queue, built);
    for (const position of built.stale) {
      const dispatch = this.#dispatches[position]!;
      const { packet, kernargs } = (dispatch.kernel as Kernel).encode(queue, dispatch);
      // An earlier launch may have yet to read the old arguments.
      if (built.kernargs[position] !== undefined) stream.hold(built.kernargs[position]);
      built.packets[position] = packet;
      built.kernargs[position] = kernargs;
      built.stale.delete(position);
    }
    stream.dispatch(built.packets);
  }

  setParams(position: number, params: Uint8Array): void {
    this.#dispatches[position] = { ...this.#dispatches[position]!, params };
    for (const { stale } of this.#built.values()) stale.add(position);
  }

  destroy(): void {
    for (const { kernargs } of this.#built.values()) for (const block of kernargs) block.release();
  }
}
