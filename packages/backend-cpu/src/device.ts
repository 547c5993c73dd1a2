import type { Geometry } from "@offload-ts/compiler/lanes";
import type {
  Awaitable,
  GraphNode,
  Host,
  HostAllocation,
  Image,
  Launch,
  ManifestRefinement,
  Span,
} from "@offload-ts/core/plugin";
import { OffloadError } from "@offload-ts/core/plugin";
import { Cancellation } from "./cancellation.ts";
import type { Module } from "./module.ts";
import { type Phase, runInPhases } from "./phases.ts";

/** One way to run kernels on the CPU. Finding one either gives this, or throws the reason that it is skipped. */
export interface CpuDriver {
  /** At least the architecture, the description, the subgroup width and the memory facts. */
  readonly facts: ManifestRefinement;
  start(host: Host): CpuDevice;
}

export interface CpuGraph {
  replay(times: number, cancellation: Cancellation): Promise<void>;
}

/** The plugin ABI's symbols for one started device, with the same contracts. There are no streams. */
export abstract class CpuDevice<Memory = unknown, Variant extends object = object> {
  readonly #controller = new AbortController();
  protected readonly interruption = this.#controller.signal;

  abstract load(image: Image): Awaitable<Module<Variant>>;
  abstract unload(module: Module<Variant>): void;
  abstract alloc(bytes: number): Memory;
  abstract free(memory: Memory): void;
  /** Only where the facts say `managed`. */
  allocManaged?(bytes: number): HostAllocation & { readonly span: Span<Memory> };
  /** A span's bytes, for use at once. The plugin copies and fills through them. */
  abstract bytes(span: Span<Memory>): Uint8Array;
  abstract stop(): Awaitable<void>;
  protected abstract run(variant: Variant, phase: Phase<Memory>, cancellation: Cancellation): Awaitable<void>;
  protected abstract geometryOf(variant: Variant): Geometry;

  launch(module: Module<Variant>, launch: Launch<Memory>): Awaitable<void> {
    const cancellation = new Cancellation(this.interruption, launch.signal);
    const variant = module.variantFor(launch);
    if (!("then" in variant)) return this.#runAll(variant, launch, cancellation);
    return cancellation.race(variant).then((built) => built && this.#runAll(built, launch, cancellation));
  }

  #runAll(variant: Variant, launch: Launch<Memory>, cancellation: Cancellation): Awaitable<void> {
    const { phases } = this.geometryOf(variant);
    if (!phases) return this.run(variant, launch, cancellation);
    const run = (phase: Phase<Memory>): Awaitable<void> => this.run(variant, phase, cancellation);
    return runInPhases(phases, launch, run, () => cancellation.requested);
  }

  createGraph(_nodes: readonly GraphNode<Memory, Module<Variant>>[]): Promise<CpuGraph> {
    throw new OffloadError("UNSUPPORTED", "its workers take one launch at a time");
  }

  replay(graph: CpuGraph, times: number, signal: AbortSignal | undefined): Promise<void> {
    return graph.replay(times, new Cancellation(this.interruption, signal));
  }

  interrupt(): void {
    this.#controller.abort(new OffloadError("CLOSED", "The runtime was closed while the kernel was being compiled."));
  }
}
