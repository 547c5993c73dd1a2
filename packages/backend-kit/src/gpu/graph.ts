/** The graph symbols over a driver's own graphs. Every node becomes a dispatch, which does nothing behind a fault. */
import { FAULT_RECORD, STREAM_WORDS } from "@offload-ts/codegen/gpu";
import { type GraphNode, type Launch, type LaunchNode, OffloadError } from "@offload-ts/core/plugin";
import { type Builtins, lower, type PartialLists, type Step } from "../builtins/index.ts";
import { readFault } from "../reports.ts";
import type { Address } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import { FINISHER, type Loaded, launcherOf } from "./loaded.ts";
import type { GpuDispatch, GpuGraph } from "./module.ts";
import type { StopFlag } from "./stop-flags.ts";
import type { GpuStream } from "./stream.ts";
import { StreamReports } from "./stream-reports.ts";
import { fill } from "./transfer.ts";

type Node = GraphNode<Address, Loaded>;

/** A GPU idles for longer between two graphs than between two nodes, so a short graph is unrolled, by powers of two, up to this many. */
const UNROLLED_NODES = 256;
/** The longest array that a generated kernel takes on every such GPU. */
const MAX_TRANSFER_BYTES = 2 ** 31;
const ZERO = new Uint8Array(4);

/** It has its own error word and stop flag, since its parameters are fixed and it may go to any stream. */
export class Graph {
  readonly #device: GpuDevice;
  readonly #reports: StreamReports;
  readonly #stop = new AbortController();
  #flag: StopFlag | undefined;
  #partials: Address = 0;
  #steps: Step<Address, Loaded>[] = [];
  /** The positions of the steps that draw random numbers. */
  #seeded: number[] = [];
  /** By how many replays each holds. */
  readonly #executables = new Map<number, GpuGraph>();

  private constructor(device: GpuDevice) {
    this.#device = device;
    this.#reports = new StreamReports(device);
  }

  static async create(device: GpuDevice, builtins: Builtins<Loaded>, nodes: readonly Node[]): Promise<Graph> {
    if (device.instantiateGraph === undefined) throw new OffloadError("UNSUPPORTED", "the driver has no graphs");
    const { partialBytes: bytes, steps } = await lower(nodes, {
      builtins,
      arrayBytes: MAX_TRANSFER_BYTES,
      finisher: FINISHER,
      partialsOf: (node) => partialsOf(device, node),
    });
    const graph = new Graph(device);
    try {
      if (bytes > 0) graph.#partials = graph.#reports.partialsOnDevice(bytes, () => {}).address;
      graph.#flag = device.stopFlags.acquire(graph.#stop.signal);
      graph.#steps = steps({ memory: graph.#partials, offset: 0, bytes }, 0);
      graph.#seeded = graph.#steps.flatMap(({ nextArgs }, at) => (nextArgs === undefined ? [] : at));
      await graph.#instantiate(1);
    } catch (error) {
      graph.destroy();
      throw error;
    }
    return graph;
  }

  async replay(times: number, signal: AbortSignal | undefined, stream: GpuStream): Promise<void> {
    const reports = this.#reports;
    if (!reports.areWordsZeroed) fill(stream, reports.words, ZERO, STREAM_WORDS.end);
    reports.areWordsZeroed = true;
    const stop = (): void => this.#stop.abort();
    signal?.addEventListener("abort", stop);
    try {
      const unrolled = Math.max(1, Math.floor(UNROLLED_NODES / this.#steps.length));
      for (let left = times; left > 0; ) {
        const count = 2 ** Math.floor(Math.log2(Math.min(left, unrolled)));
        const executable = this.#executables.get(count) ?? (await this.#instantiate(count));
        while (this.#device.gate !== undefined) await this.#device.gate;
        if (this.#device.stopFlags.isRaised(signal)) return;
        this.#reseed(executable, count);
        const backpressure = stream.throttle(stream.launchGraph(executable));
        if (backpressure !== undefined) await backpressure;
        left -= count;
      }
    } finally {
      const conclude = (): void => {
        signal?.removeEventListener("abort", stop);
        this.#reportFault();
      };
      stream.hold({ release: conclude });
    }
  }

  destroy(): void {
    for (const executable of this.#executables.values()) executable.destroy();
    this.#steps = [];
    this.#flag?.release();
    this.#reports.release();
  }

  /** A step's tag is its position plus one. */
  #encode(position: number, launch: Launch<Address>): GpuDispatch {
    const launcher = launcherOf(this.#device, this.#steps[position]!.module, launch.entry);
    return launcher.encode(launch, this.#reports, this.#flag!, position + 1, this.#partials);
  }

  async #instantiate(replays: number): Promise<GpuGraph> {
    const once = this.#steps.map(({ launch }, position) => this.#encode(position, launch));
    const executable = await this.#device.instantiateGraph!(Array.from({ length: replays }, () => once).flat());
    this.#executables.set(replays, executable);
    return executable;
  }

  #reseed(executable: GpuGraph, replays: number): void {
    for (let replay = 0; replay < replays && this.#seeded.length > 0; replay++) {
      for (const position of this.#seeded) {
        const { launch, nextArgs } = this.#steps[position]!;
        const { params } = this.#encode(position, { ...launch, args: nextArgs!() });
        executable.setParams(replay * this.#steps.length + position, params);
      }
    }
  }

  /** The replays so far are complete. */
  #reportFault(): void {
    const { words } = this.#reports.faultRecord;
    const tag = words[FAULT_RECORD.tag]!;
    const step = this.#steps[tag - 1];
    if (step !== undefined) readFault(step.launch.report, words, tag);
  }
}

function partialsOf(device: GpuDevice, { module, launch }: LaunchNode<Address, Loaded>): PartialLists {
  const { signature } = module;
  if (launch.cooperative) throw new OffloadError("UNSUPPORTED", `the launch of "${launch.entry.name}" is cooperative`);
  if (launch.entry.program === undefined) return { types: [], count: 0 };
  if (signature === undefined || signature.logLineWords > 0) {
    throw new OffloadError("UNSUPPORTED", `"${launch.entry.name}" reports to the host`);
  }
  return { types: signature.reductions, count: launcherOf(device, module, launch.entry).partialCount(launch.range) };
}
