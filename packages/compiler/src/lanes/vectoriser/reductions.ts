/**
 * Each chunk reduces its own contributions, lane by lane, to one partial. Which thread runs it changes nothing.
 *
 * A real sum adds only a few values in its own type, as the base case of pairwise summation does. That run is then
 * carried into a total that loses nothing worth counting: a double for `f32`, and a compensated pair for `f64`.
 */
import { isReal } from "../../ir/scalar-types.ts";
import type { Reduction } from "../../ir/types.ts";
import { type LaneBuilder, literal } from "../ir/builder.ts";
import type { LaneArray, LaneKernel, LaneValue, LaneVariable } from "../ir/types.ts";

const RUN_LENGTH = 16;

function isRealSum({ op, type }: Reduction): boolean {
  return op === "add" && isReal(type);
}

export function partialTypeOf(reduction: Reduction): LaneKernel["partials"][number] {
  return isRealSum(reduction) ? "f64" : reduction.type;
}

/** The running result of a reduction, in each of some lanes. */
class Total {
  private readonly b: LaneBuilder;
  private readonly op: Reduction["op"];
  private readonly value: LaneVariable;
  /** What rounding has dropped from `value`. */
  private readonly lost: LaneVariable | undefined;

  constructor(b: LaneBuilder, reduction: Reduction, lanes: number) {
    this.b = b;
    this.op = reduction.op;
    this.value = b.variable(partialTypeOf(reduction), lanes);
    this.lost = isRealSum(reduction) && reduction.type === "f64" ? b.variable("f64", lanes) : undefined;
    b.set(this.value, reduction.identity);
    if (this.lost) b.set(this.lost, 0);
  }

  take(given: LaneValue, mask: LaneValue = literal("bool", 1)): void {
    const { b } = this;
    const [before, added] = [b.get(this.value), b.convert(given, this.value.type)];
    const after = b.op(this.op, before, added);
    b.set(this.value, b.select(mask, after, before));
    if (!this.lost) return;
    // Knuth's two-sum.
    const arrived = b.op("sub", after, before);
    const error = b.op("add", b.op("sub", before, b.op("sub", after, arrived)), b.op("sub", added, arrived));
    b.set(this.lost, b.op("add", b.get(this.lost), error));
  }

  result(): LaneValue {
    const { b } = this;
    const value = b.get(this.value);
    if (!this.lost) return value;
    // What an infinite sum has lost is NaN.
    const lost = b.get(this.lost);
    return b.select(b.op("lt", b.op("abs", lost), Number.POSITIVE_INFINITY), b.op("add", value, lost), value);
  }
}

interface Accumulator {
  readonly total: Total;
  /** For a real sum: what has been added since it was last carried, and how many times. */
  readonly run: { readonly sum: LaneVariable; readonly length: LaneVariable } | undefined;
}

export class Reductions {
  private readonly b: LaneBuilder;
  private readonly reductions: readonly Reduction[];
  /** For each reduction, by the number of lanes. */
  private readonly accumulators: readonly ReadonlyMap<number, Accumulator>[];

  /** Emits the start of a chunk whose steps have these numbers of lanes. */
  constructor(builder: LaneBuilder, reductions: readonly Reduction[], widths: readonly number[]) {
    this.b = builder;
    this.reductions = reductions;
    this.accumulators = reductions.map(
      (reduction) => new Map([...new Set(widths)].map((lanes) => [lanes, this.start(reduction, lanes)])),
    );
  }

  private start(reduction: Reduction, lanes: number): Accumulator {
    const { b } = this;
    const total = new Total(b, reduction, lanes);
    if (!isRealSum(reduction)) return { total, run: undefined };
    const run = { sum: b.variable(reduction.type, lanes), length: b.variable("i32") };
    b.set(run.sum, -0);
    b.set(run.length, 0);
    return { total, run };
  }

  contribute(reduction: number, value: LaneValue, mask: LaneValue): void {
    const { b } = this;
    const { total, run } = this.accumulators[reduction]!.get(mask.lanes)!;
    if (!run) {
      total.take(value, mask);
      return;
    }
    const before = b.get(run.sum);
    b.set(run.sum, b.select(mask, b.op("add", before, value), before));
    const length = b.op("add", b.get(run.length), 1);
    b.set(run.length, length);
    b.if(b.op("eq", length, RUN_LENGTH), () => {
      total.take(b.get(run.sum));
      b.set(run.sum, -0);
      b.set(run.length, 0);
    });
  }

  /** Emits the end of a chunk. */
  finish(chunk: LaneValue): void {
    const { b } = this;
    this.reductions.forEach((reduction, list) => {
      const all = new Total(b, reduction, 1);
      for (const [lanes, { total, run }] of this.accumulators[list]!) {
        if (run) total.take(b.get(run.sum));
        b.each(literal("bool", 1, lanes), [total.result()], ([lane]) => void all.take(lane!));
      }
      const partials: LaneArray = { id: b.id(), space: "partials", element: partialTypeOf(reduction), list };
      b.store(partials, chunk, all.result());
    });
  }
}
