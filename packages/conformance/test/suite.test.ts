import { describe, expect, test } from "vitest";
import { TOPICS } from "../src/cases/index.ts";
import { runCase } from "../src/harness/run-case.ts";
import { describeTargets } from "./targets.ts";

const COMPUTATION = [
  ...["arrays and objects", "array methods", "bit casts", "classes and recursion", "control flow", "functions"],
  ...[
    "fusing",
    "math",
    "Math.random",
    "operators",
    "real numbers",
    "sums",
    "whole numbers",
    "whole numbers and literals",
  ],
];

await describeTargets((runtime, device, _programs, twin) => {
  for (const topic of TOPICS.filter(({ name }) => !twin || !COMPUTATION.includes(name))) {
    describe(topic.name, () => {
      for (const entry of topic.cases) {
        test(entry.name, async ({ skip }) => {
          const { status, reason } = await runCase(runtime, device, topic, entry);
          if (status === "skipped") skip(reason);
          expect(status, reason).toBe("passed");
        });
      }
    });
  }
});
