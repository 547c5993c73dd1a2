import { type Address, createPlugin } from "@offload-ts/backend-gcn/driver";
import type { Handles, Plugin } from "@offload-ts/core/plugin";
import { type Fault, faultSchema, type MigrationCounts, observe, POLL_INTERVAL, validate } from "@offload-ts/sim";
import { createComputer, openRuntimes, type SimulatorOptions } from "./computer.ts";

/** A plugin for `createRuntime`, with controls for the machine under it. */
export type Simulator = Plugin & {
  /** What managed memory has cost so far. */
  migration(): MigrationCounts;
  /** Its count of allocations or launches starts now. */
  inject(fault: Fault): void;
  /** Stops the kernels that are running. Their devices are lost. */
  interrupt(): void;
};

/**
 * The `gcn` plugin over simulated HSA runtimes.
 *
 * @example
 * const machine = { version: 1, systems: [{ devices: [{ target: "gfx942:xnack+" }] }] };
 * const device = (await createRuntime({ plugins: [createSimulator({ machine, check: "all" })] })).device("gcn-sim");
 */
export function createSimulator(options?: SimulatorOptions): Simulator {
  const computer = createComputer(options);
  const plugin = createPlugin({
    name: "gcn-sim",
    simulated: true,
    pollInterval: POLL_INTERVAL,
    onOutput: options?.onOutput,
    open: () => openRuntimes(computer),
  });
  const observed = observe<Handles>(plugin, computer.machine, (span) => (span.memory as Address) + span.offset);
  return {
    ...observed,
    migration: () => ({ ...computer.machine.migration }),
    inject: (fault) => computer.faults.inject(validate(faultSchema, fault, "The fault")),
    // The ABI has a symbol of the same name, which core calls with a device.
    interrupt(device?: unknown) {
      if (device !== undefined) return observed.interrupt!(device);
      for (const system of computer.running) for (const queue of system.queues.values()) queue.interrupt();
    },
  };
}
