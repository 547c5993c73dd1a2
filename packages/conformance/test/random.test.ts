import { expect, test } from "vitest";
import { deviceSubject, plainJavaScript } from "../src/random/compare.ts";
import { trySeed } from "../src/random/seed.ts";
import { describeTargets } from "./targets.ts";

let firstSeed = 1;

// Each target gets programs of its own, so that together they try more of the compiler.
await describeTargets((runtime, device, programs) => {
  const seeds = Array.from({ length: programs }, () => firstSeed++);
  test(`agrees with JavaScript on seeds ${seeds[0]} to ${seeds.at(-1)}`, async () => {
    const subjects = [plainJavaScript, deviceSubject(runtime, device)];
    let passed = 0;
    for (const seed of seeds) {
      const [plain, own] = await trySeed(seed, subjects, 20);
      expect(plain.report ?? own.report).toBeUndefined();
      if (own.status === "passed") passed++;
    }
    expect(passed).toBeGreaterThan(0);
  });
});
