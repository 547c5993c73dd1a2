import type { Driver } from "../driver/driver.ts";
import { OffloadError } from "../errors.ts";
import { contains, describeRange, type RangeMap, RangeSet } from "../range-set.ts";
import type { HostBuffer, HostRange } from "./host-buffer.ts";
import type { Storage } from "./storage.ts";

/** A range of host memory that is present on a device. */
export class Mapping implements HostRange {
  readonly owner: HostBuffer;
  readonly start: number;
  readonly end: number;
  /** The calls that hold it: open `data` regions, and `enter`s that no `exit` has matched, the latest last. */
  readonly holders: { readonly data: object[]; readonly enter: object[] } = { data: [], enter: [] };
  storage: Storage;
  /** What holders that have left asked back, while others kept it present. */
  deferred: RangeMap<true> | undefined;
  present = false;
  /** A call other than the one that made it has held it. */
  wasJoined = false;

  constructor({ owner, start, end }: HostRange, storage: Storage) {
    this.owner = owner;
    this.start = start;
    this.end = end;
    this.storage = storage;
  }

  get count(): number {
    return this.holders.data.length + this.holders.enter.length;
  }
}

/** What is present on one device. It changes at the call, ahead of the work. */
export class MappingTable {
  size = 0;
  /** Changes whenever a host array may have come to lie elsewhere. */
  version = 0;
  readonly #driver: Driver;
  readonly #byBuffer = new Map<HostBuffer, RangeSet<Mapping>>();

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  overlapping({ owner, start, end }: HostRange): Mapping | undefined {
    return this.size === 0 ? undefined : this.#byBuffer.get(owner)?.overlapping(start, end);
  }

  allOverlapping({ owner, start, end }: HostRange): Mapping[] {
    return this.#byBuffer.get(owner)?.allOverlapping(start, end) ?? [];
  }

  /** The mapping that holds all of a range that is not empty. Throws if one holds only part of it. */
  find(range: HostRange, what: string): Mapping | undefined {
    const mapping = this.overlapping(range);
    if (mapping === undefined || contains(mapping, range)) return mapping;
    throw new OffloadError(
      "MAPPING",
      `${what} covers ${describeRange(range)} of its buffer, but ${describeRange(mapping)} are already mapped on ` +
        `${this.#driver.id}. A range must lie inside a mapped one or apart from it: map the whole array first, or ` +
        "exit the mapped part.",
    );
  }

  /** Follows a change of holders: a mapping is in the table as long as it has any. */
  recount(mapping: Mapping): void {
    const { holders, present, count } = mapping;
    if (count > 0 && !present) this.#add(mapping);
    if (count === 0 && present) this.remove(mapping);
    if (count > 0) this.#log(mapping, "map", `, held by ${holders.data.length} data and ${holders.enter.length} enter`);
  }

  setStorage(mapping: Mapping, storage: Storage): void {
    if (!mapping.present) return;
    storage.retain();
    mapping.storage.release();
    mapping.storage = storage;
    this.version++;
  }

  remove(mapping: Mapping): void {
    if (!mapping.present) return;
    const mappings = this.#byBuffer.get(mapping.owner)!;
    mappings.delete(mapping);
    if (mappings.size === 0) this.#byBuffer.delete(mapping.owner);
    this.size--;
    this.version++;
    mapping.present = false;
    mapping.holders.data.length = mapping.holders.enter.length = 0;
    this.#log(mapping, "unmap");
    mapping.storage.release();
  }

  clear(): void {
    for (const mappings of this.#byBuffer.values()) {
      for (const mapping of mappings.allOverlapping(0, Number.POSITIVE_INFINITY)) this.remove(mapping);
    }
  }

  #add(mapping: Mapping): void {
    const mappings = this.#byBuffer.get(mapping.owner) ?? new RangeSet();
    this.#byBuffer.set(mapping.owner, mappings);
    mappings.add(mapping);
    this.size++;
    this.version++;
    mapping.present = true;
    mapping.storage.retain();
  }

  #log(mapping: Mapping, change: string, detail = ""): void {
    this.#driver.events.debug?.(`${this.#driver.id}: ${change} ${describeRange(mapping)}${detail}`);
  }
}
