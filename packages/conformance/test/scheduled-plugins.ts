import { planGrid, toGrid } from "@offload-ts/compiler/grid";
import { verify } from "@offload-ts/compiler/ir";
import { atOnce } from "@offload-ts/core/internal";
import { interpreterPlugin } from "../src/interpreter-plugin.ts";
import { forcingSchedules, forcingTraversals } from "../src/random/nests/schedules.ts";
import { pluginFor } from "./plugins.ts";

/** Small teams, few of them, and little team memory, so that small ranges reach every path. */
const SMALL_GRID = {
  threads: 32,
  subgroupWidth: 4,
  shuffleWidth: 4,
  maxTeams: [5, 4, 65535],
  accessBytes: 16,
  teamAccesses: "any",
  teamMemoryBytes: 16384,
};
const RESIDENT_TEAMS = 3;

/** The interpreter, running what a GPU's emitter is given. */
const gridPlugin = {
  ...interpreterPlugin,
  manifest: { ...interpreterPlugin.manifest, name: "grid" },
  schedules: "grid",
  compile: (_, program) => ({ format: "grid", data: atOnce(toGrid(program.ir, SMALL_GRID)) }),
  load(_, { data }) {
    verify(data.ir);
    return data;
  },
  launch(device, { ir, layout }, launch) {
    const { teams, scalars } = planGrid(layout, launch.range, RESIDENT_TEAMS);
    return interpreterPlugin.launch(device, ir, { ...launch, range: teams, args: [...launch.args, ...scalars] });
  },
};

const DRIVERS = {
  nvptx: () => import("../../backend-nvptx/src/index.ts"),
  gcn: () => import("../../backend-gcn/src/index.ts"),
  webgpu: () => import("../../backend-webgpu/src/index.ts"),
};

/** As `pluginFor`, with "grid" too, where a device takes the schedules that random nests force. Simulators check all they can. */
export async function scheduledPluginFor(selector) {
  const [name] = selector.split(":");
  if (name === "interpreter") return pluginFor(selector);
  if (name === "cpu") return forcingTraversals((await import("../../backend-cpu/src/index.ts")).default);
  if (name in DRIVERS) return forcingSchedules((await DRIVERS[name]()).default);
  return forcingSchedules(name === "grid" ? gridPlugin : pluginFor(selector, "all"));
}
