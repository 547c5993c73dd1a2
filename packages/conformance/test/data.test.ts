import { expect, test } from "vitest";
import { tryData } from "../src/random/data/seed.ts";
import { describeTargets } from "./targets.ts";

let firstSeed = 1;

await describeTargets((_, device, programs) => {
  const seeds = Array.from({ length: Math.ceil(programs / 10) }, () => firstSeed++);
  test(`agrees with JavaScript on shapes and structs ${seeds[0]} to ${seeds.at(-1)}`, async () => {
    const verdicts = [];
    for (const seed of seeds) verdicts.push(...(await tryData(seed, [device])));
    expect(verdicts.flatMap(({ report }) => report ?? [])).toEqual([]);
    expect(verdicts.filter(({ status }) => status === "passed").length).toBeGreaterThanOrEqual(seeds.length / 2);
  });
});
