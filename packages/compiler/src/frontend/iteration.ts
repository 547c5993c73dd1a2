/** Loops that the front end writes itself, for `for…of` and the methods of arrays, and loops that it unrolls. */
import { LIMITS } from "../limits.ts";
import type { Context } from "./context.ts";
import { block, branch, jump, loop, type Target } from "./flow.ts";
import { truth } from "./numbers.ts";
import { addField } from "./objects.ts";
import { binary } from "./operators.ts";
import { isKnownNumber, known, UNDEFINED, type Val } from "./values.ts";

export function leaveUnless(cx: Context, condition: Val, end: Target): void {
  branch(
    cx,
    truth(cx, condition),
    () => UNDEFINED,
    () => jump(cx, end),
  );
}

/**
 * Repeats `readTrip` until it jumps to the target. That makes a loop, unless `unroll` is set or an earlier reading found
 * that no loop could carry what the trips make: then each is read in turn.
 */
export function repeat(cx: Context, readTrip: (end: Target, isUnrolled: boolean) => void, unroll = false): void {
  const key = cx.key("loop");
  if (!unroll && !cx.state.unrolled.has(key)) {
    for (const [object, name] of cx.state.addedFields.all(key)) {
      const struct = cx.identities.get(object);
      if (struct?.kind === "struct") addField(cx, struct, name);
    }
    loop(cx, key, (end) => readTrip(end, false));
    return;
  }
  block(cx, (end) => {
    for (let trips = 0; trips <= LIMITS.tupleLength; trips++) cx.along("trip", () => readTrip(end, true));
    return failToUnroll(cx);
  });
}

export function failToUnroll(cx: Context): never {
  return cx.fail(
    "This loop makes an array grow, or keeps a typed array or a function that one of its trips made, so it must make a " +
      `constant number of trips, at most ${LIMITS.tupleLength}. Make the array before the loop, with its greatest length, ` +
      "as in `new Int32Array(32)`, and count what is in use.",
  );
}

/** A plain array of up to this length is unrolled, so that its elements may be of any kind. */
const MAX_UNROLLED = 16;

export function isUnrolledOver(array: Val): boolean {
  return array.kind === "struct" && array.fields.size <= MAX_UNROLLED;
}

export interface Counting {
  readonly from?: Val | undefined;
  /** It is read before each trip. */
  readonly below: () => Val;
  /** From the last index to the first. */
  readonly backwards?: boolean | undefined;
  /** It has an effect only where the bounds are constants. */
  readonly unroll?: boolean | undefined;
}

/** Visits each index of a range, in the form that `raiseCountedLoops` recognises. */
export function count(cx: Context, counting: Counting, visit: (index: Val, end: Target) => void): void {
  const { from = known(0), below, backwards, unroll } = counting;
  const counter = cx.slot(cx.key("counter"), backwards ? binary(cx, "-", below(), known(1)) : from);
  const trip = (end: Target, isUnrolled: boolean): void => {
    const index = counter.value;
    const goesOn = backwards ? binary(cx, ">=", index, from) : binary(cx, "<", index, below());
    if (isUnrolled && goesOn.kind !== "known") failToUnroll(cx);
    leaveUnless(cx, goesOn, end);
    visit(index, end);
    cx.write(counter, binary(cx, backwards ? "-" : "+", index, known(1)));
  };
  repeat(cx, trip, unroll && isKnownNumber(from) && isKnownNumber(below()));
  counter.closed = true;
}
