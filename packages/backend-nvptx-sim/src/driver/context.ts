import { STATUS, type Status } from "@offload-ts/backend-nvptx/driver";
import type { Machine, Place, Region, RegionKind, Stream, Task } from "@offload-ts/sim";
import type { DeviceFacts } from "../description.ts";
import type { Processor } from "../runtime/grid.ts";
import { Heap } from "../runtime/heap.ts";
import { GARBAGE } from "../runtime/team.ts";
import type { LaunchTask } from "./launch.ts";
import { demand } from "./statuses.ts";
import type { System } from "./system.ts";

/** The rest of a large allocation stays untouched, so that it costs nothing until it is used. */
const MAX_GARBAGE_BYTES = 2 ** 20;

/** Host memory that is pinned where it lies, by address. All of a driver's contexts share it. */
export type Registrations = Map<number, { readonly bytes: number; readonly context: Context }>;

function usesDeviceMemory(kind: RegionKind): boolean {
  return kind !== "pinned" && kind !== "managed";
}

/** A device's primary context: its memory, its work, and the error that has ended it. */
export class Context implements Processor {
  holds = 0;
  /** Once it is not SUCCESS, every call in the context returns it. */
  error: Status = STATUS.SUCCESS;
  readonly machine: Machine;
  readonly multiprocessors: number;
  readonly heap: Heap;
  readonly streams = new Set<Stream>();
  readonly running = new Set<LaunchTask>();
  /** Those to which peer access is enabled. */
  readonly peers = new Set<Context>();
  readonly system: System;
  readonly device: DeviceFacts;
  readonly ordinal: number;
  private readonly registrations: Registrations;
  private readonly regions = new Set<Region>();
  private usedBytes = 0;
  private unfinishedLine = "";

  constructor(system: System, ordinal: number, registrations: Registrations) {
    this.system = system;
    this.ordinal = ordinal;
    this.registrations = registrations;
    this.machine = system.machine;
    this.device = system.facts.devices[ordinal]!;
    this.multiprocessors = this.device.multiprocessors;
    this.heap = new Heap(this.machine, this, this.device.heapBytes);
    system.contexts.add(this);
  }

  allocate(kind: RegionKind, name: string, bytes: number): Region {
    demand(Number.isSafeInteger(bytes) && bytes > 0);
    const counted = usesDeviceMemory(kind) ? bytes : 0;
    const fails = this.system.faults.strikes("out-of-memory", this.ordinal);
    demand(!fails && this.usedBytes + counted <= this.device.memoryBytes, STATUS.OUT_OF_MEMORY);
    const region = this.machine.allocate(kind, name, bytes, counted > 0 ? this : undefined);
    demand(region, STATUS.OUT_OF_MEMORY);
    if (kind === "device") region.slice(0, Math.min(bytes, MAX_GARBAGE_BYTES)).fill(GARBAGE);
    this.regions.add(region);
    this.usedBytes += counted;
    return region;
  }

  owns(region: Region): boolean {
    return this.regions.has(region);
  }

  free(region: Region): void {
    if (this.regions.delete(region) && usesDeviceMemory(region.kind)) this.usedBytes -= region.bytes;
    this.machine.free(region);
  }

  /** Where a copy's device side is. */
  deviceBytes(address: number, bytes: number): Place {
    const place = this.machine.space.find(address, bytes);
    demand(place && (place.region.kind !== "host" || this.reachesHost(place.region.address)));
    return place;
  }

  /** Where a copy's host side is. A real driver would block on memory that is not pinned. */
  hostBytes(memory: Uint8Array, bytes: number): Place {
    demand(bytes <= memory.length);
    const region = this.machine.space.regionOf(memory.buffer);
    const address = region.address + memory.byteOffset;
    const covers = ([start, pin]: [number, { bytes: number }]): boolean =>
      start <= address && address + bytes <= start + pin.bytes;
    demand(region.kind !== "host" || [...this.registrations].some(covers));
    return { region, offset: memory.byteOffset };
  }

  reachesHost(address: number): boolean {
    const { space } = this.machine;
    return (
      this.device.pageableAccess ||
      [...this.registrations.keys()].some((start) => space.locate(start).region.address === address)
    );
  }

  submit(stream: Stream, task: Task): void {
    this.machine.scheduler.submit(stream, task);
  }

  print(text: string): void {
    const lines = (this.unfinishedLine + text).split("\n");
    this.unfinishedLine = lines.pop()!;
    for (const line of lines) this.system.onOutput(line);
  }

  flushOutput(): void {
    if (this.unfinishedLine !== "") this.print("\n");
  }

  /** Drops all of its work. */
  fail(status: Status): void {
    if (this.error === STATUS.SUCCESS) this.error = status;
    this.running.clear();
    for (const stream of this.streams) this.machine.scheduler.cancel(stream);
    this.flushOutput();
  }

  destroy(): void {
    this.fail(STATUS.CONTEXT_IS_DESTROYED);
    this.heap.destroy();
    for (const region of this.regions) this.free(region);
    for (const [address, { context }] of this.registrations) if (context === this) this.registrations.delete(address);
    this.system.contexts.delete(this);
  }
}
