import { describe, expect, test } from "vitest";
import { TOPICS } from "../src/cases/index.ts";
import { runCase } from "../src/harness/run-case.ts";
import { describeTargets } from "./targets.ts";

await describeTargets((runtime, device) => {
  for (const topic of TOPICS) {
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
