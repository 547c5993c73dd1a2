import { afterEach, expect, test, vi } from "vitest";
import { inSlice, stepInSlices } from "../src/time-slice.ts";

afterEach(() => vi.restoreAllMocks());

test("many long jobs take turns, and together get one slice in each turn of the event loop", async () => {
  let [clock, sinceTurn, most, isOver] = [0, 0, 0, false];
  vi.spyOn(performance, "now").mockImplementation(() => clock);
  const turn = () => {
    sinceTurn = 0;
    if (!isOver) setImmediate(turn);
  };
  turn();
  const order = [];
  const job = (name, steps) =>
    stepInSlices(() => {
      clock++;
      most = Math.max(most, ++sinceTurn);
      order.push(name);
      return --steps > 0;
    });
  await Promise.all([job("long", 100), ...Array.from({ length: 64 }, (_, name) => job(name, 3))]);
  isOver = true;
  expect(order).toHaveLength(292);
  expect(most).toBeLessThanOrEqual(6);
  expect(order.at(-1)).toBe("long");
});

test("work runs at once in a fresh turn, and what it throws later is its own failure", async () => {
  await new Promise((resume) => setTimeout(resume, 5));
  expect(inSlice(() => "now")).toBe("now");
  vi.spyOn(performance, "now").mockReturnValueOnce(Infinity);
  const failing = inSlice(() => {
    throw new Error("later");
  });
  expect(await Promise.allSettled([failing, inSlice(() => "next")])).toMatchObject([
    { reason: { message: "later" } },
    { value: "next" },
  ]);
});
