import { createRuntime } from "@offload-ts/core";
import { atOnce } from "@offload-ts/core/internal";
import { expect, it } from "vitest";
// The conformance suite depends on this package, so it cannot be a dependency of it.
import { interpreterPlugin } from "../../../conformance/src/interpreter-plugin.ts";
import { deviceSubject } from "../../../conformance/src/random/compare.ts";
import { trySeed } from "../../../conformance/src/random/seed.ts";
import { planGrid, toGrid } from "../../src/grid/index.ts";
import { expandMath, verify } from "../../src/ir/index.ts";

const SEEDS = 100;

/** So small that even the random kernels' ranges run side by side. */
const TARGET = { threads: 2, subgroupWidth: 1, maxTeams: [3, 3, 65535], accessBytes: 16 };

it("gives random kernels the answers that they have without it", async () => {
  let sideBySide = 0;
  const onGrid = {
    ...interpreterPlugin,
    load(_, image) {
      const grid = atOnce(toGrid(expandMath(image.data.ir), TARGET));
      verify(grid.ir);
      if (grid.layout.items > 1) sideBySide++;
      return grid;
    },
    launch(device, { ir, layout }, launch) {
      const { teams, scalars } = planGrid(layout, launch.range, 1);
      return interpreterPlugin.launch(device, ir, { ...launch, range: teams, args: [...launch.args, ...scalars] });
    },
  };
  const runtime = await createRuntime({ plugins: [onGrid] });
  const subject = deviceSubject(runtime, runtime.device("interpreter"));
  const reports = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const [{ report }] = await trySeed(seed, [subject], 0);
    if (report !== undefined) reports.push(report);
  }
  expect(reports).toEqual([]);
  expect(sideBySide).toBeGreaterThan(SEEDS / 5);
});
