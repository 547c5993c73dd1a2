/** Loop unrolling, for every target. Which loops, and how far, is each target's choice. The copies are to be simplified. */
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { StatementOf, Value } from "../ir/types.ts";
import { leaves } from "../ir/walk.ts";
import { constantTrips, isWithin } from "./counted-loops.ts";

type For = StatementOf<"for">;

/** Each copy's induction variable is `first` plus a constant, which shows affine analysis how their indices lie. */
function emitTrips(b: Builder, loop: For, first: Value, count: number, end: number, tested = false): void {
  for (let trip = 0; trip < count && !leaves(b.list); trip++) {
    const induction = b.op("add", first, b.op("mul", loop.args[2], trip));
    if (tested && trip > 0) b.if(b.op("not", isWithin(b, loop, induction)), () => b.exit(end));
    new Cloner(b).bind(loop.results[0], induction).bindLabel(loop.label, end).body(loop.body);
  }
}

/** Emits every trip of a loop whose bounds are constants. */
export function unrollCompletely(b: Builder, loop: For): void {
  b.block((end) => emitTrips(b, loop, loop.args[0], constantTrips(loop)!, end));
}

/** Emits the number of trips of a loop with a constant step: a `u32`, or an `i64` if the loop is one. */
export function tripsOf(b: Builder, loop: For): Value {
  const [start, end, step] = loop.args;
  const stride = step.kind === "constant" ? step.value : Number.NaN;
  const distance = b.convert(
    stride > 0 ? b.op("sub", end, start) : b.op("sub", start, end),
    isWord(start.type) ? "u32" : "i64",
  );
  const size = Math.abs(stride);
  const trips = size === 1 ? distance : b.op("add", b.op("div", b.op("sub", distance, 1), size), 1);
  return b.select(isWithin(b, loop, start), trips, 0);
}

/** Emits the value of the induction variable after that many trips. */
export function inductionAt(b: Builder, { args: [start, , step] }: For, trips: Value): Value {
  return b.op("add", start, b.op("mul", b.convert(trips, start.type), step));
}

/**
 * Emits a 32-bit loop with a constant step as one that makes `factor` trips at a time. The trips left over go to a
 * remainder loop; or, with `"tests"`, each copy tests the bound for itself.
 */
export function unrollBy(b: Builder, loop: For, factor: number, leftOver: "remainder" | "tests" = "remainder"): void {
  const [, end, step] = loop.args;
  const tested = leftOver === "tests";
  const trips = tripsOf(b, loop);
  const whole = b.op("div", trips, factor);
  const groups = tested ? b.op("add", whole, b.op("min", b.op("rem", trips, factor), 1)) : whole;
  const firstOf = (group: Value): Value => inductionAt(b, loop, b.op("mul", group, factor));
  b.block((done) => {
    b.for([0, groups], (group) => emitTrips(b, loop, firstOf(group), factor, done, tested), { unrolled: true });
    if (!tested && factor > 1) b.emit({ ...loop, args: [firstOf(groups), end, step], maxTrips: factor - 1 });
  });
}
