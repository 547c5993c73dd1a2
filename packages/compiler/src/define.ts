import type { Kernel, Params } from "@offload-ts/core/internal";
import { versionsOf } from "#thread";
import type { Settings } from "./definition.ts";
import { scalarised } from "./strides.ts";

/** The kernel for what a user gave to `kernel`. All of the compiler is behind this module. */
export function define(settings: Settings): Kernel<Params> {
  return scalarised(settings, (flat) => versionsOf(flat).kernel);
}
