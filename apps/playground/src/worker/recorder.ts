import { DEFINITION, type FunctionKernel, type Kernel, type SchedulableProgram } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import * as offload from "offload-ts";
import { lineIn } from "./sketch.ts";

export type Body = (args: object, item: object) => unknown;

/** A kernel as the sketch wrote it. */
export interface Recorded {
  readonly name: string;
  readonly params: offload.Params;
  readonly body: Body;
  readonly options: offload.KernelOptions;
  /** What its first launch compiled. */
  program?: Program;
  /** The same, under the schedule that a GPU would get. */
  onGrid?: Program;
}

/** The kernel, noting the first program of itself or of any version that a launch is bound to. */
function recording({ name, [DEFINITION]: definition }: Kernel, recorded: Recorded): Kernel {
  const versions = new WeakMap<object, Kernel>();
  const specialise: FunctionKernel["specialise"] = (facts) => {
    const program = definition.specialise(facts);
    recorded.program ??= program;
    recorded.onGrid ??= (program as SchedulableProgram).offer?.("grid", facts)?.proposed.program ?? program;
    return program;
  };
  const bind: FunctionKernel["bind"] = (args) => {
    const bound = definition.bind?.(args);
    if (bound === undefined) return undefined;
    if (!versions.has(bound.kernel)) versions.set(bound.kernel, recording(bound.kernel as Kernel, recorded));
    return { ...bound, kernel: versions.get(bound.kernel)! };
  };
  return { name, [DEFINITION]: { ...definition, specialise, bind } };
}

/** Gives a sketch the library, with a `kernel` that remembers what the listings and the plain run need. */
export class Recorder {
  readonly kernels = new Map<object, Recorded>();
  readonly library: object = { ...offload, kernel: this.#kernel.bind(this) };

  #kernel(params: offload.Params, body: Body, options: offload.KernelOptions<undefined, undefined> = {}): Kernel {
    // The library names a kernel after the place that made it, which would be this file.
    const name = options.name || body?.name || `line ${lineIn(new Error().stack) ?? "?"}`;
    const definition = offload.kernel(params, body, { ...options, name })[DEFINITION];
    const recorded: Recorded = { name, params, body, options };
    const kernel = recording({ name, [DEFINITION]: definition }, recorded);
    this.kernels.set(kernel, recorded);
    return kernel;
  }
}
