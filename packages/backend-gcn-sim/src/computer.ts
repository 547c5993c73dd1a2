import type { HsaRuntime } from "@offload-ts/backend-gcn/driver";
import {
  announce,
  type Checker,
  type Fault,
  Faults,
  type Finding,
  listenerSchema,
  Machine,
  optionsShape,
  validate,
} from "@offload-ts/sim";
import * as z from "zod";
import { type MachineDescription, machineSchema } from "./description.ts";
import { simulatedRuntime } from "./driver/runtime.ts";
import { type Computer, System } from "./driver/system.ts";

export interface SimulatorOptions {
  /** The default has a GPU of each family, and an MI300A that shares the host's memory. */
  readonly machine?: MachineDescription;
  /** The default is what `OFFLOAD_CHECK` names. */
  readonly check?: "all" | readonly Checker[];
  /** Their devices count through all systems. */
  readonly faults?: readonly Fault[];
  /** Gets every finding, also those that reach the program as errors. */
  readonly onFinding?: (finding: Finding) => void;
  /** Gets each line from `printf` or `assert` in an image, in place of the console. */
  readonly onOutput?: (line: string) => void;
}

const optionsSchema = z.strictObject({
  machine: machineSchema.prefault({ version: 1 }),
  onOutput: listenerSchema,
  ...optionsShape,
});

export function createComputer(options: SimulatorOptions = {}): Computer {
  const { machine: facts, check: checkers, faults } = validate(optionsSchema, options, "createSimulator's options");
  const { pageBytes, deadlockMs } = facts;
  const machine = new Machine({ checkers, onFinding: options.onFinding ?? announce, pageBytes, deadlockMs });
  return { facts, machine, faults: new Faults(faults), running: new Set() };
}

/** A fresh runtime for each system, so that a device that one program has lost does not stop the next. */
export function openRuntimes(computer: Computer): HsaRuntime[] {
  let devices = 0;
  return computer.facts.systems.map((facts) => {
    const system = new System(computer, facts, devices);
    devices += facts.devices.length;
    return simulatedRuntime(system);
  });
}
