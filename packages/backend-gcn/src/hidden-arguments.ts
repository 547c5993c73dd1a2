/** The arguments that a compiler adds after a kernel's own. */
import { type Dim3, OffloadError } from "@offload-ts/core/plugin";
import type { HardwareQueue } from "./hardware-queue.ts";
import type { Services } from "./hostcall/services.ts";
import { type ArgumentMetadata, isSupplied, type KernelMetadata } from "./images/metadata.ts";
import { dimensionsOf } from "./packets.ts";

export interface Geometry {
  readonly teams: Dim3;
  readonly threads: Dim3;
  /** The team memory beyond the kernel's own. */
  readonly dynamicBytes: number;
  readonly queue: HardwareQueue;
  readonly services: Services;
}

type Supplier = (geometry: Geometry) => number;

const ZERO: Supplier = () => 0;

function eachAxis(name: string, supplier: (axis: 0 | 1 | 2) => Supplier): Record<string, Supplier> {
  return Object.fromEntries(([0, 1, 2] as const).map((axis) => [`hidden_${name}_${"xyz"[axis]}`, supplier(axis)]));
}

const SUPPLIERS: ReadonlyMap<string, Supplier> = new Map(
  Object.entries<Supplier>({
    ...eachAxis("block_count", (axis) => (geometry) => geometry.teams[axis]),
    ...eachAxis("group_size", (axis) => (geometry) => geometry.threads[axis]),
    // Every team is whole, and the grid starts at 0.
    ...eachAxis("remainder", () => ZERO),
    ...eachAxis("global_offset", () => ZERO),
    hidden_none: ZERO,
    hidden_grid_dims: ({ teams, threads }) => dimensionsOf(teams, threads),
    hidden_dynamic_lds_size: ({ dynamicBytes }) => dynamicBytes,
    hidden_shared_base: ({ queue }) => queue.aperture("group_segment_aperture_base_hi"),
    hidden_private_base: ({ queue }) => queue.aperture("private_segment_aperture_base_hi"),
    hidden_queue_ptr: ({ queue }) => queue.address,
    hidden_hostcall_buffer: ({ queue, services }) => services.bufferOf(queue),
    hidden_heap_v1: ({ services }) => services.heap.address,
  }),
);

/** Services that the plugin lacks, by what uses them. */
const SERVICES: ReadonlyMap<string, string> = new Map([
  ["hidden_multigrid_sync_arg", "a barrier across the grid"],
  ["hidden_default_queue", "launching a kernel from a kernel"],
  ["hidden_completion_action", "launching a kernel from a kernel"],
]);

/** A compiler that has not analysed the kernel, as at -O0, lists every service. No kernel really uses all three of these. */
const LISTED_WITHOUT_ANALYSIS = ["hidden_hostcall_buffer", "hidden_multigrid_sync_arg", "hidden_default_queue"];

export function usesHeap(kernel: KernelMetadata): boolean {
  return kernel[".args"].some((arg) => arg[".value_kind"] === "hidden_heap_v1");
}

/** How to get each argument that the user does not give. Throws `IMAGE` for one that the plugin cannot supply. */
export function suppliersOf(
  { ".args": args, ".name": name }: KernelMetadata,
  hasHostAtomics: boolean,
): [ArgumentMetadata, Supplier][] {
  const kinds = args.map((arg) => arg[".value_kind"]);
  const listsAll = LISTED_WITHOUT_ANALYSIS.every((kind) => kinds.includes(kind));
  if (!hasHostAtomics && kinds.includes("hidden_hostcall_buffer")) {
    const problem =
      "may call the host, as printf, assert and malloc do, but this GPU's link to the host has no atomics";
    throw new OffloadError("IMAGE", `The entry "${name}" ${problem}. Build it without those, and with -O2.`);
  }
  return args.filter(isSupplied).map((arg) => {
    const kind = arg[".value_kind"];
    const supplier = SUPPLIERS.get(kind) ?? (listsAll && SERVICES.has(kind) ? ZERO : undefined);
    if (supplier && [1, 2, 4, 8].includes(arg[".size"])) return [arg, supplier];
    const use =
      SERVICES.get(kind) ?? (kind === "hidden_printf_buffer" ? "buffered printf" : "a service of another runtime");
    throw new OffloadError(
      "IMAGE",
      `The entry "${name}" needs the hidden argument ${kind}, for ${use}, which offload-ts cannot supply. Build it without that.`,
    );
  });
}
