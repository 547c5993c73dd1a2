import { createSimulator as createAmdSimulator } from "@offload-ts/backend-gcn-sim";
import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { interpreterPlugin } from "../src/interpreter-plugin.ts";

/** With one multiprocessor, a few thousand work items fill a device, and so take the paths of a large launch. */
const SMALL_GPUS = [
  { multiprocessors: 1 },
  { multiprocessors: 1, architecture: "sm_87", integrated: true, pageableAccess: true },
];
const SMALL_AMD_SYSTEMS = [
  { devices: ["gfx906", "gfx90a:xnack+", "gfx1030", "gfx1100"].map((target) => ({ target, computeUnits: 1 })) },
  { devices: [{ target: "gfx942:xnack+", computeUnits: 1, integrated: true }], hostAccessible: true },
];

/** The plugin, or its short name, that has the device of a selector. */
export function pluginFor(selector, check?) {
  const [name] = selector.split(":");
  if (name === "interpreter") return interpreterPlugin;
  if (name === "nvptx-sim") return createSimulator({ check, machine: { version: 1, devices: SMALL_GPUS } });
  if (name === "gcn-sim") return createAmdSimulator({ check, machine: { version: 1, systems: SMALL_AMD_SYSTEMS } });
  return name;
}
