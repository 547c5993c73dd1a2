/** Chooses, for each load and store, between one element, contiguous elements, and a gather or scatter. */
import { isUniform } from "../../analysis/shapes.ts";
import type { Uniformity } from "../../analysis/uniformity.ts";
import type { StatementOf } from "../../ir/types.ts";
import type { Access } from "../analysis/access-groups.ts";
import { isAll, literal } from "../ir/builder.ts";
import type { LaneArray, LaneValue } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import type { Values } from "./values.ts";

/** "speculated" is a gather or scatter that a test at run time will most often turn into something better. */
type AccessKind = "scalar" | "contiguous" | "reversed" | "speculated" | "scattered";

export function kindOfAccess(access: Access, uniformity: Uniformity): AccessKind {
  const index = uniformity.shape(access.args[0]);
  if (access.array.space === "private") return isUniform(index) ? "contiguous" : "scattered";
  const isLoad = access.kind === "load";
  if (isUniform(index) && (isLoad || uniformity.isUniform(access.args[1]!))) return "scalar";
  if (index.exact) return index.stride === 1 ? "contiguous" : index.stride === -1 ? "reversed" : "scattered";
  return index.stride === 1 || (index.stride === 0 && isLoad) ? "speculated" : "scattered";
}

/** Element `e` of a private array is at `e * pitch + first` for lane 0, and the other lanes' follow it. */
export interface PrivateLayout {
  readonly pitch: number;
  readonly first: LaneValue;
}

/** Where a step makes an access, and for which lanes. */
export interface Site {
  readonly values: Values;
  readonly array: LaneArray;
  readonly mask: LaneValue;
  readonly privates: PrivateLayout;
}

function indexOf({ values, privates }: Site, { array, args: [index] }: Access, kind: AccessKind): LaneValue {
  const { b } = values;
  if (kind === "scalar") return values.scalarIndex(index);
  if (array.space !== "private") return kind === "contiguous" ? values.index(index) : values.indices(index);
  if (kind === "contiguous") return b.op("add", b.op("mul", values.base(index), privates.pitch), privates.first);
  return b.op("add", b.op("mul", values.indices(index), privates.pitch), values.spread(privates.first, 1));
}

/** The lowest index of an access that runs backward. */
function lastLane(values: Values, { args: [index] }: Access): LaneValue {
  return values.b.op("sub", values.base(index), values.lanes - 1);
}

/** Whether any active lane of an index is not where its guessed stride would put it. */
function mispredicts({ values, mask }: Site, index: LaneValue, stride: number): LaneValue {
  const { b } = values;
  return b.any(b.op("and", mask, b.op("ne", index, values.spread(b.first(index), stride))));
}

export function emitLoad(site: Site, load: StatementOf<"load">): LaneValue {
  const { values, array, mask } = site;
  const { b, uniformity } = values;
  const kind = kindOfAccess(load, uniformity);
  const index = indexOf(site, load, kind);
  if (kind === "scalar") return b.load(array, index);
  if (kind === "contiguous" && load.array.space === "private")
    return b.load(array, index, literal("bool", 1, mask.lanes));
  if (kind === "reversed" && isAll(mask)) return b.reverse(b.load(array, lastLane(values, load), mask));
  if (kind !== "speculated") return b.load(array, index, mask);
  const { stride } = uniformity.shape(load.args[0]);
  const loaded = b.variable(load.results[0]!.type, mask.lanes);
  b.rarely(
    mispredicts(site, index, stride),
    () => b.set(loaded, b.load(array, index, mask)),
    () => b.set(loaded, b.load(array, b.first(index), stride === 0 ? undefined : mask)),
  );
  return b.get(loaded);
}

export function emitStore(site: Site, store: StatementOf<"store">, mayStream: boolean): void {
  const { values, array, mask } = site;
  const { b, uniformity } = values;
  const kind = kindOfAccess(store, uniformity);
  const [index, value] = [indexOf(site, store, kind), values.of(store.args[1]!)];
  const { stride, exact } = uniformity.shape(store.args[0]);
  const isPrivate = store.array.space === "private";
  if (kind === "scalar") {
    b.store(array, index, value);
  } else if (kind === "reversed" && isAll(mask)) {
    b.store(array, lastLane(values, store), b.reverse(value), mask);
  } else if (mayStream && isAll(mask)) {
    b.if(
      b.op("lt", b.slot(SLOTS.streamSkew, "i32"), 0),
      () => b.store(array, index, value, mask, { streams: true }),
      () => b.store(array, index, value, mask),
    );
  } else if (kind === "speculated") {
    b.rarely(
      mispredicts(site, index, stride),
      () => b.store(array, index, value, mask),
      () => b.store(array, b.first(index), value, mask),
    );
  } else if (kind === "contiguous" && isPrivate && !isAll(mask)) {
    // No other thread sees this memory, and a blend is quicker than a masked store on most processors.
    const all = literal("bool", 1, mask.lanes);
    b.store(array, index, b.select(mask, value, b.load(array, index, all)), all);
  } else {
    b.store(array, index, value, mask, kind === "scattered" && exact && !isPrivate ? { stride } : {});
  }
}
