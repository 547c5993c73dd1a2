import type { Awaitable, Host, HostAllocation, Image, Launch, ManifestRefinement, Span } from "@offload-ts/core/plugin";

/** One way to run kernels on the CPU. Finding one either gives this, or throws the reason that it is skipped. */
export interface CpuDriver {
  /** At least the architecture, the description, the subgroup width and the memory facts. */
  readonly facts: ManifestRefinement;
  start(host: Host): CpuDevice;
}

/** The plugin ABI's symbols for one started device, with the same contracts. There are no streams. */
export interface CpuDevice<Memory = unknown, Module = unknown> {
  load(image: Image): Awaitable<Module>;
  unload(module: Module): void;
  alloc(bytes: number): Memory;
  free(memory: Memory): void;
  /** Only where the facts say `managed`. */
  allocManaged?(bytes: number): HostAllocation & { readonly span: Span<Memory> };
  /** A span's bytes, for use at once. The plugin copies and fills through them. */
  bytes(span: Span<Memory>): Uint8Array;
  launch(module: Module, launch: Launch<Memory>): Awaitable<void>;
  interrupt(): void;
  stop(): Awaitable<void>;
}
