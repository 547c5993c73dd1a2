import { type Address, createPlugin } from "@offload-ts/backend-nvptx/driver";
import type { Handles, Plugin } from "@offload-ts/core/plugin";
import {
  announce,
  type Checker,
  type Fault,
  Faults,
  type Finding,
  faultSchema,
  listenerSchema,
  Machine,
  type MigrationCounts,
  observe,
  optionsShape,
  POLL_INTERVAL,
  validate,
} from "@offload-ts/sim";
import * as z from "zod";
import { type MachineDescription, machineSchema } from "./description.ts";
import { SimulatedDriver } from "./driver/driver.ts";
import type { System } from "./driver/system.ts";

export interface SimulatorOptions {
  /** The default has a discrete `sm_90` card with managed memory, and an integrated `sm_87`. */
  readonly machine?: MachineDescription;
  /** The default is what `OFFLOAD_CHECK` names. */
  readonly check?: "all" | readonly Checker[];
  readonly faults?: readonly Fault[];
  /** Gets every finding, also those that reach the program as errors. */
  readonly onFinding?: (finding: Finding) => void;
  /** Gets each line that `printf` prints in an image from elsewhere. The default is `console.log`. */
  readonly onOutput?: (line: string) => void;
}

/** A plugin for `createRuntime`, with controls for the machine under it. */
export type Simulator = Plugin & {
  /** What managed memory has cost so far. */
  migration(): MigrationCounts;
  /** Its count of allocations or launches starts now. */
  inject(fault: Fault): void;
  /** Stops the kernels that are running. Their devices are lost. */
  interrupt(): void;
};

const optionsSchema = z.strictObject({
  ...optionsShape,
  machine: machineSchema.prefault({ version: 1 }),
  onOutput: listenerSchema,
});

export function createSystem(options: SimulatorOptions = {}): System {
  const { machine: facts, check: checkers, faults } = validate(optionsSchema, options, "createSimulator's options");
  const { onFinding = announce, onOutput = (line: string): void => console.log(line) } = options;
  const machine = new Machine({ ...facts, checkers, onFinding });
  return { machine, facts, faults: new Faults(faults), contexts: new Set(), onOutput };
}

/**
 * The `nvptx` plugin over a simulated driver.
 *
 * @example
 * const simulator = createSimulator({ check: "all", machine: { version: 1, devices: [{ architecture: "sm_80" }] } });
 * const device = (await createRuntime({ plugins: [simulator] })).device("nvptx-sim");
 */
export function createSimulator(options?: SimulatorOptions): Simulator {
  const system = createSystem(options);
  const plugin = createPlugin({
    name: "nvptx-sim",
    simulated: true,
    pollInterval: POLL_INTERVAL,
    open: () => new SimulatedDriver(system),
  });
  // A cubin holds machine code, so where a kernel has both, its PTX must be chosen.
  const imageFormats = plugin.manifest.imageFormats.filter((format) => format !== "cubin");
  const observed = observe<Handles>(plugin, system.machine, (span) => (span.memory as Address) + span.offset);
  return {
    ...observed,
    manifest: { ...plugin.manifest, imageFormats },
    migration: () => ({ ...system.machine.migration }),
    inject: (fault) => system.faults.inject(validate(faultSchema, fault, "The fault")),
    // The ABI has a symbol of the same name, which core calls with a device.
    interrupt(device?: unknown) {
      if (device !== undefined) return observed.interrupt!(device);
      for (const context of system.contexts) for (const launch of context.running) launch.stop("it was interrupted");
    },
  };
}
