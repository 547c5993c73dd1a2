import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { LAUNCHERS, mpirun } from "../../../test-support/mpi.ts";
import { needs } from "../../../test-support/tools.ts";
import { folder, numbersAfter, spawnExample } from "./run.ts";

const [SIZE, STEPS, SIDE] = [24, 20, 12];

/** The whole plate in plain JavaScript, rounded as an f32 kernel rounds it. */
function plateHash(): string {
  const [width, f32] = [SIZE + 2, Math.fround];
  const isHot = (cell) => Math.hypot((cell % width) - 0.4 * SIZE, Math.floor(cell / width) - 0.45 * SIZE) < 0.3 * SIZE;
  const isInner = (cell) => [cell % width, Math.floor(cell / width)].every((at) => at > 0 && at <= SIZE);
  let plate = Float32Array.from({ length: width * width }, (_, cell) => (isHot(cell) ? 100 : 0));
  for (let step = 0; step < STEPS; step++) {
    const around = (cell) => [-1, 1, -width, width].reduce((sum, offset) => f32(sum + plate[cell + offset]), 0);
    plate = plate.map((heat, cell) => (isInner(cell) ? f32(0.2) * f32(heat + around(cell)) : 0));
  }
  return createHash("sha256").update(plate.subarray(width, -width)).digest("hex");
}

test.each([["cpu:wasm"], ["nvptx-sim:0 nvptx-sim:1"], ["nvptx-sim:0 cpu gcn-sim:gfx90a gcn-sim:gfx1100 cpu:wasm"]])(
  "split-heat on %s",
  (devices) => {
    vi.stubEnv("OFFLOAD_PLUGINS", "nvptx-sim,gcn-sim,cpu");
    vi.stubEnv("OFFLOAD_CHECK", "all");
    const { stdout, status, stderr } = spawnExample("cpu", "split-heat", [SIZE, STEPS, ...devices.split(" ")]);
    vi.unstubAllEnvs();
    expect(status, stderr).toBe(0);
    expect(stdout).toContain(plateHash());
  },
);

test("split-heat gives the same answer where a GPU's launches fall back to the CPU", () => {
  vi.stubEnv("OFFLOAD_PLUGINS", "nvptx-sim,gcn-sim,cpu");
  vi.stubEnv("OFFLOAD_CHECK", "all");
  // With no compiler to be found.
  vi.stubEnv("PATH", "");
  const devices = ["nvptx-sim:0", "cpu", "gcn-sim:gfx90a", "gcn-sim:gfx1100", "cpu"];
  const { stdout, status, stderr } = spawnExample("cpu", "split-heat", [SIZE, STEPS, ...devices]);
  vi.unstubAllEnvs();
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(plateHash());
});

for (const launcher of Object.keys(LAUNCHERS)) {
  describe.runIf(needs(launcher))(launcher, () => {
    const cases = ["cpu", "nvptx-sim"].flatMap((device) => [1, 2, 4].map((ranks) => [ranks, device]));
    const run = (ranks, device, name, ...args) => {
      const program = fileURLToPath(new URL(`../dist/${name}.js`, import.meta.url));
      const { status, stdout, stderr } = mpirun(launcher, ranks, [program, ...args.map(String)], {
        OFFLOAD_DEVICE: device,
        OFFLOAD_CACHE_DIR: folder,
      });
      expect(status, stderr).toBe(0);
      return stdout;
    };

    test.each(cases)("heat on %d ranks of %s has the single device's bits", (ranks, device) => {
      const output = run(ranks, device, "mpi-heat", SIZE, STEPS);
      expect(output).toContain(plateHash());
      if (device !== "cpu")
        expect(output).toContain(`Rank ${ranks - 1} of ${ranks} ran on nvptx-sim:${(ranks - 1) % 2}.`);
    });

    let single: number;
    test.each(cases)("conjugate gradients on %d ranks of %s agree with one device's", (ranks, device) => {
      single ??= numbersAfter("largest is", spawnExample("cpu", "conjugate-gradients", [SIDE]).stdout)[0];
      expect(numbersAfter("largest is", run(ranks, device, "mpi-conjugate-gradients", SIDE))[0]).toBeCloseTo(single, 9);
    });
  });
}
