/** The commands of the mapping calls. Planning only checks; the table changes in `commit`, so a refused call changes nothing. */
import type { Steps } from "../awaitable.ts";
import { OffloadError } from "../errors.ts";
import type { DeviceState } from "../memory/device.ts";
import type { HostRange } from "../memory/host-buffer.ts";
import { Storage } from "../memory/storage.ts";
import { downloadElements, rewritesGaps, type StridedTransfer, uploadElements } from "../memory/strided-transfer.ts";
import { Mapping } from "../memory/table.ts";
import { allocate, initialiseLazily, snapshotOf } from "../memory/transfer.ts";
import { type ByteRange, describeRange, EVERYTHING, RangeMap } from "../range-set.ts";
import { conflictOf } from "../scheduler/hazards.ts";
import { Command, type Executor, Operation, type Use, useOf } from "../scheduler/operation.ts";
import type { MapCall, MapItem } from "./clauses.ts";

export interface MappedItem {
  readonly item: MapItem;
  readonly mapping: Mapping;
}

type Holder = keyof Mapping["holders"];

/** Builds the device work of one call. */
class TransferList {
  readonly uses: Use[] = [];
  readonly #device: DeviceState;
  readonly #allocations: Storage[] = [];
  readonly #uploads: StridedTransfer[] = [];
  readonly #downloads: StridedTransfer[] = [];
  readonly #returned: HostRange[] = [];
  /** The mappings that worked in place until this call took a snapshot for them. */
  readonly #separated = new Map<Mapping, { readonly before: Storage; readonly after: Storage }>();
  #submitted = false;
  #fences = false;

  constructor(device: DeviceState) {
    this.#device = device;
  }

  create(range: HostRange, inPlace: boolean): Storage {
    const storage = new Storage(this.#device, range, inPlace ? "in place" : undefined);
    if (!inPlace) this.#allocations.push(storage);
    this.uses.push(useOf(range, storage, "create"));
    return storage;
  }

  upload({ item, mapping }: MappedItem, snapshot: boolean | undefined): void {
    const copies = takesSnapshot(this.#device, item, snapshot);
    const storage = copies && mapping.storage.inPlace ? this.#separate(mapping, item) : mapping.storage;
    const { elements, start } = item;
    if (!storage.inPlace) this.#uploads.push({ host: copies ? snapshotOf(item) : item, storage, at: start, elements });
    storage.diverged ||= copies;
    // The first upload of a mapping changes no array: those who need it depend on the creator.
    if (!mapping.present) return;
    if (elements !== undefined && !storage.inPlace && rewritesGaps(elements)) {
      this.uses.push(useOf(item, storage, "gather"));
      this.#fences = true;
    }
    this.uses.push(useOf(item, storage, !elements && storage.isOverwrittenBy(item) ? "overwrite" : "write"));
  }

  download(
    range: HostRange & Pick<MapItem, "elements">,
    mapping: Mapping,
    effect: "read" | "gather",
    claims = true,
  ): void {
    const storage = this.#separated.get(mapping)?.after ?? mapping.storage;
    if (!storage.inPlace) this.#downloads.push({ host: range, storage, at: range.start, elements: range.elements });
    this.#returned.push(range);
    this.uses.push(useOf(range, storage, effect, claims));
  }

  /** The command, with what else the call does. */
  command(rest: Partial<Command<void>> = {}): Command<void> {
    const { table } = this.#device;
    return new Command(this.uses, ({ queue }) => this.#run(queue), {
      fences: this.#fences,
      ...rest,
      commit: (queue) => {
        for (const [mapping, { after }] of this.#separated) table.setStorage(mapping, after);
        rest.commit?.(queue);
      },
      undo: (queue) => {
        for (const [mapping, { before }] of this.#separated) table.setStorage(mapping, before);
        rest.undo?.(queue);
      },
    });
  }

  /** The caller may change a snapshot's source at once, so even a device that works in place now needs a copy. */
  #separate(mapping: Mapping, item: MapItem): Storage {
    const known = this.#separated.get(mapping);
    if (known !== undefined) return known.after;
    const storage = this.create(mapping, false);
    this.#separated.set(mapping, { before: mapping.storage, after: storage });
    this.uses.push(useOf(mapping, mapping.storage, "gather"));
    if (item.elements !== undefined || item.start > mapping.start || item.end < mapping.end) {
      this.#uploads.push({ host: mapping, storage, at: mapping.start });
    }
    return storage;
  }

  *#run(queue: Executor): Steps {
    for (const storage of this.#allocations) yield* allocate(queue, storage);
    yield* uploadElements(queue, this.#uploads);
    yield* downloadElements(queue, this.#downloads);
    for (const { owner, end } of this.#returned) owner.checkAttached(end);
    this.#submitted = true;
  }

  /**
   * After a failure of the call that was to create a mapping, gives that its contents all the same, for the other
   * calls that have joined it. False if it cannot be done.
   */
  salvage(mapping: Mapping): boolean {
    const { storage, start, end } = mapping;
    const source = this.#uploads.find((transfer) => transfer.storage === storage)?.host;
    // Others may have built on an upload that was submitted.
    if (!mapping.wasJoined || (source !== undefined && this.#submitted)) return false;
    if (!this.uses.some(({ resource }) => resource === storage)) return false;
    try {
      if (!storage.inPlace) storage.allocate();
    } catch {
      return false;
    }
    if (source !== undefined) initialiseLazily(storage, { start, end }, source);
    storage.creator = undefined;
    return true;
  }
}

/** An `allocShared` array is the device's own memory, so there is nothing to take a snapshot for. */
function takesSnapshot(device: DeviceState, item: MapItem, snapshot: boolean | undefined): boolean {
  return snapshot === true && item.owner.sharedWith(device, item) === undefined;
}

function lookUp(device: DeviceState, call: MapCall, item: MapItem): Mapping | undefined {
  const mapping = device.table.find(item, item.what);
  if (mapping !== undefined || !call.present) return mapping;
  throw new OffloadError(
    "MAPPING",
    `${item.what} (${describeRange(item)} of its buffer) is not present on ${device.id}, and the call has ` +
      "present set. Map it first, with enter or data.",
  );
}

function presentItems(device: DeviceState, call: MapCall): MappedItem[] {
  const all = call.items.map((item) => ({ item, mapping: lookUp(device, call, item) }));
  return all.filter((entry): entry is MappedItem => entry.mapping !== undefined);
}

/** As in OpenMP, one call counts a mapping once, however many of its arrays lie in it. */
function mappingsOf(entries: readonly MappedItem[]): Set<Mapping> {
  return new Set(entries.map(({ mapping }) => mapping));
}

/**
 * Whether a new mapping has no second copy. An array that the program need not `update` never has one: where the
 * device cannot reach it, each launch copies it. `alloc` otherwise has one everywhere, to keep its zeros off the host.
 */
function mapsInPlace(device: DeviceState, item: MapItem, call: MapCall): boolean {
  if (item.owner.sharedWith(device, item) !== undefined) return true;
  if (item.to && takesSnapshot(device, item, call.snapshot)) return false;
  return device.session.unified || (device.memory.mode === "shared" && (item.to || item.from));
}

function newMapping(device: DeviceState, transfers: TransferList, item: MapItem, call: MapCall): Mapping {
  const storage = transfers.create(item, mapsInPlace(device, item, call));
  if (!storage.inPlace && !item.to) {
    initialiseLazily(storage, { start: item.start, end: item.end }, item.from ? item : undefined);
    storage.diverged = !item.from;
  }
  return new Mapping(item, storage);
}

/** `enter`, and the start of a `data` region. The call itself is the holder. */
export function planEnter(device: DeviceState, call: MapCall, holder: Holder): [Command<void>, MappedItem[]] {
  const transfers = new TransferList(device);
  const entries = call.items.map((item) => ({
    item,
    mapping: lookUp(device, call, item) ?? newMapping(device, transfers, item, call),
  }));
  const mappings = mappingsOf(entries);
  for (const mapping of mappings) if (mapping.present) transfers.uses.push(useOf(mapping, mapping.storage, "hold"));
  for (const entry of entries) {
    if (entry.item.to && (call.always || !entry.mapping.present)) transfers.upload(entry, call.snapshot);
  }
  const created = new Set([...mappings].filter(({ present }) => !present));
  const command = transfers.command({
    commit() {
      for (const mapping of mappings) {
        mapping.wasJoined = mapping.present;
        mapping.holders[holder].push(call);
        device.table.recount(mapping);
      }
    },
    undo(queue) {
      for (const mapping of mappings) {
        // Whatever uses a mapping that never got its contents depends on this call, and fails with it.
        if (created.has(mapping) && !transfers.salvage(mapping)) device.table.remove(mapping);
        else drop(device, queue, mapping, holder, call);
      }
    },
  });
  return [command, entries];
}

/** Takes away one holder, if it is still there, or all of a kind. */
function drop(device: DeviceState, queue: Executor, mapping: Mapping, holder: Holder, which: object | "all"): void {
  const holders = mapping.holders[holder];
  const at = which === "all" ? 0 : holders.lastIndexOf(which);
  if (at < 0 || !mapping.present) return;
  holders.splice(at, which === "all" ? holders.length : 1);
  const download = mapping.count === 0 ? planDeferredDownload(device, mapping) : undefined;
  // The download keeps the memory from the moment that the table lets it go.
  if (download !== undefined) queue.enqueue(new Operation(queue, download));
  device.table.recount(mapping);
}

/** Brings back what earlier holders asked for, however the last one fares. */
function planDeferredDownload(device: DeviceState, mapping: Mapping): Command<void> | undefined {
  const { owner, deferred } = mapping;
  if (deferred === undefined || owner.buffer.byteLength === 0) return undefined;
  const transfers = new TransferList(device);
  for (const { start, end } of deferred.overlapping(EVERYTHING)) {
    transfers.download({ owner, start, end }, mapping, "gather", false);
  }
  return transfers.command({ unstoppable: true, fences: true });
}

function isDeferred({ deferred }: Mapping, range: ByteRange): boolean {
  const entries = deferred?.overlapping(range) ?? [];
  return entries.reduce((upTo, { start, end }) => (start <= upTo ? end : upTo), range.start) >= range.end;
}

export function planExit(device: DeviceState, call: MapCall): Command<void> {
  // Nothing can name a detached buffer's ranges again, so one exit deletes them all.
  const orphans = call.detached.flatMap((owner) => device.table.allOverlapping({ owner, ...EVERYTHING }));
  const deletions = orphans.map((mapping) => ({
    item: { ...mapping, what: "A detached array", to: false, from: false, deletes: true },
    mapping,
  }));
  return planLeave(device, [...presentItems(device, call), ...deletions], "enter", call, call.loss);
}

/** The end of a `data` region. It cannot be refused, since a region cannot end twice. */
export function planRegionEnd(
  device: DeviceState,
  queue: Executor,
  entries: readonly MappedItem[],
  call: MapCall,
  keepsResults: boolean,
): Command<void> {
  const command = keepsResults ? planLeave(device, entries, "data", call) : undefined;
  const conflict = command && conflictOf(command, queue);
  if (command !== undefined && conflict === undefined) return command;
  const released = entries.map(({ item, mapping }) => ({ item: { ...item, from: false }, mapping }));
  const leave = planLeave(device, released, "data", call, conflict);
  return new Command(leave.uses, leave.execute, { ...leave, cleansUp: true });
}

/** `error` is what the call rejects with, once it has done what it can. */
function planLeave(
  device: DeviceState,
  entries: readonly MappedItem[],
  holder: Holder,
  call: MapCall,
  error?: OffloadError,
): Command<void> {
  const leavers = new Map<Mapping, object | "all" | undefined>();
  for (const { item, mapping } of entries) {
    const own = holder === "data" ? call : mapping.holders.enter.at(-1);
    leavers.set(mapping, item.deletes ? "all" : (leavers.get(mapping) ?? own));
  }
  const ends = (mapping: Mapping): boolean => {
    const leaver = leavers.get(mapping);
    return mapping.count <= (leaver === "all" ? mapping.holders[holder].length : leaver ? 1 : 0);
  };
  const transfers = new TransferList(device);
  const postponed: MappedItem[] = [];
  for (const mapping of leavers.keys()) transfers.uses.push(useOf(mapping, mapping.storage, "keep"));
  for (const { item, mapping } of entries) {
    if (!item.from) continue;
    if (!ends(mapping)) postponed.push({ item, mapping });
    // Which queue leaves last is an accident of order, so the last download waits for them all.
    if (ends(mapping) && !isDeferred(mapping, item)) transfers.download(item, mapping, "gather");
    else if (ends(mapping)) transfers.uses.push(useOf(item, mapping.storage, "gather", true));
    else if (call.always) transfers.download(item, mapping, "read");
  }
  return transfers.command({
    commit(queue) {
      for (const { item, mapping } of postponed) {
        mapping.deferred ??= new RangeMap();
        mapping.deferred.set(item, true);
      }
      for (const [mapping, leaver] of leavers) if (leaver !== undefined) drop(device, queue, mapping, holder, leaver);
    },
    verify() {
      if (error !== undefined) throw error;
    },
  });
}

export function planUpdate(device: DeviceState, call: MapCall): Command<void> {
  const transfers = new TransferList(device);
  const entries = presentItems(device, call);
  for (const entry of entries) if (entry.item.to) transfers.upload(entry, call.snapshot);
  for (const { item, mapping } of entries) if (item.from) transfers.download(item, mapping, "read");
  return transfers.command();
}
