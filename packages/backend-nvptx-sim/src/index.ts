import { createSimulator, type Simulator } from "./simulator.ts";

export type { Checker, Finding, MigrationCounts } from "@offload-ts/sim";
export type { Fault, MachineDescription } from "./description.ts";
export { createSimulator, type Simulator, type SimulatorOptions } from "./simulator.ts";

/** The default machine, with the checkers that `OFFLOAD_CHECK` names. */
const simulator: Simulator = createSimulator();
export default simulator;
