/** The options that every simulator takes. */
import * as z from "zod";
import { checkersSchema } from "./checks/options.ts";
import { checkersFromEnvironment } from "./observe/environment.ts";

/** Part of a machine's description. */
export const timingShape = {
  /** The unit in which managed memory migrates. */
  pageBytes: z
    .int()
    .min(4096)
    .refine((bytes) => Number.isInteger(Math.log2(bytes)), "expected a power of two")
    .default(65536),
  /** A kernel that has run for longer is stopped, as a display's watchdog would stop it. */
  kernelTimeoutMs: z.number().positive().optional(),
  /** How long kernels that spin on one another are left for the host to release them. */
  deadlockMs: z.number().nonnegative().default(2000),
};

export const faultSchema = z.strictObject({
  kind: z.enum(["out-of-memory", "lost-device"]),
  device: z.int().nonnegative().default(0),
  /** How many allocations, or launches, succeed first. */
  after: z.int().nonnegative().default(0),
  /** How many then fail. */
  times: z.int().positive().default(1),
});

export type Fault = z.input<typeof faultSchema>;
type PlannedFault = z.output<typeof faultSchema>;

export const listenerSchema = z.custom((value) => typeof value === "function", "expected a function").optional();

export const optionsShape = {
  check: checkersSchema.prefault(checkersFromEnvironment),
  faults: z.array(faultSchema).default([]),
  onFinding: listenerSchema,
};

/** Injected faults that have yet to happen. */
export class Faults {
  private readonly planned = new Set<PlannedFault>();

  constructor(faults: readonly PlannedFault[]) {
    for (const fault of faults) this.inject(fault);
  }

  inject(fault: PlannedFault): void {
    this.planned.add({ ...fault });
  }

  /** Counts one allocation or launch, and says whether it is to fail. */
  strikes(kind: Fault["kind"], device: number): boolean {
    let strikes = false;
    for (const fault of this.planned) {
      if (fault.kind !== kind || fault.device !== device || fault.after-- > 0) continue;
      strikes = true;
      if (--fault.times === 0) this.planned.delete(fault);
    }
    return strikes;
  }
}
