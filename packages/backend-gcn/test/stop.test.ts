import { kernel } from "@offload-ts/compiler";
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { createSimulator } from "../../backend-gcn-sim/src/index.ts";
import { runCheck } from "../../backend-nvptx/test/device/checks.ts";
import { stopChecks } from "../../backend-nvptx/test/device/stop-checks.ts";
import { createSimulator as createNvidiaSimulator } from "../../backend-nvptx-sim/src/index.ts";
import { TOOLS } from "./support/machine.ts";

describe.runIf(needs(...TOOLS)).each(["gfx90a", "gfx1100"])("on %s, with every checker on", (target) => {
  const machine = { version: 1, systems: [{ devices: [{ target }] }] };
  for (const check of stopChecks) {
    test(check.name, async () => void (await runCheck(check, createSimulator({ machine, check: "all" }))));
  }
});

const waits = kernel(
  { x: "i32[]", inTeam: "bool" },
  ({ x, inTeam }, { thread, shared, barrier, atomicOr }) => {
    const word = shared("i32", 1);
    if (thread.x === 0) word[0] = x[0];
    barrier();
    if (inTeam) while (atomicOr(word, 0, 0) === 0);
    else while (atomicOr(x, 0, 0) === 0);
  },
  { threads: [8] },
);

test.runIf(needs(...TOOLS)).each([
  ["AMD", "team", createSimulator],
  ["AMD", "global", createSimulator],
  ["NVIDIA", "team", createNvidiaSimulator],
  ["NVIDIA", "global", createNvidiaSimulator],
])("polls do not hide from the %s simulator a deadlock on %s memory", (_, space, create) => {
  const args = { x: new Int32Array(1), inTeam: space === "team" };
  const run = ({ device }) =>
    expect(device.run(waits, { teams: [1] }, args)).rejects.toMatchObject({ code: "BARRIER" });
  return runCheck({ run }, create({ machine: { version: 1, deadlockMs: 0 }, onFinding: () => {} }));
});
