/** The compiler's work, off the event loop. */
import { atOnce, inTurns } from "@offload-ts/core/internal";
import type { Settings } from "../definition.ts";
import { dumpTo } from "../dump.ts";
import type { KernelIR } from "../ir/types.ts";
import { Versions } from "../outer/versions.ts";
import { stageObservers } from "../stages.ts";
import { BackgroundVersions } from "./background-versions.ts";
import { startThread, takeTurn } from "./client.ts";
import type { Emitter, Generate } from "./job.ts";
import { type Parcel, parcelOf, unpack } from "./packed.ts";
import { register } from "./server.ts";

const dumpFolder = process.env.OFFLOAD_DUMP?.trim();
if (dumpFolder) stageObservers.add(dumpTo(dumpFolder));

export { startThread } from "./client.ts";
export { outlineOf } from "./packed.ts";
export { serve } from "./server.ts";

/** Call it at the top level of a module. `file` is how that module's path ends, once its package is built. */
export function offThread<Options extends unknown[], Code>(
  emit: Emitter<Options, Code>,
  file: string,
): Generate<Options, Code> {
  const run = (parcel: Parcel, options: Options): Code => atOnce(emit(unpack(parcel), ...options));
  const job = register(emit.name, run, file);
  return (signal, program, ...options) =>
    job.url && startThread()
      ? takeTurn(signal, (call) => call(job, parcelOf(program), options))
      : inTurns(emit(program.ir as KernelIR, ...options));
}

export function versionsOf(settings: Settings): Versions {
  return startThread() ? new BackgroundVersions(settings) : new Versions(settings);
}
