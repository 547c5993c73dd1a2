import { createSimulator, type Simulator } from "./simulator.ts";

export type { Checker, Fault, Finding, MigrationCounts } from "@offload-ts/sim";
export type { SimulatorOptions } from "./computer.ts";
export type { MachineDescription } from "./description.ts";
export { createSimulator, type Simulator } from "./simulator.ts";

/** The default machine, with the checkers that `OFFLOAD_CHECK` names. */
const simulator: Simulator = createSimulator();
export default simulator;
