/** Chooses, for each load and store, between one element, neighbouring elements, and a gather or scatter. */

import { isUniform, type Shape } from "../../analysis/shapes.ts";
import type { ArrayRef, Statement, Value } from "../../ir/types.ts";
import type { Analysis } from "../analysis/analysis.ts";
import { isAll, type LaneBuilder, literal } from "../ir/builder.ts";
import { type LaneValue, MAX_FIELDS, type Target } from "../ir/types.ts";
import { SLOTS } from "../plan.ts";
import type { Storage } from "./storage.ts";
import type { Values } from "./values.ts";

type Load = Extract<Statement, { kind: "load" }>;
type Store = Extract<Statement, { kind: "store" }>;

/** "tested" is a gather or scatter that a test at run time will most often turn into something better. */
export type AccessKind = "scalar" | "neighbours" | "reversed" | "strided" | "tested" | "scattered";

export function kindOfAccess(statement: Load | Store, analysis: Analysis, target: Target): AccessKind {
  const index = analysis.shape(statement.args[0]);
  if (statement.array.space === "private") return isUniform(index) ? "neighbours" : "scattered";
  const isLoad = statement.kind === "load";
  if (isUniform(index) && (isLoad || analysis.isUniform(statement.args[1]!))) return "scalar";
  if (index.exact && index.stride === 1) return "neighbours";
  if (index.exact && index.stride === -1) return "reversed";
  if (index.exact) return target.strides && index.stride > 1 && index.stride <= MAX_FIELDS ? "strided" : "scattered";
  return index.stride === 1 || (index.stride === 0 && isLoad) ? "tested" : "scattered";
}

/** Element `e` of a private array is at `e * pitch + first` for lane 0, and the other lanes' follow it. */
export interface PrivateLayout {
  readonly pitch: number;
  readonly first: LaneValue;
}

export class Accesses {
  private readonly b: LaneBuilder;
  private readonly analysis: Analysis;
  private readonly values: Values;
  private readonly storage: Storage;
  private readonly layout: PrivateLayout;

  constructor(builder: LaneBuilder, analysis: Analysis, values: Values, storage: Storage, layout: PrivateLayout) {
    this.b = builder;
    this.analysis = analysis;
    this.values = values;
    this.storage = storage;
    this.layout = layout;
  }

  /** Whether the access is only in range, or only allowed, when some lane is active. */
  needsALane(statement: Load | Store): boolean {
    return this.analysis.shape(statement.args[0]).stride === 0;
  }

  load(statement: Load, mask: LaneValue): LaneValue {
    const { b } = this;
    const array = this.storage.of(statement.array);
    const kind = kindOfAccess(statement, this.analysis, b.target);
    const index = this.index(statement.array, statement.args[0], kind, mask.lanes);
    if (kind === "scalar") return b.load(array, index);
    if (kind === "neighbours" && statement.array.space === "private") return b.load(array, index, allOf(mask));
    if (kind === "reversed" && isAll(mask)) return b.reverse(b.load(array, this.lastLane(statement), mask));
    const shape = this.analysis.shape(statement.args[0]);
    if (kind !== "tested") return b.load(array, index, mask, kind === "strided" ? { stride: shape.stride } : {});
    const loaded = b.variable(statement.results[0]!.type, mask.lanes);
    b.rarely(
      this.strays(index, shape, mask),
      () => b.set(loaded, b.load(array, index, mask)),
      () => b.set(loaded, b.load(array, b.first(index), shape.stride === 0 ? undefined : mask)),
    );
    return b.get(loaded);
  }

  store(statement: Store, mask: LaneValue, mayStream: boolean): void {
    const { b } = this;
    const array = this.storage.of(statement.array);
    const kind = kindOfAccess(statement, this.analysis, b.target);
    const index = this.index(statement.array, statement.args[0], kind, mask.lanes);
    const value = this.values.of(statement.args[1]!);
    if (kind === "scalar") {
      b.store(array, index, value);
    } else if (kind === "reversed" && isAll(mask)) {
      b.store(array, this.lastLane(statement), b.reverse(value), mask);
    } else if (kind === "strided") {
      b.store(array, index, value, mask, { stride: this.analysis.shape(statement.args[0]).stride });
    } else if (mayStream && isAll(mask)) {
      b.if(
        b.op("lt", b.slot(SLOTS.streamSkew, "i32"), 0),
        () => b.store(array, index, value, mask, { streams: true }),
        () => b.store(array, index, value, mask),
      );
    } else if (kind === "tested") {
      b.rarely(
        this.strays(index, this.analysis.shape(statement.args[0]), mask),
        () => b.store(array, index, value, mask),
        () => b.store(array, b.first(index), value, mask),
      );
    } else if (kind === "neighbours" && statement.array.space === "private" && !isAll(mask)) {
      // No other thread sees this memory, and a blend is quicker than a masked store on most processors.
      b.store(array, index, b.select(mask, value, b.load(array, index, allOf(mask))), allOf(mask));
    } else {
      b.store(array, index, value, mask);
    }
  }

  private index(array: ArrayRef, index: Value, kind: AccessKind, lanes: number): LaneValue {
    const { b, values } = this;
    if (kind === "scalar") return values.scalarIndex(index);
    const each = (): LaneValue => b.splat(b.convert(values.of(index), "i32"), lanes);
    if (array.space !== "private") return kind === "neighbours" || kind === "strided" ? values.index(index) : each();
    const { pitch, first } = this.layout;
    if (kind === "neighbours") return b.op("add", b.op("mul", values.base(index), pitch), first);
    return b.op("add", b.op("mul", each(), pitch), values.spread(first, 1));
  }

  /** The lowest index of an access that runs backward. */
  private lastLane({ args: [index] }: Load | Store): LaneValue {
    return this.b.op("sub", this.values.base(index), this.values.lanes - 1);
  }

  /** Whether any active lane of an index is not where its guessed stride would put it. */
  private strays(index: LaneValue, { stride }: Shape, mask: LaneValue): LaneValue {
    const { b } = this;
    return b.any(b.op("and", mask, b.op("ne", index, this.values.spread(b.first(index), stride))));
  }
}

function allOf(mask: LaneValue): LaneValue {
  return literal("bool", 1, mask.lanes);
}
