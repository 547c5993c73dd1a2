/** Emits interleaved access groups. Where idle lanes or gaps forbid that, their fields are gathered or scattered. */
import type { Access, Member } from "../analysis/access-groups.ts";
import { isAll, type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneArray, LaneValue } from "../ir/types.ts";
import { typeOfLaneElement } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import type { Site } from "./accesses.ts";

/** The index of the first field: that of lane 0 if the records are packed, and otherwise every lane's. */
function startOf({ values }: Site, { args: [index] }: Access, { group, field }: Member): LaneValue {
  return values.b.op("sub", group.packed ? values.index(index) : values.indices(index), field);
}

/** Every lane's index of one field. */
function indicesOf({ values }: Site, start: LaneValue, { group }: Member, field: number): LaneValue {
  const index = values.b.convert(values.b.op("add", start, field), "i32");
  return group.packed ? values.spread(index, group.fields) : index;
}

/** Whether that many elements from a scalar index lie inside the array. */
function isInside(b: LaneBuilder, array: LaneArray, index: LaneValue, count: number): LaneValue {
  const known = array.space === "constant" ? array.data.length : "length" in array ? array.length : 0;
  const length = array.space === "global" ? b.slot(SLOTS.args + array.param, "i64") : literal("i64", known);
  const start = b.convert(index, "i64");
  return b.op("and", b.op("le", 0, start), b.op("le", start, b.op("sub", length, count)));
}

/** Loads all the fields of the group of which this is the first access. */
export function loadGroup(site: Site, access: Access, member: Member): LaneValue[] {
  const { values, array, mask } = site;
  const { b, lanes } = values;
  const { fields, packed, present } = member.group;
  const start = startOf(site, access, member);
  // Some lane is active, so the array is long enough for the others to read a record at its start.
  if (!packed) return b.loadInterleaved(array, b.select(mask, start, literal("i32", 0)), fields, lanes);
  if (isAll(mask) && (!present || b.target.readsPastEnds)) return b.loadInterleaved(array, start, fields, lanes);
  // Gaps and idle lanes may be read too, except at the ends of the array.
  const loaded = Array.from({ length: fields }, () => b.variable(typeOfLaneElement(array.element), lanes));
  const gather = (field: number): void =>
    b.set(loaded[field]!, b.load(array, indicesOf(site, start, member, field), mask));
  b.rarely(
    b.op("not", isInside(b, array, start, fields * lanes)),
    () => [...(present ?? loaded.keys())].forEach(gather),
    () => b.loadInterleaved(array, start, fields, lanes).map((value, field) => b.set(loaded[field]!, value)),
  );
  return loaded.map((variable) => b.get(variable));
}

/** Stores all the fields of the group of which this is the last access. */
export function storeGroup(site: Site, access: Access, member: Member, fields: readonly LaneValue[]): void {
  const { values, array, mask } = site;
  const { b } = values;
  const start = startOf(site, access, member);
  const scatter = (value: LaneValue, field: number): void =>
    b.store(array, indicesOf(site, start, member, field), value, mask);
  b.if(
    b.any(b.op("not", mask)),
    () => fields.forEach(scatter),
    () => b.emit({ kind: "storeInterleaved", array, args: [start, ...fields], results: [] }),
  );
}
