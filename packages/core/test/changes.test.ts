import fc from "fast-check";
import { expect, test } from "vitest";
import { changedParts } from "../src/memory/changes.ts";
import { scratch, snapshotOf } from "../src/memory/transfer.ts";

/** Which of 4,096 bytes go back, after those at `places` have changed. */
function sent(places, unit) {
  const host = { ...scratch(16 + 4096), start: 16 };
  const before = snapshotOf(host);
  for (const place of places) host.owner.bytes(16, host.end)[place] = 1;
  const parts = changedParts({ host, storage: undefined, at: 100 }, before, unit);
  expect(parts.every(({ host, at }) => at - host.start === 100 - 16)).toBe(true);
  return parts.map(({ host }) => [host.start - 16, host.end - 16]);
}

test("only what changed goes back", () => {
  expect(sent([], 1)).toEqual([]);
  expect(sent([0, 1, 3, 4095], 1).join(" ")).toBe("0,2 3,4 4095,4096");
  expect(sent([1, 6, 13], 4).join(" ")).toBe("0,8 12,16");
});

test("scattered changes all go back, in few parts that reach no further than they do", () => {
  const changes = fc.uniqueArray(fc.nat(4095), { minLength: 200, maxLength: 2000, size: "max" });
  const holds = (places) => {
    const parts = sent(places, 1);
    expect(parts.length).toBeLessThanOrEqual(256);
    expect([parts[0][0], parts.at(-1)[1] - 1]).toEqual([Math.min(...places), Math.max(...places)]);
    expect(places.every((place) => parts.some(([start, end]) => start <= place && place < end))).toBe(true);
  };
  fc.assert(fc.property(changes, holds), { seed: 1, numRuns: 30 });
});
