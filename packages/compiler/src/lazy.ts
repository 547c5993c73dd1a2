/**
 * The package's exports for a page, whose first script should not hold the compiler. Nothing needs the compiler before
 * there is a runtime, so it is fetched while that finds its devices.
 */
import { beforeRuntimes, DEFINITION, type Kernel, type Params } from "@offload-ts/core/internal";
import { OffloadError } from "@offload-ts/core/plugin";
import { settingsOf } from "./definition.ts";
import type { kernel as eagerKernel } from "./kernel.ts";

export { helper } from "./outer/uses.ts";

let compiler: typeof import("./define.ts") | undefined;

beforeRuntimes.add(async () => {
  // Named apart, the parser is a file of its own, and both are fetched at once.
  [compiler] = await Promise.all([import("./define.ts"), import("acorn")]);
});

function lazyKernel(params: unknown, body: unknown, options: unknown = {}): Kernel<Params> {
  const settings = settingsOf(params, body, options, new Error().stack);
  let defined: Kernel<Params> | undefined;
  return Object.freeze({
    name: settings.name,
    get [DEFINITION]() {
      if (!compiler) throw new OffloadError("ARGUMENT", "Import offload-ts before you call createRuntime.");
      defined ??= compiler.define(settings);
      return defined[DEFINITION];
    },
  });
}

export const kernel = lazyKernel as typeof eagerKernel;
