import { describe, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { createSimulator } from "../../backend-gcn-sim/src/index.ts";
import { runCheck } from "../../backend-nvptx/test/device/checks.ts";
import { stopChecks } from "../../backend-nvptx/test/device/stop-checks.ts";
import { TOOLS } from "./support/machine.ts";

describe.runIf(needs(...TOOLS)).each(["gfx90a", "gfx1100"])("on %s, with every checker on", (target) => {
  const machine = { version: 1, systems: [{ devices: [{ target }] }] };
  for (const check of stopChecks) {
    test(check.name, async () => void (await runCheck(check, createSimulator({ machine, check: "all" }))));
  }
});
