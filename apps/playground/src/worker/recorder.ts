import { DEFINITION, type FunctionKernel, type Kernel, type SchedulableProgram } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import * as offload from "offload-ts";
import { lineIn } from "./sketch.ts";

export type Body = (args: object, item: object) => unknown;

/** A kernel as the sketch wrote it. */
export interface Recorded {
  readonly name: string;
  readonly body: Body;
  readonly options: offload.KernelOptions;
  /** What its first launch compiled. */
  program?: Program;
  /** The same, under the schedule that a GPU would get. */
  onGrid?: Program;
}

/** Gives a sketch the library, with a `kernel` that remembers what the listings and the plain run need. */
export class Recorder {
  readonly kernels = new Map<object, Recorded>();
  readonly library: object = { ...offload, kernel: this.#kernel.bind(this) };

  #kernel(params: offload.Params, body: Body, options: offload.KernelOptions<undefined, undefined> = {}): Kernel {
    // The library names a kernel after the place that made it, which would be this file.
    const name = options.name || body?.name || `line ${lineIn(new Error().stack) ?? "?"}`;
    const definition = offload.kernel(params, body, { ...options, name })[DEFINITION];
    const recorded: Recorded = { name, body, options };
    const specialise: FunctionKernel["specialise"] = (facts) => {
      const program = definition.specialise(facts);
      recorded.program ??= program;
      recorded.onGrid ??= (program as SchedulableProgram).offer?.("grid", facts)?.proposed.program ?? program;
      return program;
    };
    const kernel: Kernel = { name, [DEFINITION]: { ...definition, specialise } };
    this.kernels.set(kernel, recorded);
    return kernel;
  }
}
