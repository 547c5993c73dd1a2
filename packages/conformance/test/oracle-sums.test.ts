import { expect, test } from "vitest";
import { Oracle } from "../src/random/oracle.ts";
import { Real } from "../src/random/reals.ts";

/** What the oracle allows of a variable after a loop that makes this step for each term. */
function afterLoop(terms, step = (o, sum, term) => o.binary("+", sum, term)) {
  const o = new Oracle("f32", 1000);
  const start = o.sums.start(new Real(terms[0]));
  const end = terms.slice(1).reduce((sum, term) => step(o, sum, new Real(term)), start);
  return o.sums.total(start, end);
}

const STALLING = [2 ** 24, 1, 1];

test("a plain sum may have any grouping, and no other value", () => {
  const total = afterLoop(STALLING);
  expect([0, 2, 8].map((more) => total.allows(2 ** 24 + more))).toEqual([true, true, false]);
});

test("a sum that is exact in any grouping, or has one step, has one value", () => {
  expect([afterLoop([0.5, 3, -9]), afterLoop([2 ** 24, 1])].map(String)).toEqual(["-5.5", "16777216"]);
});

test("a variable that is also scaled, or stored in an argument, keeps its order", () => {
  const scaling = (o, sum, term) => o.binary("+", o.binary("*", sum, 1), term);
  const storing = (o, sum, term) => {
    o.store(Object.assign(o.zeros("f32", 1), { isArgument: true }), 0, sum);
    return o.binary("+", sum, term);
  };
  expect([scaling, storing].map((step) => String(afterLoop(STALLING, step)))).toEqual(["16777216", "16777216"]);
});
