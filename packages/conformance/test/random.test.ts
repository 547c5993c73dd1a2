import { expect, test } from "vitest";
import { deviceSubject, plainJavaScript } from "../src/random/compare.ts";
import { leastCompared, trySeed } from "../src/random/seed.ts";
import { trySized } from "../src/random/sized/seed.ts";
import { describeTargets } from "./targets.ts";

let firstSeed = 1;

// Each target gets programs of its own, so that together they try more of the compiler.
await describeTargets((runtime, device, programs) => {
  const seeds = Array.from({ length: programs }, () => firstSeed++);
  test(`agrees with JavaScript on seeds ${seeds[0]} to ${seeds.at(-1)}`, async () => {
    const subjects = [plainJavaScript, deviceSubject(runtime, device)];
    const compared = [0, 0];
    for (const seed of seeds) {
      for (const [at, { status, report }] of (await trySeed(seed, subjects, 20)).entries()) {
        expect(report).toBeUndefined();
        if (status === "passed") compared[at]++;
      }
    }
    expect(compared[1] / programs).toBeGreaterThanOrEqual(leastCompared(subjects[1]));
    // A few programs may all have f32 arithmetic, which plain JavaScript lacks.
    if (programs >= 30) expect(compared[0] / programs).toBeGreaterThanOrEqual(leastCompared(plainJavaScript));
  });

  const few = seeds.slice(0, Math.ceil(programs / 20));
  test(`agrees with JavaScript on BigInts and halves, on seeds ${few[0]} to ${few.at(-1)}`, async ({ skip }) => {
    const statuses: string[] = [];
    for (const seed of few) {
      const [{ status, report }] = await trySized(seed, [deviceSubject(runtime, device)]);
      expect(report).toBeUndefined();
      statuses.push(status);
    }
    if (statuses.every((status) => status === "skipped")) skip("f64");
  });
});
