/** Emits the accesses that are fields of records. Where idle lanes forbid that, they are made one by one after all. */
import { typeOfElement } from "../../ir/scalar-types.ts";
import type { Access, AccessGroup, Member } from "../analysis/access-groups.ts";
import { isAll, type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneValue, Manner } from "../ir/types.ts";
import type { Storage } from "./storage.ts";
import type { Values } from "./values.ts";

export class GroupedAccesses {
  private readonly b: LaneBuilder;
  private readonly values: Values;
  private readonly storage: Storage;
  /** The fields that are loaded already, or not yet stored. */
  private readonly held = new Map<AccessGroup, LaneValue[]>();

  constructor(builder: LaneBuilder, values: Values, storage: Storage) {
    this.b = builder;
    this.values = values;
    this.storage = storage;
  }

  load(access: Access, member: Member, mask: LaneValue): LaneValue {
    const fields = this.held.get(member.record) ?? this.loadFields(access, member, mask);
    if (member.isLast) this.held.delete(member.record);
    else this.held.set(member.record, fields);
    return fields[member.field]!;
  }

  private loadFields(access: Access, member: Member, mask: LaneValue): LaneValue[] {
    const { b } = this;
    const [array, start] = [this.storage.of(access.array), this.start(access, member, mask.lanes)];
    const { record } = member;
    const whole = (from = start): LaneValue[] => b.loadInterleaved(array, from, record.fields, mask.lanes);
    const one = (field: number): LaneValue => {
      const [index, manner] = this.placeOf(start, record, field, mask.lanes);
      return b.load(array, index, mask, manner);
    };
    if (record.only)
      return Array.from({ length: record.fields }, (_, field) => one(record.only!.has(field) ? field : 0));
    // Some lane is active, so the array is long enough for the others to read a record at its start.
    if (!record.packed) return whole(b.select(mask, start, literal("i32", 0)));
    if (isAll(mask)) return whole();
    const type = typeOfElement(access.array.element);
    const fields = Array.from({ length: member.record.fields }, () => b.variable(type, mask.lanes));
    const assign = (loaded: readonly LaneValue[]): void => {
      for (const [at, variable] of fields.entries()) b.set(variable, loaded[at]!);
    };
    b.if(
      b.any(b.op("not", mask)),
      () => assign(fields.map((_, field) => one(field))),
      () => assign(whole()),
    );
    return fields.map((variable) => b.get(variable));
  }

  store(access: Access, member: Member, mask: LaneValue): void {
    const { b } = this;
    const fields = this.held.get(member.record) ?? [];
    fields[member.field] = b.splat(this.values.of(access.args[1]!), mask.lanes);
    this.held.set(member.record, fields);
    if (!member.isLast) return;
    this.held.delete(member.record);
    const [array, start] = [this.storage.of(access.array), this.start(access, member, mask.lanes)];
    const one = (value: LaneValue, field: number): void => {
      const [index, manner] = this.placeOf(start, member.record, field, mask.lanes);
      b.store(array, index, value, mask, manner);
    };
    b.if(
      b.any(b.op("not", mask)),
      () => fields.forEach(one),
      () => b.emit({ kind: "storeInterleaved", array, args: [start, ...fields], results: [] }),
    );
  }

  /** The index of the first field: that of lane 0 if the records are packed, and otherwise every lane's. */
  private start({ args: [index] }: Access, { record, field }: Member, lanes: number): LaneValue {
    const { b, values } = this;
    return b.op("sub", record.packed ? values.index(index) : b.splat(b.convert(values.of(index), "i32"), lanes), field);
  }

  private placeOf(start: LaneValue, record: AccessGroup, field: number, lanes: number): [LaneValue, Manner] {
    const { b } = this;
    const index = b.op("add", start, field);
    if (!record.packed) return [index, {}];
    if (b.target.strides) return [index, { stride: record.fields }];
    return [b.splat(this.values.spread(index, record.fields), lanes), {}];
  }
}
