/** A page's modules are bundled, so there is no file for a worker to load, and all is done in the calling thread. */
import { inTurns } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import type { Settings } from "../definition.ts";
import type { KernelIR } from "../ir/types.ts";
import { Versions } from "../outer/versions.ts";
import type { Emitter, Generate } from "./job.ts";

export function startThread(): boolean {
  return false;
}

export function outlineOf(program: Program): Pick<KernelIR, "threads" | "rank"> {
  return program.ir as KernelIR;
}

export function offThread<Options extends unknown[], Code>(
  emit: Emitter<Options, Code>,
  _file: string,
): Generate<Options, Code> {
  return (_signal, program, ...options) => inTurns(emit(program.ir as KernelIR, ...options));
}

export function versionsOf(settings: Settings): Versions {
  return new Versions(settings);
}
