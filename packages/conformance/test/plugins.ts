import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { interpreterPlugin } from "../src/interpreter-plugin.ts";

/** With one multiprocessor, a few thousand work items fill a device, and so take the paths of a large launch. */
const SMALL_GPUS = [
  { multiprocessors: 1 },
  { multiprocessors: 1, architecture: "sm_87", integrated: true, pageableAccess: true },
];

/** The plugin, or its short name, that has the device of a selector. */
export function pluginFor(selector) {
  const [name] = selector.split(":");
  if (name === "interpreter") return interpreterPlugin;
  if (name === "nvptx-sim") return createSimulator({ machine: { version: 1, devices: SMALL_GPUS } });
  return name;
}
