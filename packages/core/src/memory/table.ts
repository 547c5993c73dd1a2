import type { DeviceState } from "../device/state.ts";
import { OffloadError } from "../errors.ts";
import type { Operation } from "../queue/operation.ts";
import { describeRange, type HostBuffer, type HostRange } from "./host-buffer.ts";
import { RangeSet } from "./range-set.ts";
import type { Storage } from "./storage.ts";

/** A range of host memory that is present on a device. */
export class Mapping implements HostRange {
  readonly owner: HostBuffer;
  readonly start: number;
  readonly end: number;
  /** How many `data` regions hold it, and how many `enter`s that no `exit` has matched. */
  readonly counts = { data: 0, enter: 0 };
  /** The device's copy; undefined where the device works in place. */
  storage: Storage | undefined;
  /** The operation that made it, until that has succeeded. */
  creator: Operation | undefined;
  /** For each queue, the last operation that changes the device's contents. */
  writers: Operation[] = [];
  present = true;

  constructor({ owner, start, end }: HostRange, creator: Operation) {
    this.owner = owner;
    this.start = start;
    this.end = end;
    this.creator = creator;
  }

  /** Makes an operation wait for the upload, and keep the device's copy until it is done. */
  lendTo(operation: Operation): void {
    this.awaitUpload(operation);
    if (this.storage !== undefined) operation.hold(this.storage);
  }

  awaitUpload(operation: Operation): void {
    if (this.creator?.state === "settled") this.creator = undefined;
    if (this.creator !== undefined) operation.dependOn(this.creator, true);
  }

  noteWriter(operation: Operation): void {
    const { scheduler } = operation;
    if (this.writers.length === 1 && this.writers[0]!.scheduler === scheduler) this.writers[0] = operation;
    else {
      const matters = (writer: Operation): boolean => writer.state !== "settled" || writer.failure?.received === false;
      this.writers = [...this.writers.filter((writer) => writer.scheduler !== scheduler && matters(writer)), operation];
    }
  }

  /** Makes an operation wait for what every queue has been asked to write here. */
  awaitWriters(operation: Operation): void {
    for (const writer of this.writers) {
      if (writer.scheduler !== operation.scheduler) operation.dependOn(writer, false);
    }
  }

  setStorage(storage: Storage | undefined): void {
    const changed = storage ?? this.storage;
    if (changed !== undefined) changed.device.layout++;
    storage?.retain();
    this.storage?.release();
    this.storage = storage;
  }
}

/** What is present on one device. It changes at the call, ahead of the work. */
export class MappingTable {
  size = 0;
  readonly #device: DeviceState;
  readonly #byBuffer = new Map<HostBuffer, RangeSet<Mapping>>();

  constructor(device: DeviceState) {
    this.#device = device;
  }

  overlapping({ owner, start, end }: HostRange): Mapping | undefined {
    return this.size === 0 ? undefined : this.#byBuffer.get(owner)?.overlapping(start, end);
  }

  /** The mapping that holds all of a range that is not empty. Throws if one holds only part of it. */
  find(range: HostRange, what: string): Mapping | undefined {
    const mapping = this.overlapping(range);
    if (mapping === undefined || contains(mapping, range)) return mapping;
    throw this.partlyMapped(what, range, mapping);
  }

  partlyMapped(what: string, range: HostRange, mapping: Mapping): OffloadError {
    return new OffloadError(
      "MAPPING",
      `${what} covers ${describeRange(range)} of its buffer, but ${describeRange(mapping)} are already mapped on ` +
        `${this.#device.id}. A range must lie inside a mapped one or apart from it: map the whole array first, or ` +
        "exit the mapped part.",
    );
  }

  add(mapping: Mapping): void {
    let mappings = this.#byBuffer.get(mapping.owner);
    if (mappings === undefined) {
      mappings = new RangeSet();
      this.#byBuffer.set(mapping.owner, mappings);
    }
    mappings.add(mapping);
    this.size++;
    this.#device.layout++;
  }

  /** Sets one of a mapping's counts, and removes it when nothing holds it. */
  setCount(mapping: Mapping, holder: "data" | "enter", count: number): void {
    if (!mapping.present) return;
    const { counts } = mapping;
    counts[holder] = Math.max(count, 0);
    if (counts.data + counts.enter === 0) this.remove(mapping);
    else this.#log(`map ${describeRange(mapping)}, held by ${counts.data} data and ${counts.enter} enter`);
  }

  remove(mapping: Mapping): void {
    if (!mapping.present) return;
    const mappings = this.#byBuffer.get(mapping.owner)!;
    mappings.delete(mapping);
    if (mappings.size === 0) this.#byBuffer.delete(mapping.owner);
    this.size--;
    this.#device.layout++;
    mapping.present = false;
    this.#log(`unmap ${describeRange(mapping)}`);
    mapping.setStorage(undefined);
  }

  mappingsIn(buffer: HostBuffer): Mapping[] {
    return this.#byBuffer.get(buffer)?.allOverlapping(0, Number.POSITIVE_INFINITY) ?? [];
  }

  clear(): void {
    for (const buffer of this.#byBuffer.keys()) {
      for (const mapping of this.mappingsIn(buffer)) this.remove(mapping);
    }
  }

  #log(line: string): void {
    this.#device.session.events.debug?.(`${this.#device.id}: ${line}`);
  }
}

export function contains(outer: HostRange, inner: HostRange): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
