import { expect, it } from "vitest";
import recorded from "./recorded/programs.json" with { type: "json" };
import { runKernel } from "./support/corpus.ts";
import { PROGRAMS } from "./support/programs.ts";
import { kernelRecord } from "./support/recording.ts";
import { simulate } from "./support/simulate.ts";

it.each(Object.entries(PROGRAMS))("%s gives the card's results, and no checker objects", async (name, launch) => {
  const { device, findings } = await simulate({ check: "all" });
  expect(kernelRecord(launch, await runKernel(device, launch.ptx, "main", launch))).toBe(recorded.results[name]);
  expect(findings).toEqual([]);
});
