import type { Faults, Machine } from "@offload-ts/sim";
import type { MachineFacts } from "../description.ts";
import type { Context } from "./context.ts";

/** A simulated computer. Each runtime opens a driver of its own on it, so one's lost device does not stop the next. */
export interface System {
  readonly machine: Machine;
  readonly facts: MachineFacts;
  readonly faults: Faults;
  readonly contexts: Set<Context>;
  readonly onOutput: (line: string) => void;
}
