import { expect, test } from "vitest";
import { atOnce, inTurns } from "../src/phases.ts";

function* slow(log: string[], name: string) {
  for (const phase of [1, 2]) {
    for (const end = performance.now() + 3; performance.now() < end; );
    log.push(`${name}${phase}`);
    setImmediate(() => log.push("turn"));
    yield;
  }
  if (name === "bad") throw new Error("bad");
  return name;
}

test("long phases get a turn each, one computation after another, and an error stays with its own", async () => {
  const log: string[] = [];
  const outcomes = await Promise.allSettled(["bad", "good"].map((name) => inTurns(slow(log, name))));
  expect(outcomes).toMatchObject([{ reason: { message: "bad" } }, { value: "good" }]);
  expect(log.join(" ")).toBe("bad1 turn bad2 turn good1 turn good2 turn");
  expect(atOnce(slow([], "now"))).toBe("now");
});
