import { readFileSync } from "node:fs";
import { kernelFromImages } from "@offload-ts/core";
import { expect, it } from "vitest";
import { failure, simulate } from "./support/simulate.ts";

const read = (name) => readFileSync(new URL(`kernels/${name}`, import.meta.url), "utf8");
const PTX = read("bugs.ptx");
const MACHINE = { version: 1, deadlockMs: 0 };

function launch(device, entry) {
  const kernel = kernelFromImages({ entry, params: { data: "i32[]", n: "i32" }, images: [PTX] });
  return device.run(kernel, { teams: [1], threads: [64] }, { data: new Int32Array(64), n: 1 });
}

/** The line whose comment names the kernel. */
function markedLine(kernel) {
  return {
    file: "bugs.cu",
    line:
      1 +
      read("bugs.cu")
        .split("\n")
        .findIndex((text) => text.endsWith(`// ${kernel}`)),
  };
}

const ALWAYS_FOUND = [
  ["past_the_end", "BOUNDS", { kind: "out-of-bounds", array: "data", index: 64 }, [63], "ILLEGAL_ADDRESS (700)"],
  ["before_team_array", "BOUNDS", { kind: "out-of-bounds", array: "row", index: -1 }, [0], "ILLEGAL_ADDRESS (700)"],
  ["misaligned", "BOUNDS", { kind: "misaligned", array: "data", index: 1 }, [0], "MISALIGNED_ADDRESS (716)"],
  ["after_free", "BOUNDS", { kind: "after-free", index: 2 }, [0], "ILLEGAL_ADDRESS (700)"],
  ["double_free", "BOUNDS", { kind: "after-free" }, [0], "LAUNCH_FAILED (719)"],
  ["crossed_barriers", "BARRIER", { kind: "deadlock" }, [0, 1], "LAUNCH_TIMEOUT (702)"],
  ["endless_wait", "BARRIER", { kind: "deadlock" }, [0], "LAUNCH_TIMEOUT (702)"],
  [
    "failed_assertion",
    "THROWN",
    { kind: "trap", message: expect.stringContaining("threadIdx.x != 7") },
    [7],
    "ASSERT (710)",
  ],
];

const FOUND_BY_CHECKERS = [
  ["missing_barrier", "RACE", { kind: "race", array: "row", index: 1 }, [1, 63]],
  ["missing_warp_barrier", "RACE", { kind: "race", array: "row", index: 1 }, [0, 1]],
  ["missing_fence", "RACE", { kind: "race", array: "data", index: 1 }, [0, 40]],
  ["unset_team_array", "UNINITIALIZED", { kind: "uninitialized", array: "row", index: 9 }, [54]],
  ["skipped_barrier", "BARRIER", { kind: "barrier" }, [0, 63]],
  ["split_barrier", "BARRIER", { kind: "barrier" }, [0, 32]],
];

function expectFinding(findings, kernel, facts, threads) {
  expect(findings).toMatchObject([{ kernel, ...facts }]);
  expect(findings[0].threads.map(({ thread }) => thread[0])).toEqual(threads);
  expect(findings[0].threads[0].source).toEqual(markedLine(kernel));
}

it.each(ALWAYS_FOUND)(
  "%s is found with no checker on, and ends the device",
  async (kernel, code, facts, threads, status) => {
    const { device, findings } = await simulate({ machine: MACHINE });
    const error = await failure(launch(device, kernel));
    expectFinding(findings, kernel, facts, threads);
    expect(error).toMatchObject({ code, message: expect.stringContaining(findings[0].message) });
    expect(error.message).toContain(`CUDA_ERROR_${status}`);
    expect(await failure(launch(device, "leak"))).toMatchObject({ code: "DEVICE_LOST" });
  },
);

it.each(FOUND_BY_CHECKERS)("%s is found by its own checker alone", async (kernel, code, facts, threads) => {
  const { device, findings } = await simulate({ check: [facts.kind] });
  const error = await failure(launch(device, kernel));
  expectFinding(findings, kernel, facts, threads);
  expect(error).toMatchObject({ code, message: findings[0].message });

  const others = await simulate({
    check: ["race", "uninitialized", "barrier", "stale", "leak"].filter((name) => name !== facts.kind),
  });
  await launch(others.device, kernel);
  expect(others.findings).toEqual([]);
});

it("finds a block from malloc that is never freed", async () => {
  const { runtime, device, findings } = await simulate({ check: ["leak"] });
  await launch(device, "leak");
  expect(findings).toEqual([]);
  await runtime.close();
  expectFinding(findings, "leak", { kind: "leak", message: expect.stringContaining("24 bytes") }, [5]);
});
