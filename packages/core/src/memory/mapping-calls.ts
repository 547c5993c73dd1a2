/** Plans the mapping calls. Each checks everything before it changes the table, so a refused call changes nothing. */
import type { Steps } from "../awaitable.ts";
import { OffloadError } from "../errors.ts";
import type { Task } from "../queue/operation.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import type { MapCall, MapItem } from "./clauses.ts";
import { describeRange } from "./host-buffer.ts";
import { Storage } from "./storage.ts";
import { Mapping } from "./table.ts";
import { allocate, download, snapshotOf, type Transfer, upload } from "./transfer.ts";
import { claimWriteBacks } from "./write-backs.ts";

export interface MappedItem {
  readonly item: MapItem;
  readonly mapping: Mapping;
}

/** The device work of one call. */
class Moves {
  readonly #task: Task;
  readonly #allocations: Storage[] = [];
  readonly #uploads: Transfer[] = [];
  readonly #downloads: Transfer[] = [];
  /** The mappings that worked in place until this call took a snapshot for them. */
  readonly #separated: Mapping[] = [];

  constructor(task: Task) {
    this.#task = task;
    task.steps = this.#run(task.scheduler);
  }

  giveStorage(mapping: Mapping): void {
    const storage = new Storage(this.#task.scheduler.device, mapping);
    storage.initialiser = this.#task;
    mapping.setStorage(storage);
    this.#task.hold(storage);
    this.#allocations.push(storage);
  }

  upload({ item, mapping }: MappedItem, snapshots: Snapshots): void {
    const snapshot = snapshots.get(item);
    if (snapshot !== undefined && mapping.storage === undefined) this.#separate(mapping, item);
    const { storage } = mapping;
    if (storage !== undefined) this.#uploads.push({ host: snapshot ?? item, storage, at: item.start });
    mapping.noteWriter(this.#task);
  }

  download({ item, mapping: { storage } }: MappedItem): void {
    if (storage !== undefined) this.#downloads.push({ host: item, storage, at: item.start });
  }

  undo(): void {
    for (const mapping of this.#separated) mapping.setStorage(undefined);
  }

  /** The caller may change a snapshot's source at once, so even a device that works in place now needs a copy. */
  #separate(mapping: Mapping, item: MapItem): void {
    mapping.awaitWriters(this.#task);
    this.giveStorage(mapping);
    this.#separated.push(mapping);
    if (item.start === mapping.start && item.end === mapping.end) return;
    this.#uploads.push({ host: mapping, storage: mapping.storage!, at: mapping.start });
  }

  *#run(scheduler: Scheduler): Steps {
    for (const storage of this.#allocations) yield* allocate(scheduler, storage);
    yield* upload(scheduler, this.#uploads);
    yield* download(scheduler, this.#downloads);
  }
}

type Snapshots = ReadonlyMap<MapItem, Transfer["host"]>;

const NO_SNAPSHOTS: Snapshots = new Map();

/** An `allocShared` array is the device's own memory, so there is nothing to take a snapshot for. */
function takeSnapshots(task: Task, call: MapCall, uploads: readonly MapItem[]): Snapshots {
  if (!call.snapshot) return NO_SNAPSHOTS;
  const copied = uploads.filter((item) => item.owner.sharedWith(task.scheduler.device, item) === undefined);
  return new Map(copied.map((item) => [item, snapshotOf(item)]));
}

function lookUp(task: Task, call: MapCall, item: MapItem): Mapping | undefined {
  const { device } = task.scheduler;
  const mapping = device.table.find(item, item.what);
  if (mapping !== undefined || !call.present) return mapping;
  throw new OffloadError(
    "MAPPING",
    `${item.what} (${describeRange(item)} of its buffer) is not present on ${device.id}, and the call has ` +
      "present set. Map it first, with enter or data.",
  );
}

function presentItems(task: Task, call: MapCall): MappedItem[] {
  const all = call.items.map((item) => ({ item, mapping: lookUp(task, call, item) }));
  return all.filter((entry): entry is MappedItem => entry.mapping !== undefined);
}

/** As in OpenMP, one call counts a mapping once, however many of its arrays lie in it. */
function mappingsOf(entries: readonly MappedItem[]): Set<Mapping> {
  return new Set(entries.map(({ mapping }) => mapping));
}

/** `enter`, and the start of a `data` region. */
export function planEnter(task: Task, call: MapCall, holder: "data" | "enter"): MappedItem[] {
  const { device } = task.scheduler;
  const { table } = device;
  const entries = call.items.map((item) => ({ item, mapping: lookUp(task, call, item) ?? new Mapping(item, task) }));
  const uploads = entries.filter(({ item, mapping }) => item.to && (call.always || mapping.creator === task));
  const snapshots = takeSnapshots(task, call, itemsOf(uploads));
  const mappings = mappingsOf(entries);
  const moves = new Moves(task);
  for (const mapping of mappings) {
    if (mapping.creator === task) {
      table.add(mapping);
      const inPlace = device.memory.mode === "shared" || mapping.owner.sharedWith(device, mapping) !== undefined;
      if (!inPlace) moves.giveStorage(mapping);
    } else mapping.lendTo(task);
    table.setCount(mapping, holder, mapping.counts[holder] + 1);
  }
  for (const entry of uploads) moves.upload(entry, snapshots);
  task.undo = () => {
    moves.undo();
    for (const mapping of mappings) {
      // Whoever else holds a mapping that never got its contents depends on this task, and fails with it.
      if (mapping.creator === task) table.remove(mapping);
      else table.setCount(mapping, holder, mapping.counts[holder] - 1);
    }
  };
  return entries;
}

export function planExit(task: Task, call: MapCall): void {
  // Nothing can name a detached buffer's ranges again, so one exit deletes them all.
  const orphans = call.detached.flatMap((buffer) => task.scheduler.device.table.mappingsIn(buffer));
  const deletions = orphans.map((mapping) => ({
    item: { ...mapping, what: "A detached array", to: false, from: false, deletes: true },
    mapping,
  }));
  leave(task, [...presentItems(task, call), ...deletions], "enter", call.always);
  if (call.loss !== undefined) throw call.loss;
}

/** The end of a `data` region. Its ranges were checked at the start, and nothing else can have unmapped them. */
export function planRegionEnd(task: Task, entries: readonly MappedItem[], call: MapCall, keep: boolean): void {
  const remaining = keep ? entries : entries.map(({ item, mapping }) => ({ item: { ...item, from: false }, mapping }));
  task.cleansUp = !keep;
  leave(task, remaining, "data", call.always);
}

function leave(task: Task, entries: readonly MappedItem[], holder: "data" | "enter", always = false): void {
  const counts = new Map<Mapping, number>();
  for (const { item, mapping } of entries) {
    counts.set(mapping, item.deletes ? 0 : (counts.get(mapping) ?? Math.max(mapping.counts[holder] - 1, 0)));
  }
  const other = holder === "data" ? "enter" : "data";
  const ends = (mapping: Mapping): boolean => counts.get(mapping)! + mapping.counts[other] === 0;
  const downloads = entries.filter(({ item, mapping }) => item.from && (always || ends(mapping)));
  const unmap = (): void => {
    for (const [mapping, count] of counts) {
      if (mapping.storage !== undefined) task.keep(mapping.storage);
      task.scheduler.device.table.setCount(mapping, holder, count);
    }
  };
  try {
    if (!task.scheduler.stopped) claimWriteBacks(itemsOf(downloads), task);
  } catch (error) {
    // A refused exit can be called again, but a region cannot end twice.
    if (holder === "data") unmap();
    throw error;
  }
  const moves = new Moves(task);
  for (const mapping of mappingsOf(downloads)) {
    mapping.lendTo(task);
    // Which queue leaves last is an accident of order, and the last download is the only one.
    if (ends(mapping)) mapping.awaitWriters(task);
  }
  for (const entry of downloads) moves.download(entry);
  unmap();
}

export function planUpdate(task: Task, call: MapCall): void {
  const entries = presentItems(task, call);
  const uploads = entries.filter(({ item }) => item.to);
  const downloads = entries.filter(({ item }) => item.from);
  const snapshots = takeSnapshots(task, call, itemsOf(uploads));
  claimWriteBacks(itemsOf(downloads), task);
  const moves = new Moves(task);
  for (const mapping of mappingsOf(entries)) mapping.lendTo(task);
  for (const entry of uploads) moves.upload(entry, snapshots);
  for (const entry of downloads) moves.download(entry);
  task.undo = () => moves.undo();
}

function itemsOf(entries: readonly MappedItem[]): MapItem[] {
  return entries.map(({ item }) => item);
}
