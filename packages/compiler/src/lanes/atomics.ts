/**
 * Atomics run lane by lane. Those on a team's array need no lock, since one thread runs the whole team. A small array
 * that the kernel only accumulates into, such as a histogram, gets a copy for each thread, merged when it is done.
 */

import { type Accumulating, accumulatedArrays, identityOf } from "../analysis/reductions.ts";
import { typeOfElement } from "../ir/scalar-types.ts";
import type { AtomicOperator, Body, Element, GlobalArray, Statement } from "../ir/types.ts";
import { type LaneBuilder, literal } from "./ir/builder.ts";
import type { LaneArray, LaneValue } from "./ir/types.ts";
import { SLOTS } from "./plan.ts";
import type { Storage } from "./vectoriser/storage.ts";

type Atomic = Extract<Statement, { kind: "atomic" }>;

const MAX_COPY_LENGTH = 2 ** 16;
/** An update waits for the last one of its element, so work items take turns at this many copies of a short array. */
export const TURNS = 4;
const MAX_TURNS_LENGTH = 1024;
/** Keeps an element's copies from lying a whole number of pages apart, where a processor confuses them. */
const PADDING = 16;

interface Copy {
  readonly array: GlobalArray;
  readonly op: Accumulating;
  readonly own: LaneArray;
  /** Whether this launch uses the copy. */
  readonly used: LaneValue;
  /** The elements from one turn's copy to the next, as an `i32`; 0 if all turns have the same one. */
  readonly pitch: LaneValue;
}

function identity(op: Accumulating, element: Element): LaneValue {
  return literal(typeOfElement(element), identityOf(op, element));
}

export class AtomicUpdates {
  private readonly b: LaneBuilder;
  private readonly storage: Storage;
  private readonly copies = new Map<number, Copy>();

  /** Emits the start of a thread's work. `workItems` is the launch's number of them, as an `f64`. */
  constructor(builder: LaneBuilder, storage: Storage, body: Body, workItems: LaneValue) {
    const b = builder;
    this.b = builder;
    this.storage = storage;
    for (const [array, op] of accumulatedArrays(body)) {
      const used = b.op("le", b.slot(SLOTS.args + array.param, "f64"), b.op("min", workItems, MAX_COPY_LENGTH));
      const isShort = b.op("le", b.slot(SLOTS.args + array.param, "f64"), MAX_TURNS_LENGTH);
      const padded = b.op("add", b.slot(SLOTS.args + array.param, "i32"), PADDING);
      const pitch = b.select(isShort, padded, literal("i32", 0));
      const copy = { array, op, used, pitch, own: b.scratch(array.element, MAX_COPY_LENGTH) };
      this.copies.set(array.id, copy);
      this.forElements(copy, (index) => {
        for (let turn = 0; turn < TURNS; turn++) {
          b.store(copy.own, this.placeOf(copy, index, turn), identity(op, array.element));
        }
      });
    }
  }

  /** Emits the end of a thread's work. */
  merge(): void {
    const { b } = this;
    for (const copy of this.copies.values()) {
      const { array, op, own } = copy;
      this.forElements(copy, (index) => {
        b.if(b.op("ne", copy.pitch, 0), () => {
          for (let turn = 1; turn < TURNS; turn++) {
            this.update(op, own, [index, b.load(own, this.placeOf(copy, index, turn))]);
          }
        });
        const value = b.load(own, index);
        const touched = b.op("ne", this.bitsOf(value), this.bitsOf(identity(op, array.element)));
        b.if(touched, () => b.atomic(op, this.storage.of(array), index, value));
      });
    }
  }

  private bitsOf(value: LaneValue): LaneValue {
    return value.type.startsWith("f")
      ? this.b.compute("bitcast", value.type === "f32" ? "i32" : "i64", [value])
      : value;
  }

  private placeOf({ pitch }: Copy, index: LaneValue, turn: number): LaneValue {
    const { b } = this;
    const type = b.target.wideIndices ? "i64" : "i32";
    return b.op("add", b.convert(index, type), b.convert(b.op("mul", pitch, turn), type));
  }

  /** Whether steps gain from taking turns. */
  get hasCopies(): boolean {
    return this.copies.size > 0;
  }

  private forElements({ array, used }: Copy, build: (index: LaneValue) => void): void {
    const { b } = this;
    b.if(used, () => b.count(literal("i32", 0), b.slot(SLOTS.args + array.param, "i32"), build));
  }

  /** Gives the old values, unless nothing reads them. */
  apply({ op, array }: Atomic, operands: readonly LaneValue[], mask: LaneValue, turn: number): LaneValue | undefined {
    const { b } = this;
    const place = this.storage.of(array);
    const atomically = (): LaneValue | undefined =>
      b.each(mask, operands, ([index, value, ...expected]) => b.atomic(op, place, index!, value!, ...expected));
    const copy = this.copies.get(array.id);
    if (!copy && array.space === "global") return atomically();
    if (!copy) return b.each(mask, operands, (scalars) => this.update(op, place, scalars));
    b.rarely(b.op("not", copy.used), atomically, () =>
      b.each(mask, operands, ([index, value]) => this.update(op, copy.own, [this.placeOf(copy, index!, turn), value!])),
    );
    return undefined;
  }

  private update(op: AtomicOperator, array: LaneArray, [index, value, expected]: readonly LaneValue[]): LaneValue {
    const { b } = this;
    const old = b.load(array, index!);
    if (op === "compareExchange")
      b.store(array, index!, b.select(b.op("eq", this.bitsOf(old), this.bitsOf(expected!)), value!, old));
    else b.store(array, index!, op === "exchange" ? value! : b.op(op, old, value!));
    return old;
  }
}
